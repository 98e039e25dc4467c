"""The training loop that every network shares."""

import math
from collections.abc import Iterator, Sequence
from copy import deepcopy

import numpy as np
import torch
from torch import Tensor

from model.compute.run import Run
from model.core.errors import InvalidInput, NonFinite
from model.networks.common.batch import Batch, Network
from model.networks.common.windows import Split, Windows, split

CHECKS = 12
"""Validations in a full schedule."""
PATIENCE = 4
"""Validations without a gain after which training stops."""
PREPARED_NODES = 4_000
"""Regions times windows that scales and the trend are fitted on: some 25 for each weight."""
VALIDATED_NODES = 1_600
"""About every window of a month of fifty regions."""
WARM_SHARE = 0.5
"""Of the schedule, for weights that start near their end."""
FINAL_SHARE = 0.25
"""Steps on all windows, validation ones included, for each step that validation approved."""


def _some(windows: Windows, rows: np.ndarray, nodes: int) -> np.ndarray:
    """Evenly spaced windows that come to about so many nodes."""
    count = min(len(rows), max(4, round(nodes / windows.sizes.mean())))
    some: np.ndarray = rows[np.linspace(0, len(rows) - 1, count).round().astype(int)]
    return some


def _split(network: Network, windows: Windows) -> Split:
    parts = split(windows, network.horizon, network.schedule.stride)
    if not len(parts.training) or not len(parts.validation):
        raise InvalidInput(
            f"{windows.spec.outcomes[0]!r} has too few positive values to both train and validate "
            "on. Add more days, or choose other outcomes.",
            "outcomes",
        )
    return parts


def fit_members(members: Sequence[Network], windows: Windows, run: Run, warm: bool) -> None:
    """Train an ensemble from its present weights, for fewer steps when they are `warm`."""
    first = members[0]
    parts = _split(first, windows)

    def settled(rows: np.ndarray, until: int | None, fresh: bool) -> dict[str, Tensor]:
        nodes = PREPARED_NODES // (10 if windows.spec.quick else 1)
        sample = windows.gather(_some(windows, rows, nodes), first.horizon, until)
        if fresh:
            first.prepare(sample)
        first.settle(sample)
        return deepcopy(dict(first.named_buffers()))

    early = settled(parts.training, parts.until, fresh=not warm)
    final = settled(parts.everything, None, fresh=False)
    for number, member in enumerate(members, 1):
        with run.part(f"network {number}", 0.9 / len(members)):
            if run.restore(member):
                continue
            seed = windows.spec.seed * len(members) + number
            member.load_state_dict(early, strict=False)
            approved = _stop_early(member, windows, parts, seed, run, WARM_SHARE if warm else 1)
            member.load_state_dict(final, strict=False)
            batches = _batches(member, windows, parts.everything, None, seed)
            for _ in _steps(member, batches, math.ceil(FINAL_SHARE * approved), seed, final=True):
                run.tick(1)
            run.keep(member)


def _batch_size(network: Network, windows: Windows) -> int:
    return max(1, round(network.schedule.nodes / float(windows.sizes.mean())))


def _batches(
    network: Network, windows: Windows, rows: np.ndarray, until: int | None, seed: int
) -> Iterator[Batch]:
    rng, size = np.random.default_rng(seed), _batch_size(network, windows)
    while True:
        yield windows.gather(rng.choice(rows, size), network.horizon, until)


def _steps(
    network: Network, batches: Iterator[Batch], steps: int, seed: int, final: bool
) -> Iterator[float]:
    """Take optimiser steps under a cosine schedule, and give each one's loss."""
    schedule, generator = network.schedule, torch.Generator().manual_seed(seed)
    rate = schedule.learning_rate * (0.3 if final else 1)
    optimiser = torch.optim.AdamW(
        network.parameters(), rate, weight_decay=schedule.weight_decay, fused=True
    )
    for step in range(steps):
        warm = min(1, (step + 1) / (1 + 0.03 * steps))
        optimiser.param_groups[0]["lr"] = rate * warm * (1 + math.cos(math.pi * step / steps)) / 2
        network.train()
        loss = network.loss(next(batches), 1 if final else step / steps, generator)
        if not loss.isfinite():
            raise NonFinite("Training diverged. Check the outcomes for impossible values.")
        optimiser.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1)
        optimiser.step()
        network.eval()
        yield loss.item()


def _stop_early(
    network: Network, windows: Windows, parts: Split, seed: int, run: Run, share: float
) -> int:
    """Train for `share` of the schedule, keep the best weights, and give their number of steps."""
    nodes = VALIDATED_NODES // (10 if windows.spec.quick else 1)
    rows = _some(windows, parts.validation, nodes)
    groups = np.array_split(rows, max(1, len(rows) // (2 * _batch_size(network, windows))))
    validation = [windows.gather(group, network.horizon) for group in groups]

    @torch.no_grad()
    def validate() -> float:
        return float(np.mean([network.error(batch).item() for batch in validation]))

    steps = max(2, round(share * network.schedule.steps))
    every = max(6, math.ceil(network.schedule.steps / CHECKS))
    network.eval()
    best, best_step, kept = validate(), 0, deepcopy(network.state_dict())
    losses: list[float] = []
    batches = _batches(network, windows, parts.training, parts.until, seed)
    for loss in _steps(network, batches, steps, seed, final=False):
        losses.append(loss)
        step = len(losses)
        run.tick(step / steps)
        if step % every and step < steps:
            continue
        error = validate()
        run.losses(float(np.mean(losses[-every:])), error)
        if error < best:
            best, best_step, kept = error, step, deepcopy(network.state_dict())
        elif step - best_step >= PATIENCE * every:
            break
    network.load_state_dict(kept)
    return max(best_step, every)
