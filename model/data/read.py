"""From users' files to a dataset."""

from collections.abc import Mapping
from pathlib import Path

import polars as pl

from model.data.dataset import PLACE, Dataset
from model.data.names import fold
from model.data.options import TABLES, ReadOptions

DEFAULTS = ReadOptions()


def files_in(folder: Path) -> dict[str, Path]:
    return {p.name.split(".")[0]: p for p in folder.iterdir() if p.name.split(".")[0] in TABLES}


def read_folder(folder: Path, options: ReadOptions = DEFAULTS) -> Dataset:
    return read_dataset(files_in(folder), options)


def read_dataset(files: Mapping[str, Path], options: ReadOptions = DEFAULTS) -> Dataset:
    raw = {name: pl.read_csv(path, infer_schema=False) for name, path in files.items()}
    keys = [key for key in ("system", "region") if key in raw["observations"].columns]
    kinds = {key: pl.Enum(sorted(raw["observations"][key].unique(), key=fold)) for key in keys}
    kinds["policy"] = pl.Enum(sorted(raw["policies"]["policy"].unique(), key=fold))
    kinds |= {"origin": kinds["region"], "destination": kinds["region"], "name": pl.String}

    def typed(name: str, leading: list[str]) -> pl.DataFrame:
        rows = raw.get(name, pl.DataFrame(schema=dict.fromkeys([*leading, "weight"], pl.String)))
        leading = [column for column in leading if column in rows.columns]
        return rows.select(
            pl.col(c).str.to_date("%F")
            if c in ("date", "start", "end")
            else pl.col(c).cast(kinds.get(c, pl.Float64))
            for c in [*leading, *sorted(set(rows.columns) - {*leading, "fips"})]
        ).sort(leading)

    observations = typed("observations", [*keys, "date"])
    policies = typed("policies", [*keys, "policy", "start", "end"])
    if "level" not in policies.columns:
        policies = policies.with_columns(level=1.0)
    raw.setdefault("regions", raw["observations"].select(keys).unique())
    absent = {"name", *PLACE} - set(raw["regions"].columns)
    raw["regions"] = raw["regions"].with_columns(pl.lit(None, pl.String).alias(c) for c in absent)
    weekly = (observations["date"].to_physical() % 7).n_unique() == 1
    return Dataset(
        observations,
        policies,
        typed("regions", [*keys, "name", *PLACE]),
        typed("flows", [*keys[:-1], "origin", "destination", "date"]),
        "week" if weekly else "day",
        observations.select(*keys, "date").clear(),
        options,
    )
