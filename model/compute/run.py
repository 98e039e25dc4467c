"""One training's progress, and the checkpoints that it resumes from."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from pydantic import TypeAdapter, ValidationError
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import nn

from model.core.card import Loss
from model.core.options import Progress, Report

_LOSSES = TypeAdapter(list[Loss])


class Run:
    """Work is divided into nested parts, each of which takes a share of its parent's progress."""

    def __init__(self, report: Report | None = None, folder: Path | None = None) -> None:
        self._report, self._folder = report, folder
        self._names: list[str] = []
        self._start, self._width, self._reached, self._told = 0.0, 1.0, 0.0, 0.0
        self.history: list[Loss] = []

    @property
    def _stage(self) -> str:
        return ": ".join(self._names)

    @contextmanager
    def part(self, name: str, share: float) -> Iterator[None]:
        start, width = self._start, self._width
        self._names.append(name)
        self._width = width * share
        self.tick(0)
        try:
            yield
        finally:
            self._names.pop()
            self._start, self._width = start + width * share, width

    def tick(self, fraction: float = 0) -> None:
        """Say how far the present part has come. This is where a cancellation is raised."""
        self._reached = min(1, max(self._reached, self._start + fraction * self._width))
        if self._report and time.monotonic() - self._told > 0.5:
            self._told = time.monotonic()
            self._report(Progress(self._reached, self._stage))

    def losses(self, loss: float, validation: float) -> None:
        self.history.append(Loss(stage=self._stage, loss=loss, validation_loss=validation))
        if self._report:
            self._report(Progress(self._reached, self._stage, loss, validation))

    def _path(self) -> Path | None:
        name = "-".join(self._stage.replace(":", "").split())
        return self._folder and self._folder / f"{name}.safetensors"

    def restore(self, module: nn.Module) -> bool:
        """Load what the present part came to before a crash. A damaged file is done again."""
        if (path := self._path()) and path.exists():
            with suppress(SafetensorError, ValidationError), safe_open(path, "pt") as saved:
                self.history = _LOSSES.validate_json(saved.metadata()["losses"])
                module.load_state_dict({name: saved.get_tensor(name) for name in saved.keys()})  # noqa: SIM118
                return True
        return False

    def keep(self, module: nn.Module) -> None:
        if path := self._path():
            path.parent.mkdir(parents=True, exist_ok=True)
            draft = path.with_suffix(".part")
            draft.write_bytes(weights_of(module, losses=_LOSSES.dump_json(self.history).decode()))
            draft.replace(path)


def weights_of(module: nn.Module, **metadata: str) -> bytes:
    tensors = {name: t.cpu().contiguous().clone() for name, t in module.state_dict().items()}
    return save(tensors, metadata)
