"""POST /embeddings, as OpenAI serves it. Texts are close when they are about the same topic."""

from aiohttp import web

from tests.fakes.server import FakeServer

KEY = "embeddings-test-key-3e9d"


class FakeEmbeddings(FakeServer):
    def __init__(self, *topics):
        """Each topic is the words that belong to it."""
        super().__init__()
        self.topics = topics
        self.texts = []
        self.app.router.add_post("/v1/embeddings", self._embed)

    def env(self):
        return {"GUGABOBO_VEXOR_API_KEY": KEY, "GUGABOBO_VEXOR_BASE_URL": f"{self.url}/v1"}

    def _vector(self, text):
        return [0.1, *(float(any(word in text for word in topic)) for topic in self.topics)]

    async def _embed(self, request):
        if request.headers.get("Authorization") != f"Bearer {KEY}":
            return web.json_response({"error": {"message": "Incorrect API key"}}, status=401)
        body = await request.json()
        self.texts += body["input"]
        data = [
            {"object": "embedding", "index": number, "embedding": self._vector(text)}
            for number, text in enumerate(body["input"])
        ]
        usage = {"prompt_tokens": len(data), "total_tokens": len(data)}
        return web.json_response(
            {"object": "list", "model": body["model"], "data": data, "usage": usage}
        )
