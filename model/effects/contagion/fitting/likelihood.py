"""The likelihood of an outcome's whole record, given the calendar.

Whitening by the Cholesky factor of the noise turns each block into its innovation: what it adds
to all earlier blocks. A government that reacts to reported outcomes reacts to those earlier
blocks only, so its reactions drop out of this likelihood, which they do not from a regression on
levels or on windows.

A long record is read in stretches, each given the blocks just before it, so that the cost is
linear in its length.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby, pairwise

import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor

from model.core.axes import Index
from model.effects.contagion.fitting.design import Columns, Design, Sources
from model.effects.contagion.fitting.noise import common_noise, local_noise, own_noise
from model.effects.contagion.mechanism.hyperparameters import Values
from model.effects.inference.prior import layout
from model.effects.inference.ridge import Marginal, cholesky

STRETCH, OVERLAP = 60, 10
"""Blocks. A stretch costs their number cubed, and ten say nearly all that the past can."""
REGIONS_AT_ONCE = 250
"""Bounds the memory that the daily doses of a design take."""
TAIL = 5
"""Degrees of freedom of an innovation, since real reports have outliers."""

Explain = Callable[[Design], tuple[Float[Tensor, "region block"], Columns]]
"""The target and its columns. A column named `random_effects` is made part of the noise."""


def designs(sources: Sources, regions: Index | None = None) -> Iterator[Design]:
    count, blocks = sources.records.log.shape
    regions = np.arange(count) if regions is None else regions
    ends = np.linspace(0, blocks, 1 + -(-blocks // STRETCH)).round().astype(int).tolist()
    for start, stop in pairwise(ends):
        for part in np.array_split(regions, -(-len(regions) // REGIONS_AT_ONCE)):
            yield Design(sources, part, slice(max(0, start - OVERLAP), stop))


def by_stretch(parts: Iterable[Design]) -> Iterator[tuple[slice, Iterator[Design]]]:
    return groupby(parts, lambda design: design.blocks)


def some_regions(sources: Sources, cells: int) -> Index:
    """Evenly spaced among those that have data, for about so many regions times blocks."""
    usable = np.flatnonzero(sources.records.seen.any(1))
    count = min(len(usable), max(8, cells // sources.records.seen.shape[1]))
    return np.asarray(usable[np.linspace(0, len(usable) - 1, count).astype(int)])


@dataclass(frozen=True, eq=False)
class Stretch:
    """Whitened by each region's own noise. What regions share is left as columns."""

    rows: Float[Tensor, "region block column"]
    """Common noise, the named columns, and the target."""
    local: Float[Tensor, "region block knot"]
    loadings: Float[Tensor, "region pattern"]

    def without_local(self, weights: Tensor) -> Marginal:
        rows, local, loadings = self.rows * weights, self.local * weights, self.loadings
        size, flat = loadings.shape[1] * local.shape[2], rows.flatten(0, 1)
        cross = (loadings.T @ (local.mT @ rows).flatten(1)).view(size, rows.shape[2])
        both = loadings[:, :, None] * loadings[:, None]
        own = torch.einsum("rkl,rmn->kmln", both, local.mT @ local).reshape(size, size)
        gram = torch.cat([torch.cat([own, cross], 1), torch.cat([cross.T, flat.T @ flat], 1)])
        return Marginal.of(gram, gram.new_ones(size))


