"""The geometry of a small line chart, for the template to write as SVG."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np

from app.brief.words import figure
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


def chart(dates: Sequence[date], bands: Mapping[str, Band], as_of: date) -> Chart:
    bounds = [value for band in bands.values() for value in (*band.lower, *band.upper)]
    low = min(0, *bounds)
    high = max(0, *bounds) if any(bounds) else 1
    levels = _round_levels(low, high)
    xs = np.linspace(LEFT, RIGHT, max(2, len(dates)))

    def heights(values: Sequence[float]) -> np.ndarray:
        return np.interp(values, (low, high), (BOTTOM, TOP))

    def points(values: Sequence[float]) -> list[tuple[float, float]]:
        # A window of one date is drawn as a level line.
        return list(zip(xs, np.broadcast_to(heights(values), xs.shape), strict=True))

    labelled = np.unique(np.linspace(0, len(dates) - 1, 4).round().astype(int)).tolist()
    pattern = "%b" if (dates[-1] - dates[0]).days < 365 else "%b %y"
    known = sum(day <= as_of for day in dates)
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
        dates=[(round(xs[i], 1), f"{dates[i].day} {dates[i]:{pattern}}") for i in labelled],
        forecast=round(xs[max(0, known - 1)], 1) if known < len(dates) else None,
    )


def _path(points: Iterable[tuple[float, float]]) -> str:
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in points)


def _round_levels(low: float, high: float) -> list[float]:
    """A few multiples of 1, 2 or 5 times a power of ten, within the range."""
    rough = (high - low) / 6
    steps = np.array([1, 2, 5, 10]) * 10 ** np.floor(np.log10(rough))
    step = steps[steps >= rough][0]
    return [float(n * step) for n in np.arange(np.ceil(low / step), np.floor(high / step) + 1)]
