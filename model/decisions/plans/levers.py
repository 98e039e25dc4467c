"""Which candidates the evidence lets a plan use, and what each run of them would do."""

from collections.abc import Callable, Iterator, Sequence
from itertools import product

import numpy as np

from model.core.forecaster import Forecaster
from model.core.words import quoted
from model.decisions.answer import LeftOut
from model.decisions.plans.constraints import Constraints, Lever, Run
from model.decisions.plans.search import Choice, Menu
from model.reports.figures import chance
from model.scenarios.evidence.grade import evidence
from model.scenarios.numbers.draws import Paired, interval
from model.scenarios.resolve import Resolved

SURE_ENOUGH = 0.9
"""The chance of helping that a candidate needs. A search would seize on any lucky estimate."""

_NEARLY_ADDITIVE = 20
"""The search multiplies. Effects that add are put to it as shares of a level so many times the
largest of them, where multiplying and adding differ by a twentieth at most."""


class Levers:
    def __init__(
        self, limits: Constraints, forecaster: Forecaster, tick: Callable[[], None]
    ) -> None:
        self._limits, self._forecaster, self._tick = limits, forecaster, tick
        self._weights = limits.unplanned.scope.over.weights[limits.outcome]
        [self._unplanned] = self._draws([limits.unplanned])
        self.runs: dict[Lever, list[Run]] = {}
        """A lever's run number n is option n + 1 on the menu."""
        objections = {policy: self._admit((policy,)) for policy in limits.candidates}
        for policy in filter(objections.get, objections):
            if together := self._with_partners(policy):
                self._admit(together)
        self.left_out = [
            LeftOut(policy=limits.record.policies.names[policy], reason=reason)
            for policy, reason in objections.items()
            if reason and not any(policy in lever for lever in self.runs)
        ]

    def _with_partners(self, policy: int) -> Lever:
        """Policies that always came together may be supported together, though neither alone."""
        limits = self._limits
        partners = limits.setting.card.policies[policy].entangled_with
        lever = tuple(sorted([policy, *limits.record.policies.each(partners, "model")]))
        allowed = set(lever) <= limits.candidates.keys() and not limits.exclude(lever, lever)
        return lever if partners and allowed else ()

    def _admit(self, lever: Lever) -> str | None:
        """Take the lever on, or say why not."""
        limits = self._limits
        if not (runs := limits.runs(lever)):
            return "No run of it fits its earliest start, its shortest duration and its exclusions."
        plan = limits.resolve(runs[:1])
        if not limits.added(plan)[0].any():
            return "It is already in force wherever a plan could add it."
        if reasons := unsupported(limits, plan, lever):
            return " ".join(["The data cannot support an estimate of its effect.", *reasons])
        [draws] = self._draws([plan])
        self._tick()
        change = self._weights @ (draws - self._unplanned).sum(axis=0, dtype=np.float64)
        if (helps := float(np.mean(limits.sign * change < 0))) < SURE_ENOUGH:
            return (
                f"The chance that it helps is {chance(helps)}, and a plan needs at least "
                f"{chance(SURE_ENOUGH)}."
            )
        self.runs[lever] = runs
        return None

    def _draws(self, plans: Sequence[Resolved]) -> Iterator[np.ndarray]:
        """Of the outcome, by day and region."""
        alternatives = (plan.alternative for plan in plans)
        for rollout in self._forecaster.roll_out(self._limits.record.history, alternatives):
            yield rollout.scenario[self._limits.outcome]

    def menu(self, done: Callable[[float], None]) -> Menu | None:
        """One rollout for each run, in all its regions at once. None if there is no lever."""
        if not self.runs:
            return None
        limits, unplanned = self._limits, self._unplanned
        days, regions, _ = unplanned.shape
        shape = (regions, len(self.runs), 1 + max(map(len, self.runs.values())))
        multiplies = limits.record.outcome_types[limits.outcome].link == "log"
        change, cost = np.zeros((*shape, days), np.float32), np.full(shape, np.inf)
        cost[..., 0] = 0
        for lever, runs in enumerate(self.runs.values()):
            plans = [limits.resolve([run]) for run in runs]
            for option, (plan, draws) in enumerate(zip(plans, self._draws(plans), strict=True), 1):
                added, price = limits.added(plan)
                cost[:, lever, option] = np.where(added > 0, price, np.inf)
                pair = Paired.of(unplanned, draws)
                change[:, lever, option] = (pair.relative if multiplies else pair.effect).mean(-1).T
                done((lever + option / len(runs)) / len(self.runs))
        level = interval(unplanned)[0].T.astype(np.float64)
        if not multiplies:
            level[:] = large = _NEARLY_ADDITIVE * abs(change).max()
            change /= large
        burden = limits.sign * level * self._weights[:, None]
        return Menu(burden, 1 + change, cost, self._clashes(shape[1:]))

    def _clashes(self, shape: tuple[int, int]) -> np.ndarray:
        clash = np.zeros(shape * 2, bool)
        for (a, some), (b, others) in product(enumerate(self.runs), repeat=2):
            if a != b and (self._limits.exclude(some, others) or set(some) & set(others)):
                pairs = product(enumerate(self.runs[some], 1), enumerate(self.runs[others], 1))
                for (i, one), (j, other) in pairs:
                    clash[a, i, b, j] = (
                        one.steps.start <= other.steps.end and other.steps.start <= one.steps.end
                    )
        return clash

    def runs_of(self, choice: Choice, menu: Menu) -> list[Run]:
        """A choice for one pooled region applies wherever the menu offers it."""
        chosen = []
        for lever, runs in enumerate(self.runs.values()):
            for option in np.setdiff1d(choice[:, lever], [0]):
                where = (choice[:, lever] == option) & np.isfinite(menu.cost[:, lever, option])
                run = runs[option - 1]
                chosen.append(Run(run.lever, run.steps, np.flatnonzero(where)))
        return chosen


def unsupported(limits: Constraints, plan: Resolved, policies: Sequence[int]) -> list[str]:
    """Why the data cannot speak for some of these policies in a plan; empty if it can."""
    # A card's reasons run from worst to best, and those after the worst would read as praise.
    cards = [limits.setting.card.policies[policy] for policy in policies]
    beside = {card.policy: card.reasons[card.grade != "good" :] for card in cards}
    return [
        reason
        for item in evidence(plan)
        if item.policy in beside and item.grades[plan.record.outcomes[limits.outcome]] == "none"
        for reason in [one for one in item.reasons if one not in beside[item.policy]]
        or [f"The data cannot tell the effect of {quoted(item.policy)}."]
    ]
