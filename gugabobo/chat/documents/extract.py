"""A program of its own, since a PDF or an Office file can take minutes or gigabytes to read.

Given a suffix and a number of characters, it prints the text of the file on standard input.
"""

import sys
from collections.abc import Iterator
from io import BytesIO

from gugabobo.chat.documents import office

MOST_MEMORY = 512 << 20
SPARE_CHARS = 100_000
"""Printed past the limit, so that a secret which lies across it can still be masked."""
TOO_LARGE = 3
"""The exit code for a file that unpacks to too much."""


def _pages(suffix: str, file: BytesIO) -> Iterator[str]:
    if suffix == ".pdf":
        from pypdf import PdfReader

        return (page.extract_text() for page in PdfReader(file).pages)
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
