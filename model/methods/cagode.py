"""The default method: CAG-ODE forecasts the baseline and the edges, a response gives the ratio."""

from dataclasses import replace
from functools import cached_property

import numpy as np
import torch
from cachetools import LRUCache
from jaxtyping import Float, Int
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from model.baselines.growth_scale import GrowthScale
from model.compute.device import numbers_at_once, sent
from model.compute.run import Run
from model.compute.stack import Stack
from model.core.axes import Calendar, Index
from model.core.graph import MIXED, graph_of
from model.core.grid import WEEK
from model.core.panel import Panel
from model.core.series import by_day, fading_sum, level_of, sizes_of
from model.core.spec import Spec
from model.effects.contagion.dynamics import MOST_LOG_RATIO, carry
from model.effects.contagion.fit import fit_response
from model.effects.contagion.pushes import Pushes
from model.effects.contagion.records import shares_and_openness
from model.effects.contagion.response import Response
from model.effects.contagion.terms import LAGS, convolution
from model.effects.contagion.variety import variety_of
from model.methods.base import Method
from model.methods.outlook import Outlook, Solved
from model.networks.cagode.config import config_of
from model.networks.cagode.network import CagOde
from model.networks.common.layers import in_periods
from model.networks.common.windows import Windows

Edges = tuple[Int[Tensor, "*graph region slot"], Float[Tensor, "*graph region slot"]]
"""Neighbours, and the mixing with them."""


