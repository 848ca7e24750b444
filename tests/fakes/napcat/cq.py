"""CQ strings, as NapCat writes and reads them."""

import re


def escape(text):
    return text.replace("&", "&amp;").replace("[", "&#91;").replace("]", "&#93;")


def unescape(text):
    for code, character in (("&#91;", "["), ("&#93;", "]"), ("&#44;", ","), ("&amp;", "&")):
        text = text.replace(code, character)
    return text


def segment(kind, **data):
    return {"type": kind, "data": data}


def encode(segments):
    def one(kind, data):
        if kind == "text":
            return escape(data["text"])
        pairs = (f",{k}={escape(str(v)).replace(',', '&#44;')}" for k, v in data.items())
        return f"[CQ:{kind}{''.join(pairs)}]"

    return "".join(one(item["type"], item["data"]) for item in segments)


def decode(text):
    segments = []
    for piece in filter(None, re.split(r"(\[CQ:[^\]]*\])", text)):
        if piece.startswith("[CQ:") and piece.endswith("]"):
            kind, *pairs = piece[4:-1].split(",")
            data = {k: unescape(v) for k, _, v in (pair.partition("=") for pair in pairs)}
            segments.append(segment(kind, **data))
        else:
            segments.append(segment("text", text=unescape(piece)))
    return segments
