"""The laws of the contract, on a really trained model of every method."""

from dataclasses import dataclass, replace
from datetime import timedelta
from typing import get_args

import numpy as np
import orjson
import polars as pl
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from model.core.options import Method
from model.core.panel import Flows, Panel
from model.core.spans import Spans
from model.core.trained import Trained
from model.ingest.export import write_folder
from model.ingest.read import read_folder
from model.reports.assemble import assemble
from model.reports.export import table
from model.reports.tables.rows import totals
from model.scenarios.numbers.totals import OVERALL
from model.scenarios.request import Scenario
from model.scenarios.resolve import resolve
from model.scenarios.trajectories import Trajectories, compute, roll_out
from model.training import checkpoint

BASELINE, SCENARIO, EFFECT = range(3)
ROUNDING = 1e-4

SUBJECTS = [
    *(f"{method} daily" for method in get_args(Method)),
    "cagode weekly",
    "cagode level",
    "cagode cohort",
    "tcfimt cohort",
]

# Shrinking a failure would take minutes of solves.
law = settings(max_examples=8, phases=[Phase.generate])


@dataclass(frozen=True, repr=False)
class Subject:
    panel: Panel
    trained: Trained

    def resolve(self, scenario):
        return resolve(Scenario(model="m@1", **scenario), self.panel, self.trained.card)

    def compute(self, scenario):
        return compute(self.resolve(scenario), self.trained.forecaster)

    def answer(self, scenario):
        return orjson.loads(assemble(self.resolve(scenario), self.compute(scenario), "id"))

    def anew(self, **changes):
        """On another panel object, of which the forecaster has cached nothing."""
        return replace(self, panel=replace(self.panel, **changes))


@pytest.fixture(scope="module", params=SUBJECTS)
def subject(request, quick_model, small_panels):
    method, kind = request.param.split()
    return Subject(small_panels[kind], quick_model(method, kind))


@st.composite
def scenarios(draw, subject, regions=None):
    """The last edit is sure to change a day by the window's end, on either side of as_of."""
    panel, history = subject.panel, subject.trained.card.history_steps
    system = draw(st.sampled_from(panel.systems)) if panel.systems else None
    part = panel.system(system) if system else panel
    as_of = draw(st.integers(history, panel.steps - 1))
    end = draw(st.integers(max(history + 3, as_of - 20), as_of + 20))
    turn = draw(st.integers(max(history, end - 25), end - 3))
    policies, names = st.sampled_from(panel.policies), st.sampled_from(regions or part.regions)
    dates = st.integers(0, panel.grid.last_day(end)).map(lambda n: panel.first + timedelta(days=n))
    where = {"regions": st.lists(names, min_size=1, max_size=3), "start": st.none() | dates}
    moves = {"keep_length": st.booleans()}
    shapes = {
        "remove": {"policy": st.none() | policies},
        "add": {"policy": policies},
        "shift": {"policy": policies, "days": st.integers(-30, 30), **moves},
        "reorder": {"policies": st.permutations(panel.policies), **moves},
    }
    any_edit = st.one_of(
        st.fixed_dictionaries({"op": st.just(op), **where, **shape}) for op, shape in shapes.items()
    )
    policy, region = draw(policies), draw(names)
    on = part.calendar[min(turn, as_of), part.regions.index(region), panel.policies.index(policy)]
    flip = {
        "op": "remove" if on else "add",
        "policy": policy,
        "regions": [region],
        "start": panel.date_of(turn - 1) + timedelta(days=1),
    }
    return {
        "system": system,
        "edits": [*draw(st.lists(any_edit, max_size=2)), flip],
        "as_of": panel.date_of(as_of),
        "start": panel.date_of(draw(st.integers(0, end))),
        "end": panel.date_of(end),
    }


def assert_close(actual, expected):
    scale = np.nanmax(abs(np.asarray(expected)), initial=0)
    assert_allclose(actual, expected, ROUNDING, ROUNDING * 1e-2 * scale)


