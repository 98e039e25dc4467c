"""Sending a dataset's files."""

from pathlib import Path
from typing import Annotated

import typer
from pydantic import Field

from app.cli.terminal import tell
from app.cli.views.progress import progress_bar
from model.ingest.options import ReadOptions
from whatif import Client, Dataset

Source = Annotated[
    Path | None,
    typer.Argument(
        metavar="FOLDER",
        help="Holds observations, policies, regions and flows; or is one file or workbook.",
    ),
]


class Reading(ReadOptions):
    """How to read the files, and tables in files of any name."""

    observations: Path | None = Field(None, description="A file that holds this table.")
    policies: Path | None = Field(None, description="Likewise.")
    regions: Path | None = Field(None, description="Likewise.")
    flows: Path | None = Field(None, description="Likewise.")


def add_us_covid(client: Client, mirror: Path | None) -> Dataset:
    # Only this command reads tables itself, and the readers are slow to import.
    from app.cli.service.home import settings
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
        return client.add_data("us-covid", folder)
