"""An answer: the sentence and its cautions first, then the figures, then what they rest on."""

from collections.abc import Iterable

from app.cli.terminal import say, section, table
from whatif.calls.connection import Json

REGIONS = 5
CHANGES = 5


def show_answer(answer: Json, per_100k: bool = False) -> None:
    question = answer["question"]
    told = [(per_100k and one["per_100k"]) or one for one in answer["summary"].values()]
    for words in told:
        say(words["sentence"], "bold")
    for rule in answer.get("rules", ()):
        say(rule["sentence"])
    show_cautions(answer["cautions"])
    section("What if we", question["edits"])
    section("Against a baseline in which we", question["against"] or ())
    for words in told:
        show_figures(
            words["figures"].values(), f"{words['unit']}, {question['over']}, {question['period']}"
        )
    if len(affected := told[0]["most_affected"][:REGIONS]) > 1:
        table(
            ["region", ">effect", ">90% interval", ""],
            [
                [one["name"], *cells(one["effect"]), None if one["edited"] else "spillover"]
                for one in affected
            ],
            f"Most affected regions: {told[0]['unit'].lower()}",
        )
    made = [change for change in answer["changes"] if change["kind"] in ("on", "off", "level")]
    section("Changed", (change["description"] for change in made), CHANGES)
    show_evidence(answer["evidence"])
    show_basis(answer)


def cells(figure: Json) -> tuple[str, str | None]:
    return figure["value"], figure["range"]


def show_figures(figures: Iterable[Json], title: str) -> None:
    table(["", ">median", ">90% interval"], [[one["label"], *cells(one)] for one in figures], title)


def show_cautions(cautions: Json, title: str = "Cautions") -> None:
    section(title, dict.fromkeys(caution["text"] for caution in cautions))


def show_evidence(evidence: Json) -> None:
    for each in evidence:
        grades = each.get("grades", {})
        grade = each["grade"]
        if len(set(grades.values())) > 1:
            grade = ", ".join(f"{grade} for {outcome}" for outcome, grade in grades.items())
        section(f"Evidence for {each['policy']}: {grade}", each["reasons"])


def show_basis(reply: Json) -> None:
    told = {caution["text"] for caution in reply.get("cautions", ())}
    section("Notes", (note["text"] for note in reply.get("notes", ()) if note["text"] not in told))
    basis = [f"Model {reply['model']}", f"data {reply['dataset']} as of {reply['as_of']}"]
    if reply["system"]:
        basis.append(f"system {reply['system']}")
    if "id" in reply:
        basis.append(f"answer {reply['id']}")
    say()
    say(f"{', '.join(basis)}.", "dim")
