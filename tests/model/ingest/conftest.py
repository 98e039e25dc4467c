from itertools import count

import pytest

from model.ingest.options import ReadOptions
from model.ingest.read import append, read_dataset, read_folder
from tests.model.ingest.samples import CLEAN, NO_SPANS


@pytest.fixture(scope="session")
def write(tmp_path_factory):
    """Write each table's text or bytes to a file of its name in a new folder."""
    root, numbers = tmp_path_factory.mktemp("tables"), count()

    def write(**tables):
        folder = root / str(next(numbers))
        folder.mkdir()
        files = {name: folder / f"{name}.csv" for name in tables if tables[name] is not None}
        for name, path in files.items():
            path.write_bytes(
                tables[name].encode() if isinstance(tables[name], str) else tables[name]
            )
        return files

    return write


@pytest.fixture(scope="session")
def read(write):
    """Read the clean sample, with some of its tables swapped or, by None, left out."""
    return lambda options=None, **tables: read_dataset(
        write(**CLEAN | tables), ReadOptions(**options or {})
    )


@pytest.fixture(scope="session")
def read_alone(write):
    """Read observations with no table but those given."""
    return lambda observations, options=None, **tables: read_dataset(
        write(**{"observations": observations, "policies": NO_SPANS} | tables),
        ReadOptions(**options or {}),
    )


@pytest.fixture(scope="session")
def add(write):
    return lambda previous, options=None, **tables: append(
        previous, write(**tables), ReadOptions(**options or {})
    )


@pytest.fixture(scope="session")
def clean(read):
    return read()


@pytest.fixture(scope="session")
def us_covid(reference_data):
    return read_folder(reference_data / "us-covid")
