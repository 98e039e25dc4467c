"""What every command shares: plain help, and a failure as one line."""

import re
from collections.abc import Callable
from typing import Any

import typer
from pydantic import ValidationError
from typer.core import TyperCommand

import whatif
from model.core.errors import WhatifError
from workers.validation import explain


class App(typer.Typer):
    def __init__(self, help: str | None = None) -> None:
        super().__init__(
            help=help, add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False
        )
        if help:
            self.callback(invoke_without_command=True)(_help_without_a_command)

    def action(self, name: str | None = None) -> Callable[[Callable[..., None]], object]:
        return self.command(name, cls=_Command)


def _help_without_a_command(context: typer.Context) -> None:
    if not context.invoked_subcommand:
        print(context.get_help())


class _Command(TyperCommand):
    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except (WhatifError, whatif.WhatifError) as error:
            message = str(error)
        except ValidationError as error:
            message = str(explain(error.errors()))
        except BrokenPipeError:
            raise
        except OSError as error:
            message = f"{error.filename}: {error.strerror}." if error.filename else f"{error}."
        raise typer.TyperException(self._in_own_words(message))

    def _in_own_words(self, message: str) -> str:
        """The service names a field as `date_order`, where this command has --date-order."""
        flags = {each.name: each.opts[0] for each in self.params if each.opts[0].startswith("--")}
        return re.sub(r"`(\w+)[^` ]*`", lambda field: flags.get(field[1], field[0]), message)
