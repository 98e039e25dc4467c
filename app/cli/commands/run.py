from pathlib import Path
from typing import Annotated

import typer

from app.cli.parsing.command import App
from app.cli.parsing.files import (
    BriefFile,
    RequestFile,
    TableFile,
    check_targets,
    read_request,
)
from app.cli.parsing.options import AsJson, spread
from app.cli.service.server import Server
from app.cli.terminal import say_json
from app.cli.views.answers import show_answer
from model.core.errors import InvalidInput
from whatif.calls.saving import check_brief, table_format

app = App()


@app.action()
@spread
def run(
    file: RequestFile,
    *,
    as_json: AsJson = False,
    per_100k: Annotated[
        bool, typer.Option("--per-100k", help="Give totals per 100,000 people.")
    ] = False,
    out: TableFile = None,
    brief: BriefFile = None,
    hubverse: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save weekly hubverse quantiles.")
    ] = None,
    server: Server,
) -> None:
    """Answer the scenario in FILE, such as this one.

    \b
      {"model": "demo",
       "edits": [{"op": "remove", "policy": "masks", "start": "2021-05-01"}],
       "end": "2021-06-11"}
    """
    scenario = read_request(file)
    if isinstance(scenario, list) or "scenarios" in scenario or "sweep" in scenario:
        raise InvalidInput(f"{file.name} holds many scenarios. Use `whatif batch`.")
    check_targets(out, check_brief(brief), hubverse, source=file)
    for table in filter(None, (out, hubverse)):
        table_format(table)
    with server.connect("rollout") as client:
        answer = client.answer(scenario)
        if as_json:
            say_json(answer)
        else:
            show_answer(answer, per_100k)
        if brief:
            answer.save_brief(brief, per_100k=per_100k)
        if out:
            answer.save_table(out)
        if hubverse:
            answer.save_hubverse(hubverse)
