"""The default scale: growth of the log outcome from an anchor on recent history.

The push on the lead outcome is the policies' response, a damped linear trend, and the growth
that the node decoder adds. The response's ODE then carries it through mixing and depletion.
"""

from dataclasses import dataclass

import torch
from jaxtyping import Float
from torch import Tensor, nn

from model.networks.batch import Batch, masked_mean
from model.networks.cagode import Scale
from model.networks.config import Config
from model.networks.layers import Standardiser, in_periods
from model.networks.recent import recent_of
from model.response.dynamics import Feedback, carry
from model.response.records import shares_and_openness
from model.response.response import Response
from model.response.terms import convolution
from model.spec import Spec

SIGNALS = 12
FADE_DAYS = 14
"""Past the trained horizon, a trend that nothing has checked dies away over this time."""
RIDGE = 0.002


@dataclass(frozen=True, eq=False)
class Origin:
    """All that a batch gives before any weight is applied."""

    tokens: Tensor
    anchor: Float[Tensor, "node outcome"]
    signals: Float[Tensor, "node outcome signal"]
    push: Float[Tensor, "node horizon"]
    level: Float[Tensor, " node"]
    mixing: Float[Tensor, "node slot"]
    feedback: Feedback


class GrowthScale(Scale):
    holds_policies = True
    floor: Tensor
    typical: Tensor
    trend: Float[Tensor, "outcome signal shape"]

    def __init__(self, spec: Spec, config: Config, response: Response) -> None:
        super().__init__()
        self.period, self.config = spec.period_days, config
        # In a tuple, so that the members of an ensemble do not each store a copy.
        self._shared = (response,)
        outcomes = len(spec.outcomes)
        self.features = 4 * outcomes + len(spec.covariates) + len(spec.traits)
        self.inputs = Standardiser(self.features)
        self.register_buffer("floor", torch.ones(outcomes))
        self.register_buffer("typical", torch.ones(outcomes))
        self.register_buffer("trend", torch.zeros(outcomes, 2 * SIGNALS, 3))
        self._latest: tuple[Batch, Origin] | None = None

    def prepare(self, sample: Batch) -> None:
        future = sample.future
        positive = torch.where(future > 0, future, torch.nan).flatten(0, 1)
        self.typical = positive.nanmean(0).nan_to_num(1)
        self.floor = positive.nanquantile(0.001, 0).nan_to_num(1) / (2 * self.period)
        self.inputs.fit(self._origin(sample).tokens)

    def settle(self, sample: Batch) -> None:
        """Fit the trend alone, so that the networks have only to learn what it misses."""
        trend = self.trend = self.trend.clone().requires_grad_()
        nothing = trend.new_zeros(len(sample.size), self.config.horizon // self.config.interval, 1)
        search = torch.optim.LBFGS(
            [trend], max_iter=max(4, self.config.steps // 6), line_search_fn="strong_wolfe"
        )

        def cost() -> Tensor:
            search.zero_grad()
            total = self.error(sample, nothing) + RIDGE * trend.square().sum()
            total.backward()  # type: ignore[no-untyped-call]
            return total

        search.step(cost)  # type: ignore[no-untyped-call]
        self.trend, self._latest = trend.detach(), None

    def _origin(self, batch: Batch) -> Origin:
        if (latest := self._latest) and latest[0] is batch:
            return latest[1]
        response, history, period = self._shared[0], batch.history, self.period
        recent = recent_of(batch, period, self.floor)
        anchor = recent.log[:, -1]
        pushed = in_periods(batch.known["push"][:, :history], period).mean(2)
        lead = (torch.arange(len(self.floor), device=anchor.device) == 0).float()
        net = recent.log - pushed[..., None] * lead
        both = recent.seen * recent.seen.roll(1, 1)
        growth = ((net - net.roll(1, 1)) * both).tanh()
        growth[:, 0] = 0
        # Growth counts for less where it rests on few cases.
        trust = 1 / (1 + 30 * self.floor / anchor.exp())
        own = torch.stack([growth[:, -1], growth[:, -2], growth[:, 1:-2].mean(1), recent.turn], -1)
        weight = (trust * (anchor.exp() / self.typical).sqrt())[..., None]
        shares, openness = shares_and_openness(batch.past_flows[:, -period:].mean(1), batch.size)
        own = own * trust[..., None]
        nearby = torch.einsum("ns,nso->no", shares, own[..., 0][batch.neighbours])
        per_head = anchor - batch.size.log()[:, None]
        height = ((per_head - batch.window_mean(per_head, weight[..., 0])) / 2).tanh() / 5
        pushing = (pushed[:, -1] - pushed[:, -2])[:, None].expand_as(anchor)
        single = torch.stack([nearby, height, pushing, torch.full_like(anchor, 0.05)], -1)
        signals = torch.cat([own, batch.window_mean(own, weight), single], -1)

        extras = in_periods(batch.past[..., len(self.floor) :], period).nanmean(2)
        traits = batch.traits[:, None].expand(-1, net.shape[1], -1)
        rate = recent.log - batch.size.log()[:, None, None]
        tokens = [net - net[:, -1:], growth, rate, recent.seen, extras.asinh(), traits.asinh()]

        # Depletion goes on even at a flat level, and the ODE adds only what differs from flat.
        feedback = response.feedback(mean=True)
        level = (per_head[:, 0] - response.lead.typical_rate.log().float()).exp()
        depleted = batch.known["depleted"][:, history - 1] / response.lead.typical_rate.float()
        day = torch.arange(1, batch.horizon + 1, device=level.device)
        settling = (1 - torch.exp(-day * feedback.waning)).cumsum(0)
        drain = feedback.depletion * (level / feedback.waning - depleted)[:, None] * settling
        origin = Origin(
            tokens=torch.cat(tokens, -1),
            anchor=anchor,
            signals=torch.cat([signals, signals[:, :1] * (1 - lead)[:, None]], -1),
            push=batch.known["push"][:, history:] - pushed[:, -1:] - drain,
            level=level,
            mixing=response.mixing(shares, openness),
            feedback=feedback,
        )
        self._latest = batch, origin
        return origin

    def tokens(self, batch: Batch) -> Tensor:
        tokens: Tensor = self.inputs(self._origin(batch).tokens)
        return tokens.clamp(-4, 4)

    def _log_path(self, batch: Batch, decoded: Tensor) -> Float[Tensor, "node horizon outcome"]:
        origin, response = self._origin(batch), self._shared[0]
        period, trained, days = self.period, self.config.horizon, batch.horizon
        day = torch.arange(1, days + 1, device=decoded.device)
        # The trend is an offset, growth that fades within weeks, and growth that lasts.
        shapes = torch.stack(
            [day == 1, torch.exp(-day / (1.5 * period)) / period, day * 0 + 0.3 / period]
        )
        growth = torch.einsum("nos,osk,kd->ndo", origin.signals, self.trend, shapes)
        interval = ((day - 1) // self.config.interval).clamp(max=decoded.shape[1] - 1)
        growth = growth + decoded[:, interval] * (0.1 / period)
        fade = torch.exp(-(day[:, None] - trained).clamp(min=0) / FADE_DAYS)
        if period == 1:
            # Doses go on acting, so only the learned growth fades, and not the path as a whole.
            growth = growth * fade
        pushing = origin.push.diff(dim=1, prepend=torch.zeros_like(origin.push[:, :1]))
        growth = growth + nn.functional.pad(pushing[..., None], (0, growth.shape[2] - 1))
        push = growth.cumsum(1)
        carried = carry(
            push[..., :1].transpose(0, 1),
            origin.level.expand(days, -1),
            batch.neighbours[None],
            origin.mixing[None],
            origin.feedback,
        )
        paths = [torch.cat(list(carried), 1)]
        for outcome in range(1, push.shape[2]):
            lagged = convolution(response.parameters_of(outcome).kernel().float(), days)
            paths.append(
                push[..., outcome] + response.following(outcome).mean() * (paths[0] @ lagged.T)
            )
        path = torch.stack(paths, -1)
        if period > 1 and days > trained:
            change = path[:, trained - 1 :].diff(dim=1) * fade[trained:]
            path = torch.cat([path[:, :trained], path[:, trained - 1, None] + change.cumsum(1)], 1)
        return origin.anchor[:, None] + path.clamp(-40, 20)

    def outcomes(self, batch: Batch, decoded: Tensor) -> Tensor:
        return self._log_path(batch, decoded).exp()

    def error(self, batch: Batch, decoded: Tensor) -> Tensor:
        """Absolute error in the log of each period's mean, weighted toward the larger counts."""
        future = in_periods(batch.future, self.period)
        seen = future >= 0
        count = seen.sum(2)
        predicted = in_periods(self.outcomes(batch, decoded), self.period)
        guess, truth = (x.where(seen, 0).sum(2) / count.clamp(min=1) for x in (predicted, future))
        missed = (guess + self.floor).log() - (truth + self.floor).log()
        anchor = self._origin(batch).anchor[:, None].exp()
        weight = (anchor / self.typical).sqrt().clamp(max=3) * (2 * count > self.period)
        return masked_mean((missed**2 + 0.03**2).sqrt(), weight)

    def flows(self, batch: Batch, decoded: Tensor) -> Tensor:
        return (
            batch.past_flows[:, -self.period :].mean(1, keepdim=True) * (decoded / 10).tanh().exp()
        )

    def flow_error(self, batch: Batch, decoded: Tensor) -> Tensor:
        truth = in_periods(batch.future_flows, self.config.interval).mean(2)
        guess = self.flows(batch, decoded)
        known = (truth > 0) & (guess > 0)
        missed = guess.where(known, 1).log() - truth.where(known, 1).log()
        return masked_mean(missed.abs(), known.float())