@law
@given(data=st.data())
def test_law_1_no_change_gives_zero_effect_and_the_observed_series(subject, data):
    scenario = data.draw(scenarios(subject))
    idle = {"op": "shift", "policy": subject.panel.policies[0], "days": 0}
    scenario["edits"] = data.draw(st.sampled_from([[], [idle]]))
    resolved, found = subject.resolve(scenario), subject.compute(scenario)
    for part in (found.cells, found.by_date, found.by_region, found.overall):
        assert not part[EFFECT].any()
        assert_array_equal(part[SCENARIO], part[BASELINE])

    history, window = resolved.record.history, resolved.window
    values = history.series(resolved.record.outcomes)[window.start : window.end + 1]
    rows = table(resolved, found).filter(pl.col("date") <= resolved.as_of)
    for column in ("baseline", "scenario_lower", "scenario_upper"):
        assert_array_equal(rows[column].to_numpy(), values.transpose(1, 0, 2).ravel())


@law
@given(data=st.data())
def test_law_2_nothing_differs_before_the_first_changed_day(subject, data):
    scenario = data.draw(scenarios(subject)) | {"start": subject.panel.first}
    resolved = subject.resolve(scenario)
    calendar = resolved.calendar()
    first = (calendar != resolved.record.history.held(len(calendar))).any(axis=(1, 2)).argmax()
    rollout = roll_out(resolved, subject.trained.forecaster)
    assert first > 0
    assert not (rollout.scenario != rollout.baseline)[:, :first].any()
    assert not subject.compute(scenario).cells[EFFECT, :, :, :first].any()


def test_an_edit_does_change_later_days(subject):
    panel, start = subject.panel, subject.panel.date_of(subject.trained.card.history_steps + 1)
    question = {"system": panel.systems and panel.systems[0], "start": start}
    edits = [{"op": "add", "policy": panel.policies[0], "start": start}]
    assert subject.compute(question | {"edits": edits}).overall[EFFECT].all()


@law
@given(data=st.data(), earlier=st.integers(0, 30), later=st.integers(1, 40))
def test_law_3_a_longer_window_leaves_a_shorter_one_as_it_was(subject, data, earlier, later):
    scenario = data.draw(scenarios(subject))
    window, date_of = subject.resolve(scenario).window, subject.panel.date_of
    earlier = min(earlier, window.start)
    wider = {"start": date_of(window.start - earlier), "end": date_of(window.end + later)}
    short, long = subject.anew().compute(scenario), subject.anew().compute(scenario | wider)
    assert_close(long.cells[:, :, :, earlier:-later], short.cells)
    assert_close(long.by_date[:3, :, :, earlier:-later], short.by_date[:3])


@law
@given(data=st.data())
def test_law_4_edits_that_come_to_the_same_calendar_give_the_same_numbers(subject, data):
    scenario = data.draw(scenarios(subject))
    resolved, date_of = subject.resolve(scenario), subject.panel.date_of
    runs = Spans.of(resolved.calendar())
    from_scratch = [{"op": "remove"}] + [
        {
            "op": "add",
            "policy": subject.panel.policies[runs.policy[row]],
            "regions": [resolved.record.regions.names[runs.region[row]]],
            "start": date_of(runs.start[row] - 1) + timedelta(days=1),
            "end": date_of(min(runs.end[row], resolved.window.end)),
        }
        for row in range(len(runs.start))
    ]
    reworded = scenario | {"edits": from_scratch}
    assert subject.resolve(reworded).digest == resolved.digest
    one, other = subject.answer(scenario), subject.anew().answer(reworded)
    assert (one["regions"], one["series"]) == (other["regions"], other["series"])
    assert one["summary"] == other["summary"]


