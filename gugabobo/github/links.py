"""The parts of a pasted address of an issue or a pull request, as patterns that ignore case."""

REPOSITORY = r"(?:https?://[^/\s]+/)?(?P<repo>[A-Za-z0-9_-]+/[A-Za-z0-9_.-]+)"
"""With or without its host."""
TAIL = (
    r"(?:/(?:files|changes|commits|checks)?)?"
    r"(?:\?[a-z_]{1,50}=[a-z0-9_=&%.+-]{0,500})?"
    r"(?:#[a-z][a-z0-9_-]{0,200})?"
)
"""What follows the number: a tab, a query, a comment. Not one commit's page, nor a bare `?`."""
