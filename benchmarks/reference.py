"""Where the real data are."""

import os
from pathlib import Path

from model.core.panel import Panel
from model.ingest.read import read_dataset, read_folder


def data_folder() -> Path:
    default = Path(__file__).parents[2] / "shared" / "data"
    return Path(os.environ.get("WHATIF_REFERENCE_DATA", default))


def us_folder() -> Path:
    return data_folder() / "us-covid"


def us_panel() -> Panel:
    return read_folder(us_folder()).panel


def europe_panel() -> Panel:
    return read_folder(us_folder().with_name("europe-first-wave")).panel


def paper_panel() -> Panel:
    """The paper's sources: JHU daily reports, HHS policy orders and GeoDS flows."""
    names = {
        "observations": "observations-jhu-daily.csv",
        "policies": "policies-hhs.csv",
        "regions": "regions.csv",
        "flows": "flows.csv.gz",
    }
    return read_dataset({table: us_folder() / name for table, name in names.items()}).panel
