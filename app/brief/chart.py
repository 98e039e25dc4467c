"""The geometry of small charts, for the templates to write as SVG."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np

from model.core.card import Interval
from model.core.grid import TimeGrid
from model.core.words import step_name
from model.reports.figures import figure
from model.scenarios.answer import Band

WIDTH, HEIGHT = 360, 158
LEFT, RIGHT, TOP, BOTTOM = 56, 334, 8, 140


@dataclass(frozen=True)
class Curve:
    """Both as the `points` of an SVG shape."""

    line: str
    band: str


@dataclass(frozen=True)
class Chart:
    curves: dict[str, Curve]
    levels: list[tuple[float, str]]
    """The height and the label of each grid line."""
    dates: list[tuple[float, str]]
    forecast: float | None
    """Where the forecast begins, if the chart reaches it."""
    threshold: float | None


@dataclass(frozen=True)
class Axis:
    dates: Sequence[date]
    grid: TimeGrid
    """Its step 0 is the first of the dates."""
    as_of: date

    def label(self, step: int) -> str:
        day = self.dates[step]
        if not self.grid.by_month:
            is_long = (self.dates[-1] - self.dates[0]).days > 365
            return f"{day.day} {day:%b %y}" if is_long else f"{day.day} {day:%b}"
        name = step_name(self.grid, step)
        return name if len(name) <= len("Q1 2020") else f"{day:%b %Y}"


def chart(
    axis: Axis, bands: Mapping[str, Band], factor: float = 1, threshold: float | None = None
) -> Chart:
    """Values are labelled as `factor` times themselves."""
    bounds = [value for band in bands.values() for value in (*band.lower, *band.upper)]
    dates, bounds = axis.dates, [*bounds, threshold or 0]
    low = factor * min(0, *bounds)
    high = factor * max(0, *bounds) if any(bounds) else 1
    levels = _round_levels(low, high)
    xs = np.linspace(LEFT, RIGHT, max(2, len(dates)))

    def heights(values: Sequence[float] | np.ndarray) -> np.ndarray:
        return np.asarray(np.interp(values, (low, high), (BOTTOM, TOP)))

    def points(values: Sequence[float]) -> list[tuple[float, float]]:
        # A window of one date is drawn as a level line.
        return list(
            zip(xs, np.broadcast_to(heights(factor * np.array(values)), xs.shape), strict=True)
        )

    labelled = np.unique(np.linspace(0, len(dates) - 1, 4).round().astype(int)).tolist()
    known = sum(day <= axis.as_of for day in dates)
    return Chart(
        curves={
            name: Curve(
                _path(points(band.median)), _path(points(band.upper) + points(band.lower)[::-1])
            )
            for name, band in bands.items()
        },
        levels=[
            (round(y, 1), figure(level, 3))
            for y, level in zip(heights(levels).tolist(), levels, strict=True)
        ],
        dates=[(round(xs[i], 1), axis.label(i)) for i in labelled],
        forecast=round(xs[max(0, known - 1)], 1) if known < len(dates) else None,
        threshold=None if threshold is None else round(heights([factor * threshold])[0], 1),
    )


def bars(intervals: Sequence[Interval]) -> list[dict[str, float]]:
    """Each bound and zero, as a percentage of the width of one shared scale."""
    low = min(0, *(one.lower for one in intervals))
    high = max(0, *(one.upper for one in intervals))
    # The margin leaves room for the dot at a median.
    ends, margins = (low, high if high > low else 1), (4, 96)
    return [
        {k: round(float(np.interp(v, ends, margins)), 1) for k, v in [*one, ("zero", 0)]}
        for one in intervals
    ]


def _path(points: Iterable[tuple[float, float]]) -> str:
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in points)


def _round_levels(low: float, high: float) -> list[float]:
    """A few multiples of 1, 2 or 5 times a power of ten, within the range."""
    rough = (high - low) / 6
    steps = np.array([1, 2, 5, 10]) * 10 ** np.floor(np.log10(rough))
    step = steps[steps >= rough][0]
    return [float(n * step) for n in np.arange(np.ceil(low / step), np.floor(high / step) + 1)]
