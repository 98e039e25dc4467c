from typing import Annotated

import typer

from app.api.serve import serve as serve_api
from app.cli.parsing.command import App
from app.cli.service.home import settings
from app.cli.terminal import say

app = App()


@app.action()
def serve(
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Any but loopback needs an API key to exist.")
    ] = "127.0.0.1",
    port: Annotated[
        int, typer.Option(metavar="N", min=0, max=65535, help="0 picks a free one.")
    ] = 8000,
) -> None:
    """Serve the API and the dashboard. Without WHATIF_REDIS_URL, run their workers too."""
    serve_api(host, port, settings(), announce)


def announce(address: str) -> None:
    say(f"The dashboard is at {address}/ and the API's manual at {address}/docs. Ctrl-C stops.")
