"""The follow-up questions against a simulator's truth: A minus B, peaks, rules and a new strain.

    python -m benchmarks.questions [--worlds 12] [--seed 900] [--regions 30] [--quick]

Each model is trained without its world's last four weeks. It is asked about eight weeks that it
saw, and about those four. The truth is the simulator's replay with the real run's counting noise.
"""

import argparse
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from benchmarks.report import table
from model.core.forecaster import Rollout
from model.core.options import TrainingOptions
from model.core.panel import Panel
from model.core.trained import Trained
from model.scenarios.request import Scenario
from model.scenarios.resolve import Resolved, resolve
from model.scenarios.trajectories import Trajectories, compute
from model.simulators.epidemic import World, WorldSpec, simulate
from model.training.train import train

DAYS, AHEAD, BACK = 300, 28, 56
MEASURES = {
    "A minus B": ["effect"],
    "Package": ["peak.scenario", "peak.effect", "days_above.scenario", "days_above.effect"],
    "Rule": ["effect", "days_in_force"],
    "Assumed strain": ["effect"],
}


@dataclass(frozen=True)
class Truth:
    """The simulator as a forecaster with one draw. An assumption is the middle of its range."""

    world: World
    credited = np.zeros(1, bool)

    def roll_out(self, history: Panel, alternatives: Any) -> Iterator[Rollout]:
        panel = self.world.panel
        noise = panel.series(("cases", "deaths")) / self.world.replay(panel.calendar)
        for one in alternatives:
            factor = np.ones((one.stop, len(panel.regions)))
            for assumed in one.assumptions:
                days = slice(assumed.start, assumed.end + 1)
                factor[days, assumed.regions] *= np.sqrt(assumed.low * assumed.high)
            edited, calendar = self.world.replay_rules(one.calendar(history), one.rules, factor)
            baseline, scenario = (
                (path * noise[: one.stop])[one.start :].transpose(2, 0, 1)[..., None]
                for path in (self.world.replay(history.held(one.stop)), edited)
            )
            on = np.array([calendar[one.start :, :, [rule.policy]] > 0 for rule in one.rules])
            yield Rollout(baseline, scenario, on.astype(float) if one.rules else None)


def questions(panel: Panel, start: int, end: int, seed: int) -> dict[str, dict[str, Any]]:
    random = np.random.default_rng(seed)
    first, second = random.permutation(panel.policies)[:2].tolist()
    dates = {"start": panel.date_of(start), "end": panel.date_of(end)}
    recent = panel.series(["cases"])[: min(end, panel.steps)][-BACK:, :, 0]
    weekly = float(np.median(7e5 * recent.mean(axis=0) / panel.population))
    ratio = random.uniform(1.1, 1.3)

    def edit(op: str, **fields: Any) -> dict[str, Any]:
        return {"op": op, "start": dates["start"], **fields}

    rule = edit("rule", policy=first, outcome="cases", on_above=weekly, off_below=weekly / 2)
    asked = {
        "A minus B": {
            "edits": [edit("add", policy=first)],
            "against": [edit("add", policy=second)],
        },
        "Package": {
            "edits": [edit("remove", policy=[first, second])],
            "thresholds": {"cases": float(1.25 * recent.sum(axis=1).mean())},
        },
        "Rule": {"edits": [rule]},
        "Assumed strain": {"edits": [edit("assume", name="x", ratio=[ratio / 1.03, ratio * 1.03])]},
    }
    return {name: fields | dates for name, fields in asked.items()}


def measure(found: Trajectories, name: str) -> np.ndarray:
    """The median and bounds, for cases."""
    if name == "days_in_force":
        return found.days_in_force[:, 0]
    return found.measures[name][:, 0]


def seconds(resolved: Resolved, trained: Trained) -> float:
    began = time.process_time()
    compute(resolved, trained.forecaster)
    return time.process_time() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, usual in {"--worlds": 12, "--seed": 900, "--regions": 30}.items():
        parser.add_argument(name, type=int, default=usual)
    parser.add_argument("--quick", action="store_true", help="train quickly")
    given = parser.parse_args()

    held, factors, slower = defaultdict(list), defaultdict(list), []
    for seed in range(given.seed, given.seed + given.worlds):
        world = simulate(WorldSpec(seed=seed, regions=given.regions, days=DAYS, missing=0))
        panel = world.panel.head(known := DAYS - AHEAD)
        trained = train(panel, TrainingOptions(effort="quick" if given.quick else "full"))
        windows = [("back", known - n * BACK, BACK) for n in (1, 2, 3)] + [("ahead", known, AHEAD)]
        for when, start, days in windows:
            asked = {
                name: resolve(Scenario(model="m", **fields), panel, trained.card)
                for name, fields in questions(panel, start, start + days - 1, seed + start).items()
            }
            for name, resolved in asked.items():
                said, true = compute(resolved, trained.forecaster), compute(resolved, Truth(world))
                for part in MEASURES[name]:
                    (_, lower, upper), truth = measure(said, part), measure(true, part)[0]
                    slack = 1e-6 * abs(truth)
                    held[name, part, when].append(
                        (lower - slack <= truth <= upper + slack, lower < upper)
                    )
                shares = [measure(one, "relative_effect")[0] for one in (said, true)]
                factors[name, when].append(np.log1p(shares))
            slower.append(seconds(asked["Rule"], trained) / seconds(asked["Package"], trained))

    # An interval of no width, such as no day above a threshold in any draw, is too easy to hold.
    table(
        ["Question", "Measure", "Looking", "Answers", "Coverage", "With a width", "Their coverage"],
        (
            [
                *key,
                len(rows),
                np.mean(holds),
                int(wide.sum()),
                holds[wide].sum() / max(1, wide.sum()),
            ]
            for key, rows in sorted(held.items())
            for holds, wide in [np.array(rows).T]
        ),
    )
    table(
        ["Question", "Looking", "Effect error"],
        (
            [*key, float(np.sqrt(np.square(said - true).sum() / np.square(true).sum()))]
            for key, rows in sorted(factors.items())
            for said, true in [np.array(rows).T]
        ),
    )
    print(f"A rule takes {np.median(slower):.1f} times as long as a plain scenario.")


if __name__ == "__main__":
    main()
