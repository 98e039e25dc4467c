"""Regions that are the sum of others, as a nation's or a province's rows are."""

import re
from typing import NamedTuple

import numpy as np
import scipy  # Its parts are slow to import, so this way each waits for its first use.

from model.ingest.dataset import Dataset
from model.ingest.reading.margins import TOTAL

_NAMED = re.compile(rf"{TOTAL}|(?i:world|all( ages| regions| sexes)?|both sexes|overall)")
_FEWEST_STEPS = 7
_FEWEST_PARTS = 4
"""Fewer regions than this may add up to another by chance, unless their noise does too."""
_SEARCHED = 400
"""Regions, the largest first, among which parts are looked for. The cost grows with its square."""
_CANDIDATES = 60
"""The largest regions, which are each tried as a sum of smaller ones."""


class Totals(NamedTuple):
    regions: list[int]
    certain: bool


def total_regions(dataset: Dataset) -> Totals:
    """Only counts and stocks add up. A nation's rate among its regions' doubles nothing."""
    panel = dataset.panel
    kinds = {c: kind for c, kind in panel.kinds.items() if c not in dataset.options.as_reported}
    columns = [column for column, kind in kinds.items() if kind != "rate"]
    if not columns or len(set(panel.regions)) < 3:
        return Totals([], False)
    named = {r for name, each in panel.groups.items() if _NAMED.fullmatch(name) for r in each}
    named = set() if len(named) == len(set(panel.regions)) else named
    if found := [i for i, r in enumerate(panel.regions) if r in named or _NAMED.fullmatch(r)]:
        return Totals(found, True)
    if panel.systems:
        return Totals([], False)
    doubtful: list[int] = []
    for column in columns:
        totals = _sums(np.nan_to_num(dataset.values[..., panel.columns.index(column)], nan=0))
        if totals.certain:
            return totals
        doubtful = doubtful or totals.regions
    return Totals(doubtful, False)


def _sums(values: np.ndarray) -> Totals:
    order = np.argsort(-values.sum(axis=0, dtype=float), kind="stable")
    values = values[:, order].astype(float)
    largest, rest = values[:, 0], values[:, 1:]
    if not largest.sum() > 0:
        return Totals([], False)
    # With provinces as well as districts, the rest come to twice the nation.
    levels = max(round(rest.sum() / largest.sum()), 1)
    nation = _same_noise(levels * largest, rest)
    exact = levels == 1 and _is_exact(largest, rest.sum(axis=1))
    found = {0} if nation or exact else set()
    searched = values[-_SEARCHED:, :_SEARCHED]
    for at in range(min(_CANDIDATES, searched.shape[1] - 2)):
        parts = at + 1 + _parts_of(searched[:, at], searched[:, at + 1 :])
        # With few steps, some set of regions will nearly fit by chance.
        enough = len(values) >= 3 * _FEWEST_STEPS or _is_exact(
            values[:, at], values[:, parts].sum(1)
        )
        if len(parts) > 1 and enough and _same_noise(values[:, at], values[:, parts]):
            found.add(at)
    certain = (
        nation or found - {0} or (not exact and found) or (exact and rest.shape[1] >= _FEWEST_PARTS)
    )
    return Totals(sorted(order[list(found)].tolist()), bool(certain))


def _parts_of(whole: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The regions that a fit without negative weights takes about once each."""
    # A part never exceeds its whole, but for the odd revision.
    within = np.flatnonzero((others <= 1.02 * whole[:, None]).mean(axis=0) >= 0.9)
    if len(within) < 2 or others[:, within].sum() < 0.9 * whole.sum():
        return within[:0]
    try:
        return np.asarray(within[scipy.optimize.nnls(others[:, within], whole)[0] > 0.5])
    except RuntimeError:
        return within[:0]


def _is_exact(whole: np.ndarray, summed: np.ndarray) -> bool:
    agrees = np.isclose(whole, summed, rtol=0.002)[whole > 0]
    return bool(len(agrees) >= _FEWEST_STEPS and agrees.mean() >= 0.9)


def _same_noise(whole: np.ndarray, parts: np.ndarray) -> bool:
    """Whether it follows the parts' sum far more closely than the largest part does.

    Any region follows the others' trend. Only their total also follows their chance ups and
    downs, and it does so even if it holds a few more, such as cases of unknown residence.
    """
    summed, lead = parts.sum(axis=1), parts[:, 0]
    busy = whole > 0
    if np.count_nonzero(busy) < _FEWEST_STEPS or not 0.9 < summed.sum() / whole.sum() < 1.1:
        return False
    # A median lets an inexact total off its odd days. An exact one needs no such allowance.
    typical = np.mean if (whole == summed).all() else np.median
    own, usual = (
        typical(np.abs(np.diff((series - summed * series.sum() / summed.sum())[busy])))
        for series in (whole, lead)
    )
    # Whole numbers must differ by at least one to show any noise.
    grain = 1.0 if (lead == lead.round()).all() else 1e-4 * np.abs(lead).mean()
    return bool(usual > max(3 * own, grain) and lead.sum() < 0.9 * whole.sum())
