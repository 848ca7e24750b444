"""QQ shows Markdown as it is typed, so a model's answer is laid out again as plain text."""

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.tree import SyntaxTreeNode as Node

_MAY_BE_MARKDOWN = re.compile(r"[*`|]|~~|\]\(|^ *[#>+-]", re.MULTILINE)
# CommonMark does not close bold between punctuation and a letter, where Chinese has no space.
_UNCLOSED_BOLD = re.compile(r"\*\*([^\s*][^*]*)\*\*")
_TABLE_RULE = re.compile(r"\n\|[-:| ]+\|$", re.MULTILINE)
_LANGUAGE = re.compile(r"[\w+#-]*", re.ASCII)
_MOST_LEVELS = 100


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    parser = MarkdownIt("js-default", {"maxNesting": _MOST_LEVELS})
    # Each of these would drop characters from paths, formulas, addresses or table cells.
    return parser.disable(["escape", "entity", "reference", "lheading", "autolink", "table"])


def readable(markdown: str) -> str:
    if not _MAY_BE_MARKDOWN.search(markdown):
        return markdown
    from markdown_it.tree import SyntaxTreeNode

    tokens = _parser().parse(markdown)
    # The parser drops what lies deeper than its limit.
    if any(token.level >= _MOST_LEVELS - 2 for token in tokens):
        return markdown
    try:
        return _blocks(SyntaxTreeNode(tokens), "\n\n").strip("\n") or markdown
    except RecursionError:
        return markdown


def _blocks(parent: "Node", between: str) -> str:
    return between.join(map(_block, parent.children))


def _block(node: "Node") -> str:
    match node.type:
        case "inline":
            return _TABLE_RULE.sub("", _inline(node))
        case "fence" | "code_block":
            caption = "" if _LANGUAGE.fullmatch(node.info) else f"{node.info}\n"
            return caption + node.content.rstrip("\n")
        case "heading":
            return f"【{_blocks(node, '')}】"
        case "hr":
            return "————"
        case "blockquote":
            return "▎" + _blocks(node, "\n").replace("\n", "\n▎")
        case "list_item":
            marker = f"{node.info}{node.markup} " if node.info else "• "
            return marker + _blocks(node, "\n").replace("\n", "\n  ")
    return _blocks(node, "\n")


def _inline(parent: "Node") -> str:
    return "".join(_spans(parent))


def _spans(parent: "Node") -> Iterator[str]:
    last = ""
    for node in parent.children:
        match node.type:
            case "text":
                span = _UNCLOSED_BOLD.sub(lambda m: m[0] if m[1].isascii() else m[1], node.content)
            case "code_inline":
                span = node.content
            case "softbreak" | "hardbreak":
                span = "\n"
            case "link" | "image":
                label, url = _inline(node), str(node.attrs.get("href") or node.attrs.get("src", ""))
                span = url if label in ("", url) else f"{label} ( {url} )"
            case _:
                # `__init__` and `2*3*4` are not emphasis, and struck-out words must stay so.
                literal = node.markup[0] != "*" or (last.isascii() and last.isalnum())
                mark = node.markup if literal else ""
                span = f"{mark}{_inline(node)}{mark}"
        last = span[-1:] or last
        yield span
