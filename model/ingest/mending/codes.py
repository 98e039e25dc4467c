"""Numbers that stand for a missing value, such as -999."""

import re

import numpy as np

_NINES = re.compile(r"-?(9{2,}8?|8{3,}|6{6,})(\.9+)?")
_REPEATS = 3
"""True values seldom agree this often at the very edge of their range."""
_FEWEST_OTHERS = 7
"""Other values that it takes to call one out of scale."""


def missing_codes(values: np.ndarray) -> np.ndarray:
    """Which of one column's values are codes. A publisher may have several."""
    known = values[np.isfinite(values)]
    codes: list[float] = []
    while len(known) and (code := _a_code(known)) is not None:
        codes.append(code)
        known = known[known != code]
    return np.isin(values, codes)


def _a_code(known: np.ndarray) -> float | None:
    negative, counts = np.unique(known[known < 0], return_counts=True)
    # Revisions come in all sizes, so one size in most of them is a code. Among small counts,
    # though, most revisions are -1.
    if len(counts) and counts.max() >= max(_REPEATS, counts.sum() / 2):
        usual = float(negative[counts.argmax()])
        if usual <= -9 or np.median(known) > -20 * usual:
            return usual
    for value in map(float, (known.min(), known.max())):
        if not _is_nines(value):
            continue
        others = np.abs(known[known != value])
        repeated = len(known) - len(others) >= _REPEATS
        margin = 2 if repeated else 10 if abs(value) > 100 else np.inf
        out_of_scale = len(others) >= _FEWEST_OTHERS and abs(value) / margin > others.max() > 0
        if value <= -9998 or out_of_scale:
            return value
    return None


def _is_nines(value: float) -> bool:
    # Single precision rounds eight nines or more to a power of ten.
    return bool(_NINES.fullmatch(f"{value:.7g}")) or value in (-1e8, -1e9, np.float32(-666666666))
