"""Comparisons, attributions and recommendations."""

from app.cli.terminal import say, section, table
from app.cli.views.answers import cells, show_basis, show_cautions, show_evidence, show_figures
from whatif.calls.connection import Json

EDITS = 12


def show_comparison(comparison: Json) -> None:
    options = comparison["options"]
    for sentence in comparison["sentences"].values():
        say(sentence, "bold")
    shared = [one for one in options[0]["cautions"] if all(one in o["cautions"] for o in options)]
    show_cautions(shared)
    for option in options:
        own = [one for one in option["cautions"] if one not in shared]
        show_cautions(own, f"Cautions for {option['name']}")
    for option in options:
        section(option["name"], option["question"]["edits"] or [option["question"]["text"]])
    for outcome, first in options[0]["summary"].items():
        table(
            ["option", ">effect", ">90% interval", ">chance it is best", "evidence"],
            [_option_row(option["name"], option["summary"][outcome]) for option in options],
            f"{first['unit']}, {comparison['over']}, {comparison['period']}",
        )
    section("Differences", (difference["sentence"] for difference in comparison["differences"]))
    show_basis(comparison)


def show_attribution(attribution: Json) -> None:
    say(attribution["question"], "bold")
    show_cautions(attribution["cautions"])
    for outcome, scales in attribution["outcomes"].items():
        count = scales["count"]
        shares = sorted(count["policies"], key=lambda share: -abs(share["shapley"]["mean"]))
        rows = [
            [s["policy"], s["grade"], *cells(s["shapley"]["figure"]), _mean(s["main_effect"])]
            for s in shares
        ]
        rows.append(["(interaction)", None, None, None, _mean(count["interaction"])])
        rows.append(["(total)", None, *cells(count["total"]["figure"]), _mean(count["total"])])
        table(
            ["policy", "evidence", ">Shapley share", ">90% interval", ">alone"],
            rows,
            f"Mean effect on {outcome}, against none of these policies",
        )
    say("Shapley shares add up to the total. So do the effects alone, with the interaction.", "dim")
    show_evidence(attribution["evidence"])
    show_basis(attribution)


def show_recommendation(recommendation: Json) -> None:
    plans = recommendation["plans"]
    say(recommendation["sentence"], "bold")
    show_cautions(recommendation["cautions"])
    section("Question", [recommendation["question"]])
    if plans:
        section("The plan", plans[0]["edits"], EDITS)
        show_figures(plans[0]["figures"].values(), "The plan's figures")
        table(
            [">plan", "policies", ">cost", ">effect", ">90% interval", ">chance it helps"],
            [[rank, *_plan_row(plan)] for rank, plan in enumerate(plans, 1)],
            f"Effect on {recommendation['outcome']}",
        )
        show_evidence(plans[0]["evidence"])
    left_out = recommendation["left_out"]
    section("Left out", (f"{each['policy']}: {each['reason']}" for each in left_out))
    show_basis(recommendation)


def _option_row(name: str, summary: Json) -> list[str | None]:
    figures = summary["figures"]
    return [name, *cells(figures["effect"]), figures["probability_best"]["value"], summary["grade"]]


def _plan_row(plan: Json) -> list[str | None]:
    figures = plan["figures"]
    helps = figures["probability_of_beating_baseline"]["value"]
    return [", ".join(plan["policies"]), figures["cost"]["value"], *cells(figures["effect"]), helps]


def _mean(effect: Json) -> str:
    """Means add up to their total, which medians need not."""
    return str(effect["figure"]["value"])
