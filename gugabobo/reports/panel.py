"""The filter bar, figures and charts, as the dashboard and the export both show them."""

import json
from importlib.resources import files
from pathlib import Path

from markupsafe import Markup

from gugabobo.locales import Catalog, entries
from gugabobo.reports.tally import RATIOS

STATIC = Path(__file__).with_name("static")
FILES = {
    "chart.js": Path(str(files("chartkick") / "django/static/chartkick/Chart.bundle.js")),
    "insights.js": STATIC / "insights.js",
    "insights.css": STATIC / "insights.css",
}
"""What a page with the panel loads: the scripts in this order, with `defer`."""
SPANS = (7, 30, 90, 365, 0)


def panel(text: Catalog, url: str = "") -> Markup:
    """`url` answers the fields of a `Filter`, as a query, with `Figures`."""
    states = entries(text.language, "states")
    setup = {
        "language": text.language,
        "words": entries(text.language, "insights"),
        "sources": {key: word for key, word in states.items() if key.startswith("source_")},
        "ratios": RATIOS,
        "spans": SPANS,
    }
    element = Markup('<div class="insights" data-url="{}" data-setup="{}"></div>')
    return element.format(url, json.dumps(setup, ensure_ascii=False))
