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

from model.effects.inference.gibbs import Coefficients, Gram, State

GAINS = np.geomspace(1, 15, 32) - 1
"""Equally likely. The largest leaves the dates almost no reliability."""
NOISE_FACTORS = (0.125, 0.25, 0.5, 3.0)
"""On the common noise, which was sized to take up all that timing alone left unexplained. The
last is timing alone's: so much noise that the shared change says nothing about the policies."""
STRIDE = 3
"""The most places in `GAINS` by which one move goes."""


class Readings:
    def __init__(
        self,
        grams: Float[np.ndarray, "noise power then_target then_target"],
        log_volumes: Float[np.ndarray, " noise"],
        credited: Bool[np.ndarray, " chain"],
        gained: Bool[np.ndarray, " coefficient"],
        rng: np.random.Generator,
    ) -> None:
        """A gram is a quadratic in the gain, given by its coefficients."""
        self._grams, self._credited, self._gained, self._rng = grams, credited, gained, rng
        self._powers = GAINS[:, None] ** np.arange(3)
        allowed = np.zeros((2, len(grams), len(GAINS)), bool)
        allowed[0, -1, 0] = allowed[1, :-1] = True
        self._log_prior = np.where(allowed, -log_volumes[:, None], -np.inf)[credited.astype(int)]
        self.gain = np.zeros(len(credited))
        """By chain: the one that the last gram was given for."""

    def _log_density(self, coefficients: Coefficients) -> Float[np.ndarray, "chain noise gain"]:
        vector = np.pad(coefficients, ((0, 0), (0, 1)), constant_values=-1)
        squares = np.einsum("npic,ci->cnp", self._grams @ vector.T, vector) @ self._powers.T
        return np.asarray(self._log_prior - squares / 2)

    def __call__(self, state: State) -> Gram:
        if not self._credited.any():
            return self._grams[-1:, 0]
        rng, chain = self._rng, np.arange(len(self.gain))
        density = self._log_density(state.coefficients)
        score = density + rng.gumbel(size=density.shape)
        noise, gain = np.divmod(score.reshape(len(score), -1).argmax(1), len(GAINS))

        # The data may fix only the product of gain and effect, so a Metropolis step keeps that.
        proposed = gain + rng.integers(-STRIDE, STRIDE + 1, len(gain))
        proposed = np.where((proposed >= 0) & (proposed < len(GAINS)), proposed, gain)
        factor = ((1 + GAINS[gain]) / (1 + GAINS[proposed]))[:, None] ** self._gained
        moved = state._replace(coefficients=state.coefficients * factor)
        after = self._log_density(moved.coefficients)[chain, noise, proposed] + moved.log_prior
        odds = after + np.log(factor).sum(1) - density[chain, noise, gain] - state.log_prior
        accepted = np.log(rng.random(len(gain))) < odds
        gain = np.where(accepted, proposed, gain)
        state.coefficients[accepted] = moved.coefficients[accepted]

        self.gain = GAINS[gain]
        pairs = zip(noise, self._powers[gain], strict=True)
        return np.stack([np.tensordot(powers, self._grams[n], 1) for n, powers in pairs])
