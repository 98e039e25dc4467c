"""The columns of a history: every curve's terms, and the controls that stand beside them."""

from functools import cached_property

import numpy as np
from jaxtyping import Float

from model.core.panel import Panel
from model.core.series import divide
from model.core.spec import Spec
from model.effects.persistence.curves import COARSE, TERMS, Basis
from model.effects.persistence.errors import FEWEST_ALIKE
from model.effects.persistence.exposures import NONE, Exposures, Sources, most_exposures
from model.effects.persistence.noise import Cells, Columns
from model.effects.persistence.record import Record
from model.effects.persistence.sampling import DIRECT, INDIRECT, Block

FREE = 10
"""The prior's width for what is left to the data, in typical changes."""
ALIKE = 0.8
"""The prior chance that an indirect effect builds or fades as the direct one does."""
ERAS = 6
"""Regions that began high may drift from the rest, at a pace that changes so many times."""


def most_coefficients(spec: Spec) -> int:
    policies = len(spec.policies)
    return policies * TERMS + (most_exposures(spec) - policies) * COARSE


class Design:
    """Columns are in units of an outcome's typical change, so that one design serves them all."""

    def __init__(
        self, panel: Panel, spec: Spec, basis: Basis, sources: Sources, covariates: Columns
    ) -> None:
        self.panel, self.spec, self.basis, self._covariates = panel, spec, basis, covariates
        self.exposures = Exposures.of(panel, spec, sources)
        shapes, chances = basis.shapes
        rough = np.linalg.lstsq(basis.coarse, shapes)[0]
        self.roots: list[Float[np.ndarray, "term coefficient"]] = []
        self.blocks: list[Block] = []
        for direct in sources[:, 1] == NONE:
            self.roots.append(basis.wander if direct else basis.wander @ basis.coarse)
            start = self.blocks[-1].place.stop if self.blocks else 0
            place = slice(start, start + self.roots[-1].shape[1])
            prior = (shapes, chances, DIRECT) if direct else (rough, chances, INDIRECT)
            self.blocks.append(Block(place, *prior))

    @cached_property
    def curves(self) -> Columns:
        doses = (self.exposures.dose(k, self.panel.calendar) for k in range(len(self.roots)))
        parts = zip(map(self.basis.columns, doses), self.roots, strict=True)
        return np.concatenate([(terms @ root).astype(np.float32) for terms, root in parts], -1)

    def blocks_like(self, own: Float[np.ndarray, "policy coordinate coarse"]) -> list[Block]:
        """With indirect effects that most likely take the course of their policy's own, and are
        as large as that at a size of `FREE`."""
        blocks = self.blocks[: len(own)]
        for block, policy in zip(
            self.blocks[len(own) :], self.exposures.sources[len(own) :, 0], strict=True
        ):
            direct = np.linalg.lstsq(self.basis.coarse, own[policy, :, :1] / FREE)[0]
            chances = np.r_[ALIKE, (1 - ALIKE) * block.shape_chances]
            blocks.append(
                block._replace(shapes=np.hstack([direct, block.shapes]), shape_chances=chances)
            )
        return blocks

    def rough(self, policy: int) -> Columns:
        """A few columns that can stand for any likely effect of a policy."""
        return np.asarray(self.curves[..., self.blocks[policy].place] @ (FREE * self.basis.coarse))

    def own(self, roots: Float[np.ndarray, "policy coordinate coarse"]) -> np.ndarray:
        """[coefficient, own]: the directions in which a region can depart from the curves."""
        own = np.zeros((self.blocks[-1].place.stop, len(roots), COARSE))
        for policy, root in enumerate(roots):
            own[self.blocks[policy].place, policy] = root
        return own.reshape(len(own), -1)

    def above_lowest(self, policy: int) -> Cells:
        """The dose, less the lowest that each region had, which is mostly zero."""
        dose = self.exposures.dose(policy, self.panel.calendar)
        return np.asarray(dose - dose.min(1, keepdims=True))

    def controls(self, record: Record) -> Columns:
        values = self._covariates - self._covariates[:, :1]
        change = np.sqrt((np.diff(values, axis=1) ** 2).sum((0, 1)) / record.target.size)
        return np.concatenate([FREE * divide(values, change, 0), _convergence(record)], -1)


def _convergence(record: Record) -> Columns:
    """Each region's first level, times a line through all steps and one through each era."""
    regions, steps = record.target.shape
    if regions < FEWEST_ALIKE:
        return np.zeros((regions, steps, 0))
    level = record.target[:, :3].mean(1)
    level = divide(level - level.mean(), np.asarray(level.std()), 0)
    time = np.arange(steps)[:, None] / steps
    lines = np.hstack([time, np.clip(time - np.arange(ERAS) / ERAS, 0, 1 / ERAS)])
    # Over all steps, a standard deviation of level is worth about half of a random walk's drift.
    return np.asarray(level[:, None, None] * lines * steps**0.5 / 2)
