from app.cli.parsing.command import App
from app.cli.parsing.options import AsJson, spread
from app.cli.service.server import Server
from app.cli.terminal import say, say_json, table

app = App()


@app.action()
@spread
def workers(*, as_json: AsJson = False, server: Server) -> None:
    """List the workers that are alive, with the device that each computes on."""
    with server.connect() as api:
        alive = api.get("/v1/workers")
    if as_json:
        say_json(alive)
    elif alive:
        table(
            ["worker", "queue", "device", "release", ""],
            [
                [w["worker"], w["queue"], w["device"] or "starting", w["release"], w["warning"]]
                for w in alive
            ],
        )
    else:
        say("No worker is alive. `whatif serve` and `whatif worker` start them.")
