"""The default scale: growth of the log outcome from an anchor on recent history.

The primary outcome's linear predictor is the policies' terms, a damped linear trend, and the
growth that the node decoder adds. The effect model's own dynamics then integrate it.
"""

import torch
from jaxtyping import Float
from torch import Tensor, nn

from model.baselines.growth.origin import SIGNALS, Origin, origin_of
from model.core.spec import Spec
from model.effects.contagion.mechanism.dynamics import integrate
from model.effects.contagion.mechanism.fitted import Mechanism
from model.effects.contagion.mechanism.hyperparameters import outcome_kernel
from model.effects.contagion.mechanism.lags import lagged
from model.networks.cagode.config import Config
from model.networks.cagode.network import Scale
from model.networks.common.batch import Batch, masked_mean
from model.networks.common.layers import Standardiser, in_periods
from model.networks.common.recent import log_means, units_of

FADE_DAYS = 14
"""Past the trained horizon, a trend that nothing has checked dies away over this time."""
TREND_STEPS, WARM_TREND_STEPS = 20, 8
"""Of the search for the trend, after which its loss has all but stopped falling."""
RIDGE = 0.002
"""On the trend's weights, whose signals are much alike."""


class GrowthScale(Scale):
    holds_policies = True
    floor: Tensor
    typical: Tensor
    trend: Float[Tensor, "outcome signal shape"]

    def __init__(self, spec: Spec, config: Config, mechanism: Mechanism) -> None:
        super().__init__()
        self.period, self.config = spec.period_days, config
        # In a tuple, so that the members of an ensemble do not each store a copy.
        self._shared = (mechanism,)
        outcomes = len(spec.outcomes)
        self.features = 4 * outcomes + len(spec.covariates) + len(spec.traits)
        self.inputs = Standardiser(self.features)
        self.register_buffer("floor", torch.ones(outcomes))
        self.register_buffer("typical", torch.ones(outcomes))
        self.register_buffer("trend", torch.zeros(outcomes, 2 * SIGNALS, 3))
        self._latest: tuple[Batch, Origin] | None = None

    def prepare(self, sample: Batch) -> None:
        self.typical, least = units_of(sample)
        self.floor = least / (2 * self.period)
        self.inputs.fit(self._origin(sample).tokens)

    def settle(self, sample: Batch) -> None:
        """Fit the trend alone, so that the networks have only to learn what it misses."""
        trend = self.trend = self.trend.clone().requires_grad_()
        nothing = trend.new_zeros(len(sample.size), self.config.horizon // self.config.interval, 1)
        steps = min(self.config.steps, WARM_TREND_STEPS if trend.any() else TREND_STEPS)
        search = torch.optim.LBFGS([trend], max_iter=steps, line_search_fn="strong_wolfe")

        def cost() -> Tensor:
            search.zero_grad()
            total = self.error(sample, nothing) + RIDGE * trend.square().sum()
            total.backward()  # type: ignore[no-untyped-call]
            return total

        search.step(cost)  # type: ignore[no-untyped-call]
        self.trend, self._latest = trend.detach(), None

    def _origin(self, batch: Batch) -> Origin:
        if self._latest is None or self._latest[0] is not batch:
            origin = origin_of(batch, self._shared[0], self.floor, self.typical)
            self._latest = batch, origin
        return self._latest[1]

    def tokens(self, batch: Batch) -> Tensor:
        tokens: Tensor = self.inputs(self._origin(batch).tokens)
        return tokens.clamp(-4, 4)

    def _log_path(self, batch: Batch, decoded: Tensor) -> Float[Tensor, "node horizon outcome"]:
        origin, mechanism = self._origin(batch), self._shared[0]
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
        planned = origin.predictor.diff(dim=1, prepend=torch.zeros_like(origin.predictor[:, :1]))
        growth = growth + nn.functional.pad(planned[..., None], (0, growth.shape[2] - 1))
        predictor = growth.cumsum(1)
        solved = integrate(
            predictor[..., :1].transpose(0, 1),
            origin.level.expand(days, -1),
            batch.neighbours[None],
            origin.mixing[None],
            origin.feedback,
            origin.unbalanced[:, None],
        )
        paths = [torch.cat(list(solved), 1)]
        for outcome, later in enumerate(mechanism.later, 1):
            taken = lagged(outcome_kernel(later.values).float(), paths[0].T).T
            paths.append(predictor[..., outcome] + later.draws["following"].mean() * taken)
        path = torch.stack(paths, -1)
        if period > 1 and days > trained:
            change = path[:, trained - 1 :].diff(dim=1) * fade[trained:]
            path = torch.cat([path[:, :trained], path[:, trained - 1, None] + change.cumsum(1)], 1)
        return origin.anchor[:, None] + path.clamp(-40, 20)

    def outcomes(self, batch: Batch, decoded: Tensor) -> Tensor:
        return self._log_path(batch, decoded).exp()

    def error(self, batch: Batch, decoded: Tensor) -> Tensor:
        """Absolute error in the log of each period's mean, weighted toward the larger counts."""
        predicted = in_periods(self.outcomes(batch, decoded), self.period)
        guess, truth, known = log_means(
            predicted, in_periods(batch.future, self.period), self.floor
        )
        anchor = self._origin(batch).anchor[:, None].exp()
        weight = (anchor / self.typical).sqrt().clamp(max=3) * known
        return masked_mean(((guess - truth) ** 2 + 0.03**2).sqrt(), weight)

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
