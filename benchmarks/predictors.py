"""Ways to predict tumour volumes: the methods, and the yardsticks that stand beside them."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from jaxtyping import Float
from scipy.special import softmax

from model.compute.run import Run
from model.core.axes import Calendar
from model.core.options import TrainingOptions
from model.core.panel import Panel
from model.core.spec import Spec
from model.methods.method import Method
from model.networks.common.ensemble import Sampled
from model.simulators.tumour import Cohort, CohortSpec
from model.simulators.tumour.growth import NOISE_SD, concentration_after, drivers
from model.simulators.tumour.patients import draw_patients
from model.training.plan import spec_of

Predict = Callable[[Panel, Sequence[Calendar]], Float[np.ndarray, "calendar day region"]]
"""From a history and calendars to the volumes after the history's last day."""


def spec_for(panel: Panel, method: str, seed: int, changes: dict[str, float]) -> Spec:
    options = {"method": method, "outcomes": ["volume"], "seed": seed}
    spec = spec_of(panel, TrainingOptions.model_validate(options))
    return spec.model_copy(update={"changes": changes})


def after_fitting(method: Method, panel: Panel) -> Predict:
    """One fit, without the refit and the card of a full training."""
    method.fit(panel, Run(), warm=False)

    @torch.no_grad()
    def path(history: Panel, calendar: Calendar) -> np.ndarray:
        if not isinstance(method.baseline.ensemble, Sampled):
            return method.predict(history, calendar)
        # Networks on z-scores can predict zero, so their own output is fairer than a ratio.
        windows = method.baseline.training_windows(history)
        batch = windows.under(windows.at(history.steps, len(calendar) - history.steps), calendar)
        return (
            method.baseline.members[0]
            .predict(batch, None)
            .clamp(min=0)
            .transpose(0, 1)
            .cpu()
            .numpy()
        )

    return lambda history, calendars: np.stack([path(history, c)[..., 0] for c in calendars])


def last_value(history: Panel, calendars: Sequence[Calendar]) -> np.ndarray:
    days = len(calendars[0]) - history.steps
    return np.tile(history.values[-1, :, 0], (len(calendars), days, 1))


def replay_of(cohort: Cohort) -> Predict:
    return lambda history, calendars: np.stack(
        [cohort.replay(calendar)[history.steps :, :, 0] for calendar in calendars]
    )


def true_equations(history: Panel, calendars: Sequence[Calendar]) -> np.ndarray:
    """The single-region simulator, with each patient's parameters at their posterior mean.

    It knows all but those parameters and the noise to come, so no method can do much better.
    """
    volumes = np.nan_to_num(history.values[..., 0].astype(np.float64)) + 1e-30
    concentration, products = np.zeros(volumes.shape[1]), np.zeros((volumes.shape[1], 4, 4))
    for given, today, tomorrow in zip(history.calendar, volumes, volumes[1:], strict=False):
        concentration = concentration_after(concentration, given)
        row = np.column_stack([drivers(today, concentration, given), 1 - tomorrow / today])
        products += row[:, :, None] * row[:, None]
    prior = draw_patients(CohortSpec(patients=3000)).parameters
    padded = np.column_stack([prior, np.ones(len(prior))])
    squared_misses = np.einsum("rij,pi,pj->rp", products, padded, padded, optimize="optimal")
    parameters = softmax(-squared_misses / (2 * NOISE_SD**2), axis=1) @ prior

    def path(calendar: Calendar) -> list[np.ndarray]:
        days, drug = [volumes[-1]], concentration
        for given in calendar[history.steps - 1 : -1]:
            drug = concentration_after(drug, given)
            rate = np.vecdot(parameters, drivers(days[-1], drug, given))
            days.append(days[-1] * np.maximum(0, 1 + rate))
        return days[1:]

    return np.array([path(calendar) for calendar in calendars])
