"""Small simulated datasets, and a really trained model of each for every method."""

from dataclasses import replace
from functools import cache
from typing import get_args

import pytest

from model.core.options import Method, TrainingOptions
from model.simulators import epidemic, policy, tumour


@pytest.fixture(scope="session")
def small_world():
    spec = epidemic.WorldSpec(seed=3, regions=6, days=140, policies=3, missing=0.05, backlogs=0.02)
    return epidemic.simulate(spec)


@pytest.fixture(scope="session")
def small_panels(small_world):
    weekly = epidemic.WorldSpec(seed=4, regions=5, days=280, policies=3, step="week", missing=0.05)
    laws = policy.PolicySpec(regions=10, steps=104, step="week", spillover=0.3, missing=0.05)
    cohort = tumour.CohortSpec(seed=5, patients=24, regions=2, days=30)
    return {
        "daily": small_world.panel,
        "weekly": epidemic.simulate(weekly).panel,
        "level": replace(policy.simulate(laws).panel, columns=("deaths",)),
        "cohort": tumour.simulate(cohort).panel,
    }


@pytest.fixture(scope="session")
def quick_model(small_panels):
    """`quick_model(method, kind)` trains on `small_panels[kind]`, once a session."""
    # Imported here so that tests without a model do not wait for torch.
    from model.training.train import train

    @cache
    def fit(method, kind):
        outcomes = ("volume",) if kind == "cohort" else None
        options = TrainingOptions(method=method, outcomes=outcomes, effort="quick")
        return train(small_panels[kind], options)

    return lambda method="cagode", kind="daily": fit(method, kind)


@pytest.fixture(scope="session", params=get_args(Method))
def method(request):
    return request.param


@pytest.fixture(scope="session")
def trained(quick_model, method):
    """Each method in turn, trained on `small_world`."""
    return quick_model(method)
