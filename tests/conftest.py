import os
from pathlib import Path

import pytest
from hypothesis import settings

# Tests run side by side, and small tensors gain nothing from threads.
os.environ.setdefault("OMP_NUM_THREADS", "1")

pytest_plugins = ["tests.servers"]

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def reference_data():
    """The folder that holds `us-covid/` and `upstream/`."""
    default = Path(__file__).parents[2] / "shared" / "data"
    folder = Path(os.environ.get("WHATIF_REFERENCE_DATA", default))
    if not (folder / "us-covid").is_dir():
        pytest.skip("No real data: set WHATIF_REFERENCE_DATA to the folder that holds us-covid/.")
    return folder


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("CI") and reporter and reporter.stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
