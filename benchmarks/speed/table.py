"""Results as rows of Markdown, printed as they come."""

import operator


def heading(*columns):
    print(f"\n| {' | '.join(columns)} |\n|{'---|' * len(columns)}", flush=True)


def row(*cells):
    print(f"| {' | '.join(map(_cell, cells))} |", flush=True)


def _cell(value):
    if isinstance(value, float):
        return f"{value:.3g}" if value < 1000 else f"{value:.0f}"
    return "" if value is None else str(value)


def goal(value, bound, unit="×", *, at_least=False):
    """Two cells: the value, and whether it is within the bound."""
    holds, sign = (operator.ge, "≥") if at_least else (operator.le, "≤")
    verdict = "met" if holds(value, bound) else "**short**"
    return f"{_cell(value)}{unit}", f"{sign} {_cell(bound)}{unit}: {verdict}"
