"""The text of a PDF. One can take minutes or gigabytes to read, so it gets its own process."""

import subprocess
import sys
from io import BytesIO

SECONDS = 20
MOST_MEMORY = 512 << 20


def text_of(data: bytes, most_chars: int) -> str:
    """Blocks. It stops at the page that passes the limit, and is empty if nothing can be read."""
    command = [sys.executable, "-P", __file__, str(most_chars)]
    try:
        done = subprocess.run(command, input=data, capture_output=True, timeout=SECONDS, check=True)
    except subprocess.SubprocessError:
        return ""
    return done.stdout.decode().replace("\0", "").strip()


def _extract(most_chars: int) -> None:
    from pypdf import PdfReader

    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (MOST_MEMORY, MOST_MEMORY))
    text = ""
    for page in PdfReader(BytesIO(sys.stdin.buffer.read())).pages:
        if len((text := f"{text}\n{page.extract_text()}").strip()) > most_chars:
            break
    sys.stdout.buffer.write(text.encode(errors="replace"))


if __name__ == "__main__":
    _extract(int(sys.argv[1]))
