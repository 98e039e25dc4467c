"""The field's estimates of a planted law's mean effect on the treated, from `diff-diff`."""

import shelve
import tempfile
import warnings
from collections.abc import Callable
from hashlib import sha256
from itertools import product
from pathlib import Path

import diff_diff
import numpy as np
import pandas as pd

from benchmarks.panels.laws import Law

CACHE = Path(tempfile.gettempdir()) / f"whatif-peers-{diff_diff.__version__}"
NO_FACTORS, FACTORS = 1e10, 0.1
"""TROP's penalty on the nuclear norm: its own stand-in for infinity, and one from its grid."""


def _rows(values: np.ndarray, on: np.ndarray) -> pd.DataFrame:
    year, region = np.indices(on.shape)
    ever, first = on.any(0)[region], on.argmax(0)[region]
    columns = {"y": values, "year": year, "region": region, "on": on, "ever": ever, "first": first}
    return pd.DataFrame({name: 1 * column.ravel() for name, column in columns.items()})


def synthetic_did(law: Law) -> float:
    """Each cohort against the never treated, weighted by its treated cells, as its authors
    advise for staggered laws."""
    length = law.on.sum(0)
    estimates, weights = [], []
    for years in np.unique(length[length > 0]):
        kept = (length == years) | (length == 0)
        after = list(range(len(law.on) - years, len(law.on)))
        # The jackknife is its cheapest standard error, and none is used.
        estimator = diff_diff.SyntheticDiD(variance_method="jackknife", n_bootstrap=2, seed=0)
        rows = _rows(law.values[:, kept], law.on[:, kept])
        estimates.append(estimator.fit(rows, "y", "ever", "region", "year", after).att)
        weights.append(length[kept].sum())
    return float(np.average(estimates, weights=weights))


def two_way(law: Law) -> float:
    """Least squares with region and year effects. `diff-diff` has it only for one date."""
    within = law.on - law.on.mean(0) - law.on.mean(1, keepdims=True) + law.on.mean()
    return float((within * law.values).sum() / (within**2).sum())


def callaway_santanna(law: Law) -> float:
    rows = _rows(law.values, law.on)
    return float(diff_diff.CallawaySantAnna().fit(rows, "y", "region", "year", "first").overall_att)


def trop(law: Law, time: float, unit: float, nuclear: float) -> float:
    """Its global form with the penalties given, for a block design.

    `diff-diff` chooses penalties by refitting once for each cell, which is far too slow. The
    fit without that search is not public, so the version is pinned.
    """
    scale = law.values.std()
    rows, years = _rows(law.values / scale, law.on), int(law.on.sum(0).max())
    fit = diff_diff.TROP(method="global")._fit_global_with_fixed_lambda
    return float(scale * fit(rows, "y", "on", "region", "year", (time, unit, nuclear), years))


def error(peer: Callable[..., float], law: Law, *settings: float) -> float:
    """Each peer runs once on a law, and is then read from the cache."""
    key = peer.__name__ + sha256(law.values.tobytes() + law.on.tobytes()).hexdigest()
    key += "".join(map(str, settings))
    CACHE.mkdir(exist_ok=True)
    with shelve.open(CACHE / peer.__name__) as kept, warnings.catch_warnings(action="ignore"):
        if key not in kept:
            kept[key] = peer(law, *settings)
        return kept[key] - law.truth


def tuned_trop(laws: list[Law]) -> tuple[float, float]:
    """The decay of its time and unit weights that does best on some laws, without factors."""
    return min(
        product((0.1, 0.4, 1.5), (0, 1, 3)),
        key=lambda decay: sum(error(trop, law, *decay, NO_FACTORS) ** 2 for law in laws),
    )
