import socket
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import polars as pl
import typer

from app.api.serve import serve as serve_api
from app.cli.api import Api, Json
from app.cli.command import App
from app.cli.commands.serve import announce
from app.cli.figures import bounds, signed
from app.cli.home import settings
from app.cli.options import Mirror
from app.cli.server import local
from app.cli.terminal import say, table, tell
from app.cli.truth import true_removals
from app.cli.uploads import add_us_covid, upload
from app.cli.views.answers import show_answer
from model.core.errors import InvalidInput, WhatifError
from model.ingest.export import write_folder
from model.ingest.read import files_in, read_folder
from model.simulators.epidemic import DEMO, World, simulate

HOST = "127.0.0.1"
USUAL_PORT = 8000

app = App()


@app.action()
def demo(
    us_covid: Annotated[
        bool, typer.Option("--us-covid", help="Use real US data, whose truth nobody knows.")
    ] = False,
    mirror: Mirror = None,
    quick: Annotated[
        bool, typer.Option("--quick", help="Train in seconds, for a rougher answer.")
    ] = False,
    port: Annotated[
        int | None,
        typer.Option(metavar="N", min=0, max=65535, help="Default: 8000, or any if that is taken."),
    ] = None,
    serve: Annotated[bool, typer.Option(help="Whether to leave a server running.")] = True,
) -> None:
    """Simulate an epidemic, train on it, print an answer beside the true one, and serve.

    A second run reuses the data and the model.
    """
    if mirror and not us_covid:
        raise InvalidInput("`mirror` is for the US data. Give `us_covid` too.")
    if serve and port and not _is_free(port):
        raise WhatifError(f"Port {port} is taken. Choose another `port`.")
    with local() as client:
        if us_covid:
            _ask_about_the_us(Api(client), mirror, quick)
        else:
            _ask_about_a_simulation(Api(client), quick)
    if serve:
        say()
        if port is None:
            port = USUAL_PORT if _is_free(USUAL_PORT) else 0
        serve_api(HOST, port, settings(quiet=True), announce)


def _ask_about_a_simulation(api: Api, quick: bool) -> None:
    world, policy, start, end = simulate(DEMO), "masks", date(2021, 5, 1), date(2021, 6, 11)
    model = _model(api, _simulated_dataset(api, world), quick)
    answer = _ask(
        api,
        "What if every region had lifted its mask rule on 1 May 2021?",
        {"model": model, "edits": [{"op": "remove", "policy": policy, "start": str(start)}]}
        | {"start": str(start), "end": str(end)},
    )
    truth = true_removals(world, [policy], start, end)
    table(
        ["outcome", ">true effect", ">estimate", ">90% interval"],
        [
            [
                outcome,
                signed(truth.filter(outcome=outcome).select(pl.sum("effect")).item()),
                signed(summary["effect"]["median"]),
                bounds(summary["effect"]),
            ]
            for outcome, summary in answer["summary"].items()
        ],
        "Beside the truth, which the model never saw",
    )


def _ask_about_the_us(api: Api, mirror: Path | None, quick: bool) -> None:
    versions = _versions(api, "us-covid") or [add_us_covid(api, mirror)]
    edit = {"op": "remove", "policy": "mask_mandate", "regions": ["CA"], "start": "2020-09-01"}
    _ask(
        api,
        "What if California had dropped its mask mandate on 1 September 2020?",
        {"model": _model(api, versions[-1], quick), "edits": [edit], "end": "2020-11-30"},
    )


def _ask(api: Api, question: str, scenario: Json) -> Json:
    answer = api.ask("/v1/scenarios", scenario)
    say()
    say(question)
    show_answer(answer)
    return answer


def _versions(api: Api, name: str) -> list[Json]:
    return [version for version in api.get("/v1/datasets") if version["name"].lower() == name]


def _simulated_dataset(api: Api, world: World) -> Json:
    with TemporaryDirectory() as name:
        write_folder(world.panel, folder := Path(name), world.regions)
        if not (versions := _versions(api, "demo")):
            tell(f"Simulated an epidemic in {DEMO.regions} regions over {DEMO.days} days.")
            return upload(api, "/v1/datasets", files_in(folder), name="demo")
        digest = read_folder(folder).digest
    for version in versions:
        if version["digest"] == digest:
            return version
    raise WhatifError("The dataset 'demo' holds other data. Set WHATIF_HOME to a new folder.")


def _model(api: Api, dataset: Json, quick: bool) -> str:
    """One that was trained as the demo would train it, or else a new one."""
    for card in reversed(api.get("/v1/models", name=dataset["name"])):
        options = card["options"]
        alike = options["method"] == "cagode" and card["until"] == dataset["last"]
        if (
            alike
            and card["dataset"] == dataset["dataset"]
            and (quick or options["effort"] == "full")
        ):
            tell(f"Reusing the model {card['model']}.")
            return str(card["model"])
    order = {"dataset": dataset["dataset"], "effort": "quick" if quick else "full"}
    result = api.work("/v1/trainings", order)["result"]
    tell(f"Trained {result['model']}{', the champion' if result['champion'] else ''}.")
    return str(result["model"])


def _is_free(port: int) -> bool:
    try:
        socket.create_server((HOST, port)).close()
    except OSError:
        return False
    return True
