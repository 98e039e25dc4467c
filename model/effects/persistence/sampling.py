"""Draws of the curves, averaged over their shapes and sizes.

A curve is `size * (c * shape + wander * z)`, with c and z standard normal. Given those three
choices it is Gaussian, so a Gibbs sweep picks them with the curve integrated out, and then draws
the curve. Where the data show a step, the jump at adoption measures it. Where they show nothing so
simple, a curve that wanders freely takes over.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int

from model.compute.randomness import stratified_normal
from model.effects.persistence.likelihood import Quadratic

SIZES = np.array([0.01, 1, 3, 10, 30, 100, 1000])
"""Of an effect, in typical changes of the outcome."""
DIRECT = np.array([0.001, 0.03, 0.2, 0.45, 0.25, 0.06, 0.009])
"""The prior chance of each. It is wide, so that an estimate is hardly drawn toward zero."""
INDIRECT = np.array([0.2, 0.15, 0.35, 0.25, 0.04, 0.009, 0.001])
"""The same for spillover and for what two policies do only together, which is often nothing."""
WANDERS = np.array([0.005, 0.03, 0.12])
"""How far a curve strays from its shape: hardly, somewhat, or freely. Each is as likely."""
SPREADS = np.array([0.05, 0.15, 0.3, 0.6, 1.2, 3])
SPREAD_CHANCES = np.array([0.1, 0.2, 0.3, 0.25, 0.12, 0.03])
"""How much regions differ in an effect, as a share of it, and the prior chance of each."""
MOST_JOINT = 160
"""Up to so many coefficients are also drawn all together, which entangled policies need."""

_SIZE, _WANDER = (x.reshape(-1, 1) for x in np.meshgrid(SIZES, WANDERS, indexing="ij"))
_LOOSE = (_SIZE * _WANDER) ** 2


class Block(NamedTuple):
    """One curve's coefficients and their prior."""

    place: slice
    shapes: Float[np.ndarray, "coefficient shape"]
    shape_chances: Float[np.ndarray, " shape"]
    size_chances: Float[np.ndarray, " size"]


class Chains(NamedTuple):
    coefficients: Float[np.ndarray, "sweep chain coefficient"]
    spread: Int[np.ndarray, "sweep chain"]
    """A place in `SPREADS`."""


def _pick(logs: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A column for each row, with chances in proportion to `exp(logs)`."""
    total = np.exp(np.maximum(logs - logs.max(1, keepdims=True), -40)).cumsum(1)
    uniform = (rng.permutation(len(logs)) + rng.random(len(logs))) / len(logs)
    return np.asarray((total < uniform[:, None] * total[:, -1:]).sum(1))


def _normal(precision: np.ndarray, shift: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    jolt = np.matvec(np.linalg.cholesky(precision), stratified_normal(rng, *shift.T.shape).T)
    return np.asarray(np.linalg.solve(precision, (shift + jolt)[..., None])[..., 0])


def _prior_precision(
    block: Block, told: np.ndarray, axes: np.ndarray, pull: np.ndarray, rng: np.random.Generator
) -> Float[np.ndarray, "chain coefficient coefficient"]:
    """Of a size, wander and shape that are picked by their marginal likelihood. The likelihood's
    precision has eigenvalues `told` along `axes`, and `pull` is its gradient at zero."""
    told, along, turned = told[:, None], pull[:, None] @ axes, axes.mT @ block.shapes
    damping = 1 / (1 + _LOOSE * told)
    firmness = 1 + _SIZE**2 * ((told * damping) @ turned**2)
    fit = (_SIZE * ((along * damping) @ turned)) ** 2 / firmness - np.log(firmness)
    fit += (_LOOSE * damping * along**2 + np.log(damping)).sum(-1, keepdims=True)
    chances = np.outer(block.size_chances.repeat(len(WANDERS)), block.shape_chances)
    picked = _pick((fit / 2 + np.log(chances)).reshape(len(pull), -1), rng)
    choice, shape = np.divmod(picked, len(block.shape_chances))
    line = block.shapes.T[shape, :, None]
    outer = line * line.mT / (_WANDER[choice, None] ** 2 + line.mT @ line)
    return np.asarray((np.eye(line.shape[1]) - outer) / _LOOSE[choice, None])


def sample(
    evidence: Sequence[Quadratic],
    blocks: Sequence[Block],
    inflation: Float[np.ndarray, " chain"],
    sweeps: int,
    rng: np.random.Generator,
    tick: Callable[[], None],
) -> Chains:
    """`evidence` has an entry for each of `SPREADS`. A chain takes the noise's variance to be
    `inflation` times what was fitted."""
    precision = np.stack([one.gram[:-1, :-1] for one in evidence])
    shift = np.stack([one.gram[:-1, -1] for one in evidence])
    squares, volume = np.array([(one.gram[-1, -1], one.volume) for one in evidence]).T
    spectra = [np.linalg.eigh(precision[:, block.place, block.place]) for block in blocks]
    chain, heat = np.arange(len(inflation)), 1 / inflation[:, None]
    spread = _pick(np.log(SPREAD_CHANCES) + 0 * heat, rng)
    curves = np.zeros((len(chain), shift.shape[1]))
    drawn = Chains(np.empty((sweeps, *curves.shape)), np.empty((sweeps, len(chain)), np.int64))
    for sweep in range(sweeps):
        priors = []
        for block, (values, axes) in zip(blocks, spectra, strict=True):
            tick()
            place = block.place
            curves[:, place] = 0
            pull = (shift[:, None, place] - curves @ precision[..., place])[spread, chain] * heat
            told = np.maximum(values[spread], 0) * heat
            priors.append(_prior_precision(block, told, axes[spread], pull, rng))
            own = axes[spread] * told[:, None] @ axes[spread].mT
            curves[:, place] = _normal(own + priors[-1], pull, rng)
        if len(blocks) > 1 and curves.shape[1] <= MOST_JOINT:
            joint = precision[spread] * heat[..., None]
            for block, prior in zip(blocks, priors, strict=True):
                joint[:, block.place, block.place] += prior
            curves = _normal(joint, shift[spread] * heat, rng)
        misfit = squares - 2 * curves @ shift.T + ((curves @ precision) * curves).sum(-1).T
        spread = _pick(np.log(SPREAD_CHANCES) - misfit * heat / 2 - volume, rng)
        drawn.coefficients[sweep], drawn.spread[sweep] = curves, spread
    return drawn
