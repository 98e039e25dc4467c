"""Numbers, dates and names as a brief would give them."""

from collections.abc import Sequence

import numpy as np

from model.core.words import long_date
from model.scenarios.resolve import Resolved


def effect_sentence(resolved: Resolved, outcome: str, effect: Sequence[float]) -> str:
    """An effect's median, lower and upper bound in plain words."""
    median, lower, upper = effect
    things = outcome.replace("_", " ")
    when = f"by {long_date(resolved.end)}"
    if (resolved.applied.start < resolved.window.start).any():
        when = f"from {long_date(resolved.start)} to {long_date(resolved.end)}"

    def moved(value: float) -> str:
        if value == 0:
            return "0"
        less = "fewer" if things.endswith("s") else "less"
        return f"{_rounded(value)} {'more' if value > 0 else less}"

    if lower == upper == 0:
        return f"No change in {things} {when}."
    if lower <= 0 <= upper:
        bounds = f"{moved(lower)} to {moved(upper)}"
        return f"No clear change in {things} {when}: about {moved(median)} (90%: {bounds})."
    least, most = sorted((abs(lower), abs(upper)))
    return f"About {moved(median)} {things} {when} (90%: {_rounded(least)} to {_rounded(most)})."


def _rounded(value: float) -> str:
    """The size to two significant figures: more would claim what no interval here can."""
    size = float(f"{abs(value):.2g}")
    return f"{size:,.0f}" if size >= 10 else np.format_float_positional(size, trim="-")
