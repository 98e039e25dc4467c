from typing import Annotated

import typer

from app.cli.parsing.command import App
from app.cli.parsing.options import AsJson, DatasetRef, chosen, spread
from app.cli.service.server import Server
from app.cli.terminal import say, say_json
from app.cli.views.cards import show_effects
from model.core.options import TrainingOptions

app = App()


@app.action()
@spread
def train(
    dataset: DatasetRef,
    *,
    name: Annotated[
        str | None, typer.Option("--name", metavar="NAME", help="The model's. Default: the data's.")
    ] = None,
    warm: Annotated[
        bool, typer.Option("--warm", help="Start from the champion's weights and options.")
    ] = False,
    options: TrainingOptions,
    as_json: AsJson = False,
    server: Server,
) -> None:
    """Train the next version of a model.

    It becomes the champion if it is the first, or forecasts no worse than the champion.
    Ctrl-C cancels.
    """
    with server.connect("train") as client:
        card = client.train(dataset, name=name, warm=warm, **chosen(options))
        result = card["training"]
        if as_json:
            say_json(result)
            return
        standing = "the champion" if result["champion"] else "not the champion"
        say(f"Trained {result['model']} on {result['dataset']}. It is {standing}.", "bold")
        say(result["reason"])
        show_effects(card)
        say()
        say(f"For its evidence and backtests: whatif models card {result['model']}", "dim")
