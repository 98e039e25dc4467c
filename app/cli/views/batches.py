"""The rows of a batch."""

from app.cli.figures import bounds, signed
from app.cli.terminal import table
from whatif.calls.connection import Json

_LABELS = {"policy": "policy", "region": "region", "days": ">days"}


def show_rows(rows: Json) -> None:
    if not rows:
        return
    labels = [label for label in _LABELS if label in rows[0]]
    headers = [">index", *map(_LABELS.__getitem__, labels), "outcome", ">effect", ">90% interval"]
    table(
        [*headers, "evidence"],
        [[row["index"], *(row[label] for label in labels), *_result(row)] for row in rows],
    )


def _result(row: Json) -> list[str | None]:
    if row["error"]:
        return ["(failed)"]
    interval = bounds({"lower": row["effect_lower"], "upper": row["effect_upper"]})
    return [row["outcome"], signed(row["effect"]), interval, row["grade"]]
