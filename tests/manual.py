"""The code that CONTRIBUTING.md shows, for tests to run."""

from markdown_it import MarkdownIt

from scripts.reference import ROOT


def examples(heading):
    """The fenced blocks under a `##` heading, in order."""
    section = (ROOT / "CONTRIBUTING.md").read_text("utf-8").split(f"\n## {heading}\n")[1]
    blocks = MarkdownIt().parse(section.partition("\n## ")[0])
    return [block.content for block in blocks if block.type == "fence"]
