"""Files that sit at the top of a checkout and ship inside the wheel."""

from pathlib import Path

_PACKAGE = Path(__file__).parent.parent


def bundled(name: str) -> Path:
    shipped = _PACKAGE / "bundled" / name
    return shipped if shipped.exists() else _PACKAGE.parent / name
