"""Printing results as Markdown."""

from collections.abc import Iterable, Sequence
from pathlib import Path

FIGURES = Path(__file__).parents[1] / "docs" / "figures"


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Rows are printed as they come, so that a long run shows its progress."""

    def line(cells: Sequence[object]) -> None:
        shown = (
            f"{c:,.{0 if abs(c) >= 100 else 3}f}" if isinstance(c, float) else str(c) for c in cells
        )
        print("|", " | ".join(shown), "|", flush=True)

    line(header)
    print("|" + "---|" * len(header))
    for row in rows:
        line(row)
    print()
