"""Training the effect-modifying network on the primary outcome's one-step innovations."""

from collections.abc import Callable

import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor

from model.effects.contagion.fitting.design import Columns, Design
from model.effects.contagion.fitting.likelihood import Likelihood, by_stretch, designs, some_regions
from model.effects.contagion.fitting.regressions import Primary
from model.effects.contagion.mechanism.hyperparameters import policy_kernels
from model.effects.contagion.mechanism.lags import LAGS
from model.effects.contagion.mechanism.modifier import MEMBERS, UNITS, Inputs
from model.effects.contagion.mechanism.terms import MODIFIED

FEWEST_REGIONS = 3 * MEMBERS
"""With fewer, a member has too few regions to be tested on."""
CELLS = 6_000
"""Regions times blocks that it is trained on, which bounds the time."""
STEPS, LEARNING_RATE = 80, 0.15
SHRINKAGE = 2.0
"""In standard errors: an input must matter this much to a policy to be heeded at all."""
PROVEN = 2.5
"""Standard errors by which its findings must predict regions that it has not seen."""


def _unit_responses(design: Design, matrices: Tensor) -> Float[Tensor, "region block policy_block"]:
    """What the log level gains when a policy's growth term is one higher in one block."""
    level = design.doses(matrices.new_ones(())).level[:, 0, LAGS:, 0].double()
    lasting = matrices.flip(-1).cumsum(-1).flip(-1)[..., LAGS:]
    by_block = (
        torch.unflatten(lasting, 2, (-1, design.period)),
        torch.unflatten(level, 1, (-1, design.period)),
    )
    return torch.einsum("pbid,pidr->rbpi", *by_block).flatten(2)


def _linear_model(regression: Primary, modified: float) -> tuple[Likelihood, Tensor]:
    values = regression.fitted.values
    likelihood = regression.likelihood(cells=CELLS)
    return likelihood, likelihood.scales({**regression.stand_ins(values), "modified": modified})


def train_modifier(regression: Primary, inputs: Inputs, tick: Callable[[], None]) -> None:
    """Afterwards the treatments hold, for each region, the member that was not trained on it."""
    network, sources = regression.mechanism.modifier, regression.sources
    regions = some_regions(sources, CELLS)
    # Under single doses the state changes too fast for the baseline's to stand for a scenario's.
    if len(regions) < FEWEST_REGIONS or sources.records.period == 1:
        return
    fold = torch.arange(inputs.shape[2]) % MEMBERS
    fold[regions] = torch.arange(len(regions)) % MEMBERS
    network.scaled.fit(inputs[0])
    _descend(regression, inputs[:, :, regions], fold[regions], tick)

    day = np.arange(-inputs.shape[1] * sources.records.period, 0) + sources.records.daily.shape[1]
    on = sources.treatments.levels(day[:, None]).view(
        -1, inputs.shape[1], sources.records.period, len(fold)
    )
    on = on.mean(2)[:, None]
    # Centred where each policy was on, so that its growth term stays its average effect.
    added = network(inputs)
    network.offset += (added * on).sum((2, 3), True) / on.sum((2, 3), True).clamp(min=1e-6)
    unseen = (added - network.offset).gather(1, fold.expand(*on.shape))
    sources.treatments.modifier = unseen
    likelihood, scales = _linear_model(regression, MODIFIED.scale)
    fitted = likelihood.ridge(scales)[0]
    z = (fitted.mean(scales.new_ones(1)) / fitted.sd)[likelihood.places["modified"]]
    network.active.copy_((z > PROVEN) & torch.from_numpy(regression.free > 0))
    if not network.active.any():
        sources.treatments.modifier = None


def _descend(regression: Primary, inputs: Inputs, fold: Tensor, tick: Callable[[], None]) -> None:
    network, values = regression.mechanism.modifier, regression.fitted.values
    kernels, policies = policy_kernels(values)[:-1], len(regression.free)

    def explain(design: Design) -> tuple[Tensor, Columns]:
        varied = regression.explain(design, values)[1]["random_effects"]
        responses = _unit_responses(design, design.lag_matrices(kernels))
        return design.log, {"responses": responses, "random_effects": varied}

    fitted, scales = _linear_model(regression, 0)
    innovations = fitted.innovations(fitted.estimate(scales))
    parts = []
    stretches = by_stretch(designs(regression.sources, some_regions(regression.sources, CELLS)))
    for (blocks, group), left, weights in zip(stretches, innovations, fitted.weights, strict=True):
        whitened = Likelihood(group, values, explain)
        operator = whitened.column(whitened.stretches[0], "responses")
        parts.append((blocks, (operator * weights).float(), (left[..., None] * weights).float()))
    precision = sum(
        torch.unflatten(o, 2, (policies, -1)).sum(3).square().sum((0, 1)) for _, o, _ in parts
    )
    # Weights are learned in standard errors of each policy's growth term.
    unit = torch.as_tensor(precision).clamp(min=1e3).rsqrt()
    trained_on = (fold[:, None] != torch.arange(MEMBERS))[:, None]
    average = torch.zeros(policies, MEMBERS, 1, 1, requires_grad=True)
    network.requires_grad_(True)
    optimiser = torch.optim.Adam([*network.parameters(), average], LEARNING_RATE)
    for step in range(STEPS):
        tick()
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * (1 - step / STEPS)
        added = ((network(inputs) + average) * unit[:, None, None, None]).permute(3, 0, 2, 1)
        missed = [left - o @ added[:, :, blocks].flatten(1, 2) for blocks, o, left in parts]
        sizes = (network.fusing.square().sum(2) + 1e-4).sqrt()
        loss = sum((x.square() * trained_on).sum() for x in missed) / 2
        loss = (
            loss
            + SHRINKAGE * UNITS**0.5 * 0.7 * sizes.sum()
            + (network.slope - 2).square().sum() / 8
        )
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
    network.requires_grad_(False)
    network.fusing.mul_(unit)
