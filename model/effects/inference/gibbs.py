"""Gibbs chains, run side by side, over the coefficients of a Gaussian regression."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from jaxtyping import Float
from scipy.special import log_ndtr, ndtri_exp

from model.effects.inference.prior import Prior
from model.effects.inference.ridge import cholesky

TAIL = 4
"""Degrees of freedom of pooled coefficients around their mean: one may be unlike the rest."""
LEAST_SPREAD, UNLIKE = 0.5, 0.8
"""Pooled coefficients are expected to differ by about this share of their scale, and this share of
their mean: where policies do much, an idle one is far from the rest."""
SLAB = 10
"""A horseshoe coefficient that the data never reach stays within about so many of its scales."""

Coefficients = Float[np.ndarray, "chain coefficient"]
Gram = Float[np.ndarray, "chain then_target then_target"]
"""The products of whitened columns, the target last. A single chain stands for all."""


class State(NamedTuple):
    """The last draw, in the units of `Sampler.reduced`, and the normal prior that it now has."""

    coefficients: Coefficients
    mean: Coefficients
    variance: Coefficients

    @property
    def log_prior(self) -> Float[np.ndarray, " chain"]:
        return np.asarray(-((self.coefficients - self.mean) ** 2 / self.variance).sum(1) / 2)


class Sampler:
    """It works in units of each prior's scale, on the coefficients that are in the model."""

    def __init__(self, priors: Sequence[Prior], chains: int, rng: np.random.Generator) -> None:
        sizes = [len(prior.scale) for prior in priors]
        scale = np.concatenate([prior.scale for prior in priors])
        sign = np.concatenate([np.broadcast_to(p.sign, p.scale.shape) for p in priors])
        used = np.flatnonzero(scale)
        self.used = used[np.argsort(sign[used] != 0, kind="stable")]
        """The coefficients that are in the model, in the order that it works in."""
        self._scale, self._sign, self._size = scale[self.used], sign[self.used], len(scale)
        family = np.repeat([prior.family for prior in priors], sizes)[self.used]
        self._pooled, self._sparse = family == "pooled", family == "horseshoe"
        block = np.repeat(np.arange(len(priors)), sizes)[self.used][self._sparse]
        self._in_block = (block[:, None] == np.unique(block)).astype(float)
        self._chains, self._rng = chains, rng

    def reduced(self, gram: np.ndarray) -> np.ndarray:
        """One or more grams of all coefficients, as `run` takes them."""
        kept, scale = np.append(self.used, -1), np.append(self._scale, 1)
        return np.ascontiguousarray(gram[..., kept[:, None], kept] * np.outer(scale, scale))

    def run(self, gram_given: Callable[[State], Gram]) -> Iterator[Coefficients]:
        """Without end. `gram_given` is handed the state, so that a likelihood can draw unknowns of
        its own."""
        rng, pooled, sparse, in_block = self._rng, self._pooled, self._sparse, self._in_block

        def inverse_gamma(shape: float | np.ndarray, rate: np.ndarray) -> np.ndarray:
            return np.asarray(rate / rng.gamma(shape, size=rate.shape))

        drawn, mean = np.zeros((2, self._chains, len(self.used)))
        # Chains start apart, so that it shows when they fail to meet.
        variance = np.where(pooled | sparse, np.exp(rng.normal(0, 1.5, drawn.shape)), 1)
        own, shared = variance[:, sparse], np.ones((self._chains, in_block.shape[1]))
        centre, spread = np.zeros((self._chains, 1)), np.ones((self._chains, 1))
        while True:
            drawn = self._normal(gram_given(State(drawn, mean, variance)), mean, variance, drawn)
            whole = np.zeros((self._chains, self._size))
            whole[:, self.used] = drawn * self._scale
            yield whole

            terms = drawn[:, pooled]
            weight = 1 / inverse_gamma((TAIL + 1) / 2, (TAIL + (terms - centre) ** 2 / spread) / 2)
            certainty = 1 + weight.sum(1, keepdims=True) / spread
            pull = (weight * terms).sum(1, keepdims=True) / spread
            proposed = rng.normal(pull / certainty, certainty**-0.5)
            # The spread's prior depends on the centre, which a Metropolis step allows for.
            before, after = (LEAST_SPREAD**2 + (UNLIKE * x) ** 2 for x in (centre, proposed))
            odds = np.log(after / before) - (after - before) / spread
            centre = np.where(np.log(rng.random(odds.shape)) < odds, proposed, centre)
            squares = (weight * (terms - centre) ** 2).sum(1, keepdims=True)
            expected = LEAST_SPREAD**2 + (UNLIKE * centre) ** 2
            spread = inverse_gamma(1 + terms.shape[1] / 2, expected + squares / 2)
            mean[:, pooled], variance[:, pooled] = centre, spread / weight

            # The half-Cauchy scales as inverse-gamma mixtures (Makalic and Schmidt, 2016).
            halves = drawn[:, sparse] ** 2 / 2
            mixing = 1 / inverse_gamma(1, 1 + 1 / own)
            own = inverse_gamma(1, mixing + halves / (shared @ in_block.T))
            mixing = 1 / inverse_gamma(1, 1 + 1 / shared)
            shared = inverse_gamma((in_block.sum(0) + 1) / 2, mixing + (halves / own) @ in_block)
            precision = 1 / (own * (shared @ in_block.T)) + SLAB**-2
            variance[:, sparse] = np.maximum(1 / precision, 1e-10)

    def _normal(
        self, gram: Gram, mean: np.ndarray, variance: np.ndarray, last: Coefficients
    ) -> Coefficients:
        """Free coefficients are drawn jointly, after those with a sign are drawn one by one."""
        free = np.count_nonzero(self._sign == 0)
        precision = torch.diag_embed(torch.from_numpy(1 / variance))
        root = cholesky(precision.add_(torch.from_numpy(gram)[:, :-1, :-1]))
        shift = torch.from_numpy(gram[:, :-1, -1] + mean / variance)[..., None]
        white = torch.linalg.solve_triangular(root, shift, upper=False)[..., 0].numpy()
        corner, signed = root[:, free:, free:].numpy(), last[:, free:].copy()
        marginal, pull = corner @ corner.mT, np.matvec(corner, white[:, free:])
        for i, side in enumerate(self._sign[free:]):
            sd = marginal[:, i, i] ** -0.5
            given = signed[:, i] + (pull[:, i] - np.vecdot(marginal[:, i], signed)) * sd**2
            centre = side * given / sd
            below = np.log(self._rng.random(len(sd))) + log_ndtr(centre)
            signed[:, i] = side * sd * np.maximum(centre - ndtri_exp(below), 0)
        white[:, :free] += self._rng.standard_normal((len(white), free))
        white[:, free:] = np.matvec(corner.mT, signed)
        solved = torch.linalg.solve_triangular(root.mT, torch.tensor(white)[..., None], upper=True)
        return np.hstack([solved[:, :free, 0].numpy(), signed])
