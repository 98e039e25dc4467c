import weakref

import pytest
import torch

from workers.errors import OutOfMemory
from workers.requests.pins import pin_versions
from workers.settings import Settings
from workers.store.home import Home
from workers.tasks.residents import resident, within_memory


def test_a_model_stays_resident_until_memory_runs_out(demo_home):
    home = Home(Settings(home=demo_home, database_url=None))
    pin, _ = pin_versions(home, "demo", None)
    loaded = weakref.ref(resident(home, pin))
    assert loaded() is resident(home, pin)

    def needs_the_models_memory():
        if loaded():
            raise torch.OutOfMemoryError
        return "done"

    assert within_memory(needs_the_models_memory) == "done"


def test_work_that_never_fits_fails_with_a_reason():
    with pytest.raises(OutOfMemory, match="shorter window"):
        within_memory(lambda: bytearray(2**60))
