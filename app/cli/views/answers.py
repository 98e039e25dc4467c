"""An answer: the sentence first, then what it rests on, then the numbers."""

from app.cli.figures import amount, bounds, percent, signed
from app.cli.terminal import say, section, table
from whatif.calls.connection import Json

REGIONS = 5
CHANGES = 5


def show_answer(answer: Json) -> None:
    for summary in answer["summary"].values():
        say(summary["sentence"], "bold")
    show_evidence(answer["evidence"])
    table(
        ["outcome", ">baseline", ">scenario", ">effect", ">90% interval", ">relative"],
        [
            [
                outcome,
                amount(summary["baseline"]["median"]),
                amount(summary["scenario"]["median"]),
                signed(summary["effect"]["median"]),
                bounds(summary["effect"]),
                summary["relative_effect"] and percent(summary["relative_effect"]["median"]),
            ]
            for outcome, summary in answer["summary"].items()
        ],
        f"All regions, {answer['start']} to {answer['end']}",
    )
    _show_regions(*next(iter(answer["regions"].items())))
    _show_changes(answer["changes"])
    show_basis(answer)


def show_evidence(evidence: Json) -> None:
    for each in evidence:
        section(f"Evidence for {each['policy']}: {each['grade']}", each["reasons"])


def show_basis(reply: Json) -> None:
    section("Notes", (note["text"] for note in reply["notes"]))
    basis = [f"Model {reply['model']}", f"data {reply['dataset']} as of {reply['as_of']}"]
    if reply["system"]:
        basis.append(f"system {reply['system']}")
    if "id" in reply:
        basis.append(f"answer {reply['id']}")
    say()
    say(f"{', '.join(basis)}.", "dim")


def _show_regions(outcome: str, regions: Json) -> None:
    effect = regions["effect"]
    affected = [i for i, median in enumerate(effect["median"]) if median]
    if not affected or len(regions["region"]) == 1:
        return
    table(
        ["region", ">effect", ">90% interval", ""],
        [
            [
                regions["region"][i],
                signed(effect["median"][i]),
                bounds({bound: values[i] for bound, values in effect.items()}),
                None if regions["edited"][i] else "spillover",
            ]
            for i in sorted(affected, key=lambda i: -abs(effect["median"][i]))[:REGIONS]
        ],
        f"Most affected regions: {outcome}",
    )


def _show_changes(changes: Json) -> None:
    """The two kinds are cut short apart, so that an edit that did nothing is never hidden."""
    made = [change for change in changes if change["kind"] in ("on", "off", "level")]
    changed = {change["policy"] for change in made}
    not_made = [
        change
        for change in changes
        if change["kind"] in ("none", "clipped")
        or (change["kind"] == "after_window" and change["policy"] not in changed)
    ]
    for title, some in ("Changed", made), ("Not changed", not_made):
        section(title, (change["description"] for change in some), CHANGES)
