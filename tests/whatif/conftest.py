import pytest

import whatif


@pytest.fixture(scope="module")
def client(server):
    with whatif.Client(server.url, progress=False) as client:
        yield client
