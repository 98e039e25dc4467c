"""Patients: how large their tumours start, how they respond, and which regions touch."""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Float
from scipy.special import ndtr, ndtri

from model.core.panel import Flows
from model.simulators.tumour.spec import CohortSpec

_STAGES = np.array(
    [
        # Weight; mean and sd of the log diameter; largest diameter in cm.
        [1432, 1.72, 4.70, 5],
        [128, 1.96, 1.63, 13],
        [1306, 1.91, 9.40, 13],
        [7248, 2.76, 6.87, 13],
        [12840, 3.86, 8.82, 13],
    ]
)
_SMALLEST_DIAMETER = 0.3
_ALPHA, _ALPHA_SD = 0.0398, 0.168
_RHO, _RHO_SD = 7e-5, 7.23e-3
_CORRELATION = 0.87
_BETA_C, _BETA_C_SD = 0.028, 0.0007

PerRegion = Float[np.ndarray, " region"]


@dataclass(frozen=True, eq=False)
class Patients:
    """One item a region. The regions of a patient differ only in their first volume."""

    first_volume: PerRegion
    type: PerRegion
    parameters: Float[np.ndarray, "region 3"]
    """The rate of growth, and the responses to chemotherapy and to radiotherapy."""
    flows: Flows


def volume_of(diameter: np.ndarray) -> np.ndarray:
    return np.asarray(np.pi * diameter**3 / 6)


def diameter_of(volume: np.ndarray) -> np.ndarray:
    return np.asarray(np.cbrt(6 * volume / np.pi))


def draw_patients(spec: CohortSpec) -> Patients:
    rng, count = spec.stream("patients"), spec.patients
    stages = rng.choice(_STAGES, count, p=_STAGES[:, 0] / _STAGES[:, 0].sum())
    _, mean, sd, largest = np.repeat(stages, spec.regions, axis=0).T
    low, high = (ndtr((np.log(bound) - mean) / sd) for bound in (_SMALLEST_DIAMETER, largest))
    diameter = np.exp(mean + sd * ndtri(rng.uniform(low, high)))

    kind = rng.integers(1, 4, count)
    alpha, rho = _positive_alpha_and_rho(count, rng)
    alpha += (kind == 1) * _ALPHA / 10
    beta_c = rng.normal(_BETA_C, _BETA_C_SD, count) + (kind == 3) * _BETA_C / 10
    parameters = np.stack([rho, beta_c, alpha], axis=1).repeat(spec.regions, axis=0)
    return Patients(volume_of(diameter), kind.repeat(spec.regions), parameters, _neighbours(spec))


def _positive_alpha_and_rho(count: int, rng: np.random.Generator) -> np.ndarray:
    shared = _CORRELATION * _ALPHA_SD * _RHO_SD
    covariance = [[_ALPHA_SD**2, shared], [shared, _RHO_SD**2]]
    kept = np.zeros((0, 2))
    while len(kept) < count:
        drawn = rng.multivariate_normal([_ALPHA, _RHO], covariance, count, method="cholesky")
        kept = np.concatenate([kept, drawn[(drawn > 0).all(axis=1)]])
    return kept[:count].T


def _neighbours(spec: CohortSpec) -> Flows:
    """Undirected edges chosen uniformly: 22 to 45 among 15 regions, and 6 to 10 among 5."""
    if spec.regions == 1:
        return Flows.none()
    rng, size = spec.stream("neighbours"), spec.regions
    first, second = np.triu_indices(size, 1)
    fewest, most = np.minimum([round(1.6 * size - 2), 3 * size], len(first))
    ranks = rng.permuted(np.tile(np.arange(len(first)), (spec.patients, 1)), axis=1)
    patient, pair = np.nonzero(ranks < rng.integers(fewest, most + 1, (spec.patients, 1)))
    ends = patient * size + np.stack([first[pair], second[pair]])
    origin, destination = np.concatenate([ends, ends[::-1]], axis=1)
    order = np.lexsort((origin, destination))
    return Flows(origin[order], destination[order], np.ones((1, len(order)), np.float32))
