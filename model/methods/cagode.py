"""The default method: CAG-ODE forecasts the baseline and the edges, a response gives the ratio."""

from dataclasses import dataclass, replace

import numpy as np
import torch
from jaxtyping import Float
from scipy.signal import lfilter
from torch import Tensor

from model.axes import Calendar
from model.data.panel import Panel
from model.graph import MIXED, graph_of
from model.learning.run import Run
from model.learning.windows import Windows
from model.methods.base import Context, Method
from model.networks.cagode import CagOde
from model.networks.config import config_of
from model.networks.growth_scale import GrowthScale
from model.networks.layers import in_periods
from model.response.dynamics import MOST_LOG_RATIO, carry
from model.response.fit import fit_response
from model.response.records import shares_and_openness
from model.response.response import Response
from model.response.terms import LAGS, convolution
from model.response.variety import variety_of
from model.series import WEEK, by_day, level_of, sizes_of
from model.spec import Spec


@dataclass(frozen=True, eq=False)
class Past:
    """A history by day, as the response reads it."""

    panel: Panel
    variety: Float[Tensor, "region policy draw"]
    level: Float[np.ndarray, "day region"]
    """Of the lead outcome, per head."""


class Responsive(Method):
    def __init__(self, spec: Spec) -> None:
        config, response = config_of(spec), Response(spec)
        members = [
            CagOde(spec, config, GrowthScale(spec, config, response)) for _ in range(config.members)
        ]
        super().__init__(spec, members, config.horizon // spec.step_days)
        self.response = response

    def fit_response(self, panel: Panel, run: Run) -> None:
        # Its matrices are small and in double precision, which suits the CPU.
        device = self.response.signs.device
        fit_response(self.response.cpu(), by_day(panel), self.spec, run.tick)
        self.response.to(device)

    def fit(self, panel: Panel, run: Run, warm: bool) -> None:
        with run.part("policy response", 0.15):
            if not run.restore(self.response):
                self.fit_response(panel, run)
                run.keep(self.response)
        with run.part("forecast", 0.85):
            super().fit(panel, run, warm)

    def lag_days(self) -> dict[str, float]:
        """The mean delay from a switch to its effect on each outcome."""
        lags = [self.response.parameters_of(i).mean_lag() for i in range(len(self.outcomes))]
        totals = [lags[0], *(lags[0] + lag for lag in lags[1:])]
        return {outcome: round(lag, 1) for outcome, lag in zip(self.outcomes, totals, strict=True)}

    def _past(self, context: Context) -> Past:
        if "past" not in context.kept:
            panel = by_day(context.history)
            lead = level_of(panel.series(self.outcomes[:1])[..., 0], self.spec.period_days)
            variety = variety_of(self.response, panel, self.spec)
            context.kept["past"] = Past(panel, variety, lead / sizes_of(panel))
        past: Past = context.kept["past"]
        return past

    def _windows(self, past: Past, days: int) -> Windows:
        panel, response = past.panel, self.response
        calendar = panel.held(panel.steps + days)
        kept = np.exp(-1 / float(response.lead["waning_days"]))
        daily = level_of(panel.series(self.outcomes[:1])[..., 0], 1) / sizes_of(panel)
        depleted = lfilter([1], [1, -kept], np.pad(daily, ((0, days), (0, 0))), axis=0)
        known = {
            "push": response.mean_push(self.spec.relative(calendar), past.variety.mean(-1))
            .cpu()
            .numpy(),
            "depleted": depleted.astype(np.float32),
        }
        windows = Windows.of(panel, self.spec, self.members[0])
        return replace(windows, calendar=calendar, known=known)

    def training_windows(self, panel: Panel) -> Windows:
        return self._windows(self._past(self.context(panel)), 0)

    def forecast(self, context: Context, steps: int) -> Tensor:
        past, step_days = self._past(context), self.spec.step_days
        origin, days = past.panel.steps, steps * step_days
        batch = self._windows(past, days).at(origin, days)
        paths = torch.stack([member.predict(batch, None) for member in self.members])
        return in_periods(paths.log().mean(0).exp(), step_days).mean(2).transpose(0, 1)

    def _edges(self, context: Context, first: int) -> tuple[Tensor, Tensor]:
        """Neighbours, and the mixing with them that the network expects from day `first` on."""
        past, network = self._past(context), self.members[0]
        assert isinstance(network, CagOde)
        # Edges change slowly, so one encoding serves every start within a week.
        origin = max(1, min(first, past.panel.steps) // WEEK * WEEK)
        if ("edges", origin) not in context.kept:
            if "windows" not in context.kept:
                context.kept["windows"] = self._windows(past, 0)
            batch = context.kept["windows"].at(origin, network.horizon)
            learned = network.predict_flows(batch).mean(1)
            # Edges too weak for the network to keep stay as they were.
            graph = graph_of(past.panel, MIXED, origin)
            flows = torch.from_numpy(graph.usual).to(learned)
            flows[:, : learned.shape[1]] = learned
            mixing = self.response.mixing(*shares_and_openness(flows, batch.size))
            context.kept["edges", origin] = (
                torch.from_numpy(graph.neighbours).to(flows.device),
                mixing,
            )
        edges: tuple[Tensor, Tensor] = context.kept["edges", origin]
        return edges

    def _level(self, context: Context, start: int, end: int) -> Float[Tensor, "day region"]:
        """The baseline's lead outcome against its typical level; `start` may be negative."""
        past, step_days = self._past(context), self.spec.step_days
        level, ahead = past.level, -((past.panel.steps - end) // step_days)
        if ahead > 0:
            centre = self.centre(context, ahead)[..., 0].repeat(step_days, axis=0)
            level = np.concatenate([level, centre / sizes_of(past.panel)])
        level = level[np.maximum(np.arange(start, end), 0)] / float(self.response.lead.typical_rate)
        return torch.from_numpy(np.maximum(level, 1e-18)).to(self.response.coefficients)

    def log_ratio(
        self, context: Context, baseline: Calendar, edited: Calendar, first: int
    ) -> Tensor:
        response, step_days = self.response, self.spec.step_days
        baseline, edited = self.spec.relative(baseline), self.spec.relative(edited)
        if step_days > 1:
            baseline, edited = (c.repeat(step_days, axis=0) for c in (baseline, edited))
        first, days = first * step_days, len(edited) - first * step_days
        pushes = response.pushes(baseline, edited, first, self._past(context).variety)
        level = self._level(context, first - LAGS, first + days)
        lead = carry(pushes[0], level[LAGS:], *self._edges(context, first), response.feedback())
        ratios = [lead]
        if len(pushes) > 1:
            extra = lead.exp().sub_(1).mul_(level[LAGS:, :, None]).flatten(1)
        for outcome, push in enumerate(pushes[1:], 1):
            lagged = convolution(response.parameters_of(outcome).kernel().float(), LAGS + days)[
                LAGS:
            ]
            usual = (lagged @ level)[..., None] + 1e-3
            followed = (lagged[:, LAGS:] @ extra).view_as(lead).div_(usual).add_(1).clamp_(min=1e-6)
            ratios.append(push.addcmul_(followed.log_(), response.following(outcome)))
        ratio = torch.stack(ratios).clamp_(-MOST_LOG_RATIO, MOST_LOG_RATIO)
        return ratio if step_days == 1 else in_periods(ratio, step_days).mean(2)
