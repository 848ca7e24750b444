"""Which kind a file is, how large it may be, and what is said when it cannot be read."""

import asyncio
import re
import subprocess
import sys
from pathlib import PurePath

from gugabobo.chat.documents import extract, office
from gugabobo.errors import Refusal
from gugabobo.messaging import Attachment
from gugabobo.services import Services

LARGEST_PLAIN = 1 << 20
LARGEST_EXTRACTED = 10 << 20
EXTRACT_SECONDS = 20
PDF_HEADER_WITHIN = 1024
"""Some web servers put a byte order mark or blank lines before it, and viewers allow that."""
ENCODINGS = ("utf-8", "utf-16le", "utf-16be", "gb18030")
UNASSIGNED = re.compile("[\ue4c6-\ue765]")
"""Codes to which GB18030 gives no character. Big5 has its punctuation and commonest ones there."""


def _suffix(file: Attachment) -> str:
    return ".pdf" if file.media_type == "application/pdf" else PurePath(file.name).suffix.lower()


def most_bytes(file: Attachment) -> int:
    return LARGEST_EXTRACTED if _suffix(file) in (".pdf", *office.READERS) else LARGEST_PLAIN


async def read(services: Services, file: Attachment, data: bytes, name: str, wanted: int) -> str:
    """All of it, or more than `wanted` characters. `name` is for a refusal."""
    suffix = _suffix(file)
    if data.startswith(b"%PDF-") or (suffix == ".pdf" and b"%PDF-" in data[:PDF_HEADER_WITHIN]):
        suffix = ".pdf"
    elif suffix not in office.READERS:
        if not (text := await asyncio.to_thread(_decoded, data)) or "\0" in text:
            raise Refusal("chat.not_text", name=name)
        return text
    async with services.shared(_one_at_a_time):
        return await asyncio.to_thread(_extracted, suffix, data, name, wanted)


def _one_at_a_time(_services: Services) -> asyncio.Lock:
    """A small server has the memory for one reader."""
    return asyncio.Lock()


def _extracted(suffix: str, data: bytes, name: str, wanted: int) -> str:
    command = [sys.executable, "-P", "-m", extract.__name__, suffix, str(wanted)]
    try:
        done = subprocess.run(command, input=data, capture_output=True, timeout=EXTRACT_SECONDS)
    except subprocess.TimeoutExpired:
        raise Refusal("chat.too_slow_to_read", name=name, seconds=EXTRACT_SECONDS) from None
    if done.returncode == extract.TOO_LARGE:
        raise Refusal("chat.unpacks_too_large", name=name, megabytes=office.MOST_UNPACKED_MEGABYTES)
    if done.returncode or not (text := done.stdout.decode().replace("\0", "").strip()):
        raise Refusal("chat.no_text_in_file", name=name)
    return text


def _decoded(data: bytes) -> str:
    from bs4.dammit import UnicodeDammit

    # A byte order mark decides, and then these in order. Guessing alone misreads short files.
    found = UnicodeDammit(data, user_encodings=["utf-8", "gb18030"])
    text, encoding = re.sub("\r\n?", "\n", found.unicode_markup or ""), found.original_encoding
    if encoding not in ENCODINGS or found.contains_replacement_characters:
        return ""
    return "" if encoding == "gb18030" and UNASSIGNED.search(text) else text
