"""POST /audio/transcriptions, as OpenAI serves it. The "speech" is UTF-8 text."""

from aiohttp import web

from tests.fakes.server import FakeServer

KEY = "transcription-test-key-77d0"
FORMATS = (".flac", ".m4a", ".mp3", ".mp4", ".mpeg", ".mpga", ".oga", ".ogg", ".wav", ".webm")


class FakeTranscription(FakeServer):
    def __init__(self):
        super().__init__()
        self.app.router.add_post("/v1/audio/transcriptions", self._transcribe)

    def env(self):
        return {
            "GUGABOBO_TRANSCRIPTION_MODEL": "openai/whisper-1",
            "GUGABOBO_TRANSCRIPTION_API_KEY": KEY,
            "GUGABOBO_TRANSCRIPTION_BASE_URL": f"{self.url}/v1",
        }

    async def _transcribe(self, request):
        if request.headers.get("Authorization") != f"Bearer {KEY}":
            return web.json_response({"error": {"message": "Incorrect API key"}}, status=401)
        audio = (await request.post())["file"]
        if not audio.filename.endswith(FORMATS):
            self.violations.append(f"{audio.filename} is not of a format that can be transcribed")
            return web.json_response({"error": {"message": "Invalid file format"}}, status=400)
        usage = {"type": "duration", "seconds": 2}
        return web.json_response({"text": audio.file.read().decode(), "usage": usage})
