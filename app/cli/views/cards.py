"""A model's card, and the backtests and placebo checks that are part of one."""

from datetime import date

from app.cli.terminal import say, section, table
from app.cli.views.answers import cells
from model.core.card import Backtest, Evaluation
from model.core.grid import TimeGrid
from model.core.words import duration
from model.reports.figures import amount, in_line, percent, shown, signed
from model.reports.words.card import about_backtest, study_figures
from whatif.calls.connection import Json

_VERDICTS = {True: "passed", False: "failed", None: "not run"}
_ERRORS = (
    "MAE is the mean error, RMSE stresses large errors, and WIS judges the intervals too. Lower is "
    "better. The naive forecast repeats the last period. Coverage should be near 90%."
)
_PLACEBOS = (
    "A policy should show no effect when its dates are moved earlier, or shuffled among regions."
)


def show_effects(card: Json) -> None:
    words = card["shown"]
    for outcome, told in words["outcomes"].items():
        cuts = words["cuts_in_r"] if outcome == card["outcomes"][0] else {}
        table(
            ["policy", "evidence", ">effect", ">90% interval"]
            + [">cut in R", ">90% interval"] * bool(cuts),
            [
                [
                    name,
                    policy["grades"].get(outcome, policy["grade"])
                    + (" (direction declared)" if policy["direction"] else ""),
                    *cells(told["effects"][name]),
                    *(cells(cuts[name]) if name in cuts else [None, None] * bool(cuts)),
                ]
                for policy in card["policies"]
                for name in [policy["policy"]]
            ],
            told["title"],
        )
    section("What the training found", filter(None, [card["retrain"], *card["findings"]]))


def show_card(card: Json) -> None:
    say(f"{card['model']}{', the champion' if card['champion'] else ''}", "bold")
    for fact in card["shown"]["facts"]:
        say(f"  {fact['label']}: {fact['value']}")
    show_effects(card)
    for policy in card["policies"]:
        way = policy["direction"]
        declared = way and f"The operator declared that it can only {way} the outcomes."
        reasons = filter(None, [*policy["reasons"], declared])
        section(f"Evidence for {policy['policy']}: {policy['grade']}", reasons)
    show_evaluation(card["evaluation"], card)
    if comparison := card["comparison"]:
        section("Compared with the champion of the time", [comparison["reason"]])
        table(["policy", ">effect before", ">effect after"], map(_shift, comparison["effects"]))


def _shift(shift: Json) -> list[str]:
    form = percent if shift["relative"] else signed
    return [shift["policy"], *(in_line(shown("", shift[at], form)) for at in ("before", "after"))]


def show_evaluation(found: Json, data: Json) -> None:
    """`data` is a card or a dataset, either of which says how long a step is."""
    evaluation = Evaluation.model_validate(found)
    for study in evaluation.studies:
        lines = [f"{one.label}: {in_line(vars(one))}." for one in study_figures(study)]
        section(f"{study.policy} and {study.outcome}", [*lines, *study.sentences])
    grid = TimeGrid(data["step"], date.fromisoformat(data["first"]))
    for backtest in evaluation.backtests:
        _show_backtest(backtest, grid)
    if evaluation.backtests:
        say(f"{about_backtest(evaluation.backtests[0], grid)} {_ERRORS}", "dim")
    if evaluation.placebos:
        table(
            ["policy", "check", ">real", ">moved earlier", ">its limit", ">largest shuffled"],
            [
                [
                    placebo.policy,
                    _VERDICTS[placebo.passed],
                    f"{placebo.estimate:+.1f}",
                    f"{placebo.lead:+.1f}",
                    f"{placebo.lead_limit:.1f}",
                    f"{max(placebo.shuffled, key=abs):+.1f}" if placebo.shuffled else None,
                ]
                for placebo in evaluation.placebos
            ],
            "Placebo checks: effects in standard errors",
        )
        say(_PLACEBOS, "dim")


def _show_backtest(backtest: Backtest, grid: TimeGrid) -> None:
    rows = [(duration(grid, scores.days_ahead), scores) for scores in backtest.by_horizon]
    table(
        [">ahead", ">MAE", ">naive MAE", ">RMSE", ">naive RMSE", ">WIS", ">90% coverage"],
        [
            [
                ahead,
                *map(amount, (one.mae, one.naive_mae, one.rmse, one.naive_rmse, one.wis)),
                f"{one.coverage:.0%}",
            ]
            for ahead, one in [*rows, ("all", backtest.overall)]
        ],
        f"Forecasts of {backtest.outcome} and their errors",
    )
