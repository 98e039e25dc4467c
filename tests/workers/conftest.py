import pytest

from tests.servers import Deployment
from workers.store.home import Home


@pytest.fixture(params=["sqlite", "postgresql"])
def settings(request, tmp_path):
    """Of an empty home, on each kind of catalog."""
    url = request.getfixturevalue("postgres").new_database() if request.param != "sqlite" else None
    return Deployment(tmp_path, database_url=url, max_crashes=2, max_queued_jobs=5).settings


@pytest.fixture
def home(settings):
    opened = Home(settings)
    yield opened
    opened.close()
