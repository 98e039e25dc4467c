"""All stored state: the catalog and the files."""

import time
from contextlib import suppress

from model.core.errors import WhatifError
from workers.catalog.database import Catalog
from workers.catalog.steps import shrink
from workers.errors import CATALOG_ERRORS
from workers.logs import log
from workers.settings import Settings
from workers.store.files import Files
from workers.store.room import is_full

CATALOG_PATIENCE = 120
"""Seconds that a server or worker waits for a database that is starting beside it."""


class Home:
    def __init__(self, settings: Settings, *, durable: bool = True, patience: float = 0) -> None:
        """Open a home, creating it if need be, and wait `patience` seconds for its database."""
        self.settings = settings
        try:
            self.files = Files(settings.home)
        except OSError as error:
            raise WhatifError(
                f"Cannot use {settings.home}: {error.strerror}. Set WHATIF_HOME to a folder that "
                "you can write to."
            ) from error
        self.catalog = Catalog(settings, durable=durable)
        deadline = time.monotonic() + patience
        while True:
            try:
                if self.catalog.migrate():
                    # Without the room for it now, the next pruning does it.
                    with suppress(*CATALOG_ERRORS):
                        shrink(self.catalog)
                return
            except CATALOG_ERRORS as error:
                reason = str(getattr(error, "orig", error)).partition("\n")[0]
                if self.catalog.is_local and is_full(settings.home):
                    reason = "the disk is full. Free some room on it, and try again."
                if time.monotonic() >= deadline:
                    raise WhatifError(f"Cannot open the catalog: {reason}") from error
                log.warning("waiting for the catalog", reason=reason)
                time.sleep(1)

    def close(self) -> None:
        self.catalog.engine.dispose()
