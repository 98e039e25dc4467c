"""Made-up policies planted in real counts: `python -m benchmarks.planted`.

The counts keep their own noise, waves and real policies, and the made-up effects are known. Each
fit has a helpful, a harmful and an idle policy of one shape, whose dates are drawn independently.
"""

from argparse import ArgumentParser
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import date

import numpy as np
from scipy.signal import lfilter
from scipy.stats import gamma

from benchmarks.fitting import responding
from benchmarks.reference import europe_panel, us_panel
from benchmarks.scoring import Answer, Question, answer, show_answers, show_scores
from model.core.axes import Calendar, Values
from model.core.panel import Panel
from model.core.spans import Spans
from model.simulators.epidemic import OUTCOMES

SIGNS = {"helpful": -1, "harmful": 1, "idle": 0}
SHAPES = {"lasting": 0.0, "levelling": 1 / 21}
"""The share of an effect that is lost each day: none, or enough to level off within two months."""
DELAYS = (10, 24)
"""Mean days from a change in infections to cases and to deaths, as for COVID-19."""
ADOPTING = 0.7
"""The share of regions. The rest show what happens without the policy."""


@dataclass(frozen=True)
class Source:
    read: Callable[[], Panel]
    starts: tuple[date, date]
    growth: dict[str, float]
    """By shape, the change in daily log growth at first. It halves or doubles cases in the end."""


SOURCES = {
    "us": Source(
        us_panel, (date(2020, 4, 15), date(2020, 10, 1)), {"lasting": 0.008, "levelling": 0.033}
    ),
    "europe": Source(
        europe_panel, (date(2020, 3, 5), date(2020, 4, 5)), {"lasting": 0.02, "levelling": 0.04}
    ),
}


@dataclass(frozen=True, eq=False)
class Planted:
    panel: Panel
    """The made-up policies come last."""
    shape: str
    growth: float

    def log_ratio(self, calendar: Calendar) -> Values:
        """What the made-up policies of a calendar do to each outcome."""
        growth = self.growth * calendar[..., -len(SIGNS) :] @ list(SIGNS.values())
        infections = lfilter([1], [1, SHAPES[self.shape] - 1], growth, axis=0)
        lags = (np.diff(gamma.cdf(np.arange(-1, 70), 5, scale=mean / 5)) for mean in DELAYS)
        return np.stack([lfilter(lag, [1], infections, axis=0) for lag in lags], axis=2)


def plant(real: Panel, source: Source, shape: str, seed: int) -> Planted:
    """Each policy stands for two to four months, or to the end of the data."""
    rng = np.random.default_rng([seed, list(SHAPES).index(shape)])
    size, days = (len(real.regions), len(SIGNS)), np.arange(real.steps)[:, None, None]
    start = rng.integers(*map(real.step_of, source.starts), size)
    adopts = rng.random(size).argsort(axis=0) < ADOPTING * len(real.regions)
    runs = Spans.of(adopts & (start <= days) & (days < start + rng.integers(60, 120, size)))
    spans = Spans.joined([real.spans, replace(runs, policy=runs.policy + len(real.policies))])
    panel = replace(real, policies=(*real.policies, *SIGNS), spans=spans, columns=OUTCOMES)
    planted = Planted(panel, shape, source.growth[shape])
    counts = real.series(OUTCOMES) * np.exp(planted.log_ratio(panel.calendar))
    # Rounding at random keeps small counts whole without moving their mean.
    counts = np.floor(counts + rng.random(counts.shape)).astype(np.float32)
    return replace(planted, panel=replace(panel, values=counts))


def questions(planted: Planted) -> Iterator[Question]:
    """Each policy never made, and lifted once half of its regions have it, in those regions."""
    panel = planted.panel
    for name in SIGNS:
        column = panel.policies.index(name)
        on = panel.calendar[..., column] > 0
        starts = on.argmax(axis=0)[on.any(axis=0)]
        middle = int(np.median(starts))
        windows = {"never": (starts.min(), panel.steps)} | {
            f"{days} days without": (middle, middle + days)
            for days in (28, 84)
            if middle + days <= panel.steps
        }
        for label, (start, stop) in windows.items():
            held = panel.held(stop)
            edited = held.copy()
            edited[start:, :, column] = 0
            ratio = np.exp(planted.log_ratio(edited) - planted.log_ratio(held))[start:]
            yield Question(f"{name}: {label}", edited, int(start), ratio, on[start:stop].any(0))


def report(answers: list[Answer]) -> None:
    show_scores(
        answers,
        lambda one: one.kind,
        lambda one: f"all {one.question.partition(':')[0]}",
        lambda one: f"all {one.outcome}",
    )
    print("The targets are 0.8 to 1.25 for said over true, for each shape, and coverage of 0.85.")


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--data", nargs="+", choices=SOURCES, default=list(SOURCES))
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=list(SHAPES))
    parser.add_argument("--seed", type=int, default=1000, help="seeds under 100 were developed on")
    parser.add_argument("--worlds", type=int, default=1, help="of each shape, in each dataset")
    given, answers = parser.parse_args(), []
    for name in given.data:
        real = SOURCES[name].read()
        for shape in given.shapes:
            for seed in range(given.seed, given.seed + given.worlds):
                planted = plant(real, SOURCES[name], shape, seed)
                model, asked = responding(planted.panel), list(questions(planted))
                answers += answer(f"{name} {shape}", seed, planted.panel, model, asked)
    show_answers(answers)
    report(answers)


if __name__ == "__main__":
    main()
