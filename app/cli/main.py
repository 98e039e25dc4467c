"""The `whatif` command."""

import sys
from importlib import import_module

import typer

COMMANDS = {
    "demo": "Train on simulated data, show one answer, and serve.",
    "data": "Check, store and append to datasets.",
    "train": "Train a model on a dataset.",
    "models": "Read model cards; promote, export and import models.",
    "run": "Answer a scenario.",
    "compare": "Compare options with each other.",
    "batch": "Answer a list or a sweep of scenarios.",
    "attribute": "Share out an effect among the policies.",
    "recommend": "Search for which policies to run, where and when.",
    "refresh": "Append rows, retrain, and report how saved answers moved.",
    "evaluate": "Run backtests and placebo checks.",
    "simulate": "Write a dataset whose true effects are known.",
    "serve": "Serve the API and the dashboard.",
    "worker": "Run a Celery worker.",
    "workers": "List the workers and their devices.",
    "jobs": "List, follow and cancel jobs.",
    "keys": "Create and revoke API keys.",
    "audit": "Show who changed what.",
    "prune": "Remove old results and versions.",
}


def main() -> None:
    sys.exit(call(sys.argv[1:]))


def call(arguments: list[str]) -> int:
    """Run a command, and return its exit status."""
    if arguments and arguments[0].startswith("--"):
        # `whatif --url URL run FILE` is `whatif run FILE --url URL`.
        first = next((i for i, word in enumerate(arguments) if word in COMMANDS), 0)
        arguments = arguments[first:] + arguments[:first]
    name = arguments[0] if arguments else None
    try:
        if name in COMMANDS:
            app = import_module(f"app.cli.commands.{name}").app
            status = app(arguments[1:], prog_name=f"whatif {name}", standalone_mode=False)
        else:
            status = _overview()(arguments or ["--help"], prog_name="whatif", standalone_mode=False)
    except typer.TyperException as error:
        from app.cli.terminal import tell

        # A line that begins with a tab goes on with the one before.
        for problem in error.format_message().replace("\n\t", " ").split("\n"):
            tell(f"Error: {problem}")
        return error.exit_code
    except KeyboardInterrupt:
        return 130
    return status or 0


def _overview() -> typer.Typer:
    """The commands by name alone, since importing them would take a second."""
    app = typer.Typer(add_completion=False, rich_markup_mode=None)

    @app.callback(invoke_without_command=True)
    def whatif(version: bool = typer.Option(False, "--version", help="Show the version.")) -> None:
        """What would have happened, or would happen, under other policies.

        State lives in WHATIF_HOME (default: ~/.whatif). To work against a server instead, give
        a command --url. Every command has its own --help.
        """
        if not version:
            raise typer.BadParameter("name a command, as in `whatif run FILE`.")
        from importlib import metadata

        print(f"whatif {metadata.version('whatif')}")

    for name, summary in COMMANDS.items():
        app.command(name, short_help=summary)(lambda: None)
    return app
