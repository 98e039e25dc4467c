"""The local home, as the environment describes it."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from typing import TYPE_CHECKING

from pydantic import ValidationError

from model.core.errors import WhatifError
from workers.settings import Settings
from workers.validation import explain

if TYPE_CHECKING:
    from workers.store.home import Home


def settings(*, quiet: bool = False) -> Settings:
    """`quiet` keeps the service's log out of a command's output, unless it was asked for."""
    try:
        found = Settings()
    except ValidationError as error:
        problem = explain(error.errors())
        variable = f"WHATIF_{str(problem.field).upper()}"
        raise WhatifError(str(problem).replace(f"`{problem.field}`", variable)) from error
    if quiet and "log_level" not in found.model_fields_set:
        return found.model_copy(update={"log_level": "error"})
    return found


@contextmanager
def open_home(*, to_free_room: bool = False) -> "Iterator[Home]":
    """For what the API does not offer, and so only the server's own machines can do."""
    from workers.errors import CATALOG_ERRORS, Failure
    from workers.store.audit import Actor, actor
    from workers.store.home import Home
    from workers.store.room import using_reserve

    if os.environ.get("WHATIF_URL"):
        raise WhatifError(
            "This command works on the local home, not on WHATIF_URL. Run it on the server, with "
            "WHATIF_URL unset."
        )
    found = settings()
    with ExitStack() as stack:
        stack.callback(actor.reset, actor.set(Actor.local()))
        if to_free_room:
            stack.enter_context(using_reserve(found.home))
        try:
            yield stack.enter_context(closing(Home(found)))
        except CATALOG_ERRORS as error:
            raise WhatifError(Failure.of(error).detail) from error
