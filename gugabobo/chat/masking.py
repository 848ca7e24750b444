"""Makes what people send fit to keep: with no key or link code in it, and of bounded length."""

from collections.abc import Callable
from functools import partial

from gugabobo.chat.linking import codes
from gugabobo.messaging import Inbound
from gugabobo.plumbing import encodable
from gugabobo.services import Services

LONGEST_NAME = 64
LONGEST_QUOTE = 4000


def without_secrets(redact: Callable[[str], str], text: str) -> str:
    return redact(codes.take_out(encodable(text))[0])


def short_name(name: str) -> str:
    return " ".join(encodable(name).split())[:LONGEST_NAME]


def fit_to_keep(services: Services, message: Inbound) -> Inbound:
    """One character past the limit is left on, so that the turn can tell and refuse."""
    mask = partial(without_secrets, services.redact)
    text = mask(message.text)[: services.settings.chat_max_chars + 1]
    if quote := message.quote:
        quoted = quote.text and mask(quote.text)[:LONGEST_QUOTE]
        quote = quote.model_copy(update={"text": quoted, "author": mask(quote.author)})
    files = tuple(each.model_copy(update={"name": mask(each.name)}) for each in message.attachments)
    links = tuple(map(mask, message.hidden_links))
    changes = {"text": text, "hidden_links": links, "quote": quote, "attachments": files}
    return message.model_copy(update=changes | {"user_name": short_name(mask(message.user_name))})
