"""Whether 90% intervals hold the truth, over many worlds: `python -m benchmarks.intervals`.

Every second world has an interaction and fatigue; every fourth has a harmful policy, a nested
pair and a pair that always comes together.
"""

from collections import defaultdict

import numpy as np

from benchmarks.effects import KINDS, arguments, origins
from benchmarks.fitting import fitted
from benchmarks.report import table
from benchmarks.worlds import ask, removed
from model.compute.run import Run
from model.simulators.epidemic import WorldSpec, simulate


def summary(found: list[tuple[float, float, float]]) -> list[object]:
    lower, upper, truth = np.array(found).T
    outside = np.maximum(lower - truth, 0) + np.maximum(truth - upper, 0)
    width, excludes = upper - lower, (lower > 0) | (upper < 0)
    scores = [
        (outside == 0).mean(),
        np.median(width),
        (width + 20 * outside).mean(),
        excludes.mean(),
    ]
    return [len(found), *map(float, scores)]


def main() -> None:
    given = arguments(worlds=40, regions=24, days=220).parse_args()
    found, leads, shuffled, passed = defaultdict(list), [], [], []
    for number in range(given.worlds):
        kind = ("additive", "interacting", "tangled", "interacting")[number % 4]
        shape = {"regions": given.regions, "days": given.days, **KINDS[kind]}
        world = simulate(WorldSpec(seed=given.seed + number, **shape))
        method, names, truth = (
            fitted(world.panel, given.method, given.changes),
            world.panel.policies,
            world.truth,
        )
        questions = [
            (f"Any one policy, {weeks} weeks", [name], weeks, 0)
            for name in names
            for weeks in (4, 12)
        ]
        questions += [("Deaths, any one policy, 12 weeks", [name], 12, 1) for name in names]
        questions += [("The useless policy, 4 weeks", [truth.useless], 4, 0)]
        if truth.together and truth.harmful:
            questions += [("One of a pair that always comes together", truth.together[:1], 4, 0)]
            questions += [("Both of that pair", truth.together, 4, 0)]
            questions += [("The harmful policy", [truth.harmful], 4, 0)]
        for label, policies, weeks, outcome in questions:
            columns = [names.index(name) for name in policies]
            # The origin at which the policy is most widely in force, so each counts once a world.
            start = max(
                origins(world), key=lambda day: world.panel.calendar[day, :, columns[0]].sum()
            )
            answered = ask(world, method, removed(world, columns, start, weeks), start)
            draws, true = answered.total(weeks, outcome=outcome)
            if draws.any():
                found[label].append(np.log1p([*np.quantile(draws, [0.05, 0.95]), true]).round(9))
        for placebo in method.diagnose(world.panel, 19, Run()).placebos:
            leads.append(placebo.lead)
            shuffled.append(np.sqrt(np.mean(np.square(placebo.shuffled))))
            passed.append(placebo.passed)
    header = ["Total effect of removing", "Answers", "Hold the truth", "Median width"]
    table([*header, "Interval score", "Exclude zero"], [[k, *summary(v)] for k, v in found.items()])
    if not passed:
        return
    levels = [0.01, 0.05, 0.5, 0.95, 0.99]
    checks = {"Lead": leads, "Shuffled, root mean square": shuffled}
    table(["Placebo", *levels], [[k, *np.quantile(v, levels).tolist()] for k, v in checks.items()])
    print(f"{np.mean(passed):.1%} of {len(passed)} policies passed both placebo checks.")


if __name__ == "__main__":
    main()
