"""A grade for each policy that a scenario edits."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from model.core.axes import Index
from model.core.card import GRADES, NEGLIGIBLE, Grade, PolicyCard, lowest
from model.core.spans import Spans
from model.core.words import duration, listed, spaced
from model.scenarios.answer import Evidence
from model.scenarios.calendar.operations import Assume, Remove, Scale, Shift
from model.scenarios.calendar.timeline import Timeline
from model.scenarios.evidence.precedent import Precedent, precedent
from model.scenarios.resolve import Resolved

_PAIRINGS = {
    (0, 0): "off together with {}",
    (0, 1): "off while keeping {} on",
    (1, 0): "on without {}",
    (1, 1): "on together with {}",
}
_PACKAGE = (
    "Every policy is edited alike, so the grade is for their joint effect. The data can tell that "
    "better than this policy's part in it."
)


def evidence(
    resolved: Resolved, summaries: Mapping[str, Mapping[str, Any]] | None = None
) -> list[Evidence]:
    """The card's grade for each edited policy, lowered where the scenario has no precedent, or
    where the `summaries` of its outcomes leave the effect unsettled."""
    policies = resolved.changed_policies.union(*(one.draft.named for one in resolved.worlds))
    unsettled = {
        outcome: text.format(resolved.card.said(outcome))
        for outcome, numbers in (summaries or {}).items()
        if (text := _unsettled(numbers))
    }
    return [
        _weigh(resolved, policy, unsettled if policy in resolved.changed_policies else {})
        for policy in sorted(policies)
    ]


def _unsettled(numbers: Mapping[str, Any]) -> str | None:
    if numbers.get("readings"):
        return "In this scenario, the data on {} can be read in two ways that differ much."
    share = numbers["relative_effect"]
    down, up = (-share["lower"], share["upper"]) if share else (0, 0)
    if min(down, up) > 0 and max(down, up) > NEGLIGIBLE:
        return "The data does not settle whether this scenario lowers or raises {}."
    return None


def joint_grade(resolved: Resolved, found: list[Evidence], outcome: str) -> Grade | None:
    """One grade for a whole answer: the lowest among the policies that it changes."""
    names = {resolved.record.policies.names[policy] for policy in resolved.changed_policies}
    grades = [item.grades.get(outcome, item.grade) for item in found if item.policy in names]
    return lowest(grades) if grades else None


def _weigh(resolved: Resolved, policy: int, unsettled: dict[str, str]) -> Evidence:
    card, outcomes = resolved.card.policies[policy], resolved.record.outcomes
    grades = {outcome: card.grades.get(outcome, card.grade) for outcome in outcomes}
    reasons = list(card.reasons)
    if _edited_jointly(resolved, card.entangled_with, _of(resolved.differences, policy)):
        grades = {name: _joint(card, name, outcomes[0], grade) for name, grade in grades.items()}
        reasons.append(
            f"It is edited together with {spaced(listed(card.entangled_with))}. The grade is for "
            "their joint effect, which the data can tell better than the effect of each."
        )
    elif _is_one_package(resolved):
        most = lowest([card.joint_grade, "weak"])
        grades = {name: max(grade, most, key=GRADES.index) for name, grade in grades.items()}
        if grades[outcomes[0]] != card.grade:
            reasons.insert(0, _PACKAGE)
    doubts, mostly_unseen = [], False
    for world, alternative in zip(resolved.worlds, resolved.alternatives, strict=True):
        if len((runs := _of(alternative.changes, policy)).start):
            shown = precedent(*resolved.record.fitted(resolved.card))
            unseen = _unseen_days(world.timeline, shown, policy, runs)
            doubts += [*_combinations(resolved, unseen), *_extents(resolved, shown, policy, runs)]
            mostly_unseen |= 2 * unseen.max() > _length(runs).sum()
    if mostly_unseen:
        grades = {name: GRADES[max(0, GRADES.index(grade) - 1)] for name, grade in grades.items()}
    elif doubts:
        grades = {name: lowest([grade, "weak"]) for name, grade in grades.items()}
    lowered = {name: why for name, why in unsettled.items() if grades[name] == "good"}
    grades |= dict.fromkeys(lowered, "weak")
    reasons = [*dict.fromkeys(doubts), *lowered.values(), *reasons]
    if card.direction:
        reasons.append(f"The operator declared that it can only {card.direction} the outcomes.")
    return Evidence(policy=card.policy, grade=grades[outcomes[0]], grades=grades, reasons=reasons)


def _joint(card: PolicyCard, outcome: str, primary: str, grade: Grade) -> Grade:
    """The card's joint grade is the primary outcome's, and vouches only weakly for another."""
    is_apart = outcome != primary and outcome in card.grades
    joint = lowest([card.joint_grade, "weak"]) if is_apart else card.joint_grade
    return max(grade, joint, key=GRADES.index)


def _of(spans: Spans, policy: int) -> Spans:
    return spans.take(spans.policy == policy)


def _length(runs: Spans) -> Index:
    return np.asarray(runs.end - runs.start + 1)


def _edited_jointly(resolved: Resolved, partners: list[str], runs: Spans) -> bool:
    """Whether each partner is switched the same way on most of the changed days."""
    if not partners or not len(runs.start):
        return False
    before = resolved.against.timeline if resolved.against else resolved.record.steps
    after, cells = resolved.world.timeline, (runs.region, (runs.start + runs.end) // 2)
    own = int(runs.policy[0])
    rises = after.tracks[own].level_on(*cells) > before.tracks[own].level_on(*cells)
    for partner in resolved.record.policies.each(partners, "model"):
        where = (runs.region, runs.start, runs.end)
        gained = after.tracks[partner].days_on(*where) - before.tracks[partner].days_on(*where)
        # A scaled partner is on for as many days as before, at another level.
        change = after.tracks[partner].level_on(*cells) - before.tracks[partner].level_on(*cells)
        gained = np.where(gained == 0, np.sign(change) * _length(runs), gained)
        if 2 * np.where(rises, gained, -gained).sum() <= _length(runs).sum():
            return False
    return True


def _is_one_package(resolved: Resolved) -> bool:
    """Whether each edit is made to every policy, so that none need be told from the others."""
    switched = {n for n, card in enumerate(resolved.card.policies) if card.switches}
    alike: defaultdict[tuple[int, str], set[int]] = defaultdict(set)
    for side, world in enumerate(resolved.worlds):
        for edit, target in world.draft.edits:
            if isinstance(edit, Remove | Scale | Shift):
                alike[side, edit.model_dump_json(exclude={"policy"})].update(target.policies)
            elif not isinstance(edit, Assume):
                return False
    return len(switched) > 1 and all(switched <= policies for policies in alike.values())


def _unseen_days(timeline: Timeline, shown: Precedent, policy: int, runs: Spans) -> np.ndarray:
    """Changed days in each pairing that lacks precedent, by own state, other policy, its state."""
    unseen = shown.unseen[policy]
    days = np.zeros(unseen.shape, np.int64)
    others = np.flatnonzero(unseen.any(axis=(0, 2)))
    if len(others):
        on = timeline.days_on(others, runs.region, runs.start, runs.end)
        own_state = np.stack([runs.level == 0, runs.level > 0])
        other_state = np.stack([_length(runs) - on, on], axis=-1)
        days[:, others] = np.einsum("ar,orb->aob", own_state, other_state)
    return np.asarray(days * unseen)


def _combinations(resolved: Resolved, unseen_days: np.ndarray) -> Iterator[str]:
    for (own, other), pairing in _PAIRINGS.items():
        if others := resolved.record.policies.of(unseen_days[own, :, other].nonzero()[0]):
            yield (
                f"The scenario has it {pairing.format(spaced(listed(others)))}, "
                "a combination that the data never showed."
            )


def _extents(resolved: Resolved, shown: Precedent, policy: int, runs: Spans) -> Iterator[str]:
    """Where it is held longer, followed further or dosed otherwise than in the data."""
    card, grid = resolved.card.policies[policy], resolved.record.grid
    on = runs.level > 0
    for state, rows, longest in (
        ("on", on, card.longest_on_days),
        ("off", ~on, card.longest_off_days),
    ):
        if (steps := int(_length(runs)[rows].max(initial=0))) > round(longest / grid.mean_days):
            yield (
                f"The scenario keeps it {state} for {duration(grid, grid.days_in(steps))}, but "
                f"in the data it was never {state} for more than {duration(grid, longest)}."
            )

    horizon, followed = resolved.window.end - runs.start.min() + 1, shown.followed_steps[policy]
    if 0 < followed < horizon:
        yield (
            f"The answer looks {duration(grid, grid.days_in(horizon))} past the change, but the "
            f"data shows at most {duration(grid, grid.days_in(followed))} after any change to it."
        )

    least, most = shown.lowest_level[policy], shown.highest_level[policy]
    if most and ((runs.level[on] < least) | (runs.level[on] > most)).any():
        levels = f"{least:g}" if least == most else f"{least:g} to {most:g}"
        yield f"The scenario gives it a level that the data never showed. Its level was {levels}."
