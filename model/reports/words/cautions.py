"""What a reader who stops at the answer must still be told."""

from collections.abc import Iterator, Mapping
from typing import Any

from model.core.card import Card, Grade
from model.core.words import counted, listed, long_date, quoted
from model.reports.words.changes import nothing_words
from model.reports.words.notes import pressing_notes
from model.reports.words.sentence import Numbers
from model.scenarios.answer import CautionKind, Evidence
from model.scenarios.calendar.idle import idle
from model.scenarios.calendar.world import World
from model.scenarios.resolve import Resolved

Caution = dict[str, Any]
"""An `answer.Caution`, as the plain values that serialise fastest."""

_MOST_IDLE = 4
"""More would bury the other cautions. `changes` has them all."""

_EVIDENCE = {
    "none": "The data cannot support this answer for {}.",
    "weak": "The evidence for the effect on {} is weak.",
}
_SHARES = {
    "none": "The data cannot tell what {} did to {}.",
    "weak": "The evidence for what {} did to {} is weak.",
}


def caution(kind: CautionKind, text: str, outcome: str | None = None) -> Caution:
    return {"kind": kind, "text": text, "outcome": outcome}


def cautions(resolved: Resolved, summaries: Mapping[str, Numbers]) -> list[Caution]:
    """The gravest first. Each summary has its `grade`."""
    card = resolved.card
    return [
        *(c for name, one in summaries.items() for c in about_the_grade(card, name, one["grade"])),
        *about_the_edits(resolved),
        *(c for name, one in summaries.items() for c in about_the_effect(card, name, one)),
        *about_the_basis(resolved),
    ]


def for_outcome(found: list[Caution], outcome: str) -> list[Caution]:
    return [one for one in found if one["outcome"] in (None, outcome)]


def about_the_grade(card: Card, outcome: str, grade: Grade | None) -> Iterator[Caution]:
    if grade in _EVIDENCE:
        yield caution("evidence", _EVIDENCE[grade].format(card.said(outcome)), outcome)


def about_the_shares(card: Card, outcome: str, grounds: list[Evidence]) -> Iterator[Caution]:
    for grade, text in _SHARES.items():
        if names := [quoted(one.policy) for one in grounds if one.grades[outcome] == grade]:
            yield caution("evidence", text.format(listed(names, None), card.said(outcome)), outcome)


def about_the_basis(resolved: Resolved) -> list[Caution]:
    return [caution(note.kind, note.text) for note in pressing_notes(resolved)]


def about_the_edits(resolved: Resolved) -> Iterator[Caution]:
    """Whatever was already so, clipped or dropped."""
    if resolved.scenario.edits and not resolved.edited.any():
        what = (
            "The two sets of edits do not differ"
            if resolved.against
            else "The edits change nothing"
        )
        yield caution("unchanged", f"{what} by {long_date(resolved.end)}, so the effect is zero.")
    for world in resolved.worlds:
        side = "For the baseline: " if world is resolved.against else ""
        for kind, text in [*_unchanged(resolved, world), *_left_out(resolved, world)]:
            yield caution(kind, side + text)
    if resolved.edited.any() and not len(resolved.edited_within):
        text = "The edits change nothing in the regions that this answer covers"
        if resolved.can_spill:
            yield caution("unchanged", f"{text}, so any effect there is spillover.")
        else:
            why = "The data has no flows, so spillover is assumed to be zero, and was not measured."
            yield caution("unchanged", f"{text}. {why}")
    prices = resolved.scope.prices
    if prices and (free := sorted(resolved.changed_policies - prices.keys())):
        names = listed([quoted(resolved.record.policies.names[policy]) for policy in free], None)
        yield caution("cost", f"No price was given for {names}, so the cost leaves that out.")


def _unchanged(resolved: Resolved, world: World) -> Iterator[tuple[CautionKind, str]]:
    record = resolved.record
    found = idle(record, world, resolved.window)
    texts = [*dict.fromkeys(nothing_words(record, world, one) for one in found)]
    for text in texts[:_MOST_IDLE]:
        yield "unchanged", text
    if more := len(texts[_MOST_IDLE:]):
        yield "unchanged", f"The edits also have no effect in {counted(more, 'other case')}."


def _left_out(resolved: Resolved, world: World) -> Iterator[tuple[CautionKind, str]]:
    history, last = resolved.card.history_steps, resolved.window.end
    # A rule or an assumption without a date simply begins when it can.
    dated = [
        one.start if world.draft.edits[n][0].start else history
        for n, one in world.solved.items()
        if one.start <= one.end
    ]
    starts = [*world.asked.start.tolist(), *dated]

    def some(count: int, one: str, many: str) -> str:
        if count == len(starts):
            return f"The change {one}" if count == 1 else f"All {count:,} changes {many}"
        return f"{count:,} of the {len(starts):,} changes {one if count == 1 else many}"

    if early := sum(start < history for start in starts):
        editable = long_date(resolved.record.grid.first_date_in(history))
        yield (
            "clipped",
            f"{some(early, 'begins', 'begin')} before {editable}. The model needs the earlier "
            "days as history, so they cannot be edited, and the answer leaves that part out.",
        )
    if late := sum(start > last and start >= history for start in starts):
        yield (
            "after_window",
            f"{some(late, 'begins', 'begin')} after {long_date(resolved.end)}, where the window "
            f"ends, and {'is' if late == 1 else 'are'} not counted.",
        )


def about_the_effect(card: Card, outcome: str, numbers: Numbers) -> Iterator[Caution]:
    things, effect = card.said(outcome), numbers["effect"]
    if numbers.get("readings"):
        yield caution(
            "readings",
            f"The data on {things} can be read in two ways, and the interval covers both. Most "
            "regions acted at about the same time, and their course then changed together. The "
            "data cannot tell whether the policies caused that change, or something else did, "
            "such as the season or people's own caution.",
            outcome,
        )
    if effect["lower"] <= 0 <= effect["upper"] and effect["lower"] < effect["upper"]:
        text = (
            f"The effect on {things} could be a rise or a fall. That does not show that there is "
            "no effect: the data cannot tell."
        )
        yield caution("sign", text, outcome)
