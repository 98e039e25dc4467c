"""The catalog's revision: a number that every change to keys, versions or champions raises."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

from sqlalchemy import Connection
from sqlalchemy.exc import OperationalError

from workers.catalog.database import Catalog

QUERY = "SELECT number FROM revision"
TIMEOUT_SECONDS = 3


class RevisionReader:
    """Reads it on every request, so it keeps a connection of its own and bypasses the toolkit."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._connection: Connection | None = None
        self._thread = ThreadPoolExecutor(1)
        self._turn = asyncio.Lock()
        self._begun = 0
        self._latest = (0, 0)
        """Which read it came from, and the revision."""

    async def read(self) -> int:
        """A revision no older than this call."""
        if self._catalog.is_local:
            # A reader of SQLite waits for nobody, and takes less time than a change of thread.
            return self._query()
        arrived_during = self._begun
        try:
            async with asyncio.timeout(TIMEOUT_SECONDS), self._turn:
                # Everyone who arrived during one read shares the next.
                if self._latest[0] <= arrived_during:
                    self._begun += 1
                    number = await asyncio.wrap_future(self._thread.submit(self._query))
                    self._latest = self._begun, number
                return self._latest[1]
        except TimeoutError as error:
            raise OperationalError(QUERY, None, error) from error

    def close(self) -> None:
        self._thread.shutdown(wait=False)
        self._disconnect()

    def _disconnect(self) -> None:
        if self._connection:
            self._connection.invalidate()
            self._connection.close()
            self._connection = None

    def _query(self) -> int:
        if self._connection is None:
            self._connection = self._catalog.connect_to_read()
        try:
            cursor = self._connection.connection.cursor()
            cursor.execute(QUERY)
            return int(cursor.fetchall()[0][0])
        except Exception as error:
            self._disconnect()
            raise OperationalError(QUERY, None, error) from error
