from app.cli.parsing.command import App
from app.cli.parsing.options import AsJson, DatasetRef, chosen, spread
from app.cli.service.server import Server
from app.cli.terminal import say, say_json
from app.cli.views.cards import show_evaluation
from model.core.options import EvaluationOptions, TrainingOptions

app = App()


@app.action()
@spread
def evaluate(
    dataset: DatasetRef,
    *,
    checks: EvaluationOptions,
    training: TrainingOptions,
    as_json: AsJson = False,
    server: Server,
) -> None:
    """Backtest a way of training against a naive forecast, and run placebo checks.

    It trains once for each origin, and stores no model. --json adds the scores by region.
    """
    with server.connect("train") as client:
        evaluation = client.evaluate(dataset, **chosen(checks), **chosen(training))
        if as_json:
            say_json(evaluation)
            return
        say(f"Evaluated {training.method} on {evaluation['dataset']}.", "bold")
        show_evaluation(evaluation, client.dataset(evaluation["dataset"]))
