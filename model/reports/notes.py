"""What an answer's numbers rest on, besides the evidence for its policies."""

from collections.abc import Iterator

import numpy as np

from model.core.words import listed
from model.scenarios.answer import Note
from model.scenarios.resolve import Resolved


def notes(resolved: Resolved) -> list[Note]:
    return [*_about_the_window(resolved), *_about_the_data(resolved), *_about_the_model(resolved)]


def observed(resolved: Resolved) -> np.ndarray:
    """The window's observations up to `as_of`, by outcome, step and region."""
    return resolved.record.observed[:, resolved.window.start : resolved.window.end + 1]


def unanswerable(resolved: Resolved) -> np.ndarray:
    """A flag a region. An effect scales what there is, and these have had nothing."""
    return np.asarray(resolved.record.first_positive > resolved.window.end)


def _about_the_window(resolved: Resolved) -> Iterator[Note]:
    record, window = resolved.record, resolved.window
    if window.end > record.as_of:
        text = (
            f"After {resolved.as_of} the baseline is a forecast, with policies held as they stood."
        )
        tested = [
            scores.days_ahead
            for backtest in resolved.card.evaluation.backtests
            for scores in backtest.by_horizon
        ]
        if tested and (ahead := (window.end - record.as_of) * record.step_days) > max(tested):
            text += f" It runs {ahead} days ahead, and was backtested to {max(tested)}."
        yield Note(kind="forecast", text=text)
    starts = resolved.applied.start
    if resolved.scenario.edits and not len(starts):
        text = f"The edits change nothing by {resolved.end}, so the effect is zero."
        yield Note(kind="window", text=text)
    elif (starts < window.start).any():
        yield Note(
            kind="window",
            text=f"The first change is on {record.date_of(starts.min())}. The window carries its "
            f"effect, but totals leave out the days before {resolved.start}.",
        )


def _about_the_data(resolved: Resolved) -> Iterator[Note]:
    record = resolved.record
    for outcome, missing in zip(record.outcomes, np.isnan(observed(resolved)), strict=True):
        if count := np.count_nonzero(missing):
            regions = record.regions.of(np.flatnonzero(missing.any(axis=0)))
            yield Note(
                kind="missing",
                text=f"Missing values of {outcome} in the window: {count:,}, in {listed(regions)}. "
                "Totals use the model's estimate for them, and the table leaves them empty.",
            )
    if regions := record.regions.of(np.flatnonzero(unanswerable(resolved))):
        yield Note(
            kind="unanswerable",
            text=f"Unanswerable for {listed(regions)}: no {' or '.join(record.leading_outcomes)} "
            f"had been reported there by {min(resolved.as_of, resolved.end)}, so the model has "
            "nothing to scale.",
        )
    if policies := record.unmodelled_policies:
        yield Note(
            kind="unknown_policies",
            text=f"The model was trained without {listed(policies)}. Retrain to take that in.",
        )


def _about_the_model(resolved: Resolved) -> Iterator[Note]:
    cards = resolved.card.policies
    edited = [cards[policy] for policy in set(resolved.applied.policy.tolist())]
    # A declaration about one policy also moves the estimates of those that came with it.
    involved = {name for card in edited for name in (card.policy, *card.entangled_with)}
    for card in cards:
        if card.direction and card.policy in involved:
            yield Note(
                kind="direction",
                text=f"This answer leans on the operator's declaration that {card.policy} can only "
                f"{card.direction} the outcomes. That was assumed, not found in the data.",
            )
    if resolved.card.options.effort == "quick":
        text = "The model had only a quick training. Train it in full before briefing anyone."
        yield Note(kind="quick", text=text)
