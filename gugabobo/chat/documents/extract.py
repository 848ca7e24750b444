"""A program of its own, since a PDF or an Office file can take minutes or gigabytes to read.

Given a suffix and a number of characters, it prints the text of the file on standard input.
"""

import sys
from collections.abc import Iterator
from io import BytesIO
from unicodedata import normalize

from gugabobo.chat.documents import office

MOST_MEMORY = 512 << 20
SPARE_CHARS = 100_000
"""Printed past the limit, so that a secret which lies across it can still be masked."""
TOO_LARGE = 3
"""The exit code for a file that unpacks to too much."""
_AS_TYPED = {code: ord(normalize("NFKC", chr(code))) for code in range(0x2F00, 0x2FD6)}
_AS_TYPED |= str.maketrans(
    "⼾⺠⻄⻅⻆⻉⻋⻓⻔⻘⻙⻚⻛⻜⻝⻢⻣⻤⻥⻦⻧⻨⻩⻬⻮⻰⻳",
    "户民西见角贝车长门青韦页风飞食马骨鬼鱼鸟卤麦黄齐齿龙龟",
)
"""A font draws a character and its radical alike, and a PDF often names the radical."""


def _pages(suffix: str, file: BytesIO) -> Iterator[str]:
    if suffix == ".pdf":
        from pypdf import PdfReader

        return (page.extract_text().translate(_AS_TYPED) for page in PdfReader(file).pages)
    return office.read(suffix, file)


def main(suffix: str, most_chars: int) -> None:
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (MOST_MEMORY, MOST_MEMORY))
    text = ""
    try:
        for page in _pages(suffix, BytesIO(sys.stdin.buffer.read())):
            if len((text := f"{text}\n{page}").strip()) > most_chars:
                break
    except office.TooLarge:
        sys.exit(TOO_LARGE)
    sys.stdout.buffer.write(text.strip()[: most_chars + SPARE_CHARS].encode(errors="replace"))


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
