"""The rows of a batch."""

from collections import defaultdict

from app.cli.terminal import section, table
from app.cli.views.answers import cells
from model.core.words import listed
from model.reports.figures import amount, shown
from whatif.calls.connection import Json

_LABELS = ("policy", "region", ">days", ">factor", ">on_above", ">off_below")
_ASKED = ("days_in_force", "days_above", "reproduction", "cost_per_avoided")
"""Medians that are shown where some row has them."""
CAUTIONS = 5


def show_rows(rows: Json) -> None:
    if not rows:
        return
    labels = {header: name for header in _LABELS if (name := header.lstrip(">")) in rows[0]}
    asked = [name for name in _ASKED if any(row[name] is not None for row in rows)]
    table(
        [">index", *labels, "outcome", ">effect", ">90% interval", "evidence"]
        + [f">{name}" for name in asked],
        [[row["index"], *map(row.get, labels.values()), *_result(row, asked)] for row in rows],
    )
    indices: defaultdict[str, dict[str, None]] = defaultdict(dict)
    for row in rows:
        if row["cautions"]:
            indices[row["cautions"]][str(row["index"])] = None
    lines = (f"For index {listed([*where])}: {text}" for text, where in indices.items())
    section("Cautions", lines, CAUTIONS)


def _result(row: Json, asked: list[str]) -> list[str | None]:
    if row["error"]:
        return ["(failed)"]
    more = [None if row[name] is None else amount(row[name]) for name in asked]
    effect = {"median": row["effect"], "lower": row["effect_lower"], "upper": row["effect_upper"]}
    return [row["outcome"], *cells(shown("", effect)), row["grade"], *more]
