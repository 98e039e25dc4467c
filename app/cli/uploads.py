"""Sending a dataset's files."""

import json
from contextlib import ExitStack
from pathlib import Path

from app.cli.api import Api, Json
from app.cli.options import chosen
from app.cli.progress import progress_bar
from app.cli.terminal import tell
from model.ingest.options import ReadOptions
from model.ingest.reading.naming import files_in

_DEFAULTS = ReadOptions()


def upload(
    api: Api, path: str, files: dict[str, Path], options: ReadOptions = _DEFAULTS, **fields: str
) -> Json:
    # A form says that a list is empty by one empty value.
    form = {
        name: json.dumps(value) if isinstance(value, dict) else value or ""
        for name, value in chosen(options).items()
    }
    with ExitStack() as stack:
        opened = {table: stack.enter_context(file.open("rb")) for table, file in files.items()}
        return api.call("POST", path, data=form | fields, files=opened)


def add_us_covid(api: Api, mirror: Path | None) -> Json:
    # Only this command reads tables itself, and the readers are slow to import.
    from app.cli.home import settings
    from model.ingest.sources import us_covid
    from workers.store.files import Files

    home = settings().home
    with Files(home).draft() as folder:
        with progress_bar("Fetching") as advance:
            us_covid.fetch(
                folder,
                cache=home / "downloads",
                mirror=mirror,
                report=lambda progress: advance(progress.fraction, progress.stage),
            )
        for credit in us_covid.CREDITS:
            tell(credit)
        return upload(api, "/v1/datasets", files_in(folder), name="us-covid")
