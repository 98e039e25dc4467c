"""A model's card, and the backtests and placebo checks that are part of one."""

from datetime import date

from app.cli.figures import estimate
from app.cli.terminal import say, section, table
from model.core.grid import TimeGrid
from model.core.words import counted
from model.reports.figures import amount, percent, signed
from whatif.calls.connection import Json

_VERDICTS = {True: "passed", False: "failed", None: "not run"}
_ERRORS = (
    "Each row scores a period of {}. MAE is the mean error, RMSE stresses large errors, and WIS "
    "judges the intervals too. Lower is better, and coverage should be near 90%."
)
_PLACEBOS = (
    "A policy should show no effect when its dates are moved earlier, or shuffled among regions."
)


def show_effects(card: Json) -> None:
    outcomes, policies = card["outcomes"], card["policies"]
    with_r = any(policy["cut_in_r"] for policy in policies)
    when = "in the fourth week"
    if card["dynamics"] == "persistence":
        when = f"on average in the {TimeGrid(card['step'], date.min).window} {card['step']}s"
    table(
        ["policy", "evidence", *(f">{outcome}" for outcome in outcomes), *[">cut in R"] * with_r],
        [
            [
                policy["policy"],
                _grades(policy) + (" (direction declared)" if policy["direction"] else ""),
                *(estimate(policy["effect"][outcome], percent) for outcome in outcomes),
                *[policy["cut_in_r"] and estimate(policy["cut_in_r"], _share)] * with_r,
            ]
            for policy in policies
        ],
        f"Change {when} after a policy begins, with its 90% interval",
    )
    section("What the training found", filter(None, [card["retrain"], *card["findings"]]))


def _grades(policy: Json) -> str:
    """The primary outcome's, and those that differ from it."""
    others = (f"{g} for {o}" for o, g in policy["grades"].items() if g != policy["grade"])
    return ", ".join([policy["grade"], *others])


def _share(value: float) -> str:
    return percent(value).removeprefix("+")


def show_card(card: Json) -> None:
    options = card["options"]
    say(f"{card['model']}{', the champion' if card['champion'] else ''}", "bold")
    say(f"  Fitted on {card['dataset']} from {card['first']} to {card['until']}.")
    say(
        f"  Method {options['method']}, effort {options['effort']}, seed {options['seed']}"
        f"{', warm' if card['warm_start'] else ''}; {card['seconds']:,.0f} s on {card['device']}."
    )
    if sampling := card["sampling"]:
        say(
            f"  {sampling['chains']} chains, with R-hat {sampling['r_hat']:.2f} and "
            f"{sampling['effective_draws']:,} effective draws for the effect that mixed worst."
        )
    show_effects(card)
    for policy in card["policies"]:
        declared = policy["direction"] and f"Declared able only to {policy['direction']} outcomes."
        reasons = filter(None, [*policy["reasons"], declared])
        section(f"Evidence for {policy['policy']}: {policy['grade']}", reasons)
    show_evaluation(card["evaluation"])
    if comparison := card["comparison"]:
        section("Against the champion of its day", [comparison["reason"]])
        table(
            ["policy", ">effect before", ">effect after"],
            [
                [each["policy"], *(estimate(each[when], percent) for when in ("before", "after"))]
                for each in comparison["effects"]
            ],
        )


def show_evaluation(evaluation: Json) -> None:
    for study in evaluation.get("studies", ()):
        found = estimate(study | {"median": study["estimate"]})
        lines = [f"Its average effect where it was in force: {found}."]
        if (plain := study["difference_in_differences"]) is not None:
            lines.append(f"By a plain difference in differences: {signed(plain)}.")
        section(f"{study['policy']} and {study['outcome']}", [*lines, *study["sentences"]])
    for backtest in evaluation["backtests"]:
        rows = [(scores["days_ahead"], scores) for scores in backtest["by_horizon"]]
        table(
            [">days ahead", ">MAE", ">naive MAE", ">RMSE", ">naive RMSE", ">WIS", ">90% coverage"],
            [
                [
                    ahead,
                    *(amount(scores[s]) for s in ("mae", "naive_mae", "rmse", "naive_rmse", "wis")),
                    f"{scores['coverage']:.0%}",
                ]
                for ahead, scores in [*rows, ("all", backtest["overall"])]
            ],
            f"Forecasts of {backtest['outcome']} and their errors, "
            f"made from {', '.join(backtest['origins'])}",
        )
    if backtests := evaluation["backtests"]:
        say(_ERRORS.format(counted(backtests[0]["period_days"], "day")), "dim")
    if evaluation["placebos"]:
        table(
            ["policy", "check", ">real", ">moved earlier", ">its limit", ">largest shuffled"],
            [
                [
                    placebo["policy"],
                    _VERDICTS[placebo["passed"]],
                    f"{placebo['estimate']:+.1f}",
                    f"{placebo['lead']:+.1f}",
                    f"{placebo['lead_limit']:.1f}",
                    f"{max(placebo['shuffled'], key=abs):+.1f}" if placebo["shuffled"] else None,
                ]
                for placebo in evaluation["placebos"]
            ],
            "Placebo checks: effects in standard errors",
        )
        say(_PLACEBOS, "dim")
