"""What a window's history gives the default forecast, before any weight is applied."""

from dataclasses import dataclass

import torch
from jaxtyping import Float
from torch import Tensor

from model.effects.contagion.dynamics import Feedback
from model.effects.contagion.records import shares_and_openness
from model.effects.contagion.response import Response
from model.networks.common.batch import Batch
from model.networks.common.layers import in_periods
from model.networks.common.recent import recent_of

SIGNALS = 12
"""Of one outcome's trend. A later outcome also has the lead's."""

PerOutcome = Float[Tensor, " outcome"]


@dataclass(frozen=True, eq=False)
class Origin:
    tokens: Float[Tensor, "node period feature"]
    anchor: Float[Tensor, "node outcome"]
    """The log of the last period's mean."""
    signals: Float[Tensor, "node outcome signal"]
    push: Float[Tensor, "node horizon"]
    """What policies and depletion add to the lead outcome's log from the anchor on."""
    level: Float[Tensor, " node"]
    mixing: Float[Tensor, "node slot"]
    feedback: Feedback


def origin_of(batch: Batch, response: Response, floor: PerOutcome, typical: PerOutcome) -> Origin:
    period = response.period_days
    recent = recent_of(batch, period, floor)
    anchor = recent.log[:, -1]
    pushed = in_periods(batch.known["push"][:, : batch.history], period).mean(2)
    lead = (torch.arange(len(floor), device=anchor.device) == 0).float()
    net = recent.log - pushed[..., None] * lead
    growth = ((net - net.roll(1, 1)) * (recent.seen * recent.seen.roll(1, 1))).tanh()
    growth[:, 0] = 0

    # Growth counts for less where it rests on few cases.
    trust = 1 / (1 + 30 * floor / anchor.exp())
    own = torch.stack([growth[:, -1], growth[:, -2], growth[:, 1:-2].mean(1), recent.turn], -1)
    own, weight = own * trust[..., None], (trust * (anchor.exp() / typical).sqrt())[..., None]
    shares, openness = shares_and_openness(batch.past_flows[:, -period:].mean(1), batch.size)
    nearby = torch.einsum("ns,nso->no", shares, own[..., 0][batch.neighbours])
    per_head = anchor - batch.size.log()[:, None]
    height = ((per_head - batch.window_mean(per_head, weight[..., 0])) / 2).tanh() / 5
    pushing = (pushed[:, -1] - pushed[:, -2])[:, None].expand_as(anchor)
    single = torch.stack([nearby, height, pushing, torch.full_like(anchor, 0.05)], -1)
    signals = torch.cat([own, batch.window_mean(own, weight), single], -1)

    extras = in_periods(batch.past[..., len(floor) :], period).nanmean(2)
    traits = batch.traits[:, None].expand(-1, net.shape[1], -1)
    rate = recent.log - batch.size.log()[:, None, None]
    tokens = [net - net[:, -1:], growth, rate, recent.seen, extras.asinh(), traits.asinh()]

    feedback, typical_rate = response.feedback(mean=True), response.lead.typical_rate
    level = (per_head[:, 0] - typical_rate.log().float()).exp()
    drain = _drain(batch, level, feedback, typical_rate.float())
    return Origin(
        tokens=torch.cat(tokens, -1),
        anchor=anchor,
        signals=torch.cat([signals, signals[:, :1] * (1 - lead)[:, None]], -1),
        push=batch.known["push"][:, batch.history :] - pushed[:, -1:] - drain,
        level=level,
        mixing=response.mixing(shares, openness),
        feedback=feedback,
    )


def _drain(
    batch: Batch, level: Tensor, feedback: Feedback, typical_rate: Tensor
) -> Float[Tensor, "node horizon"]:
    """The depletion that goes on at a flat level. The ODE adds only what differs from flat."""
    depleted = batch.known["depleted"][:, batch.history - 1] / typical_rate
    day = torch.arange(1, batch.horizon + 1, device=level.device)
    settling = (1 - torch.exp(-day * feedback.waning)).cumsum(0)
    return feedback.depletion * (level / feedback.waning - depleted)[:, None] * settling
