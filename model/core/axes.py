"""The axes of every array, named once. A `day` is one step: a week in weekly data."""

import numpy as np
from jaxtyping import Float, Int

Values = Float[np.ndarray, "day region column"]
"""Observations; NaN where missing."""

Calendar = Float[np.ndarray, "day region policy"]
"""Zero where a policy is off, else its level (1 unless the dataset gives doses)."""

Draws = Float[np.ndarray, "outcome day region draw"]
"""Draws come last so that sorting them and mixing regions both read contiguous memory."""

Index = Int[np.ndarray, " item"]