class Responsive(Method):
    def __init__(self, spec: Spec) -> None:
        config, response = config_of(spec), Response(spec)
        self.ensemble = [
            CagOde(spec, config, GrowthScale(spec, config, response)) for _ in range(config.members)
        ]
        super().__init__(spec, self.ensemble, config.horizon // spec.step_days)
        self.response = response

    def fit_response(self, panel: Panel, run: Run) -> None:
        # Its matrices are small and in double precision, which suits the CPU.
        fit_response(self.response.cpu(), by_day(panel), self.spec, run.tick)
        self.response.to(self.device)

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

    def training_windows(self, panel: Panel) -> Windows:
        return self.new_outlook(panel).windows

    def new_outlook(self, history: Panel) -> "Responses":
        return Responses(self, history)


class Responses(Outlook):
    """It works in days, whatever the data's step."""

    def __init__(self, method: Responsive, history: Panel) -> None:
        super().__init__(history, method.spread, method.horizon)
        self._ensemble, self._response = method.ensemble, method.response
        self._panel = by_day(history)
        self._lead, self._sizes = (
            self._panel.series(self.spec.outcomes[:1])[..., 0],
            sizes_of(history),
        )
        self._variety = variety_of(self._response, self._panel, self.spec)
        self._feedback = self._response.feedback()
        self._edges: LRUCache[int, Edges] = LRUCache(256)
        self._levels: Float[Tensor, "day region"] | None = None

    def _held(self, days: int) -> Calendar:
        """In multiples of each policy's usual level."""
        step_days = self.spec.step_days
        calendar = self.spec.relative(self.history.held(-(-days // step_days)))
        return calendar if step_days == 1 else calendar.repeat(step_days, axis=0)[:days]

    @cached_property
    def _pushes(self) -> Pushes:
        return Pushes(self._response, self.spec, self._held(self._panel.steps + 1), self._variety)

    @cached_property
    def _windows(self) -> Windows:
        kept = np.exp(-1 / float(self._response.lead["waning_days"]))
        depleted = fading_sum(level_of(self._lead, 1) / self._sizes, kept).astype(np.float32)
        windows = Windows.of(self._panel, self.spec, self._ensemble[0])
        return replace(windows, known={"depleted": depleted})

    @cached_property
    def windows(self) -> Windows:
        """Within the history, with what the response says of it."""
        push = self._mean_push(0, self._panel.steps).cpu().numpy()
        return replace(self._windows, known=self._windows.known | {"push": push})

    def _mean_push(self, start: int, stop: int) -> Float[Tensor, "day region"]:
        calendar = self._held(stop)
        push = self._response.mean_push(calendar, self._variety.mean(-1), max(0, start))
        return torch.cat([push[:1].expand(max(0, -start), -1), push])

    def forecast(self, steps: int) -> Tensor:
        origin, days = self._panel.steps, steps * self.spec.step_days
        batch = self._windows.at(origin, days)
        push = self._mean_push(origin - batch.history, origin + days).T
        batch = replace(batch, known=batch.known | {"push": push})
        paths = torch.stack([member.predict(batch, None) for member in self._ensemble])
        return in_periods(paths.log().mean(0).exp(), self.spec.step_days).mean(2).transpose(0, 1)

    def _edges_from(self, origin: int) -> Edges:
        """As the network expects them from that day on."""
        if origin not in self._edges:
            network = self._ensemble[0]
            batch = self.windows.at(origin, network.horizon)
            learned = network.predict_flows(batch).mean(1)
            # Edges too weak for the network to keep stay as they were.
            graph = graph_of(self._panel, MIXED, origin)
            flows = sent(graph.usual, self.device)
            flows[:, : learned.shape[1]] = learned
            mixing = self._response.mixing(*shares_and_openness(flows, batch.size))
            self._edges[origin] = sent(graph.neighbours, self.device), mixing
        return self._edges[origin]

    def _stacked_edges(self, first: Index) -> Edges:
        # Edges change slowly, so one encoding serves every start within a week.
        weeks = np.maximum(1, np.minimum(first, self._panel.steps) // WEEK * WEEK)
        origins, which = np.unique(weeks, return_inverse=True)
        neighbours, mixing = (
            pad_sequence([x.T for x in parts], batch_first=True).mT[sent(which, self.device)]
            for parts in zip(*map(self._edges_from, origins.tolist()), strict=True)
        )
        return neighbours, mixing

    def _level(self, day: Int[np.ndarray, "day alternative"]) -> Float[Tensor, "day node"]:
        """The baseline's lead outcome per head, against its typical level."""
        step_days, stop = self.spec.step_days, int(day.max()) + 1
        if self._levels is None or len(self._levels) < stop:
            past = level_of(self._lead, self.spec.period_days)
            ahead = self.centre(max(0, -((len(past) - stop) // step_days)))
            level = np.concatenate([past, ahead[..., 0].repeat(step_days, axis=0)]) / self._sizes
            level = np.maximum(level / float(self._response.lead.typical_rate), 1e-18)
            self._levels = sent(level.astype(np.float32), self.device)
        return self._levels.index_select(0, sent(day.ravel(), self.device)).view(len(day), -1)

    def log_ratio(self, stack: Stack) -> Solved:
        step_days = self.spec.step_days
        first, days = stack.first * step_days, stack.days * step_days
        day = np.clip(first + np.arange(-LAGS, days)[:, None], 0, stack.stop * step_days - 1)
        level, ratio = self._level(day), self._pushes(stack)
        lead = ratio[0]
        solved = carry(lead, level[LAGS:], *self._stacked_edges(first), self._feedback)
        for pushed, carried in zip(lead, solved, strict=True):
            pushed.copy_(carried)
        # Some nodes at a time, which keeps the temporaries of a large graph in the cache.
        nodes = max(1, numbers_at_once(self.device) // lead[:, 0].numel())
        for part, its_level in zip(
            torch.split(ratio, nodes, 2), torch.split(level, nodes, 1), strict=True
        ):
            self._follow(part, its_level)
        ratio = torch.unflatten(ratio, 2, (len(stack), -1))
        return ratio if step_days == 1 else in_periods(ratio, step_days).mean(2)

    def _follow(
        self,
        ratio: Float[Tensor, "outcome day node draw"],
        level: Float[Tensor, "lag_then_day node"],
    ) -> None:
        """Add to each later outcome's push what it takes from the lagged lead."""
        for outcome, later in enumerate(ratio[1:], 1):
            lagged = convolution(self._pushes.kernels[outcome], len(level))[LAGS:]
            extra = ratio[0].exp().sub_(1).mul_(level[LAGS:, :, None]).flatten(1)
            usual = (lagged @ level)[..., None] + 1e-3
            followed = (
                (lagged[:, LAGS:] @ extra).view_as(later).div_(usual).add_(1).clamp_(min=1e-6)
            )
            later.addcmul_(followed.log_(), self._response.following(outcome))
            later.clamp_(-MOST_LOG_RATIO, MOST_LOG_RATIO)
