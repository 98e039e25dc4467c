from dataclasses import replace
from datetime import date

import pytest

from model.core.errors import InvalidInput
from model.core.options import TrainingOptions
from model.simulators.epidemic import WorldSpec, simulate
from model.training.plan import check


def test_cases_lead_however_outcomes_are_typed(small_world):
    assert check(small_world.panel, TrainingOptions()) == ("cases", "deaths")
    assert check(small_world.panel, TrainingOptions(outcomes=["Deaths", " cases"])) == (
        "cases",
        "deaths",
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"outcomes": ["case"]}, "Did you mean 'cases'"),
        ({"until": date(2000, 1, 1)}, "Choose `until` from 2021-02-13 to"),
        ({"directions": {"mask": "decrease"}}, "Did you mean 'masks'"),
        ({"directions": {"masks": "decrease"}, "method": "tcfimt"}, "Only `cagode`"),
    ],
)
def test_bad_options_are_refused_with_the_fix(small_world, options, message):
    with pytest.raises(InvalidInput, match=message):
        check(small_world.panel, TrainingOptions(**options))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda p: replace(p, running_totals=("cases",)), "running total"),
        (lambda p: replace(p, values=-p.values), "count or an amount"),
        (lambda p: replace(p, population=0 * p.population + 2), "above the population"),
        (lambda p: replace(p, columns=("a", "b")), "predict in `outcomes`: a, b"),
        (lambda p: p.with_policies([]), "no policies"),
        (lambda p: p.head(10), "days of data, and there are 10"),
    ],
)
def test_data_that_cannot_be_learned_from_are_refused(small_world, change, message):
    with pytest.raises(InvalidInput, match=message):
        check(change(small_world.panel), TrainingOptions())


def test_all_pairs_of_many_regions_are_refused():
    panel = simulate(WorldSpec(seed=0, regions=200, days=60)).panel
    with pytest.raises(InvalidInput, match="Use `cagode`"):
        check(panel, TrainingOptions(method="cagode-paper"))
