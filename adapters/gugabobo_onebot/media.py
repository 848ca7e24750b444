"""Attachments. An event names them, but never decides which host or local file is read."""

import base64
import mimetypes
import re
from collections.abc import Sequence
from contextlib import suppress
from ipaddress import IPv4Address

import aiohttp
from yarl import URL

from gugabobo.errors import Refusal
from gugabobo.messaging import Address, Attachment
from gugabobo.plumbing import read_at_most
from gugabobo_onebot.api import Api
from gugabobo_onebot.segments import Segment

FORWARDED = "forward:"
DOWNLOAD_SECONDS = 60
_BARE_NAME = re.compile(r"[\w{}-][\w{}.-]*")


class TooLarge(Refusal):
    def __init__(self, most_bytes: int) -> None:
        super().__init__("qq.attachment_too_large", kilobytes=most_bytes // 1024)


def attachment_of(segment: Segment, where: Address) -> Attachment:
    data = segment.data
    name, url = str(data.get("file") or ""), str(data.get("url") or "")
    size = int(stated) if (stated := str(data.get("file_size"))).isdecimal() else None
    media_type = mimetypes.guess_type(name)[0]
    match segment.type:
        case "image":
            media_type = media_type or "image/jpeg"
            return Attachment(kind="image", ref=url, name=name, media_type=media_type, size=size)
        case "record":
            return Attachment(
                kind="voice", ref=name, name="voice.mp3", media_type="audio/mpeg", size=size
            )
        case "file":
            ref = f"{where.chat_id if where.is_group else ''}:{data.get('file_id', '')}"
            return Attachment(kind="document", ref=ref, name=name, media_type=media_type, size=size)
        case "forward":
            ref = f"{FORWARDED}{data.get('id', '')}"
            return Attachment(
                kind="document", ref=ref, name="forwarded-messages.txt", media_type="text/plain"
            )
    return Attachment(kind="other", ref="", name=segment.type)


async def fetch(api: Api, hosts: Sequence[str], attachment: Attachment, most_bytes: int) -> bytes:
    check_size(attachment.size or 0, most_bytes)
    match attachment.kind:
        case "image":
            return await _download(api.http, hosts, attachment.ref, most_bytes)
        case "document":
            group_id, _, file_id = attachment.ref.partition(":")
            if group_id:
                link = await api.call("get_group_file_url", group_id=group_id, file_id=file_id)
            else:
                link = await api.call("get_private_file_url", file_id=file_id)
            return await _download(
                api.http, file_hosts(hosts, link["url"]), link["url"], most_bytes
            )
        case "voice" if _BARE_NAME.fullmatch(attachment.ref):
            # QQ records in SILK, which no transcription service reads. NapCat converts it.
            record = await api.call("get_record", file=attachment.ref, out_format="mp3")
            check_size(len(sound := base64.b64decode(record["base64"])), most_bytes)
            return sound
    raise Refusal("qq.attachment_unavailable", cause=attachment.name)


def file_hosts(hosts: Sequence[str], link: str) -> Sequence[str]:
    """For a link that NapCat got from QQ, which serves private files from bare public addresses."""
    with suppress(ValueError):
        if (address := IPv4Address(URL(link).raw_host)).is_global:
            return [str(address)]
    return hosts


def check_size(size: int, most_bytes: int) -> None:
    if size > most_bytes:
        raise TooLarge(most_bytes)


async def _download(
    http: aiohttp.ClientSession, hosts: Sequence[str], address: str, most_bytes: int
) -> bytes:
    url = URL(address)
    host = url.raw_host or ""
    known = any(f".{host}".endswith(f".{allowed.lower()}") for allowed in hosts)
    if url.scheme not in ("http", "https") or not known:
        raise Refusal("qq.attachment_host", host=host or "-")
    timeout = aiohttp.ClientTimeout(total=DOWNLOAD_SECONDS)
    async with http.get(url, allow_redirects=False, timeout=timeout) as response:
        if response.status != 200:
            raise Refusal("qq.attachment_unavailable", cause=f"HTTP {response.status}")
        if (body := await read_at_most(response.content.iter_any(), most_bytes)) is None:
            raise TooLarge(most_bytes)
        return body
