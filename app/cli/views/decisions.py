"""Attributions and recommendations."""

from app.brief.words import describe
from app.cli.figures import amount, bounds, chance, estimate, signed
from app.cli.terminal import say, section, table
from app.cli.views.answers import show_basis, show_evidence
from model.scenarios.request import Scenario
from whatif.calls.connection import Json

EDITS = 12


def show_attribution(attribution: Json) -> None:
    say(f"What the policies did from {attribution['start']} to {attribution['end']}", "bold")
    for outcome, scales in attribution["outcomes"].items():
        count = scales["count"]
        shares = sorted(count["policies"], key=lambda share: -abs(share["shapley"]["mean"]))
        rows = [
            [s["policy"], s["grade"], *_mean_and_bounds(s["shapley"]), _mean(s["main_effect"])]
            for s in shares
        ]
        rows.append(["(interaction)", None, None, None, _mean(count["interaction"])])
        rows.append(["(total)", None, *_mean_and_bounds(count["total"]), _mean(count["total"])])
        table(
            ["policy", "evidence", ">Shapley share", ">90% interval", ">alone"],
            rows,
            f"Mean effect on {outcome}, against none of these policies",
        )
    show_evidence(attribution["evidence"])
    show_basis(attribution)


def show_recommendation(recommendation: Json) -> None:
    plans = recommendation["plans"]
    if plans:
        say(f"Best plan: {', '.join(plans[0]['policies'])}. {plans[0]['sentence']}", "bold")
        edits = Scenario.model_validate(plans[0]["scenario"]).edits
        section("The plan", (f"{describe(edit, {})}." for edit in edits), EDITS)
        show_evidence(plans[0]["evidence"])
        table(
            [">plan", "policies", ">cost", ">effect (90% interval)", ">chance it helps"],
            [
                [
                    rank,
                    ", ".join(plan["policies"]),
                    amount(plan["cost"]),
                    estimate(plan["effect"]),
                    chance(plan["probability_of_beating_baseline"]),
                ]
                for rank, plan in enumerate(plans, 1)
            ],
            f"Effect on {recommendation['outcome']}, "
            f"{recommendation['start']} to {recommendation['end']}",
        )
    else:
        say("No plan that the evidence supports would help, within these rules.", "bold")
    left_out = recommendation["left_out"]
    section("Left out", (f"{each['policy']}: {each['reason']}" for each in left_out))
    show_basis(recommendation)


def _mean(effect: Json) -> str:
    """Means add up to their total, which medians need not."""
    return signed(effect["mean"])


def _mean_and_bounds(effect: Json) -> tuple[str, str]:
    return _mean(effect), bounds(effect)
