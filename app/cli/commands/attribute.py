from app.cli.parsing.command import App
from app.cli.parsing.files import RequestFile, read_question
from app.cli.parsing.options import AsJson, spread
from app.cli.service.server import Server
from app.cli.terminal import say_json
from app.cli.views.decisions import show_attribution

app = App()


@app.action()
@spread
def attribute(file: RequestFile, *, as_json: AsJson = False, server: Server) -> None:
    """Share out what the policies in force did, as FILE asks.

    \b
      {"model": "demo", "start": "2021-04-15", "end": "2021-05-31"}

    It may also name `regions` and `policies`. --json adds pairs, and the log scale.
    """
    question = read_question(file)
    with server.connect("rollout") as client:
        (say_json if as_json else show_attribution)(client.attribute(**question))
