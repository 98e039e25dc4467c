from functools import cache

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from model.core.panel import Flows
from model.simulators.tumour import DEATH_VOLUME, CohortSpec, simulate
from model.simulators.tumour.growth import Growth
from model.simulators.tumour.patients import Patients


@cache
def large(gamma, unrelated=False):
    spec = CohortSpec(
        patients=10_000, chemo_gamma=gamma, radio_gamma=gamma, unrelated_assignment=unrelated
    )
    return simulate(spec).panel


class Silence:
    def normal(self, mean, sd, size):
        return np.zeros(size)


def growth_of(volumes, flows):
    same = np.ones(len(volumes))
    patients = Patients(np.array(volumes), same, np.outer(same, [0.01, 0.028, 0.1]), flows)
    return Growth(patients, Silence())


def test_two_days_of_growth_match_a_case_worked_by_hand():
    growth = growth_of([100.0], Flows.none())
    # 100 * (1 + 0.01 * ln(141.3717) - 0.028 * 5 - 0.1 * 2 - 0.01 * 4)
    assert_allclose(growth.advance(np.array([[1, 1]])), [66.95139], rtol=1e-6)
    # Half of the drug is left: 66.95139 * (1 + 0.01 * ln(211.1557) - 0.028 * 2.5)
    assert_allclose(growth.advance(np.array([[0, 0]])), [65.84843], rtol=1e-6)


def test_a_region_gains_the_average_over_its_neighbours():
    flows = Flows(np.array([1, 2]), np.array([0, 0]), np.ones((1, 2)))
    given = np.array([[0, 0], [1, 0], [0, 1]])
    volumes = [10.0, 100.0, 300.0]
    gained = growth_of(volumes, flows).advance(given)
    gained = gained - growth_of(volumes, Flows.none()).advance(given)
    assert_allclose(gained, [((0.05 + 0.1) + (0.06 + 0.3)) / 2, 0, 0])


# The Causal Transformer's simulator, as (value, sd between runs of 2,000 patients).
@pytest.mark.parametrize(
    ("gamma", "day", "mean", "median", "sd"),
    [
        (0, 0, (101, 5), (4.3, 0.5), (220, 6)),
        (0, 15, (2.32, 0.19), (0.018, 0.003), (11.0, 2.4)),
        (0, 30, (0.17, 0.04), (2.1e-4, 0.1e-4), (1.8, 1.0)),
        (0, 59, (0.005, 0.002), (1.9e-6, 0.4e-6), (0.07, 0.06)),
        (5, 15, (2.87, 0.14), (0.67, 0.03), (5.7, 0.3)),
        (5, 30, (1.14, 0.04), (0.33, 0.02), (2.2, 0.1)),
        (5, 59, (0.65, 0.03), (0.17, 0.01), (1.4, 0.2)),
    ],
)
def test_volumes_match_the_reference_simulator(gamma, day, mean, median, sd):
    volumes = large(gamma).values[day]
    for statistic, (expected, spread) in [
        (np.nanmean, mean),
        (np.nanmedian, median),
        (np.nanstd, sd),
    ]:
        assert statistic(volumes) == pytest.approx(expected, abs=3 * spread)


@pytest.mark.parametrize(
    ("gamma", "treated", "dead", "recovered"),
    [(0, (50, 0.3), (0.21, 0.08), (38, 0.7)), (5, (14.1, 0.2), (0.14, 0.02), (3.2, 0.5))],
)
def test_treatments_and_endings_match_the_reference_simulator(gamma, treated, dead, recovered):
    panel = large(gamma)
    volumes = panel.values[..., 0]
    shares = panel.calendar[1:][np.isfinite(volumes[1:])].mean(axis=0)
    assert not panel.calendar[0].any()
    assert 100 * shares == pytest.approx([treated[0]] * 2, abs=3 * treated[1])
    died = (volumes == np.float32(DEATH_VOLUME)).any(axis=0)
    assert 100 * died.mean() == pytest.approx(dead[0], abs=0.12)  # Three sds of so rare a count.
    assert 100 * (volumes == 0).any(axis=0).mean() == pytest.approx(
        recovered[0], abs=3 * recovered[1]
    )


@pytest.mark.parametrize(
    ("gamma", "expected"),
    [
        (0, [1.75, 2.71, 3.39, 3.92, 4.32, 4.64, 4.89]),
        (5, [1.8, 2.84, 3.42, 3.8, 4.05, 4.22, 4.35]),
    ],
)
def test_the_last_value_forecast_scores_as_on_the_reference_simulator(gamma, expected):
    # One cohort of 10,000 varies by 2%, so ten are pooled.
    specs = (
        CohortSpec(seed=seed, patients=10_000, chemo_gamma=gamma, radio_gamma=gamma)
        for seed in range(10)
    )
    volumes = np.concatenate([simulate(spec).panel.values for spec in specs], axis=1)
    errors = [np.sqrt(np.nanmean((volumes[h:] - volumes[:-h]) ** 2)) for h in range(1, 8)]
    assert_allclose(100 * np.array(errors) / DEATH_VOLUME, expected, rtol=0.04)


def test_size_decides_treatment_unless_assignment_is_unrelated():
    def correlation(panel):
        alive = np.isfinite(panel.values[1:, :, 0])
        return np.corrcoef(np.cbrt(panel.values[1:, :, 0][alive]), panel.calendar[1:, :, 0][alive])

    assert 0.2 < correlation(large(4))[0, 1] < 0.27
    assert abs(correlation(large(4, unrelated=True))[0, 1]) < 0.05


@pytest.mark.parametrize("regions", [1, 5])
def test_replaying_the_factual_calendar_gives_the_records(regions):
    cohort = simulate(CohortSpec(seed=3, patients=40, regions=regions))
    recorded = cohort.panel.values
    running = (recorded > 0) & (recorded < DEATH_VOLUME - 0.01)
    replayed = cohort.replay(cohort.panel.held(70))[:60]
    assert_allclose(replayed[running], recorded[running], rtol=1e-6)


def test_a_dose_first_moves_the_next_days_volume_and_only_in_its_patient():
    cohort = simulate(CohortSpec(patients=3, regions=5))
    untreated = np.zeros((10, 15, 2))
    treated = untreated.copy()
    treated[4, 6, 0] = 1
    moved = (cohort.replay(treated) != cohort.replay(untreated))[..., 0]
    assert_array_equal(moved.any(axis=1), np.arange(10) >= 5)
    assert_array_equal(moved.any(axis=0), np.arange(15) // 5 == 1)


@pytest.mark.parametrize(("regions", "fewest", "most"), [(15, 22, 45), (5, 6, 10), (2, 1, 1)])
def test_each_patient_has_a_graph_of_the_published_size(regions, fewest, most):
    panel = simulate(CohortSpec(patients=300, regions=regions, days=2)).panel
    patient = panel.system_index[panel.flows.destination]
    assert_array_equal(panel.system_index[panel.flows.origin], patient)
    edges = np.bincount(patient) / 2
    assert (edges.min(), edges.max()) == (fewest, most)
