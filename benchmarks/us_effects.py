"""Effects on the US data, across training seeds: `python -m benchmarks.us_effects`."""

from argparse import ArgumentParser

import numpy as np

from benchmarks.fitting import responding
from benchmarks.reference import us_panel
from benchmarks.report import table
from benchmarks.worlds import flips
from model.core.forecaster import Forecaster, roll_out_calendar
from model.core.options import TrainingOptions
from model.core.panel import Panel
from model.training.train import train


def removal_bounds(
    panel: Panel, forecaster: Forecaster, policy: int, regions: np.ndarray
) -> np.ndarray:
    """Of the effect on cases of the policy never having been, over twelve weeks from its start."""
    start = max(14, int(panel.calendar[:, regions, policy].any(1).argmax()))
    calendar = panel.held(min(start + 84, panel.steps))
    calendar[start:, regions, policy] = 0
    rollout = roll_out_calendar(forecaster, panel, calendar, start)
    return np.quantile((rollout.scenario - rollout.baseline)[0].sum((0, 1)), [0.05, 0.95])


def drift_from_a_thousand_draws(panel: Panel) -> str:
    alternatives = flips(panel, 60, days=28) + flips(panel, 60, days=84)
    usual, many = (
        np.quantile(method.totals(panel, alternatives).effect, [0.05, 0.95], axis=-1)
        for method in (responding(panel), responding(panel, draws=1000))
    )
    shares = np.abs(usual - many) / np.diff(many, axis=0)
    return (
        f"Against 1,000 draws, {shares.size} bounds moved by {shares.mean():.3f} of their "
        f"interval's width on average, {np.mean(shares > 0.1):.1%} of them by over 0.1, and "
        f"{shares.max():.3f} at most."
    )


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=5)
    panel = us_panel()
    models = [train(panel, TrainingOptions(seed=seed)) for seed in range(parser.parse_args().seeds)]
    rows = []
    for policy, card in enumerate(models[0].card.policies):
        effect = card.effect["cases"]
        medians = [model.card.policies[policy].effect["cases"].median for model in models]
        regions = np.flatnonzero(panel.calendar[..., policy].any(0))
        harmful = [
            removal_bounds(panel, models[0].forecaster, policy, region)[1] < 0
            for region in regions[:, None]
        ]
        rows.append(
            [
                f"`{card.policy}`",
                f"{effect.median:+z.0%} ({effect.lower:+z.0%} to {effect.upper:+z.0%})",
                card.grade,
                f"{min(medians):+z.1%} to {max(medians):+z.1%}",
                f"{sum(harmful)} of {len(harmful)}",
            ]
        )
    header = ["Policy", "Cases in week 4 (90%)", "Grade", "Median across seeds"]
    table([*header, "States where it is confidently harmful"], rows)
    print(drift_from_a_thousand_draws(panel))


if __name__ == "__main__":
    main()
