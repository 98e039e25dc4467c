"""How answers moved from one version of the data and the model to the next."""

from collections.abc import Iterator

from app.cli.terminal import say, section
from model.reports.figures import amount, in_line, shown, signed
from whatif.calls.connection import Json

_HARDLY = 0.05
"""A move below this share of the old interval's width, or of a known total, is not news."""


def show_refresh(report: Json) -> None:
    if not report["training"]:
        say(f"Nothing new: {report['dataset']} ends on {report['last']}, and has been trained on.")
        return
    say(f"{report['dataset']} follows {report['dataset_before']}, to {report['last']}.", "bold")
    kept = report["model"] == report["model_before"]
    say(f"{report['model']} {'stays' if kept else 'is now'} the champion.", "bold")
    say(report["training"]["reason"])
    for each in report["scenarios"]:
        section(each["file"], [f"Failed: {each['error']}"] if each["error"] else _lines(each))
    section("Notes on the data", (note["message"] for note in report["notes"]))


def _lines(scenario: Json) -> Iterator[str]:
    form, what = (signed, "effect") if scenario["figure"] == "effect" else (amount, "total")
    for outcome, moved in scenario["outcomes"].items():
        before, now = (in_line(shown("", moved[when], form)) for when in ("before", "now"))
        yield f"{outcome}: the {what} was {before}, and is now {now}. {_cause(moved)}"
        if len(set(moved["grades"])) > 1:
            yield "  Its evidence went from {} to {}.".format(*moved["grades"])
    before, now = scenario["windows"]
    if before != now:
        yield f"The window moved with the data, from {' to '.join(before)}, to {' to '.join(now)}."
    yield from scenario["cautions"]


def _cause(moved: Json) -> str:
    data, model, before = moved["by_data"], moved["by_model"], moved["before"]
    scale = before["upper"] - before["lower"] or abs(before["median"])
    if max(abs(data), abs(model)) <= _HARDLY * scale:
        return "It has hardly moved."
    return f"The new data moved it by {signed(data)}, and the new model by {signed(model)}."
