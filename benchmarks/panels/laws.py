"""Laws with a known effect, planted in real series that they never touched."""

from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

import numpy as np
import polars as pl

SERIES = {
    "CPS log wage": ("CPS.csv", "log_wage"),
    "CPS hours": ("CPS.csv", "hours"),
    "CPS unemployment": ("CPS.csv", "urate"),
    "Penn log GDP": ("PENN.csv", "log_gdp"),
    "Cigarette sales": ("california_prop99.csv", "PacksPerCapita"),
}
SHAPES = ("step", "ramp", "fading")


class Design(NamedTuple):
    timing: str
    treated: int
    adoption: str

    def __str__(self) -> str:
        return f"{self.timing}, {self.treated} treated, {self.adoption}"


DESIGNS = [Design(*d) for d in product(("block", "staggered"), (1, 10), ("random", "selected"))]


@dataclass(frozen=True, eq=False)
class Law:
    """Arrays are [year, region]."""

    shape: str
    values: np.ndarray
    on: np.ndarray
    truth: float
    """The mean effect on the treated."""


def read(folder: Path, series: str) -> np.ndarray:
    """[year, region], from the `data` folder of synth-inference/synthdid. California is left out
    of the cigarette sales, since a real law acted there."""
    file, column = SERIES[series]
    rows = pl.read_csv(folder / file, separator=";")
    region, year = rows.columns[:2]
    rows = rows.filter(pl.col(region) != "California").sort(year, region)
    return rows[column].to_numpy().reshape(rows[year].n_unique(), -1)


def _standard(values: np.ndarray) -> np.ndarray:
    return (values - values.mean()) / values.std()


def _curve(shape: str, age: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    if shape == "ramp":
        return np.minimum((age + 1) / rng.integers(2, 9), 1)
    if shape == "fading":
        return 0.5 ** (age / rng.uniform(2, 8))
    return np.ones(age.shape)


def plant(values: np.ndarray, series: str, design: Design, seed: int, size: float = 1) -> Law:
    """A block begins ten years from the end, and staggered laws 3 to 15 years from it.

    Selected regions adopt by their last level and five-year trend, on a side that is drawn. The
    full effect is 0.5 to 3 times a region's usual five-year change against the others, times
    `size`. In every second law it differs between regions, by 30% of itself.
    """
    rng = np.random.default_rng(crc32(f"{series}, {design}, {seed}".encode()))
    years, regions = values.shape
    lengths = rng.integers(3, 16, design.treated)
    starts = np.sort(years - (lengths if design.timing == "staggered" else 0 * lengths + 10))
    sides = rng.choice([-1, 1], 2) * (design.adoption == "selected")
    start = np.full(regions, years)
    for year in starts:
        level, trend = values[year - 1], values[year - 1] - values[year - 6]
        odds = np.exp(sides @ [_standard(level), _standard(trend)]) * (start == years)
        start[rng.choice(regions, p=odds / odds.sum())] = year
    age = np.arange(years)[:, None] - start
    usual = (values[5:] - values[:-5]).std(1).mean()
    full = rng.choice([-1, 1]) * rng.uniform(0.5, 3) * usual * size
    own = 1 + 0.3 * (seed % 2) * rng.standard_normal(regions)
    shape = SHAPES[seed % len(SHAPES)]
    effect = full * own * _curve(shape, age, rng) * (age >= 0)
    return Law(shape, values + effect, age >= 0, float(effect[age >= 0].mean()))
