"""The local home, as the environment describes it."""

import os
from contextlib import closing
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


def open_home() -> "closing[Home]":
    """For what the API does not offer, and so only the server's own machines can do."""
    from workers.store.home import Home

    if os.environ.get("WHATIF_URL"):
        raise WhatifError(
            "This command works on the local home, not on WHATIF_URL. Run it on the server, with "
            "WHATIF_URL unset."
        )
    return closing(Home(settings()))
