"""Where a policy's dates are too alike between regions for their differences to be trusted."""

import numpy as np
from jaxtyping import Float
from scipy.ndimage import convolve1d, maximum_filter1d

from model.core.axes import Calendar
from model.core.series import divide, fading_sum

NEAR_DAYS = 10
"""People act some days before or after a rule's date, so switches this close look like one."""
STAGGERED, SIMULTANEOUS = 0.5, 0.7
"""Shares of the other regions that switched near the same day, between which synchrony rises."""
MEMORY = 1 / 3
"""Synchrony follows the latest switches: about as many as this share of the regions."""
AHEAD_DAYS = 42
"""It also holds before a simultaneous switch, for edits that bring the switch forward."""


def synchrony_of(calendar: Calendar) -> Float[np.ndarray, "day policy"]:
    """From 0, where a policy last switched at staggered times, to 1, where all did at once."""
    regions = calendar.shape[1]
    switches = np.sign(np.diff(calendar, axis=0, prepend=calendar[:1]))
    count = np.abs(switches).sum(1)
    near = np.abs(convolve1d(switches.sum(1), np.ones(2 * NEAR_DAYS + 1), axis=0, mode="constant"))
    company = (near - 1) / (regions - 1) if regions > 1 else np.ones_like(near)
    kept = np.exp(-count / (MEMORY * regions))
    weighted, weight = (fading_sum(x * (1 - kept), kept) for x in (company, 1))
    share = (divide(weighted, weight, 0) - STAGGERED) / (SIMULTANEOUS - STAGGERED)
    # A few early switches say little yet, however alike their dates.
    synchrony = np.clip(share, 0, 1) * (weight > 0.5)
    return np.asarray(maximum_filter1d(synchrony, AHEAD_DAYS + 1, 0, origin=-AHEAD_DAYS // 2))
