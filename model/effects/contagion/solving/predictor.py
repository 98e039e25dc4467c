"""The linear predictor: what doses do to each outcome's log, before any feedback."""

import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor

from model.compute.device import sent
from model.compute.stack import Stack
from model.core.axes import Index
from model.core.grid import days_solved
from model.effects.contagion.mechanism.fitted import Mechanism
from model.effects.contagion.mechanism.hyperparameters import outcome_kernel, policy_kernels
from model.effects.contagion.mechanism.lags import LAGS, Kernels, lagged
from model.effects.contagion.mechanism.terms import GROWTH, SHARED, Doses, Term, pressure
from model.effects.contagion.mechanism.treatments import Days, Levels, Treatments

CELLS_AT_ONCE = 2**17
"""Days times regions, each of which has a dose for every pair."""

Predicted = Float[Tensor, "outcome day node draw"]


class Predictor:
    """For one history. The host only lists the changes, and never waits for the device."""

    def __init__(
        self,
        mechanism: Mechanism,
        treatments: Treatments,
        random_effects: Float[Tensor, "region policy draw"],
    ) -> None:
        self.spec, self.treatments, self.random_effects = mechanism.spec, treatments, random_effects
        fitted, self._policies = [mechanism.primary, *mechanism.later], len(self.spec.policies)
        self.fatigue_days = mechanism.primary.values["fatigue_days"].float()
        self.terms = [outcome.terms() for outcome in fitted]
        self.kernels = [policy_kernels(fitted[0].values).float()] + [
            outcome_kernel(later.values).float().expand(self._policies + 1, -1)
            for later in fitted[1:]
        ]
        """By outcome: for each policy, and then for pairs and for the outcome as a whole."""

    def doses(self, day: Days, levels: Levels, policies: Index) -> Doses:
        return self.treatments.doses(day, levels, policies, self.fatigue_days)

    def rows(self, outcome: int, doses: Doses) -> dict[Term, Float[Tensor, "group column draw"]]:
        return {t: t.rows(x, doses, self._policies) for t, x in self.terms[outcome].items()}

    def edited(self, stack: Stack, held: Levels) -> Levels:
        """`held` with each of the stack's changes laid over it."""
        changes, (_, days, alternatives, regions) = stack.changes, held.shape
        policies, column = np.unique(changes.policy, return_inverse=True)
        day = np.stack([changes.start, changes.end + 1]) - stack.first[stack.owner]
        day *= days_solved(self.spec.step)
        place = (
            (column * (days + 1) + day) * alternatives + stack.owner
        ) * regions + changes.region
        # A change's number is added where it starts and taken off after it, so that running sums
        # say which change covers each day.
        number = np.arange(1, len(column) + 1)
        level = changes.level / np.array(self.spec.doses, np.float32)[changes.policy]
        chosen, where, steps, new = (
            sent(x, held.device)
            for x in (policies, place.ravel(), np.append(number, -number), np.pad(level, (1, 0)))
        )
        marks = held.new_zeros(len(policies), days + 1, alternatives, regions, dtype=torch.int64)
        marks.view(-1).index_add_(0, where, steps)
        covering = marks[:, :-1].cumsum(1)
        laid = torch.where(covering > 0, new.take(covering), held.index_select(0, chosen))
        return held.index_copy(0, chosen, laid)

    def difference(self, day: Days, before: Levels, after: Levels, policies: Index) -> Predicted:
        """Between two calendars that differ only in `policies`."""
        doses = self.doses(np.hstack([day, day]), torch.cat([before, after], 2), policies)
        exposures = {}
        for term in {term: None for terms in self.terms for term in terms}:
            then, now = term.exposure(doses).flatten(3).chunk(2, 3)
            exposures[term] = (now - then).cumsum_(2) if term.integrated else now - then
        regions, _, draws = self.random_effects.shape
        predicted = before.new_empty(len(self.terms), *exposures[GROWTH].shape[2:], draws)
        for outcome, kernels in enumerate(self.kernels):
            rows = self.rows(outcome, doses)
            own, paired = ([t for t in rows if (t.of == "pair") == pair] for pair in (False, True))
            # A policy's terms share its lag, so one product serves them all.
            weights = kernels.index_select(0, doses.policies)[:, None]
            columns = [lagged(weights, torch.cat([exposures[term] for term in own], 1))]
            columns += [lagged(kernels[-1], exposures[term]) for term in paired]
            blocks = [torch.cat([rows[term] for term in own], 1), *(rows[term] for term in paired)]
            design, coefficients = (
                torch.cat([x.flatten(0, 1) for x in xs]) for xs in (columns, blocks)
            )
            torch.mm(design.flatten(1).T, coefficients, out=predicted[outcome].flatten(0, 1))
            if outcome == 0 and len(policies):
                growth = columns[0][:, own.index(GROWTH)].reshape(len(policies), -1, regions)
                by_region = predicted[0].view(-1, regions, draws).transpose(0, 1)
                effects = self.random_effects.index_select(1, doses.policies)
                by_region.baddbmm_(growth.permute(2, 1, 0).contiguous(), effects)
        return predicted

    def mean(self, start: int, stop: int) -> Float[Tensor, "day region"]:
        """The primary outcome's, under the held calendar. Only differences between days have a
        meaning. What all regions shared is left to a forecast's own trend."""
        day, own = np.arange(start - LAGS, stop)[:, None], self.random_effects.mean(-1).T
        count, parts = len(self.random_effects), []
        for regions in np.array_split(
            np.arange(count), min(count, 1 + len(day) * count // CELLS_AT_ONCE)
        ):
            levels = self.treatments.levels(day, regions)
            policies = np.arange(self._policies)
            doses = self.treatments.doses(day, levels, policies, self.fatigue_days, regions)
            rows = {
                term: block.mean(-1)[..., None, None, None]
                for term, block in self.rows(0, doses).items()
                if term is not SHARED
            }
            rows[GROWTH] = rows[GROWTH] + own[:, None, None, None, regions[0] : regions[-1] + 1]
            rate, level = pressure(doses, rows)
            parts.append(lagged(self.kernels[0], (rate.cumsum(1) + level)[:, :, 0], LAGS).sum(0))
        return torch.cat(parts, 1)

    def outcome_kernel(self, outcome: int) -> Kernels:
        return self.kernels[outcome][-1]
