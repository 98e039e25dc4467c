from pydantic import BaseModel, Field

from app.cli.figures import moment
from app.cli.parsing.command import App
from app.cli.parsing.options import AsJson, chosen, spread
from app.cli.service.server import Server
from app.cli.terminal import say, say_json, table

app = App()


class Filter(BaseModel):
    action: tuple[str, ...] = Field((), description="Such as upload, training or deletion.")
    subject: str | None = Field(None, description="A dataset, model or key, or NAME@N.")
    caller: str | None = Field(None, description="A key, or a local account.")
    limit: int = 50


@app.action()
@spread
def audit(*, wanted: Filter, as_json: AsJson = False, server: Server) -> None:
    """Show who uploaded, trained, promoted and deleted what, and made or revoked keys."""
    with server.connect() as api:
        events = api.get("/v1/audit", **chosen(wanted))
    if as_json:
        say_json(events)
    elif events:
        columns = ["caller", "action", "subject", "detail"]
        rows = [[moment(event["time"]), *(event[name] for name in columns)] for event in events]
        table(["time", *columns], rows)
    else:
        say("Nothing of the kind is recorded." if chosen(wanted) else "Nothing is recorded yet.")
