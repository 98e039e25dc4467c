import json
from pathlib import Path
from typing import Annotated

import typer

from app.cli.parsing.command import App
from app.cli.parsing.files import RequestFile, check_targets, read_question
from app.cli.parsing.options import AsJson, spread
from app.cli.service.server import Server
from app.cli.terminal import say_json, tell
from app.cli.views.decisions import show_recommendation
from model.core.errors import WhatifError
from whatif.calls.saving import save

app = App()


@app.action()
@spread
def recommend(
    file: RequestFile,
    *,
    as_json: AsJson = False,
    plan: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save the best plan, for `whatif run`.")
    ] = None,
    server: Server,
) -> None:
    """Search for which policies to add, where and when, as FILE asks.

    \b
      {"model": "demo", "outcome": "cases", "budget": 500, "end": "2021-09-27",
       "candidates": [{"policy": "masks", "cost_per_day": 1},
                      {"policy": "schools_closed", "cost_per_day": 5}]}
    """
    question = read_question(file)
    check_targets(plan, source=file)
    with server.connect("rollout") as client:
        recommendation = client.recommend(**question)
    (say_json if as_json else show_recommendation)(recommendation)
    if plan:
        if not recommendation["plans"]:
            raise WhatifError(f"There is no plan to save as {plan}.")
        scenario = json.dumps(recommendation["plans"][0]["scenario"], indent=2)
        save(plan, [f"{scenario}\n".encode()])
        tell(f"Saved {plan}.")
