"""Choosing the dynamics and the links from the data."""

from dataclasses import replace

import numpy as np
import pytest

from model.core.errors import InvalidInput
from model.core.options import TrainingOptions
from model.simulators import epidemic
from model.simulators.policy import PolicySpec, simulate
from model.training.choice import link_of
from model.training.plan import spec_of


def dynamics(panel, name=None, **options):
    if name:
        panel = replace(panel, columns=(name, *panel.columns[1:]), kinds={name: "count"})
    return spec_of(panel, TrainingOptions(outcomes=panel.columns[:1], **options)).dynamics


@pytest.mark.parametrize("kind", ["daily", "weekly", "cohort"])
@pytest.mark.parametrize("name", ["cases", "positives"])
def test_epidemics_and_tumours_are_contagion_under_any_name(small_panels, kind, name):
    assert dynamics(small_panels[kind], name) == "contagion"


def test_a_small_epidemic_of_few_deaths_is_contagion():
    panel = epidemic.simulate(epidemic.WorldSpec(seed=1, regions=3, days=100)).panel
    assert dynamics(replace(panel, values=panel.values[..., ::-1]), "lost") == "contagion"


@pytest.mark.parametrize(("step", "steps"), [("day", 400), ("week", 150), ("month", 30)])
def test_levels_that_only_wander_are_persistence(step, steps):
    panel = simulate(PolicySpec(step=step, steps=steps, regions=10)).panel
    assert dynamics(panel, "claims") == "persistence"


def test_one_crisis_does_not_make_an_epidemic():
    panel = simulate(PolicySpec(step="week", steps=200, regions=10)).panel
    crisis = 1 + 12 * np.exp(-(np.arange(200) - 90) / 6) * (np.arange(200) >= 90)
    assert (
        dynamics(replace(panel, values=panel.values * crisis[:, None, None]), "claims")
        == "persistence"
    )


def test_years_of_level_deaths_are_persistence():
    panel = simulate(PolicySpec(step="week", steps=200, regions=10)).panel
    assert dynamics(panel, "deaths") == "persistence"


def test_the_choice_can_be_overruled_where_the_data_allow(small_panels):
    assert dynamics(small_panels["weekly"], dynamics="persistence") == "persistence"
    yearly = simulate(PolicySpec()).panel
    for options in ({"dynamics": "contagion"}, {"method": "tcfimt"}):
        with pytest.raises(InvalidInput, match="a year is too long a step"):
            dynamics(yearly, **options)


def test_an_outcome_of_unknown_kind_is_asked_about():
    with pytest.raises(InvalidInput, match="`kinds`"):
        dynamics(replace(simulate(PolicySpec()).panel, columns=("y",)))


@pytest.mark.parametrize(
    ("outcome", "offset", "kind", "link"),
    [
        ("smoking_rate", 0, "rate", "log"),
        ("wage_growth_rate", 0, "rate", "identity"),
        ("wage_growth_rate", 12, "rate", "identity"),
        ("wage_growth_rate", 0, "count", "identity"),
        ("overdoses", 0, "count", "log"),
        ("overdoses", 0, "rate", "log"),
    ],
)
def test_the_link_is_the_one_that_made_the_data(outcome, offset, kind, link):
    values = simulate(PolicySpec(outcome=outcome)).panel.values[..., 0] + offset
    assert link_of(values, kind)[0] == link_of(values * 1000, kind)[0] == link
