"""A message as parts that are each valid alone. Formatting travels as entities, never as markup."""

import re

from telegramify_markdown import MessageEntity, convert, split_entities, utf16_len

from gugabobo.db import Json
from gugabobo.messaging import Button, Mention, Outbound

LONGEST_TEXT = 4096
MOST_ENTITIES = 100
BUTTONS_IN_A_ROW = 2
# The converter would drop `<String>` as HTML, the rest of a line after `~~~` as a fence's language,
# the bars of `a || b || c` as a spoiler, and the signs in `2*3*4`, `x**2` and `__init__` as
# emphasis. Noncharacters of the same length stand in meanwhile.
_LOOKS_LIKE_MARKUP = re.compile(
    r"<(?!https?://)|~{3,}|(?<= )\|\|(?= )|(?<=[\w)])(?:\*(?=[\w(])|\*\*(?=\d))|\b__[a-z]\w*__\b"
    r"|(?<=[一-鿿])\*(?=[一-鿿])",
    re.ASCII,
)
# CommonMark does not close bold between punctuation and a letter, where Chinese has no space.
_STOPS = '：，。！？；、（）“”「」《》【】…:%"'
_BOLD = re.compile(r"\*\*[^\s*][^*\n]*\*\*")
_STOP_AT_EDGE = re.compile(rf"(?<=\*\*)[{_STOPS}]|[{_STOPS}](?=\*\*)")
_HIDE = {ord(sign): stand_in for stand_in, sign in enumerate(f"<~|*_{_STOPS}", 0xFDD0)}
_RESTORE = {stand_in: sign for sign, stand_in in _HIDE.items()}


def render(message: Outbound) -> list[Json]:
    text, entities = _formatted(message.text) if message.markdown else (message.text, [])
    if message.mention:
        text, entities = _addressed(message.mention, text, entities)
    parts: list[Json] = [
        {"text": piece, "entities": [entity.to_dict() for entity in _within_limit(spans)]}
        for piece, spans in split_entities(text, entities, LONGEST_TEXT)
    ]
    if parts and message.buttons:
        parts[-1]["keyboard"] = _keyboard(message.buttons)
    if message.document and message.document.text:
        parts.append({"document": message.document.model_dump()})
    if parts and message.reply_to:
        parts[0]["reply_to"] = int(message.reply_to)
    return parts


def _addressed(
    who: Mention, text: str, entities: list[MessageEntity]
) -> tuple[str, list[MessageEntity]]:
    name = who.name or who.user_id
    width = utf16_len(name)
    moved = [entity.copy_with(offset=entity.offset + width + 1) for entity in entities]
    if who.user_id.isdecimal():  # an anonymous administrator goes by the group's id
        user = {"id": int(who.user_id), "is_bot": False, "first_name": name}
        moved.insert(0, MessageEntity("text_mention", 0, width, user=user))
    return f"{name} {text}", moved


def _within_limit(spans: list[MessageEntity]) -> list[MessageEntity]:
    """Telegram drops the later ones unsaid, so those that carry meaning are chosen before looks."""
    meaning = ("text_link", "text_mention", "strikethrough", "spoiler")
    ranked = sorted(range(len(spans)), key=lambda at: spans[at].type not in meaning)
    return [spans[at] for at in sorted(ranked[:MOST_ENTITIES])]


def _hidden(found: re.Match[str]) -> str:
    return found[0].translate(_HIDE)


def _formatted(markdown: str) -> tuple[str, list[MessageEntity]]:
    shielded = _LOOKS_LIKE_MARKUP.sub(_hidden, markdown)
    shielded = _BOLD.sub(lambda bold: _STOP_AT_EDGE.sub(_hidden, bold[0]), shielded)
    # Its LaTeX pass also rewrites `\(...\)` inside code.
    text, entities = convert(shielded, latex_escape="`" not in markdown)
    if not text.strip():
        return markdown, []
    for entity in entities:
        entity.url = entity.url and entity.url.translate(_RESTORE)
    return text.translate(_RESTORE), list(filter(_is_accepted, entities))


def _is_accepted(entity: MessageEntity) -> bool:
    """One relative link, or an emoji that is not the bot's, makes Telegram refuse the message."""
    if entity.type == "text_link":
        return (entity.url or "").startswith(("http://", "https://"))
    return entity.type != "custom_emoji"


def _keyboard(buttons: tuple[Button, ...]) -> list[list[Json]]:
    keys = [
        {"text": button.label, "url": button.url, "callback_data": button.data}
        for button in buttons
    ]
    return [keys[at : at + BUTTONS_IN_A_ROW] for at in range(0, len(keys), BUTTONS_IN_A_ROW)]
