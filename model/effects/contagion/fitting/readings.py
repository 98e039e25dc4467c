"""Two readings of what all regions did together.

Effects are learned from differences in timing. Where all regions switched within days of each
other, those differences are small beside the error in the dates, and an effect comes out too
small by the dates' unknown reliability. What is missed then shows as a change that all regions
share. But a season, or people's own caution, would show in the same way.

So half of the chains go by timing alone. The others also draw a `gain`, by which the effect on
all regions together exceeds the local one, and so can credit the shared change to the policies.
A local effect of zero stays zero under both.
"""

import numpy as np
from jaxtyping import Bool, Float

from model.effects.inference.gibbs import Coefficients, Gram

GAINS = np.geomspace(1, 15, 32) - 1
"""Equally likely. The largest leaves the dates almost no reliability."""
NOISE_FACTORS = (0.125, 0.25, 0.5, 1.0)
"""On the common noise, which was sized to take up all that timing alone left unexplained."""


class Readings:
    def __init__(
        self,
        grams: Float[np.ndarray, "noise power then_target then_target"],
        log_volumes: Float[np.ndarray, " noise"],
        credited: Bool[np.ndarray, " chain"],
        rng: np.random.Generator,
    ) -> None:
        """A gram is a quadratic in the gain, given by its coefficients."""
        self._grams, self._credited, self._rng = grams, credited, rng
        self._powers = GAINS[:, None] ** np.arange(3)
        allowed = np.zeros((2, len(grams), len(GAINS)), bool)
        allowed[0, -1, 0] = allowed[1] = True
        self._log_prior = np.where(allowed, -log_volumes[:, None], -np.inf)[credited.astype(int)]
        self.gain = np.zeros(len(credited))
        """By chain: the one that the last gram was given for."""

    def __call__(self, coefficients: Coefficients) -> Gram:
        if not self._credited.any():
            return self._grams[-1:, 0]
        vector = np.pad(coefficients, ((0, 0), (0, 1)), constant_values=-1)
        squares = np.einsum("npic,ci->cnp", self._grams @ vector.T, vector) @ self._powers.T
        score = self._log_prior - squares / 2 + self._rng.gumbel(size=squares.shape)
        noise, gain = np.divmod(score.reshape(len(score), -1).argmax(1), len(GAINS))
        self.gain = GAINS[gain]
        return np.stack(
            [
                np.tensordot(self._powers[g], self._grams[n], 1)
                for n, g in zip(noise, gain, strict=True)
            ]
        )
