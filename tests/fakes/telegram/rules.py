"""What the Bot API refuses."""

import json


class Refused(Exception):
    def __init__(self, status, description, **parameters):
        self.status = status
        self.body = {"ok": False, "error_code": status, "description": description}
        if parameters:
            self.body["parameters"] = parameters


def bad(description, **parameters):
    return Refused(400, f"Bad Request: {description}", **parameters)


def units(text):
    return len(text.encode("utf-16-le")) // 2


def checked_text(text, entities):
    """Gives the entities that Telegram keeps."""
    if not text.strip():
        raise bad("message text is empty")
    if units(text) > 4096:
        raise bad("message is too long")
    encoded = text.encode("utf-16-le")
    for entity in entities:
        start, end = entity["offset"], entity["offset"] + entity["length"]
        if not 0 <= start < end <= units(text):
            raise bad("can't parse entities: an entity ends after the end of the text")
        try:
            encoded[start * 2 : end * 2].decode("utf-16-le")
        except UnicodeDecodeError:
            raise bad("can't parse entities: an entity splits a UTF-16 symbol") from None
        if entity["type"] == "text_link" and "." not in entity["url"].partition("://")[2]:
            raise bad(f"entity URL '{entity['url']}' is invalid: Wrong HTTP URL")
        if entity["type"] == "text_mention" and entity.get("user", {}).get("id", 0) <= 0:
            raise bad("can't parse entities: wrong user identifier")
    return sorted(entities, key=lambda entity: entity["offset"])[:100]


def checked_buttons(markup):
    """From each label to its data or link."""
    buttons = {}
    for row in json.loads(markup or "{}").get("inline_keyboard", ()):
        for key in row:
            data, url = key.get("callback_data"), key.get("url")
            if not key["text"] or bool(data) == bool(url):
                raise bad("text buttons are unallowed in the inline keyboard")
            if data and len(data.encode()) > 64:
                raise bad("BUTTON_DATA_INVALID")
            if url and not url.startswith(("http://", "https://", "tg://")):
                raise bad("BUTTON_URL_INVALID")
            buttons[key["text"]] = data or url
    return buttons
