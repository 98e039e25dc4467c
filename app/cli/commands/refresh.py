from pathlib import Path
from typing import Annotated

import typer

from app.cli.commands.uploads import Reading, Source
from app.cli.parsing.command import App
from app.cli.parsing.files import read_request
from app.cli.parsing.options import AsJson, chosen, spread
from app.cli.service.server import Server
from app.cli.terminal import say_json
from app.cli.views.movements import show_refresh
from model.core.errors import InvalidInput
from whatif import Client, WhatifError
from whatif.calls.connection import Json

app = App()


@app.action()
@spread
def refresh(
    model: Annotated[str, typer.Argument(metavar="MODEL", help="The model's name.")],
    scenarios: Annotated[
        Path,
        typer.Argument(
            metavar="SCENARIOS", exists=True, file_okay=False, help="Holds .json files."
        ),
    ],
    source: Source = None,
    *,
    reading: Reading,
    as_json: AsJson = False,
    server: Server,
) -> None:
    """Append new rows, retrain, ask saved scenarios again, and report what moved each answer.

    It asks nothing, and does nothing twice, so it suits cron. Without files it takes up rows that
    were appended since the last training. A bad scenario makes the exit status 1.
    """
    if "@" in model:
        raise InvalidInput(f"It starts from the champion. Leave the @ out of {model!r}.")
    saved = _read_scenarios(scenarios, model)
    with server.connect("train") as client:
        old = client.model(model)
        name = old["dataset"].partition("@")[0]
        # Last time's answers came from the newest rows that a training has seen.
        seen = {card["dataset"] for card in client.models(model)}
        before = [each["dataset"] for each in client.datasets() if each["dataset"] in seen]
        before = [each for each in before if each.startswith(f"{name}@")][-1]
        if source or reading.model_fields_set:
            data = client.append_data(name, source, **chosen(reading))
        else:
            data = client.dataset(name)
        report = {"dataset_before": before, "dataset": data["dataset"], "last": data["last"]}
        report |= {"model_before": old["model"], "model": old["model"], "training": None}
        report |= {"notes": [], "scenarios": []}
        if data["dataset"] != before:
            report["training"] = client.train(data["dataset"], name=model, warm=True)["training"]
            report |= {"model": client.model(model)["model"], "notes": data["notes"]}
            report["scenarios"] = [_movement(client, report, *each) for each in saved.items()]
    (say_json if as_json else show_refresh)(report)
    if failed := [each for each in report["scenarios"] if each["error"]]:
        first = f"{failed[0]['file']}: {failed[0]['error']}"
        raise WhatifError(f"{len(failed)} of {len(saved)} scenarios failed, first {first}")


def _read_scenarios(folder: Path, model: str) -> dict[str, Json]:
    """All are read first, so that a broken file is found before anything is stored."""
    saved = {}
    for path in sorted(folder.glob("[!.]*.json")):
        with path.open("rb") as file:
            saved[path.name] = scenario = read_request(file)
        named = scenario.get("model", model) if isinstance(scenario, dict) else None
        if str(named).partition("@")[0].lower() != model.lower():
            raise InvalidInput(f"{path} is not one scenario for the model {model!r}. Move it away.")
    if not saved:
        raise InvalidInput(f"{folder} holds no .json file. Save the scenarios to follow there.")
    return saved


def _movement(client: Client, report: Json, file: str, scenario: Json) -> Json:
    """The old model on the new rows stands between the two answers, and parts data from model."""
    stages = ("model_before", "dataset_before"), ("model_before", "dataset"), ("model", "dataset")
    try:
        before, between, now = (
            client.answer(scenario | {"model": report[model], "dataset": report[dataset]})
            for model, dataset in stages
        )
    except WhatifError as error:
        return {"file": file, "error": str(error)}
    # A forecast has no effect, so there it is the total that moves.
    figure = "effect" if scenario.get("edits") or scenario.get("against") else "scenario"
    outcomes = {}
    for outcome in (name for name in now.outcomes if name in before.outcomes):
        old, middle, new = (each["summary"][outcome] for each in (before, between, now))
        outcomes[outcome] = {
            "before": old[figure],
            "now": new[figure],
            "by_data": middle[figure]["median"] - old[figure]["median"],
            "by_model": new[figure]["median"] - middle[figure]["median"],
            "grades": [old.get("grade"), new.get("grade")],
            "sentence": new["sentence"],
        }
    return {
        "file": file,
        "error": None,
        "figure": figure,
        "answers": [before["id"], now["id"]],
        "windows": [[each["start"], each["end"]] for each in (before, now)],
        "outcomes": outcomes,
        "cautions": now.cautions,
    }
