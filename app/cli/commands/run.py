from pathlib import Path
from typing import Annotated

import typer

from app.cli.command import App
from app.cli.files import RequestFile, TableFile, check_targets, read_request, table_format
from app.cli.options import AsJson, spread
from app.cli.server import Server
from app.cli.terminal import say_json
from app.cli.views.answers import show_answer
from model.core.errors import InvalidInput

app = App()


@app.action()
@spread
def run(
    file: RequestFile,
    *,
    as_json: AsJson = False,
    out: TableFile = None,
    brief: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save a one-page brief, as HTML.")
    ] = None,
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
    check_targets(out, brief, hubverse, source=file)
    tables = {"table": out, "hubverse": hubverse}
    downloads = [(part, to, {"format": table_format(to)}) for part, to in tables.items() if to]
    if brief:
        if brief.suffix.lower() not in (".html", ".htm"):
            raise InvalidInput(f"{brief} must end in .html. For a PDF, print it from a browser.")
        downloads.insert(0, ("brief", brief, {}))
    with server.connect("rollout") as api:
        answer = api.ask("/v1/scenarios", scenario)
        (say_json if as_json else show_answer)(answer)
        for part, target, query in downloads:
            api.download(f"/v1/scenarios/{answer['id']}/{part}", target, **query)
