"""Which policy did it: main effects, interactions and Shapley shares."""

from itertools import combinations
from math import expm1

import numpy as np
from jaxtyping import Float

from model.core.card import Card, Grade, lowest
from model.core.forecaster import Rollout
from model.core.options import Progress, Report
from model.core.panel import Panel
from model.core.trained import Trained
from model.core.words import listed, period, quoted
from model.decisions.answer import (
    Attribution,
    Decomposition,
    Estimate,
    OutcomeAttribution,
    Pair,
    Share,
)
from model.decisions.request import AttributionRequest
from model.decisions.shares.removals import Removals
from model.decisions.shares.shapley import MOST_EXACT, Coalition, sampling_error, shapley_weights
from model.reports.figures import Form, amount, percent, shown, signed
from model.reports.words.cautions import about_the_basis, about_the_edits, about_the_shares
from model.reports.words.notes import notes
from model.reports.words.question import places
from model.scenarios.evidence.grade import evidence
from model.scenarios.numbers.draws import Paired, blocks, interval, named

Value = Float[np.ndarray, "quantity outcome draw"]
"""Of a coalition: the baseline's total, the effect on it, and the mean log ratio to it."""

_BASELINE, _COUNT, _LOG = range(3)
_LEAST_RATIO = 1e-6
"""Keeps the logarithm finite on a day that the scenario brings to nothing."""


def check(request: AttributionRequest, panel: Panel, card: Card) -> None:
    Removals(request, panel, card)


def attribute(
    request: AttributionRequest, panel: Panel, trained: Trained, report: Report
) -> Attribution:
    removals = Removals(request, panel, trained.card)
    setting, record = removals.setting, removals.setting.record
    weights = shapley_weights(len(removals.names))
    players = frozenset(range(len(removals.names)))
    pairs = [frozenset(pair) for pair in combinations(players, 2)]
    coalitions = list(dict.fromkeys([*weights, *pairs, *(players - pair for pair in pairs)]))
    by_cell = removals.over.weights * record.step_weights(len(setting.window.steps))[:, None]
    rollouts = trained.forecaster.roll_out(record.history, removals.alternatives(coalitions))
    values: dict[Coalition, Value] = {}
    for coalition, rollout in zip(coalitions, rollouts, strict=True):
        values[coalition] = _value(rollout, by_cell)
        report(Progress(len(values) / len(coalitions), "combinations of policies"))

    stacked = np.stack(np.broadcast_arrays(*(values[coalition] for coalition in weights)))
    shares = np.tensordot(list(weights.values()), stacked, (0, 0))
    multiplies = np.array([[outcome.link == "log"] for outcome in record.outcome_types])
    totals = stacked[:, _BASELINE] + stacked[:, _COUNT]
    shares[:, _COUNT] -= multiplies * sampling_error(weights, totals)
    grounds = [evidence(removals.without([name]))[0] for name in removals.names]
    none, outcomes = values[frozenset()], {}
    for index, outcome in enumerate(record.outcome_types):
        grades = {ground.policy: ground.grades[outcome.name] for ground in grounds}
        outcomes[outcome.name] = OutcomeAttribution(
            baseline=_estimate(none[_BASELINE, index], amount),
            without_policies=_estimate(none[_BASELINE, index] + none[_COUNT, index], amount),
            count=_decompose(values, shares, (_COUNT, index), grades),
            log=_decompose(values, shares, (_LOG, index), grades)
            if outcome.link == "log"
            else None,
        )
    bare = removals.without(removals.names)
    which = listed([*map(quoted, removals.names)], None) if request.policies else "the policies"
    return Attribution(
        **setting.heading,
        question=f"What {which} did in {places(record, request.regions)}, "
        f"{period(record.grid, setting.window.start, setting.window.end)}",
        regions=record.regions.of(removals.over.regions),
        exact=len(removals.names) <= MOST_EXACT,
        outcomes=outcomes,
        cautions=[
            *(one for name in outcomes for one in about_the_shares(trained.card, name, grounds)),
            *(one for one in about_the_edits(bare) if one["kind"] == "clipped"),
            *about_the_basis(bare),
        ],
        evidence=grounds,
        notes=notes(bare),
    )


def _value(rollout: Rollout, weights: Float[np.ndarray, "outcome region"]) -> Value:
    # Logs are taken cell by cell. The log of a total would show an interaction between any two
    # policies whose effects differ from day to day, even if they merely multiply.
    counts = logs = Paired.nothing()
    for _, block, scenario in blocks(rollout):
        counts += block.over(weights).total(axis=1)
        size = np.maximum(block.baseline, 0)
        # The tiny term is lost in any positive baseline, and any other has no weight.
        terms = scenario / (size + _LEAST_RATIO**3)
        np.log(np.maximum(terms, _LEAST_RATIO, out=terms), out=terms)
        logs += Paired(size, np.multiply(terms, size, out=terms)).over(weights).total(axis=1)
    return np.stack(np.broadcast_arrays(counts.baseline, counts.effect, logs.relative))


def _decompose(
    values: dict[Coalition, Value],
    shares: np.ndarray,
    part: tuple[int, int],
    grades: dict[str, Grade],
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

    def estimate(draws: np.ndarray) -> Estimate:
        if part[0] == _LOG:
            return _estimate(draws, lambda log: percent(expm1(log)))
        # With a third figure, the parts can be seen to add up.
        return _estimate(draws, lambda count: signed(count, 3))

    names, players = list(grades), range(len(grades))
    total, main = against_none(*players), [against_none(player) for player in players]
    return Decomposition(
        total=estimate(total),
        interaction=estimate(total - sum(main)),
        policies=[
            Share(
                policy=name,
                grade=grades[name],
                main_effect=estimate(alone),
                shapley=estimate(share[part]),
            )
            for name, alone, share in zip(names, main, shares, strict=True)
        ],
        pairs=[
            Pair(
                policies=(names[a], names[b]),
                grade=lowest([grades[names[a]], grades[names[b]]]),
                interaction=estimate(among_the_rest(a, b)),
                interaction_without_others=estimate(against_none(a, b) - main[a] - main[b]),
            )
            for a, b in combinations(players, 2)
        ],
    )


def _estimate(draws: np.ndarray, form: Form) -> Estimate:
    bounds, mean = named(interval(draws)), float(draws.mean())
    return Estimate(**bounds, mean=mean, figure=shown("Mean", bounds | {"median": mean}, form))
