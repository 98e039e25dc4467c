"""What is in a dataset, shaped for drawing."""

import datetime
from collections.abc import Sequence

import numpy as np
import polars as pl
from pydantic import BaseModel, Field

from model.core.matching import match
from model.core.outcome import Outcome
from model.core.series import divide
from model.ingest.dataset import Dataset
from workers.store.datasets import DatasetVersion


class Region(BaseModel):
    region: str
    name: str | None
    population: float | None
    lat: float | None
    lon: float | None


class Span(BaseModel):
    region: str
    policy: str
    start: datetime.date
    end: datetime.date | None = Field(description="Null while it is still in force.")
    level: float


class Contents(DatasetVersion):
    systems: list[str] = Field(description="Empty unless the dataset is a cohort.")
    system: str | None = Field(description="The one that `regions` and `spans` belong to.")
    regions: list[Region]
    groups: dict[str, list[str]] = Field(description="The regions of each group.")
    spans: list[Span]


class Observed(BaseModel):
    """Parallel lists, with an item a date."""

    date: list[datetime.date]
    values: dict[str, list[float | None]] = Field(
        description="By column: the sum, or for a rate the mean, over the regions that reported. "
        "Null when none did."
    )
    missing: dict[str, list[int]] = Field(description="By column: the regions that did not.")


def contents(version: DatasetVersion, dataset: Dataset, system: str | None) -> Contents:
    system = _system(dataset, system)
    inside = pl.col("system") == system if system else pl.lit(True)
    return Contents.model_validate(
        {
            **dict(version),
            "kinds": dataset.kinds,
            "groups": dataset.groups,
            "systems": _systems(dataset),
            "system": system,
            "regions": dataset.regions.filter(inside).select(*Region.model_fields).to_dicts(),
            "spans": dataset.policies.filter(inside).select(*Span.model_fields).to_dicts(),
        }
    )


def observed(dataset: Dataset, system: str | None, regions: Sequence[str]) -> Observed:
    system = _system(dataset, system)
    panel = dataset.panel.system(system) if system else dataset.panel
    names = {match("region", typed, [*panel.regions, *panel.groups], "region") for typed in regions}
    chosen = {region for name in names for region in panel.groups.get(name, (name,))}
    inside = [not chosen or name in chosen for name in panel.regions]
    values = panel.values[:, inside]
    missing = np.isnan(values).sum(axis=1)
    sums = np.where(missing == values.shape[1], np.nan, np.nansum(values, 1, np.float64))
    for at, column in enumerate(panel.columns):
        if panel.kinds.get(column) == "rate":
            weights = Outcome(name=column, kind="rate").weights(panel.population[inside])
            rates = values[..., at]
            sums[:, at] = divide(np.nan_to_num(rates) @ weights, np.isfinite(rates) @ weights)
    frame = pl.DataFrame(sums, schema=list(panel.columns), orient="row").fill_nan(None)
    return Observed(
        date=[panel.date_of(step) for step in range(panel.steps)],
        values=frame.to_dict(as_series=False),
        missing=dict(zip(panel.columns, missing.T.tolist(), strict=True)),
    )


def _systems(dataset: Dataset) -> list[str]:
    if "system" not in dataset.keys:
        return []
    return dataset.regions["system"].unique(maintain_order=True).to_list()


def _system(dataset: Dataset, typed: str | None) -> str | None:
    systems = _systems(dataset)
    return match("system", typed, systems, "system") if typed else next(iter(systems), None)
