"""Where the real data are."""

import os
from pathlib import Path

from model.data.panel import Panel
from model.data.read import read_folder


def us_folder() -> Path:
    default = Path(__file__).parents[2] / "shared" / "data"
    return Path(os.environ.get("WHATIF_REFERENCE_DATA", default)) / "us-covid"


def us_panel() -> Panel:
    return read_folder(us_folder()).panel
