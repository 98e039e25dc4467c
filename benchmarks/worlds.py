"""Questions put to a model of a simulated world, each beside its true answer."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from model.core.axes import Calendar
from model.core.forecaster import Alternative, Forecaster, roll_out_calendar
from model.core.panel import Panel
from model.core.spans import OPEN
from model.simulators.epidemic import World


@dataclass(frozen=True)
class Answered:
    """From the first changed day on, as [outcome day region]; `scenario` also has draws."""

    baseline: np.ndarray
    scenario: np.ndarray
    true_ratio: np.ndarray
    expected: np.ndarray

    def log_ratios(self, week: int, outcome: int = 0) -> tuple[np.ndarray, np.ndarray]:
        """Estimated and true, by region, for the total of one week counted from 1."""
        days = (outcome, slice(7 * week - 7, 7 * week))
        baseline, expected = self.baseline[days].sum(0), self.expected[days].sum(0)
        with np.errstate(divide="ignore", invalid="ignore"):
            estimated = np.log(np.median(self.scenario[days].sum(0), -1) / baseline)
        true = np.log((self.true_ratio * self.expected)[days].sum(0) / expected)
        return np.where(baseline > 0, estimated, np.nan), true

    def total(
        self, weeks: int, regions: np.ndarray | slice = slice(None), outcome: int = 0
    ) -> tuple[np.ndarray, float]:
        """Draws of the total effect, and the truth, as shares of the baseline."""
        cells = (outcome, slice(7 * weeks), regions)
        baseline = self.baseline[cells].astype(np.float64)
        draws = self.scenario[cells].sum((0, 1), np.float64) / baseline.sum() - 1
        return draws, float((self.true_ratio[cells] * baseline).sum() / baseline.sum() - 1)


def ask(world: World, forecaster: Forecaster, calendar: Calendar, start: int) -> Answered:
    rollout = roll_out_calendar(forecaster, world.panel, calendar, start)
    expected = world.replay(world.panel.held(len(calendar)))[start:].transpose(2, 0, 1)
    edited = world.replay(calendar)[start:].transpose(2, 0, 1)
    return Answered(np.median(rollout.baseline, -1), rollout.scenario, edited / expected, expected)


def removed(
    world: World,
    policies: list[int],
    start: int,
    weeks: int,
    regions: np.ndarray | slice = slice(None),
) -> Calendar:
    calendar = world.panel.held(start + 7 * weeks)
    for policy in policies:
        calendar[start:, regions, policy] = 0
    return calendar


def flips(panel: Panel, count: int, days: int) -> list[Alternative]:
    """A random policy flipped from a random day on, in one, ten or all regions.

    One in ten begins after the data.
    """
    rng, regions, alternatives = np.random.default_rng(0), len(panel.regions), []
    for number in range(count):
        start = int(rng.integers(70, panel.steps - days)) if number % 10 else panel.steps
        where = rng.permutation(regions)[: rng.choice([1, 10, regions])]
        calendar, policy = panel.held(start + days), rng.integers(len(panel.policies))
        calendar[start:, where, policy] = 1 - calendar[start, where[0], policy]
        alternatives.append(Alternative.of(panel, calendar, start))
    return alternatives


def _spans(world: World, policy: int, start: int, end: int) -> dict[int, tuple[int, int]]:
    """Each region's first span of a policy that begins in the range."""
    spans = world.panel.spans
    rows = np.flatnonzero((spans.policy == policy) & (spans.start >= start) & (spans.start < end))
    rows = rows[np.argsort(-spans.start[rows])]
    return {
        int(spans.region[r]): (int(spans.start[r]), min(int(spans.end[r]) + 1, OPEN)) for r in rows
    }


def _restart(
    calendar: Calendar, region: int, policy: int, span: tuple[int, int], start: int
) -> None:
    calendar[span[0] : min(start, span[1]), region, policy] = 0
    calendar[start : span[1], region, policy] = 1


def shifts(world: World, start: int, weeks: int) -> Iterator[tuple[Calendar, list[int]]]:
    """Each policy begun two weeks sooner and later, with the regions where it moved."""
    for policy in range(len(world.panel.policies)):
        spans = _spans(world, policy, start + 14, start + 42)
        for days in (-14, 14):
            calendar = world.panel.held(start + 7 * weeks)
            for region, span in spans.items():
                _restart(calendar, region, policy, span, span[0] + days)
            yield calendar, list(spans)


def reorders(world: World, start: int, weeks: int) -> Iterator[tuple[Calendar, list[int]]]:
    """The starts of each policy and the next swapped."""
    for policy in range(len(world.panel.policies) - 1):
        ours, theirs = (_spans(world, p, start, start + 42) for p in (policy, policy + 1))
        calendar, regions = world.panel.held(start + 7 * weeks), sorted(ours.keys() & theirs.keys())
        for region in regions:
            _restart(calendar, region, policy, ours[region], theirs[region][0])
            _restart(calendar, region, policy + 1, theirs[region], ours[region][0])
        yield calendar, regions


def effect_error(pairs: list[tuple[np.ndarray, np.ndarray]]) -> float:
    """RMSE over the RMS of the truth, so that answering "no effect" scores 1."""
    estimated, true = (np.concatenate(part) for part in zip(*pairs, strict=True))
    known = np.isfinite(estimated)
    return float(np.sqrt(((estimated - true)[known] ** 2).sum() / (true[known] ** 2).sum()))
