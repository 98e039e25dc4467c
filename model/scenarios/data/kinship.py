"""Whether a dataset of another name is the one that a model was trained on."""

import numpy as np

from model.core.panel import Panel

_ALIKE = 0.5
"""A later version may revise many values, but other data repeats hardly any."""


def is_version_of(other: Panel, fitted: Panel, outcome: str) -> bool:
    """Whether it has most of the fitted values that are not zero, in the same regions and steps."""
    if other.step != fitted.step or outcome not in other.columns:
        return False
    places = {key: place for place, key in enumerate(_keys(other))}
    column = np.array([places.get(key, -1) for key in _keys(fitted)])
    row = other.step_of(fitted.first) + np.arange(fitted.steps)
    rows, columns = (row >= 0) & (row < other.steps), column >= 0
    then = fitted.series([outcome])[..., 0]
    now = np.full_like(then, np.nan)
    now[np.ix_(rows, columns)] = other.series([outcome])[..., 0][np.ix_(row[rows], column[columns])]
    telling = np.isfinite(then) & (then != 0)
    return bool((now == then)[telling].sum() > _ALIKE * telling.sum())


def _keys(panel: Panel) -> list[tuple[str, str]]:
    return list(zip(panel.systems or ("",) * len(panel.regions), panel.regions, strict=True))
