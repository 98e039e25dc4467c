from app.cli.parsing.command import App
from app.cli.parsing.files import BriefFile, RequestFile, check_targets, read_question
from app.cli.parsing.options import AsJson, spread
from app.cli.service.server import Server
from app.cli.terminal import say_json
from app.cli.views.decisions import show_comparison
from whatif.calls.saving import check_brief

app = App()


@app.action()
@spread
def compare(
    file: RequestFile, *, as_json: AsJson = False, brief: BriefFile = None, server: Server
) -> None:
    """Compare up to four options on the same draws, as FILE asks.

    \b
      {"model": "demo", "start": "2021-05-01", "end": "2021-06-11", "options": [
        {"name": "Lift masks", "edits": [{"op": "remove", "policy": "masks"}]},
        {"name": "Open schools", "edits": [{"op": "remove", "policy": "schools_closed"}]}]}
    """
    question = read_question(file, "options")
    check_targets(check_brief(brief), source=file)
    with server.connect("rollout") as client:
        comparison = client.compare(**question)
        (say_json if as_json else show_comparison)(comparison)
        if brief:
            comparison.save_brief(brief)
