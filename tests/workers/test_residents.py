import multiprocessing
import weakref
from contextlib import suppress

import pytest
import torch

from model.core.errors import WhatifError
from workers.errors import OutOfMemory
from workers.requests.pins import pin_versions
from workers.settings import Settings
from workers.store.home import Home
from workers.tasks import device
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


@pytest.mark.parametrize("allocate", [bytearray, torch.empty])
def test_work_that_never_fits_fails_with_a_reason(allocate):
    with pytest.raises(OutOfMemory, match="shorter window"):
        within_memory(lambda: allocate(2**58))


def test_a_worker_exits_when_its_device_fails_every_call_and_only_then(monkeypatch):
    def exit_code():
        def work():
            with suppress(RuntimeError):
                within_memory(lambda: torch.ones(2) @ torch.ones(3))

        (process := multiprocessing.get_context("fork").Process(target=work)).start()
        process.join()
        return process.exitcode

    monkeypatch.setattr(device, "best_device", lambda: torch.device("cpu"))
    assert exit_code() == 0
    # No value can be read from this device, as from a GPU after an error that sticks.
    monkeypatch.setattr(device, "best_device", lambda: torch.device("meta"))
    assert exit_code() == 1


def test_a_gpu_that_cannot_be_used_is_never_passed_over_in_silence(monkeypatch):
    monkeypatch.setattr(device, "best_device", lambda: torch.device("cpu"))
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    name, warning = device.describe_device(require_gpu=False)
    assert (name, "driver 580" in warning) == ("cpu", True)
    with pytest.raises(WhatifError, match="WHATIF_REQUIRE_GPU"):
        device.describe_device(require_gpu=True)
