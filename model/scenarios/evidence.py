"""How far the data can speak for each policy that a scenario edits."""

from collections.abc import Iterator

import numpy as np

from model.core.axes import Index
from model.core.card import GRADES, lowest
from model.core.spans import Spans
from model.core.words import listed
from model.scenarios.answer import Evidence
from model.scenarios.precedent import Precedent, precedent
from model.scenarios.resolve import Resolved

_PAIRINGS = {
    (0, 0): "off together with {}",
    (0, 1): "off alongside {} in force",
    (1, 0): "on without {}",
    (1, 1): "on together with {}",
}


def evidence(resolved: Resolved) -> list[Evidence]:
    """The card's grade for each edited policy, lowered where the scenario has no precedent."""
    policies = resolved.draft.named | set(resolved.applied.policy.tolist())
    return [_weigh(resolved, policy) for policy in sorted(policies)]


def _weigh(resolved: Resolved, policy: int) -> Evidence:
    card = resolved.card.policies[policy]
    grade, reasons = card.grade, list(card.reasons)
    runs = resolved.applied.take(resolved.applied.policy == policy)
    if len(runs.start):
        if _edited_jointly(resolved, card.entangled_with, runs):
            grade = max(grade, card.joint_grade, key=GRADES.index)
            reasons.append(
                f"It is edited together with {listed(card.entangled_with)}. The grade is for their "
                "joint effect, which the data can tell better than the effect of each."
            )
        shown = precedent(*resolved.record.fitted(resolved.card))
        unseen = _unseen_days(resolved, shown, policy, runs)
        doubts = [*_combinations(resolved, unseen), *_extents(resolved, shown, policy, runs)]
        if 2 * unseen.max() > _length(runs).sum():
            grade = GRADES[max(0, GRADES.index(grade) - 1)]
        elif doubts:
            grade = lowest([grade, "weak"])
        reasons = doubts + reasons
    if card.direction:
        reasons.append(f"The operator declared that it can only {card.direction} the outcomes.")
    return Evidence(policy=card.policy, grade=grade, reasons=reasons)


def _length(runs: Spans) -> Index:
    return np.asarray(runs.end - runs.start + 1)


def _edited_jointly(resolved: Resolved, partners: list[str], runs: Spans) -> bool:
    """Whether each partner is switched the same way on most of the changed days."""
    if not partners:
        return False
    others = np.array(resolved.record.policies.each(partners, "model"))
    where = (others, runs.region, runs.start, runs.end)
    gained = resolved.timeline.days_on(*where) - resolved.record.steps.days_on(*where)
    alike = np.where(runs.level > 0, gained, -gained).sum(axis=1)
    return bool((2 * alike > _length(runs).sum()).all())


def _unseen_days(resolved: Resolved, shown: Precedent, policy: int, runs: Spans) -> np.ndarray:
    """Changed days in each pairing that lacks precedent, by own state, other policy, its state."""
    unseen = shown.unseen[policy]
    days = np.zeros(unseen.shape, np.int64)
    others = np.flatnonzero(unseen.any(axis=(0, 2)))
    if len(others):
        on = resolved.timeline.days_on(others, runs.region, runs.start, runs.end)
        own_state = np.stack([runs.level == 0, runs.level > 0])
        other_state = np.stack([_length(runs) - on, on], axis=-1)
        days[:, others] = np.einsum("ar,orb->aob", own_state, other_state)
    return np.asarray(days * unseen)


def _combinations(resolved: Resolved, unseen_days: np.ndarray) -> Iterator[str]:
    for (own, other), pairing in _PAIRINGS.items():
        if others := resolved.record.policies.of(unseen_days[own, :, other].nonzero()[0]):
            yield (
                f"The scenario has it {pairing.format(listed(others))}, "
                "a combination that the data never showed."
            )


def _extents(resolved: Resolved, shown: Precedent, policy: int, runs: Spans) -> Iterator[str]:
    """Where it is held longer, followed further or dosed otherwise than in the data."""
    card, step_days = resolved.card.policies[policy], resolved.record.step_days
    on = runs.level > 0
    for state, rows, longest in (
        ("on", on, card.longest_on_days),
        ("off", ~on, card.longest_off_days),
    ):
        if (days := _length(runs)[rows].max(initial=0) * step_days) > longest:
            yield f"The scenario keeps it {state} for {days} days; the data shows up to {longest}."

    horizon, followed = resolved.window.end - runs.start.min() + 1, shown.followed_steps[policy]
    if 0 < followed < horizon:
        yield (
            f"The answer looks {horizon * step_days} days past the change, a longer horizon than "
            f"the {followed * step_days} days for which the data follows any switch of it."
        )

    least, most = shown.lowest_level[policy], shown.highest_level[policy]
    if most and ((runs.level[on] < least) | (runs.level[on] > most)).any():
        levels = f"{least:g}" if least == most else f"{least:g} to {most:g}"
        yield f"The scenario gives it a level that the data never showed: only {levels}."