class Likelihood:
    def __init__(self, parts: Iterable[Design], values: Values, explain: Explain) -> None:
        self.stretches: list[Stretch] = []
        self.log_volume = torch.zeros(()).double()
        for _, group in by_stretch(parts):
            whitened = [self._whitened(design, values, explain) for design in group]
            self.stretches.append(Stretch(*map(torch.cat, zip(*whitened, strict=True))))
        self.weights = [torch.ones(())] * len(self.stretches)
        """Square roots of the weights that give innovations the tails of Student's t."""

    def _whitened(self, design: Design, values: Values, explain: Explain) -> tuple[Tensor, ...]:
        target, columns = explain(design)
        (regions, blocks), period = target.shape, design.period
        covariance = own_noise(
            values, design.of(design.sources.records.usual), design.scatter, period
        )
        if (varied := columns.pop("random_effects", None)) is not None:
            covariance = covariance.baddbmm(varied, varied.mT)
        seen = design.seen.double()
        factor = cholesky(
            covariance * seen[:, :, None] * seen[:, None] + torch.diag_embed(1 - seen)
        )
        self.places = layout({name: column.shape[-1] for name, column in columns.items()})
        local, common = local_noise(values, blocks, period), common_noise(values, blocks, period)
        parts = [local, common, *columns.values(), (target - target[:, :1])[..., None]]
        stacked = torch.cat([part.expand(regions, -1, -1) for part in parts], -1) * seen[..., None]
        given = OVERLAP if design.blocks.start else 0
        white = torch.linalg.solve_triangular(factor, stacked, upper=False)[:, given:]
        self.log_volume = self.log_volume + factor.diagonal(dim1=1, dim2=2)[:, given:].log().sum()
        loadings = design.sources.records.places.loadings[design.regions]
        return white[..., local.shape[1] :], white[..., : local.shape[1]], loadings

    @property
    def width(self) -> int:
        """The named columns and the target."""
        return 1 + max(int(place.stop) for place in self.places.values())

    def _marginals(self, factors: Iterable[float]) -> Iterator[tuple[Marginal, list[Marginal]]]:
        for stretch, weights in zip(self.stretches, self.weights, strict=True):
            local = stretch.without_local(weights)
            ones = local.gram.new_ones(len(local.gram) - self.width)
            yield local, [Marginal.of(local.gram, factor * ones) for factor in factors]

    def grams(self, factors: Iterable[float] = (1,)) -> tuple[Tensor, Tensor]:
        """With shared noise integrated out, for each factor on the size of the common noise: the
        products of the columns and the target, and what the noise takes off the log likelihood."""
        grams, volumes = torch.zeros(()), self.log_volume
        for local, commons in self._marginals(list(factors)):
            grams = grams + torch.stack([common.gram for common in commons])
            volumes = volumes + local.log_volume + torch.stack([c.log_volume for c in commons])
        return grams, volumes

    def scales(self, given: Mapping[str, Tensor | np.ndarray | float]) -> Float[Tensor, " column"]:
        """Prior standard deviations by name. A block that is not named is left out."""
        return torch.cat(
            [
                torch.as_tensor(given.get(name, 0)).double().expand(place.stop - place.start)
                for name, place in self.places.items()
            ]
        )

    def ridge(self, scales: Tensor) -> tuple[Marginal, Tensor]:
        """The regression under normal priors, and minus its log marginal likelihood."""
        (gram,), (volume,) = self.grams()
        fitted = Marginal.of(gram, scales)
        return fitted, fitted.gram[0, 0] / 2 + fitted.log_volume + volume

    def estimate(self, scales: Tensor) -> Float[Tensor, " column"]:
        return self.ridge(scales)[0].mean(scales.new_ones(1))

    def innovations(self, coefficients: Tensor) -> list[Float[Tensor, "region block"]]:
        """For each stretch, with the shared noise at its most likely."""
        found, rest = [], torch.cat([-coefficients, coefficients.new_ones(1)])
        for stretch, (local, [common]) in zip(self.stretches, self._marginals([1]), strict=True):
            combined = torch.cat([-common.mean(rest), rest])
            patterns = local.mean(combined).view(stretch.loadings.shape[1], stretch.local.shape[2])
            shared = stretch.local @ (stretch.loadings @ patterns)[..., None]
            found.append(stretch.rows @ combined - shared[..., 0])
        return found

    def reweigh(self, scales: Tensor) -> None:
        innovations = self.innovations(self.estimate(scales))
        self.weights = [((TAIL + 1) / (TAIL + x**2)).sqrt()[..., None] for x in innovations]

    def column(self, stretch: Stretch, name: str) -> Float[Tensor, "region block column"]:
        return stretch.rows[..., -self.width :][..., self.places[name]]
