"""The tumour benchmark's test: one dose of one therapy, on each of the coming days in turn.

At an origin t a method sees volumes through day t, and day t keeps its factual treatment. With
`days` ahead, the plans dose on one of days t + 1 to t + `days`, and are judged by the volume on day
t + `days` + 1. The Causal Transformer calls that horizon `days` + 1, and TCFimt calls it `days`.
"""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Float

from benchmarks.predictors import Predict, replay_of
from model.core.panel import Panel
from model.simulators.tumour import DEATH_VOLUME, Cohort

TIE = 0.001
"""Volumes this close, in cm³, tie."""
ORIGINS = {**dict.fromkeys(range(10), 1), **dict.fromkeys(range(13, 59, 7), 7)}
"""Origins, each with the number of days that it stands for. The large errors all come early."""

Volumes = Float[np.ndarray, "origin dose_day therapy day region"]


def plan_volumes(predict: Predict, panel: Panel, days: int) -> Volumes:
    """Volumes on days t + 2 onwards, for every origin and plan."""
    volumes = []
    for origin in ORIGINS:
        history = panel.head(origin + 1)
        plans = np.zeros((days, 2, origin + days + 2, *panel.calendar.shape[1:]), np.float32)
        plans[:, :, : origin + 1] = history.calendar
        for day, therapy in np.ndindex(days, 2):
            plans[day, therapy, origin + 1 + day, :, therapy] = 1
        predicted = predict(history, list(np.concatenate(plans)))
        volumes.append(predicted[:, 1:].reshape(days, 2, days, -1))
    return np.stack(volumes)


@dataclass(frozen=True, eq=False)
class SlidingTest:
    truth: Volumes
    weight: Float[np.ndarray, "origin region"]
    """Zero where the record had ended."""

    @classmethod
    def of(cls, cohort: Cohort, days: int) -> "SlidingTest":
        seen = cohort.panel.values[list(ORIGINS), :, 0]
        running = (seen > 0) & (seen < np.float32(DEATH_VOLUME))
        weight = running * np.array(list(ORIGINS.values()))[:, None]
        return cls(plan_volumes(replay_of(cohort), cohort.panel, days), weight)

    def rmse(self, predicted: Volumes, days: int) -> float:
        """As a percentage of the lethal volume."""
        truth = _final(self.truth, days)
        # The reference drops a branch whose volume fell to zero before its last day.
        before = self.truth[:, :days, :, days - 2]
        weight = self.weight[:, None, None] * (before > 0)
        squares = np.where(weight > 0, _final(predicted, days) - truth, 0) ** 2
        return float(100 * np.sqrt(np.average(squares, weights=weight)) / DEATH_VOLUME)

    def accuracy(self, predicted: Volumes, days: int) -> tuple[float, float]:
        """How often the plan predicted best has the true best therapy, and its day as well."""
        chosen = _by_plan(predicted, days).argmin(axis=1)
        best, clear_therapy, clear_plan = self._best(days)
        return (
            float(np.average(chosen % 2 == best % 2, weights=clear_therapy)),
            float(np.average(chosen == best, weights=clear_plan)),
        )

    def constant_accuracy(self, days: int) -> tuple[float, float]:
        """Of the one therapy, and the one plan, that are most often best."""
        best, clear_therapy, clear_plan = (part.ravel() for part in self._best(days))
        return (
            float(np.bincount(best % 2, clear_therapy).max() / clear_therapy.sum()),
            float(np.bincount(best, clear_plan).max() / clear_plan.sum()),
        )

    def _best(self, days: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The true best plan, and the weights with ties of therapy, and of plan, left out."""
        plans = _by_plan(self.truth, days)
        chemo, radio = plans[:, 0::2].min(axis=1), plans[:, 1::2].min(axis=1)
        ranked = np.sort(plans, axis=1)
        return (
            plans.argmin(axis=1),
            self.weight * (np.abs(chemo - radio) > TIE),
            self.weight * (ranked[:, 1] - ranked[:, 0] > TIE),
        )


def _final(volumes: Volumes, days: int) -> Float[np.ndarray, "origin dose_day therapy region"]:
    return volumes[:, :days, :, days - 1]


def _by_plan(volumes: Volumes, days: int) -> Float[np.ndarray, "origin plan region"]:
    return _final(volumes, days).reshape(len(volumes), 2 * days, -1)
