import socket
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from app.api.serve import serve as serve_api
from app.cli.commands.serve import announce
from app.cli.commands.truth import World, outcome_of, true_removals, write_world
from app.cli.commands.uploads import add_us_covid
from app.cli.figures import bounds
from app.cli.parsing.command import App
from app.cli.parsing.options import Mirror
from app.cli.service.home import settings
from app.cli.service.server import Talking, local
from app.cli.terminal import say, table, tell
from app.cli.views.answers import show_answer
from app.cli.views.progress import progress_bar
from model.core.errors import InvalidInput, WhatifError
from model.reports.figures import signed
from model.simulators import epidemic, policy
from whatif import Client
from whatif.calls.connection import Json

HOST = "127.0.0.1"
USUAL_PORT = 8000

app = App()


@app.action()
def demo(
    us_covid: Annotated[
        bool, typer.Option("--us-covid", help="Use real US data, whose truth nobody knows.")
    ] = False,
    laws: Annotated[
        bool, typer.Option("--policy", help="Simulate yearly smoking rates under laws instead.")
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
    if laws and us_covid:
        raise InvalidInput("Give `laws` or `us_covid`, not both.")
    if serve and port and not _is_free(port):
        raise WhatifError(f"Port {port} is taken. Choose another `port`.")
    with local() as http:
        client = Talking(http=http, progress=progress_bar)
        if us_covid:
            _ask_about_the_us(client, mirror, quick)
        else:
            (_ask_about_laws if laws else _ask_about_an_epidemic)(client, quick)
    if serve:
        say()
        if port is None:
            port = USUAL_PORT if _is_free(USUAL_PORT) else 0
        serve_api(HOST, port, settings(quiet=True), announce)


def _ask_about_an_epidemic(client: Client, quick: bool) -> None:
    world, start = epidemic.simulate(epidemic.DEMO), date(2021, 5, 1)
    question = "What if every region had lifted its mask rule on 1 May 2021?"
    model = _model(client, _simulated_dataset(client, "demo", world), quick)
    _ask_beside_the_truth(client, question, model, world, "masks", start, date(2021, 6, 11))


def _ask_about_laws(client: Client, quick: bool) -> None:
    world = policy.simulate(policy.DEMO)
    panel, law = world.panel, world.panel.policies[0]
    start = panel.grid.first_date_in(int(panel.calendar[..., 0].any(axis=1).argmax()))
    question = f"What if no region had ever passed its {law.replace('_', ' ')}?"
    model = _model(client, _simulated_dataset(client, "demo-policy", world), quick)
    _ask_beside_the_truth(client, question, model, world, law, start, panel.last)


def _ask_beside_the_truth(
    client: Client, question: str, model: str, world: World, removed: str, start: date, end: date
) -> None:
    edits = [{"op": "remove", "policy": removed, "start": start}]
    answer = _ask(client, question, {"model": model, "edits": edits, "start": start, "end": end})
    truth = true_removals(world, [removed], start, end)
    table(
        ["outcome", ">true effect", ">estimate", ">90% interval"],
        [
            [
                outcome,
                signed(float(truth.filter(outcome=outcome)["effect"].to_numpy() @ weights)),
                signed(summary["effect"]["median"]),
                bounds(summary["effect"]),
            ]
            for outcome, summary in answer["summary"].items()
            for weights in [outcome_of(world, outcome).weights(world.panel.population)]
        ],
        "Beside the truth, which the model never saw",
    )


def _ask_about_the_us(client: Client, mirror: Path | None, quick: bool) -> None:
    versions = _versions(client, "us-covid") or [add_us_covid(client, mirror)]
    edit = {"op": "remove", "policy": "mask_mandate", "regions": ["CA"], "start": "2020-09-01"}
    _ask(
        client,
        "What if California had dropped its mask mandate on 1 September 2020?",
        {"model": _model(client, versions[-1], quick), "edits": [edit], "end": "2020-11-30"},
    )


def _ask(client: Client, question: str, scenario: Json) -> Json:
    answer = client.answer(scenario)
    say()
    say(question)
    show_answer(answer)
    return answer


def _versions(client: Client, name: str) -> list[Json]:
    return [version for version in client.datasets() if version["name"].lower() == name]


def _simulated_dataset(client: Client, name: str, world: World) -> Json:
    with TemporaryDirectory() as folder:
        write_world(world, Path(folder))
        if not (versions := _versions(client, name)):
            panel = world.panel
            tell(f"Simulated {len(panel.regions)} regions over {panel.steps} {panel.step}s.")
            return client.add_data(name, folder)
        digest = client.check_data(folder)["digest"]
    for version in versions:
        if version["digest"] == digest:
            return version
    raise WhatifError(f"The dataset {name!r} holds other data. Set WHATIF_HOME to a new folder.")


def _model(client: Client, dataset: Json, quick: bool) -> str:
    """One that was trained as the demo would train it, or else a new one."""
    for card in reversed(client.models(dataset["name"])):
        options = card["options"]
        alike = options["method"] == "cagode" and card["until"] == dataset["last"]
        if (
            alike
            and card["dataset"] == dataset["dataset"]
            and (quick or options["effort"] == "full")
        ):
            tell(f"Reusing the model {card['model']}.")
            return str(card["model"])
    result = client.train(dataset["dataset"], effort="quick" if quick else "full")
    tell(f"Trained {result['model']}{', the champion' if result['champion'] else ''}.")
    return str(result["model"])


def _is_free(port: int) -> bool:
    try:
        socket.create_server((HOST, port)).close()
    except OSError:
        return False
    return True
