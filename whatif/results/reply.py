"""What all replies share: they are the API's JSON, with tables and a readable form."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape
from io import BytesIO
from pathlib import Path
from typing import Any, Literal, NamedTuple

from whatif.calls.connection import Connection, Json
from whatif.calls.saving import check_brief

Frames = Literal["polars", "pandas"]
Rows = list[dict[str, Any]]

_SHOWN = 30
"""Rows of a table in the readable form."""


class Interval(NamedTuple):
    """A median and its 90% interval."""

    median: float
    lower: float
    upper: float

    @classmethod
    def of(cls, given: Json) -> "Interval":
        return cls(*(given[bound] for bound in cls._fields))


class Reply(dict[str, Any]):
    """The API's reply, whose fields docs/api.md and the server's /docs describe."""

    def __init__(self, reply: Json, connection: Connection, frames: Frames) -> None:
        super().__init__(reply)
        self._connection, self._frames = connection, frames

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy or a pickle is the plain dictionary, since a connection cannot be copied."""
        return dict, (dict(self),)

    @property
    def cautions(self) -> list[str]:
        """What a reader who stops at the headline must still be told."""
        return [caution["text"] for caution in self.get("cautions", ())]

    def _headlines(self) -> list[str]:
        return []

    def _shown(self) -> Rows:
        """The table of the readable form, in the API's own words and rounding."""
        return []

    def _footnotes(self) -> list[str]:
        if not self.keys() >= {"model", "dataset", "as_of"}:
            return []
        return [f"Model {self['model']}, with the data of {self['dataset']} up to {self['as_of']}."]

    def _parts(self) -> tuple[Rows, list[str]]:
        """The rows that are shown, and the lines under them."""
        rows = self._shown()
        cut = [f"These are the first {_SHOWN} of {len(rows):,} rows."] * (len(rows) > _SHOWN)
        return rows[:_SHOWN], [*cut, *self._footnotes()]

    def __repr__(self) -> str:
        rows, footnotes = self._parts()
        cells = [list(rows[0]), *([_text(v) for v in row.values()] for row in rows)] if rows else []
        widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
        table = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in cells]
        lines = [*self._headlines(), *self.cautions, *table, *footnotes]
        return "\n".join("".join(filter(str.isprintable, line)) for line in lines) or repr({**self})

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(repr(self))

    def _repr_html_(self) -> str:
        rows, footnotes = self._parts()
        body = (_tagged("td", map(_text, row.values())) for row in rows)
        table = "".join(
            f"<tr>{row}</tr>" for row in (_tagged("th", rows[0] if rows else ()), *body)
        )
        headlines = "".join(f"<p><b>{escape(line)}</b></p>" for line in self._headlines())
        return (
            f"<div>{headlines}<ul>{_tagged('li', self.cautions)}</ul><table>{table}</table>"
            f"{_tagged('p', footnotes)}</div>"
        )

    def _save_brief(self, path: str, file: Path, outcome: str | None, per_100k: bool) -> None:
        check_brief(file)
        lead = {"outcome": outcome} if outcome else {}
        self._connection.download(path, file, per_100k=per_100k, **lead)

    def _frame(self, rows: Rows | bytes | Mapping[str, Any], frames: Frames | None) -> Any:
        return frame_of(rows, frames or self._frames)


def frame_of(rows: Rows | bytes | Mapping[str, Any], frames: Frames) -> Any:
    """From rows, columns, or a Parquet file."""
    # Slow to import, and the command line never needs it.
    import polars as pl

    if isinstance(rows, bytes):
        frame = pl.read_parquet(BytesIO(rows))
    else:
        frame = pl.DataFrame(rows, infer_schema_length=None, strict=False)
        dates = pl.selectors.by_name("date", "start", "end", require_all=False)
        frame = frame.with_columns((dates & pl.selectors.string()).str.to_date())
    return frame.to_pandas() if frames == "pandas" else frame


def flat(given: Mapping[str, Any], names: Sequence[str]) -> dict[str, Any]:
    """Intervals as the columns `x`, `x_lower` and `x_upper`, as the API's tables have them."""
    suffixes = {"median": "", "lower": "_lower", "upper": "_upper"}
    return {
        f"{name}{suffix}": (given.get(name) or {}).get(bound)
        for name in names
        for bound, suffix in suffixes.items()
    }


def _text(value: Any) -> str:
    if isinstance(value, dict):
        return f"{value['value']} ({value['range']})" if value["range"] else str(value["value"])
    return "" if value is None else f"{value:,.4g}" if isinstance(value, float) else str(value)


def _tagged(tag: str, texts: Iterable[str]) -> str:
    return "".join(f"<{tag}>{escape(text)}</{tag}>" for text in texts)
