"""What an answer's numbers rest on, besides the evidence for its policies."""

from collections.abc import Iterator

import numpy as np

from model.core.words import duration, listed, long_date, quoted, step_name
from model.reports.words.changes import region_words
from model.reports.words.question import assumed
from model.scenarios.answer import Note
from model.scenarios.calendar.operations import Assume
from model.scenarios.resolve import Resolved


def notes(resolved: Resolved) -> list[Note]:
    found = [*_forecast(resolved), *_window(resolved), *_missing(resolved)]
    if resolved.scenario.edits and not resolved.edited.any():
        text = f"The edits change nothing by {long_date(resolved.end)}, so the effect is zero."
        found.append(Note(kind="window", text=text))
    everywhere = np.ones_like(resolved.edited)
    return [*found, *_unanswerable(resolved, everywhere), *_about_the_model(resolved)]


def pressing_notes(resolved: Resolved) -> list[Note]:
    """Those that can change a decision, and so belong right under the answer."""
    ahead = resolved.record.grid.days_in(resolved.window.end - resolved.record.as_of)
    return [
        *_window(resolved),
        *(_forecast(resolved) if ahead > _tested_days(resolved) else ()),
        *_unanswerable(resolved, resolved.edited),
        *_about_the_model(resolved),
    ]


def standing_assumptions(resolved: Resolved) -> list[str]:
    """What every answer takes for granted."""
    baseline = "is what was reported"
    if resolved.against:
        baseline = "is the model's estimate under the baseline's own edits, from what was reported"
    outcomes = listed([*map(resolved.card.said, resolved.record.outcomes)])
    alone = ["The data has no flows between regions, so an edit affects only its own regions."]
    return [
        f"The baseline {baseline} up to {long_date(resolved.as_of)}. The scenario differs from it "
        "only by the edits: no other policy reacts to them.",
        f"Effects are learned from how reported {outcomes} moved "
        "after policies changed, not from a trial. Anything unrecorded that changed along with a "
        "policy, in the same regions, is counted as its effect.",
        *alone * (resolved.is_partial and not resolved.can_spill),
        "On these assumptions, a 90% interval should hold the true figure nine times in ten. Each "
        "figure is a middle estimate (a median), so parts need not add up to their total.",
    ]


def observed(resolved: Resolved) -> np.ndarray:
    """The window's observations up to `as_of`, by outcome, step and region."""
    return resolved.record.observed[:, resolved.window.start : resolved.window.end + 1]


def unanswerable(resolved: Resolved) -> np.ndarray:
    """A flag a region. An effect scales what there is, and these have had nothing."""
    return np.asarray(resolved.record.first_positive > resolved.window.end)


def _tested_days(resolved: Resolved) -> int:
    backtests = resolved.card.evaluation.backtests
    return max((one.days_ahead for test in backtests for one in test.by_horizon), default=0)


def _forecast(resolved: Resolved) -> Iterator[Note]:
    grid = resolved.record.grid
    if (steps := resolved.window.end - resolved.record.as_of) > 0:
        text = (
            f"After {long_date(resolved.as_of)} the baseline is a forecast, with policies held as "
            "they stood."
        )
        if (ahead := grid.days_in(steps)) > (tested := _tested_days(resolved)):
            trial = (
                f"tested only up to {duration(grid, tested)} ahead" if tested else "never tested"
            )
            text += f" It runs {duration(grid, ahead)} ahead, but the model was {trial}."
        yield Note(kind="forecast", text=text)


def _window(resolved: Resolved) -> Iterator[Note]:
    grid, start = resolved.record.grid, resolved.window.start
    if (first := int(resolved.first_changed.min())) < start:
        yield Note(
            kind="window",
            text=f"The changes begin with {step_name(grid, first)}, but the totals count their "
            f"effect only from {step_name(grid, start)}.",
        )


def _missing(resolved: Resolved) -> Iterator[Note]:
    record, over = resolved.record, resolved.scope.over.flags
    for outcome, missing in zip(record.outcomes, np.isnan(observed(resolved)) & over, strict=True):
        if count := np.count_nonzero(missing):
            yield Note(
                kind="missing",
                text=f"Missing values of {resolved.card.said(outcome)} in the window: {count:,}, "
                f"in {region_words(record, missing.any(axis=0), 4)}. Totals use the model's "
                "estimate for them.",
            )


def _unanswerable(resolved: Resolved, among: np.ndarray) -> Iterator[Note]:
    record = resolved.record
    if (flags := unanswerable(resolved) & among).any():
        yield Note(
            kind="unanswerable",
            text=f"There is no answer for {region_words(record, flags)}: no "
            f"{resolved.card.said(record.outcomes[0])} had been reported there by "
            f"{long_date(min(resolved.as_of, resolved.end))}, so there is nothing for a "
            "policy to raise or lower.",
        )


def _about_the_model(resolved: Resolved) -> Iterator[Note]:
    scenario, cards = resolved.scenario, resolved.card.policies
    edits = [*scenario.edits, *(scenario.against or ())]
    for claim in dict.fromkeys(assumed(e, resolved) for e in edits if isinstance(e, Assume)):
        text = f"This answer assumes that {claim}. That range was given, not found in the data."
        yield Note(kind="assumed", text=text)
    edited = [cards[policy] for policy in resolved.changed_policies]
    # A declaration about one policy also moves the estimates of those that came with it.
    involved = {name for card in edited for name in (card.policy, *card.entangled_with)}
    for direction in ("decrease", "increase"):
        if names := [c.policy for c in cards if c.direction == direction and c.policy in involved]:
            yield Note(
                kind="direction",
                text=f"This answer leans on the operator's declaration that "
                f"{listed([*map(quoted, names)])} can only {direction} the outcomes. That was "
                "assumed, not found in the data.",
            )
    if policies := resolved.record.unmodelled_policies:
        yield Note(
            kind="unknown_policies",
            text=f"The model was trained without {listed([*map(quoted, policies)])}. Train it "
            "again to include that.",
        )
    if retrain := resolved.card.retrain:
        yield Note(kind="retrain", text=retrain)
    if resolved.card.options.effort == "quick":
        text = "The model had only a quick training. Train it in full before briefing anyone."
        yield Note(kind="quick", text=text)
