from datetime import date

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from model.core.errors import CorruptFile, InvalidInput
from model.ingest import store
from model.ingest.checks.notes import notes
from model.ingest.export import write_folder
from model.ingest.read import read_folder
from model.simulators import epidemic, tumour
from tests.model.ingest.samples import CLEAN, first_series, series

DATED = "date,origin,destination,weight\n"


def assert_same_panel(one, other):
    for name in ("first", "step", "regions", "systems", "columns", "policies", "trait_names"):
        assert getattr(one, name) == getattr(other, name)
    for name in ("values", "calendar", "population", "traits"):
        assert_array_equal(getattr(one, name), getattr(other, name))
    for name in ("origin", "destination", "weight"):
        assert_array_equal(getattr(one.flows, name), getattr(other.flows, name))


def test_the_panel_holds_what_the_files_say(clean):
    panel = clean.panel
    assert (panel.first, panel.last, clean.step) == (date(2021, 1, 11), date(2021, 1, 14), "day")
    assert (panel.columns, panel.policies) == (("cases", "rain"), ("curfew", "mask_mandate"))
    assert_array_equal(panel.values[1], [[7, 0], [980, 1234.5], [-4, np.nan]])
    assert panel.calendar[:, :, 1].T.tolist() == [[0, 0, 0, 0], [0, 1, 1, 1], [0, 0, 1, 0]]
    assert (panel.trait_names, panel.traits[0, 0], panel.population[0]) == (
        ("density",),
        113,
        652432,
    )
    flows = panel.flows
    edges = list(zip(flows.origin, flows.destination, flows.weight[0], strict=True))
    assert edges == [(1, 0, 1500), (0, 1, 20.5), (2, 1, 3)]


@given(st.randoms())
def test_reordering_the_rows_of_a_dataset_changes_nothing(read, clean, random):
    def shuffled(text):
        header, *rows = text.splitlines(keepends=True)
        return "".join([header, *random.sample(rows, len(rows))])

    dataset = read(**{name: shuffled(text) for name, text in CLEAN.items()})
    assert dataset.digest == clean.digest
    assert_same_panel(dataset.panel, clean.panel)
    assert notes(dataset) == notes(clean)


@pytest.mark.parametrize(
    ("table", "old", "new"),
    [
        ("observations", "980", "981"),
        ("observations", "rain", "snow"),
        ("policies", "2021-01-12,\n", "2021-01-12,2021-01-13\n"),
        ("policies", "curfew", "closure"),
        ("regions", "2540905", "2540906"),
        ("flows", "NA,01", "São Tomé,01"),
    ],
)
def test_any_change_of_content_changes_the_digest(read, clean, table, old, new):
    assert read(**{table: CLEAN[table].replace(old, new)}).digest != clean.digest


def test_dated_flows_may_cover_part_of_the_period(read):
    rows = "2021-01-12,NA,01,5\n2021-01-13,01,NA,7\n2021-01-20,São Tomé,NA,9\n"
    flows = read(flows=DATED + rows).panel.flows
    assert flows.dated
    assert_array_equal(flows.weight, [[np.nan] * 2, [5, 0], [0, 7], [np.nan] * 2])


def test_flows_that_miss_the_whole_period_are_refused(read):
    with pytest.raises(InvalidInput, match="No flow is dated within"):
        read(flows=DATED + "2019-01-12,NA,01,5\n")


def test_a_stored_dataset_comes_back_whole(read_alone, add, clean, tmp_path):
    totals = read_alone(series([33903, 33705, 33705]), {"cumulative": ["cases"]})
    for dataset in (clean, totals):
        store.save(dataset, tmp_path)
        loaded = store.load(tmp_path)
        assert (loaded.digest, notes(loaded)) == (dataset.digest, notes(dataset))
        assert_same_panel(loaded.panel, dataset.panel)
    later = add(loaded, observations=series([None, None, None, 33710]))
    assert first_series(later) == [-198, 0, 5]


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [("flows.parquet", b"PAR1", b"PAR2"), ("dataset.json", b'"format": 2', b'"format": 3')],
)
def test_a_damaged_or_newer_dataset_is_not_loaded(clean, tmp_path, name, old, new):
    store.save(clean, tmp_path)
    (tmp_path / name).write_bytes((tmp_path / name).read_bytes().replace(old, new, 1))
    with pytest.raises(CorruptFile):
        store.load(tmp_path)


@pytest.mark.parametrize(
    "simulate",
    [
        lambda: epidemic.simulate(epidemic.WorldSpec(seed=1, regions=6, days=120)),
        lambda: epidemic.simulate(epidemic.WorldSpec(seed=2, regions=6, days=140, step="week")),
        lambda: tumour.simulate(tumour.CohortSpec(seed=3, patients=12, regions=3)),
    ],
    ids=["daily", "weekly", "cohort"],
)
def test_a_panel_written_as_files_reads_back_the_same(simulate, tmp_path):
    panel = simulate().panel
    write_folder(panel, tmp_path)
    assert_same_panel(read_folder(tmp_path).panel, panel.with_policies(sorted(panel.policies)))


def test_the_real_tables_come_to_their_known_panel(us_covid):
    panel = us_covid.panel
    assert (panel.values.shape, panel.flows.weight.shape) == ((345, 51, 2), (345, 51 * 50))
    assert (len(panel.policies), len(panel.spans.start), panel.trait_names) == (12, 616, ())
    assert (panel.values < 0).sum(axis=(0, 1)).tolist() == [43, 80]


def test_a_headers_inner_capitals_are_kept_through_storing_and_appending(read_alone, add, tmp_path):
    first = read_alone("date,region,Real_GDP Growth,Cases\n2021-01-01,A,1.5,2\n")
    store.save(first, tmp_path)
    later = add(
        store.load(tmp_path), observations="date,region,real_gdp_growth\n2021-01-02,A,2.5\n"
    )
    assert [*map(later.panel.said, later.columns)] == ["cases", "real GDP growth"]
    assert read_alone("DATE,REGION,NEW_CASES\n2021-01-01,A,2\n").spellings == {}
