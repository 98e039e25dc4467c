"""Matching the names of systems, regions and policies across the tables."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from model.core.errors import InvalidInput, suggestion
from model.core.names import fold, in_counting_order, tidy
from model.ingest.common import limits
from model.ingest.reading.table import Table


def enum_of(
    written: Sequence[pl.Series], stored: Sequence[str], upper: bool, counting: bool = False
) -> pl.Enum:
    """Each name as it is stored, else in its commonest spelling, else in the usual letter case."""
    names = pl.concat([pl.Series("name", dtype=pl.String), *written]).value_counts()
    limits.require(names.height, limits.MAX_REGIONS, "The tables hold {} different names")
    ranked = sorted(
        (count, name.isupper() if upper else name.islower(), name) for name, count in names.rows()
    )
    spelling = {fold(name): tidy(name) for name in (*(name for *_, name in ranked), *stored)}
    ordered = sorted(spelling, key=in_counting_order if counting else None)
    return pl.Enum([spelling[folded] for folded in ordered])


def encoded(written: pl.Series, enum: pl.Enum) -> pl.Series:
    """Null where the enum lacks the name."""
    if written.dtype == enum:
        return written
    text = written.cast(pl.String)
    if (names := text.unique()).cast(enum, strict=False).has_nulls():
        spelling = {fold(name): name for name in enum.categories}
        spelt = {name: spelling.get(fold(name)) for name in names}
        text = text.replace_strict(spelt, return_dtype=pl.String)
    return text.cast(enum)


@dataclass(frozen=True, eq=False)
class Roster:
    members: pl.DataFrame
    """`system` in a cohort, and `region`: sorted enums, a row for each region."""

    @classmethod
    def of(
        cls, keys: list[str], frames: Sequence[pl.DataFrame], stored: pl.DataFrame | None = None
    ) -> "Roster":
        """The regions that `frames` name, together with those `stored`."""
        enums = {
            key: enum_of(
                [frame[key].cast(pl.String) for frame in frames if key in frame.columns],
                [] if stored is None else stored[key].unique().to_list(),
                upper=True,
                counting=all(_is_counting(frame, key) for frame in (*frames, stored)),
            )
            for key in keys
        }
        named = [
            frame.select(keys).unique()
            for frame in (*frames, stored)
            if frame is not None and keys[0] in frame.columns
        ]
        members = pl.concat(
            pl.DataFrame([encoded(frame[key], enums[key]) for key in keys]) for frame in named
        ).unique()
        limits.require(members.height, limits.MAX_REGIONS, "The dataset has {} regions")
        return cls(members.sort(keys))

    @property
    def keys(self) -> list[str]:
        return self.members.columns

    def keep(self, rows: pl.DataFrame) -> pl.DataFrame:
        """The rows that are about members only, with this roster's enums."""
        rows = self._encoded(rows)
        return rows.filter(*(self._is_member(rows, column) for column in _regional(rows)))

    def place(self, table: Table) -> pl.DataFrame:
        """The table's rows with this roster's enums. Without a system, a row is for them all."""
        if "system" in table.columns and "system" not in self.keys:
            raise InvalidInput(
                f"{table.source} has a system column, but the observations have none. Add it "
                "there, or leave it out with the option `ignore`.",
                table.name,
            )
        rows = self._encoded(table.cells)
        for column in rows.select(
            pl.selectors.by_name("system", *_regional(rows), require_all=False)
        ):
            self.refuse_strangers(table, column.name, column.is_null(), "the observations")
        if self.keys[0] == "system" and "system" not in rows.columns:
            return self._in_every_system(table, rows)
        for name in _regional(rows):
            table.refuse(
                ~self._is_member(rows, name),
                name,
                "the observations have no region {} in this row's system. Correct one of the two.",
            )
        return rows

    def refuse_strangers(self, table: Table, column: str, strange: pl.Series, where: str) -> None:
        if not strange.any():
            return
        name = table.cells[column][strange.arg_true()[0]]
        known = self.members["system" if column == "system" else "region"].unique().to_list()
        padded = [
            other for other in known if other != name and other.lstrip("0") == name.lstrip("0")
        ]
        hint = (
            f"There is {padded[0]!r}: a spreadsheet drops leading zeros unless the column is text."
            if padded
            else suggestion(name, known)
        )
        table.refuse(
            strange, column, f"{{}} is not in {where}. {hint} Write it the same way in every table."
        )

    def has(self, rows: pl.DataFrame) -> pl.Series:
        return self._is_member(self._encoded(rows), "region")

    def _encoded(self, rows: pl.DataFrame) -> pl.DataFrame:
        kinds = dict.fromkeys(_regional(rows), self.members.schema["region"])
        if "system" in rows.columns:
            kinds["system"] = self.members.schema["system"]
        return rows.with_columns(
            encoded(rows[column], kind)
            for column, kind in kinds.items()
            if isinstance(kind, pl.Enum)
        )

    def _is_member(self, rows: pl.DataFrame, column: str) -> pl.Series:
        members = self.members.rename({"region": column}).with_columns(member=True)
        keys = members.columns[:-1]
        return (
            rows.select(keys)
            .join(members, keys, "left", maintain_order="left")["member"]
            .is_not_null()
        )

    def _in_every_system(self, table: Table, rows: pl.DataFrame) -> pl.DataFrame:
        column = _regional(rows)[0]
        members = self.members.rename({"region": column})
        copies = rows.join(members.group_by(column).len(), column)["len"].cast(pl.Int64).sum()
        what = f"{table.source}, repeated for every system, comes to {{}} cells"
        limits.require(int(copies) * rows.width, limits.MAX_CELLS, what, table.name)
        return self.keep(rows.join(members, column))


def _is_counting(frame: pl.DataFrame | None, key: str) -> bool:
    """Draws follow the order of the regions, so an append keeps a stored R10 before R2."""
    if frame is None or not isinstance(kind := frame.schema.get(key), pl.Enum):
        return True
    names = [fold(name) for name in kind.categories]
    return names == sorted(names, key=in_counting_order)


def _regional(rows: pl.DataFrame) -> list[str]:
    return ["region"] if "region" in rows.columns else ["origin", "destination"]
