"""Which policy did it: main effects, interactions and Shapley shares."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np
from jaxtyping import Float

from model.core.axes import Index
from model.core.card import Card, lowest
from model.core.errors import InvalidInput, TooLarge
from model.core.forecaster import Alternative, Rollout
from model.core.options import Progress, Report
from model.core.panel import Panel
from model.core.spans import OPEN
from model.core.trained import Trained
from model.decisions.answer import (
    Attribution,
    Decomposition,
    Estimate,
    OutcomeAttribution,
    Pair,
    Share,
)
from model.decisions.request import AttributionRequest
from model.decisions.setting import Setting
from model.decisions.shapley import MOST_EXACT, Coalition, shapley_weights
from model.reports.notes import notes
from model.scenarios.answer import Evidence
from model.scenarios.draws import Paired, blocks, interval, named
from model.scenarios.evidence import evidence
from model.scenarios.limits import MAX_ATTRIBUTED_POLICIES
from model.scenarios.record import record_for
from model.scenarios.request import Remove
from model.scenarios.resolve import Resolved
from model.scenarios.window import choose_window

Value = Float[np.ndarray, "quantity outcome draw"]
"""Of a coalition: the baseline's total, the effect on it, and the mean log ratio to it."""

_BASELINE, _COUNT, _LOG = range(3)
_LEAST_RATIO = 1e-6


class _Removals:
    """The recorded calendar, with some of the policies taken out of the window and regions."""

    def __init__(self, request: AttributionRequest, panel: Panel, card: Card) -> None:
        record = record_for(request, panel, card)
        end = request.end or (None if request.start else record.date_of(record.as_of))
        window = choose_window(record, request.start, end, usual_start=OPEN)
        self.setting = Setting(request, panel, card, record, window)
        self.regions = record.regions.some(request.regions, "regions")
        if request.policies:
            self.policies = record.policies.each(request.policies, "policies")
        else:
            self.policies = np.unique(self.without([None]).applied.policy).tolist()
        if not self.policies:
            raise InvalidInput(
                f"No policy was in force there from {record.date_of(window.start)} to "
                f"{record.date_of(window.end)}. Choose other days or regions.",
                "start",
                record.date_of(window.start).isoformat(),
            )
        if len(self.policies) > MAX_ATTRIBUTED_POLICIES:
            raise TooLarge(
                f"An attribution takes {MAX_ATTRIBUTED_POLICIES} policies, not "
                f"{len(self.policies)}. List those that matter in `policies`.",
                "policies",
            )
        self.names = [record.policies.names[policy] for policy in self.policies]

    def without(self, names: Sequence[str | None]) -> Resolved:
        record = self.setting.record
        start = record.first_date_in(self.setting.window.start)
        regions = tuple(record.regions.of(self.regions))
        return self.setting.resolve(
            Remove(op="remove", policy=name, regions=regions, start=start) for name in names
        )

    def alternatives(self, coalitions: Iterable[Coalition]) -> Iterator[Alternative]:
        """For each coalition, the calendar in which only its members are kept."""
        bare = self.without(self.names).alternative
        for coalition in coalitions:
            kept = np.isin(bare.changes.policy, [self.policies[member] for member in coalition])
            yield replace(bare, changes=bare.changes.take(~kept))


def check(request: AttributionRequest, panel: Panel, card: Card) -> None:
    _Removals(request, panel, card)


def attribute(
    request: AttributionRequest, panel: Panel, trained: Trained, report: Report
) -> Attribution:
    removals = _Removals(request, panel, trained.card)
    setting, players = removals.setting, range(len(removals.names))
    weights = shapley_weights(len(players))
    pairs = [frozenset(pair) for pair in combinations(players, 2)]
    coalitions = list(dict.fromkeys([*weights, *pairs, *(frozenset(players) - p for p in pairs)]))
    rollouts = trained.forecaster.roll_out(
        setting.record.history, removals.alternatives(coalitions)
    )
    values: dict[Coalition, Value] = {}
    for coalition, rollout in zip(coalitions, rollouts, strict=True):
        values[coalition] = _value(rollout, removals.regions)
        report(Progress(len(values) / len(coalitions), "combinations of policies"))

    stacked = np.stack(np.broadcast_arrays(*(values[coalition] for coalition in weights)))
    shares = np.tensordot(list(weights.values()), stacked, (0, 0))
    grounds = [evidence(removals.without([name]))[0] for name in removals.names]
    none = values[frozenset()]
    return Attribution(
        **setting.heading,
        regions=setting.record.regions.of(removals.regions),
        exact=len(players) <= MOST_EXACT,
        outcomes={
            outcome: OutcomeAttribution(
                baseline=_estimate(none[_BASELINE, index]),
                without_policies=_estimate(none[_BASELINE, index] + none[_COUNT, index]),
                count=_decompose(values, shares, (_COUNT, index), grounds),
                log=_decompose(values, shares, (_LOG, index), grounds),
            )
            for index, outcome in enumerate(setting.record.outcomes)
        },
        evidence=grounds,
        notes=notes(removals.without(removals.names)),
    )


def _value(rollout: Rollout, regions: Index) -> Value:
    # Logs are taken cell by cell. The log of a total would show an interaction between any two
    # policies whose effects differ from day to day, even if they merely multiply.
    counts = logs = Paired.nothing()
    for block, _ in blocks(rollout):
        weight = np.maximum(block.baseline, 0)
        log_ratio = np.log1p(np.maximum(block.relative, _LEAST_RATIO - 1))
        counts += block.total(axis=1)
        logs += Paired(weight, weight * log_ratio).total(axis=1)
    counts, logs = (
        Paired(pair.baseline[:, regions], pair.effect[:, regions]).total(axis=1)
        for pair in (counts, logs)
    )
    return np.stack(np.broadcast_arrays(counts.baseline, counts.effect, logs.relative))


def _decompose(
    values: dict[Coalition, Value],
    shares: np.ndarray,
    part: tuple[int, int],
    grounds: list[Evidence],
) -> Decomposition:
    """Equations 2 and 3 of the TCFimt paper, draw by draw."""

    def against_none(*members: int) -> np.ndarray:
        return np.asarray(values[frozenset(members)][part] - values[frozenset()][part])

    def among_the_rest(a: int, b: int) -> np.ndarray:
        # With every policy off an epidemic may saturate, and then all pairs seem to interact.
        rest = set(players) - {a, b}
        return np.asarray(
            total - against_none(a, *rest) - against_none(b, *rest) + against_none(*rest)
        )

    players = range(len(grounds))
    total, main = against_none(*players), [against_none(player) for player in players]
    return Decomposition(
        total=_estimate(total),
        interaction=_estimate(total - sum(main)),
        policies=[
            Share(
                policy=ground.policy,
                grade=ground.grade,
                main_effect=_estimate(alone),
                shapley=_estimate(share[part]),
            )
            for ground, alone, share in zip(grounds, main, shares, strict=True)
        ],
        pairs=[
            Pair(
                policies=(grounds[a].policy, grounds[b].policy),
                grade=lowest([grounds[a].grade, grounds[b].grade]),
                interaction=_estimate(among_the_rest(a, b)),
                interaction_without_others=_estimate(against_none(a, b) - main[a] - main[b]),
            )
            for a, b in combinations(players, 2)
        ],
    )


def _estimate(draws: np.ndarray) -> Estimate:
    return Estimate(**named(interval(draws)), mean=float(draws.mean()))