@pytest.fixture(scope="module")
def reloaded(subject, tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    checkpoint.save(subject.trained, folder)
    return replace(subject, trained=checkpoint.load(folder))


@law
@given(data=st.data())
def test_law_5_a_request_gives_the_same_numbers_cached_or_not_alone_or_in_a_batch(
    subject, reloaded, data
):
    scenario, other = data.draw(scenarios(subject)), data.draw(scenarios(subject))
    resolved, alone = subject.resolve(scenario), reloaded.anew().compute(scenario)
    cached = Trajectories.from_bytes(alone.to_bytes())
    assert assemble(resolved, cached, "id") == assemble(resolved, alone, "id")

    neighbours = [other, scenario | {"edits": other["edits"]}, scenario | {"edits": []}]
    batch = [*map(subject.resolve, neighbours), resolved]
    rows = pl.DataFrame(totals(batch, subject.trained.forecaster)[-1])
    for name, bounds in zip(OVERALL, alone.overall, strict=True):
        in_batch = rows.select(name, f"{name}_lower", f"{name}_upper").cast(pl.Float64)
        assert_close(in_batch.to_numpy().T, bounds)


@law
@given(data=st.data(), seed=st.integers(0, 99))
def test_law_6_nothing_dated_after_as_of_affects_an_answer(subject, data, seed):
    scenario, panel = data.draw(scenarios(subject)), subject.panel
    as_of, random = panel.step_of(scenario["as_of"]), np.random.default_rng(seed)
    steps = as_of + 1 + int(random.integers(30))
    values = random.uniform(0, 1e4, (steps, *panel.values.shape[1:])).astype(np.float32)
    values[: as_of + 1] = panel.values[: as_of + 1]

    # Every span still in force now ends at some time, and a new one follows it.
    spans = panel.spans.known_on(today := panel.grid.last_day(as_of))
    ends = np.minimum(spans.end, today + random.integers(0, 5, len(spans.end)))
    later = Spans.of(np.ones((1, len(panel.regions), len(panel.policies))))
    future = replace(later, start=later.start + today + 6)
    past = replace(spans, end=ends)
    spans = Spans(*(np.concatenate([vars(past)[k], vars(future)[k]]) for k in vars(past)))

    def flows(steps, noise):
        weight = panel.flows.weight.repeat(steps, axis=0)
        weight[as_of + 1 :] *= 1 + noise * random.random(weight[as_of + 1 :].shape)
        return replace(panel.flows, weight=weight, dated=True)

    usual = subject.anew(flows=flows(panel.steps, 0))
    rewritten = subject.anew(values=values, spans=spans, flows=flows(steps, 9))
    assert rewritten.answer(scenario) == usual.answer(scenario)


@law
@given(data=st.data())
def test_law_7_an_interval_on_a_total_comes_from_totals_of_paired_draws(subject, data):
    scenario = data.draw(scenarios(subject))
    rollout = roll_out(subject.resolve(scenario), subject.trained.forecaster)
    baseline, edited = rollout.baseline.astype(float), rollout.scenario.astype(float)
    found = subject.compute(scenario)

    def bounds(draws):
        return np.quantile(draws, [0.5, 0.05, 0.95], axis=-1)

    for quantity, draws in enumerate([baseline, edited, edited - baseline]):
        assert_close(found.overall[quantity], bounds(draws.sum(axis=(1, 2))))
        assert_close(found.by_region[quantity], bounds(draws.sum(axis=1)))
        assert_close(found.by_date[quantity], bounds(draws.sum(axis=2)))
    assert_close(found.by_date[-1], bounds((edited - baseline).sum(axis=2).cumsum(axis=1)))


@law
@given(data=st.data(), ahead=st.sampled_from([10, 90, 364]), crowded=st.booleans())
def test_law_8_numbers_are_finite_and_forecasts_lie_between_zero_and_the_population(
    subject, data, ahead, crowded
):
    scenario = data.draw(scenarios(subject))
    scenario["edits"] += data.draw(st.sampled_from([[], [{"op": "remove"}]]))
    scenario["end"] = max(scenario["end"], scenario["as_of"] + timedelta(days=ahead))
    if crowded:
        subject = subject.anew(population=np.nanmax(subject.panel.values, axis=(0, 2)))
    resolved, found = subject.resolve(scenario), subject.compute(scenario)
    for part in (found.cells, found.by_date, found.by_region[:3], found.overall[[0, 1, 2, 4, 5]]):
        assert np.isfinite(part).all()
    forecast_from = max(0, resolved.record.as_of + 1 - resolved.window.start)
    assert (found.cells[:2, :, :, forecast_from:] >= 0).all()
    assert not (found.cells[:2] > resolved.record.population).any()


# `cagode-paper` connects every pair of regions by design.
@pytest.mark.parametrize("subject", [s for s in SUBJECTS if "paper" not in s], indirect=True)
@law
@given(data=st.data())
def test_law_9_a_region_that_no_flow_reaches_is_unaffected(subject, data):
    panel, flows = subject.panel, subject.panel.flows
    upstream = np.array(
        [name <= panel.regions[0 if panel.systems else 2] for name in panel.regions]
    )
    kept = upstream[flows.origin] | ~upstream[flows.destination]
    one_way = subject.anew(
        flows=Flows(flows.origin[kept], flows.destination[kept], flows.weight[:, kept])
    )
    downstream = sorted(set(np.array(panel.regions)[~upstream].tolist()))
    scenario = data.draw(scenarios(one_way, downstream))
    unreached = ~np.isin(one_way.resolve(scenario).record.regions.names, downstream)
    assert unreached.any()
    assert not one_way.compute(scenario).cells[EFFECT][..., unreached].any()


@settings(law, max_examples=3)
@given(data=st.data())
def test_law_11_against_itself_is_zero_and_a_against_b_is_minus_b_against_a(subject, data):
    scenario = data.draw(scenarios(subject))
    one = scenario["edits"]
    other = [*one[:-1], {"op": "scale", "factor": 0.5, "start": one[-1]["start"]}]

    def effect(edits, against):
        resolved = subject.resolve(scenario | {"edits": edits, "against": against})
        rollout = roll_out(resolved, subject.trained.forecaster)
        return rollout.scenario - rollout.baseline

    assert not effect(one, one).any()
    assert_array_equal(effect(one, other), -effect(other, one))


def test_law_12_a_group_is_its_regions_and_a_list_is_an_edit_for_each_policy(subject):
    panel = subject.panel
    system = panel.systems[0] if panel.systems else None
    regions = list((panel.system(system) if system else panel).regions[:2])
    grouped, policies = subject.anew(groups={"pair": tuple(regions)}), panel.policies[:2]

    def summary(where, *named):
        edits = [{"op": "scale", "factor": 0.5, "policy": one, "regions": where} for one in named]
        asked = {"system": system, "edits": edits, "over": where, "end": panel.last}
        return grouped.answer(asked)["summary"]

    found = summary(["pair"], policies)
    assert found == summary(regions, *policies)
    assert any(one["effect"]["median"] for one in found.values())


@pytest.fixture(scope="module")
def from_files(subject, tmp_path_factory):
    """The dataset read from its files, then from two copies with their rows shuffled."""
    folder = tmp_path_factory.mktemp("data")
    write_folder(subject.panel, folder)
    readings = [read_folder(folder)]
    for seed in range(2):
        for file in folder.iterdir():
            rows = pl.read_csv(file, infer_schema=False)
            rows.sample(fraction=1, shuffle=True, seed=seed).write_csv(file)
        readings.append(read_folder(folder))
    return [replace(subject, panel=dataset.panel) for dataset in readings]


@law
@given(data=st.data())
def test_law_10_reordering_the_rows_of_a_dataset_changes_nothing(from_files, data):
    ordered, *shuffled = from_files
    scenario = data.draw(scenarios(ordered))
    assert data.draw(st.sampled_from(shuffled)).answer(scenario) == ordered.answer(scenario)
