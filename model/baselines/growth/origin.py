"""What a window's history gives the default forecast, before any weight is applied."""

from dataclasses import dataclass

import torch
from jaxtyping import Float
from torch import Tensor

from model.effects.contagion.mechanism.dynamics import Feedback, mixing_of
from model.effects.contagion.mechanism.fitted import Mechanism
from model.effects.contagion.mechanism.hyperparameters import mixing_scale
from model.networks.common.batch import Batch
from model.networks.common.layers import in_periods
from model.networks.common.recent import recent_of

SIGNALS = 12
"""Of one outcome's trend. A later outcome also has the primary one's."""

PerOutcome = Float[Tensor, " outcome"]


@dataclass(frozen=True, eq=False)
class Origin:
    tokens: Float[Tensor, "node period feature"]
    anchor: Float[Tensor, "node outcome"]
    """The log of the last period's mean."""
    signals: Float[Tensor, "node outcome signal"]
    predictor: Float[Tensor, "node horizon"]
    """What policies add to the primary outcome's log from the anchor on."""
    unbalanced: Float[Tensor, " node"]
    """How fast past outcomes would pile up, net of their waning, if the level stayed flat."""
    level: Float[Tensor, " node"]
    mixing: Float[Tensor, "node slot"]
    feedback: Feedback


def origin_of(batch: Batch, mechanism: Mechanism, floor: PerOutcome, typical: PerOutcome) -> Origin:
    period = mechanism.spec.period_days
    recent = recent_of(batch, period, floor)
    anchor = recent.log[:, -1]
    predicted = in_periods(batch.known["predictor"][:, : batch.history], period).mean(2)
    primary = (torch.arange(len(floor), device=anchor.device) == 0).float()
    net = recent.log - predicted[..., None] * primary
    growth = ((net - net.roll(1, 1)) * (recent.seen * recent.seen.roll(1, 1))).tanh()
    growth[:, 0] = 0

    # Growth counts for less where it rests on few cases.
    trust = 1 / (1 + 30 * floor / anchor.exp())
    own = torch.stack([growth[:, -1], growth[:, -2], growth[:, 1:-2].mean(1), recent.turn], -1)
    own, weight = own * trust[..., None], (trust * (anchor.exp() / typical).sqrt())[..., None]
    shares, openness = mixing_of(batch.past_flows[:, -period:].mean(1), batch.size)
    nearby = torch.einsum("ns,nso->no", shares, own[..., 0][batch.neighbours])
    per_head = anchor - batch.size.log()[:, None]
    height = ((per_head - batch.window_mean(per_head, weight[..., 0])) / 2).tanh() / 5
    policy_growth = (predicted[:, -1] - predicted[:, -2])[:, None].expand_as(anchor)
    single = torch.stack([nearby, height, policy_growth, torch.full_like(anchor, 0.05)], -1)
    signals = torch.cat([own, batch.window_mean(own, weight), single], -1)

    extras = in_periods(batch.past[..., len(floor) :], period).nanmean(2)
    traits = batch.traits[:, None].expand(-1, net.shape[1], -1)
    rate = recent.log - batch.size.log()[:, None, None]
    tokens = [net - net[:, -1:], growth, rate, recent.seen, extras.asinh(), traits.asinh()]

    feedback, values = mechanism.feedback(central=True), mechanism.primary.values
    level = (per_head[:, 0] - values["typical_rate"].log().float()).exp()
    depleted = batch.known["depleted"][:, batch.history - 1] / values["typical_rate"].float()
    return Origin(
        tokens=torch.cat(tokens, -1),
        anchor=anchor,
        signals=torch.cat([signals, signals[:, :1] * (1 - primary)[:, None]], -1),
        predictor=batch.known["predictor"][:, batch.history :] - predicted[:, -1:],
        unbalanced=level - feedback.waning * depleted,
        level=level,
        mixing=shares * mixing_scale(values, openness)[:, None].float(),
        feedback=feedback,
    )
