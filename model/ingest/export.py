"""A panel written as the CSV files that a user would bring."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import polars as pl

from model.core.axes import Index
from model.core.panel import Panel
from model.ingest.common.frames import dates_of


def write_folder(
    panel: Panel, folder: Path, regions: Mapping[str, Sequence[object] | np.ndarray] | None = None
) -> None:
    """`regions` holds further columns of that table, such as `name`, `lat` and `lon`."""
    tables = {
        "observations": _observations(panel),
        "policies": _policies(panel),
        "regions": _regions(panel, regions or {}),
        "flows": _flows(panel),
    }
    folder.mkdir(parents=True, exist_ok=True)
    for name, table in tables.items():
        table.fill_nan(None).write_csv(folder / f"{name}.csv", float_scientific=False)


def _observations(panel: Panel) -> pl.DataFrame:
    step, region = np.divmod(np.arange(panel.steps * len(panel.regions)), len(panel.regions))
    return pl.DataFrame(
        {
            "date": dates_of(panel.grid.last_day(step), panel.grid),
            **_named(panel, region),
            **{name: panel.values[..., i].ravel() for i, name in enumerate(panel.columns)},
        }
    )


def _policies(panel: Panel) -> pl.DataFrame:
    spans = panel.spans
    never_on = [name for i, name in enumerate(panel.policies) if i not in spans.policy]
    table = pl.DataFrame(
        {
            **_named(panel, spans.region),
            "policy": pl.Series(panel.policies, dtype=pl.String).gather(spans.policy),
            "start": dates_of(spans.start, panel.grid),
            "end": dates_of(spans.end, panel.grid),
            "level": spans.level.astype(np.float32),
        }
    )
    # A span at level 0 names a policy without switching it on.
    nowhere = np.zeros(len(never_on), np.int64)
    unused = pl.DataFrame(
        {**_named(panel, nowhere), "policy": never_on, "start": dates_of(nowhere, panel.grid)},
        schema_overrides={"policy": pl.String},
    ).with_columns(level=pl.lit(0, pl.Float32))
    table = pl.concat([table, unused], how="diagonal")
    return table.drop("level") if (table["level"] == 1).all() else table


def _regions(panel: Panel, more: Mapping[str, Sequence[object] | np.ndarray]) -> pl.DataFrame:
    return pl.DataFrame(
        {
            **_named(panel, np.arange(len(panel.regions))),
            "population": panel.population,
            **dict(zip(panel.trait_names, panel.traits.T, strict=True)),
            **more,
        }
    )


def _flows(panel: Panel) -> pl.DataFrame:
    flows = panel.flows
    step, edge = np.nonzero(flows.weight > 0)
    return pl.DataFrame(
        {
            **({"date": dates_of(panel.grid.last_day(step), panel.grid)} if flows.dated else {}),
            **_named(panel, flows.origin[edge], "origin"),
            **_named(panel, flows.destination[edge], "destination"),
            "weight": flows.weight[step, edge],
        }
    )


def _named(panel: Panel, regions: Index, column: str = "region") -> dict[str, pl.Series]:
    names = {"system": panel.systems, column: panel.regions}
    return {key: pl.Series(each).gather(regions) for key, each in names.items() if each}
