"""Answers about totals beside their truths, and the scores that they come to."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from benchmarks.report import table
from model.core.axes import Calendar, Values
from model.core.forecaster import Alternative, Forecaster
from model.core.panel import Panel

INTERVAL = (0.05, 0.5, 0.95)


@dataclass(frozen=True, eq=False)
class Question:
    """What the totals from `start` to the calendar's end would have been under that calendar."""

    name: str
    calendar: Calendar
    start: int
    ratio: Values
    """The truth: scenario over baseline, from `start` on, for the model's first outcomes."""
    over: np.ndarray
    """True for the regions that the totals cover."""


@dataclass(frozen=True)
class Answer:
    """Factors on a total."""

    kind: str
    seed: int
    question: str
    outcome: str
    truth: float
    lower: float
    median: float
    upper: float

    @property
    def holds(self) -> bool:
        # The allowance is for the rounding of single precision, where nothing changes.
        return self.lower - 1e-6 <= self.truth <= self.upper + 1e-6


def answer(
    kind: str, seed: int, panel: Panel, forecaster: Forecaster, questions: Sequence[Question]
) -> list[Answer]:
    """The truth is the true ratio on the model's own baseline, so counting noise is no error."""
    alternatives = [Alternative.of(panel, one.calendar, one.start) for one in questions]
    answers = []
    for one, rollout in zip(questions, forecaster.roll_out(panel, alternatives), strict=True):
        for number, outcome in enumerate(forecaster.outcomes[: one.ratio.shape[2]]):
            baseline = np.median(rollout.baseline[number], -1)[:, one.over].astype(np.float64)
            true = (baseline * one.ratio[:, one.over, number]).sum()
            draws = rollout.scenario[number][:, one.over].sum((0, 1), np.float64)
            factors = np.array([true, *np.quantile(draws, INTERVAL)]) / baseline.sum()
            answers.append(Answer(kind, seed, one.name, outcome, *factors.tolist()))
    return answers


def scores(answers: Sequence[Answer]) -> dict[str, float]:
    """On log factors, and as ratios of sums, so that an idle policy counts too.

    The interval score is the width plus 20 times any miss. Saying "no effect" has an error of 1.
    """
    factors = [(one.truth, one.lower, one.median, one.upper) for one in answers]
    truth, lower, median, upper = np.log(factors).T
    missed = np.maximum(lower - truth, 0) + np.maximum(truth - upper, 0)
    score = float(np.mean(upper - lower + 20 * missed))
    size, power = float(np.abs(truth).mean()) or np.nan, float(truth @ truth) or np.nan
    return {
        "Answers": len(answers),
        "Coverage": float(np.mean([one.holds for one in answers])),
        "Width": float(np.mean(upper - lower)),
        "Interval score": score,
        "Over the true effect": score / size,
        "Effect error": float(np.sqrt(np.square(median - truth).sum() / power)),
        "Said over true": float(median @ truth / power),
    }


def show_answers(answers: Iterable[Answer]) -> None:
    rows = (
        [
            *(one.kind, one.seed, one.question, one.outcome, f"{one.truth:.4g}"),
            f"{one.median:.4g} ({one.lower:.4g} to {one.upper:.4g})",
            "" if one.holds else "missed",
        ]
        for one in answers
    )
    table(["World", "Seed", "Question", "Outcome", "Truth", "Answer (90%)", ""], rows)


def show_scores(answers: Sequence[Answer], *keys: Callable[[Answer], str]) -> None:
    """A row for each value of each key, and one for all."""
    groups = [(n, list(part)) for key in keys for n, part in groupby(sorted(answers, key=key), key)]
    rows = [[name, *scores(part).values()] for name, part in [*groups, ("all", answers)]]
    table(["", *scores(answers)], rows)
