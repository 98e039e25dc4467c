"""Intervals in worlds that break the model's assumptions: `python -m benchmarks.hard_worlds`.

`build` makes a world, `questions` says what is asked of it and what is true, `measure` asks a
forecaster, and `report` scores the results.
"""

from argparse import ArgumentParser
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from benchmarks.fitting import responding
from benchmarks.report import table
from benchmarks.scoring import Answer, Question, answer, scores, show_answers, show_scores
from benchmarks.worlds import ask, effect_error, removed
from model.core.axes import Calendar
from model.core.forecaster import Forecaster
from model.core.grid import WEEK
from model.simulators.epidemic import World, WorldSpec, simulate
from model.simulators.epidemic.spec import TURNING_DAY
from model.simulators.epidemic.truth import FINDER, LOCKDOWN, MASKS

REGIONS = 40
DAYS = 220
WAVE = {"first_wave": True, "days": 80}
KINDS = {
    "clean-wave": WAVE,
    "blurred-wave": WAVE | {"blurred": True, "growing_tests": True},
    "season": WAVE | {"season": True},
    "blurred-season": WAVE | {"season": True, "blurred": True},
    **{
        switch: {switch: True}
        for switch in ("fear", "variant", "testing", "weather", "misdated", "sticky", "uneven")
    },
    "mobility": {"mobility": True},
}
WAVE_DAYS = TURNING_DAY + 30
"""A first wave is totalled to about a month after its measures, before everyone has had it."""
START, WINDOW = 90, 84
"""Other worlds are asked about the product's default window, once their policies are in play."""
SPILLOVER = "Spillover"
HEADLINES = ("No measures", "A week sooner", f"Without {LOCKDOWN}", f"Without {FINDER}")
"""The questions that these worlds were made to get wrong. They are also scored on their own."""


@dataclass(frozen=True)
class Result:
    kind: str
    answers: list[Answer]
    by_region: dict[str, float]
    """In an uneven world, the effect error by region of each policy that is uneven."""


def build(kind: str, seed: int) -> World:
    return simulate(WorldSpec(**{"seed": seed, "regions": REGIONS, "days": DAYS} | KINDS[kind]))


def _first_wave_edits(world: World) -> Iterator[tuple[str, Calendar]]:
    held = world.panel.held(WAVE_DAYS + WEEK)
    yield "No measures", 0 * held[:-WEEK]
    yield "A week sooner", held[WEEK:]
    for policy in (LOCKDOWN, world.truth.useless):
        yield f"Without {policy}", held[:-WEEK] * (np.array(world.panel.policies) != policy)


def _later_edits(world: World) -> Iterator[tuple[str, Calendar]]:
    held = world.panel.held(START + WINDOW)
    edited = held.copy()
    edited[START:] = 0
    if world.spec.misdated:
        # People would act on a lifting before the window opens, where no answer may differ.
        # So the orders that stand by then run their course, and only later ones are never made.
        edited[START:] = np.minimum.accumulate(held[START:])
    for policy in world.panel.policies:
        yield f"Without {policy}", np.where(np.array(world.panel.policies) == policy, edited, held)


def questions(world: World) -> list[Question]:
    held = world.panel.held(WAVE_DAYS if world.spec.first_wave else START + WINDOW)
    factual = world.replay(held)

    def question(name: str, calendar: Calendar, over: np.ndarray) -> Question:
        start = int((calendar != held).any((1, 2)).argmax())
        return Question(name, calendar, start, (world.replay(calendar) / factual)[start:], over)

    edits = _first_wave_edits if world.spec.first_wave else _later_edits
    everywhere = np.ones(world.spec.regions, bool)
    asked = [question(*edit, everywhere) for edit in edits(world) if (edit[1] != held).any()]
    if world.spec.weather:
        # Every fifth region lifts all policies for six weeks, and the others are totalled.
        edited = np.arange(world.spec.regions) % 5 == 0
        lifted = held.copy()
        lifted[START : START + 6 * WEEK, edited] = 0
        asked.append(question(SPILLOVER, lifted, ~edited))
    return asked


def error_by_region(world: World, forecaster: Forecaster, policy: str) -> float:
    """On cases in the fourth week without the policy, where it was in force, in three seasons."""
    column, pairs = world.panel.policies.index(policy), []
    for start in (START - 30, START + 20, START + 70):
        ratios = ask(world, forecaster, removed(world, [column], start, 4), start).log_ratios(4)
        pairs.append(tuple(x[world.panel.calendar[start, :, column] > 0] for x in ratios))
    return effect_error(pairs)


def measure(kind: str, world: World, forecaster: Forecaster) -> Result:
    answers = answer(kind, world.spec.seed, world.panel, forecaster, questions(world))
    uneven = (MASKS, LOCKDOWN) if world.spec.uneven else ()
    return Result(
        kind, answers, {name: error_by_region(world, forecaster, name) for name in uneven}
    )


def report(results: Sequence[Result]) -> None:
    answers = [one for result in results for one in result.answers]
    totals = [one for one in answers if one.question != SPILLOVER]
    show_scores(totals, lambda one: one.kind, lambda one: f"all {one.outcome}")
    kinds = {result.kind for result in results}
    worst = min(scores([one for one in totals if one.kind == kind])["Coverage"] for kind in kinds)
    overall = scores(totals)
    headlines = scores([one for one in totals if one.question in HEADLINES])
    rows = [
        ["Coverage", overall["Coverage"], "0.85 to 0.95"],
        ["Coverage in the worst kind", worst, "0.70 or more"],
        [
            "Interval score over the true effect",
            overall["Over the true effect"],
            "a third of 0.2's",
        ],
        ["Coverage, headline questions", headlines["Coverage"], ""],
        ["Interval score over the true effect, likewise", headlines["Over the true effect"], ""],
    ]
    for policy in (MASKS, LOCKDOWN):
        if errors := [result.by_region[policy] for result in results if result.by_region]:
            rows.append(
                [f"Effect error by region, {policy}", float(np.mean(errors)), "0.25 or less"]
            )
    if spilt := [one for one in answers if (one.question, one.outcome) == (SPILLOVER, "cases")]:
        rows.append(["Spillover coverage", scores(spilt)["Coverage"], "0.85 or more"])
        rows.append(["Spillover, said over true", scores(spilt)["Said over true"], ""])
    table(["", "Measured", "Target"], rows)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=list(KINDS))
    parser.add_argument("--seed", type=int, default=1000, help="seeds under 100 were developed on")
    parser.add_argument("--worlds", type=int, default=10, help="of each kind")
    given, results = parser.parse_args(), []

    def answers() -> Iterator[Answer]:
        for kind in given.kinds:
            for seed in range(given.seed, given.seed + given.worlds):
                world = build(kind, seed)
                results.append(measure(kind, world, responding(world.panel)))
                yield from results[-1].answers

    show_answers(answers())
    report(results)


if __name__ == "__main__":
    main()
