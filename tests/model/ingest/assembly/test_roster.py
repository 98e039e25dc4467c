from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from model.core.errors import InvalidInput
from tests.model.ingest.samples import CLEAN, NO_SPANS, noted, rewritten, spans

COHORT = "date,system,region,volume\n" + "".join(
    f"2021-01-0{day},{system},{region},{day % 2 + 2}\n"
    for day in (1, 2)
    for system, region in [("P2", "b"), ("P1", "a"), ("P1", "b"), ("P2", "a"), ("P3", "a")]
)


def test_codes_stay_text(clean):
    assert clean.panel.regions == ("01", "NA", "São Tomé")


def test_a_code_wrapped_to_keep_its_zeros_is_that_code(read, clean):
    wrapped = rewritten(("region",), lambda code: f'="{code}"')
    assert read(observations=wrapped["observations"]).digest == clean.digest


def test_a_flow_without_a_weight_is_noted(read):
    dataset = read(flows=CLEAN["flows"].replace("20.5", ""))
    assert "no weight, in row 3" in noted(dataset, "unused_rows")[0].message


def test_names_match_whatever_their_case_and_keep_the_observations_spelling(read, clean):
    shouted = rewritten(("region", "policy", "origin", "name"), lambda name: f" {name.swapcase()} ")
    assert read(**shouted).digest == clean.digest
    assert read(policies=shouted["policies"]).panel.regions == clean.panel.regions


def test_a_policy_comes_back_in_its_commonest_spelling(read):
    rows = "NA,Stay at home,2021-01-12,\n01,Stay  at home,2021-01-12,\n"
    rows += "São Tomé,STAY_AT_HOME,2021-01-12,\n"
    assert read(policies=NO_SPANS + rows).policy_names == ["Stay at home"]


@pytest.mark.parametrize(
    ("table", "old", "new", "message"),
    [
        ("policies", "São Tomé", "Sao Tome", "policies.csv, row 3.*'Sao Tome'.*mean 'São Tomé'"),
        ("flows", "NA,01", "NA,1", "row 2, column 'destination': '1'.*'01'.*leading zeros"),
        ("regions", "01,Ain", "1,Ain", "row 4, column 'region': '01' is not in regions.csv.*zeros"),
        ("regions", "2540905", "0", "regions.csv, row 2, column 'population'"),
        ("regions", "2540905", "1e12", "row 2, column 'population'.*number of persons"),
        ("regions", "46.1", "146.1", "row 4, column 'lat'"),
        ("flows", "1500", "-1", "row 2, column 'weight'.*negative"),
        ("flows", "NA,NA", "na,01", "rows 2 and 4.*one says 1500 and the other 90000"),
        ("observations", "14,01,5", "13,01,5", "rows 10 and 13, column 'cases'.*01, 2021-01-13"),
    ],
)
def test_tables_that_disagree_are_refused_by_name_and_row(read, table, old, new, message):
    with pytest.raises(InvalidInput, match=message):
        read(**{table: CLEAN[table].replace(old, new)})


@pytest.mark.parametrize(
    ("one", "other"), [("São Tomé", "Sao Tome"), ("St. Louis", "St Louis"), ("06", "6")]
)
def test_a_name_written_in_two_ways_never_cuts_a_series_in_two(read_alone, add, one, other):
    start = f"date,region,cases\n2021-01-01,{one},5\n"
    with pytest.raises(InvalidInput, match="look like one region"):
        read_alone(f"{start}2021-01-02,{other},3\n")
    with pytest.raises(InvalidInput, match="look like one region"):
        add(read_alone(start), observations=f"date,region,cases\n2021-01-02,{other},3\n")
    assert len(read_alone(f"{start}2021-01-01,{other},3\n").panel.regions) == 2


def test_a_policy_written_in_two_ways_is_refused(read):
    with pytest.raises(InvalidInput, match=r"row 3.*'mask_mandate' and 'mask-mandate'"):
        read(policies=CLEAN["policies"].replace("mask_", "mask-", 1))


def test_repeated_rows_fill_each_others_empty_cells(read, clean):
    text = CLEAN["observations"].replace("1200,0.5", "1200,\n2021-01-11,NA,,0.5")
    assert read(observations=text).digest == clean.digest


def test_a_listed_region_without_observations_is_left_out_and_noted(read, clean):
    dataset = read(
        regions=CLEAN["regions"] + "GU,Guam,1,2,3,4\n", flows=CLEAN["flows"] + "GU,NA,1\n"
    )
    assert dataset.digest == clean.digest
    assert noted(dataset, "unobserved")[0].regions == ("GU",)


def test_a_cohorts_tables_without_a_system_apply_to_every_system(read_alone):
    dataset = read_alone(
        COHORT,
        policies=NO_SPANS + "b,chemo,2021-01-02,\n",
        regions="region,depth\na,1\nb,2\n",
        flows="origin,destination,weight\na,b,5\n",
    )
    panel = dataset.panel
    assert panel.systems == ("P1", "P1", "P2", "P2", "P3")
    assert spans(dataset) == [("P1", "b", "chemo", 2, None), ("P2", "b", "chemo", 2, None)]
    assert panel.traits[:, 0].tolist() == [1, 2, 1, 2, 1]
    assert (panel.flows.origin.tolist(), panel.flows.destination.tolist()) == ([0, 2], [1, 3])


def test_a_cohorts_tables_with_a_system_apply_to_that_one(read_alone):
    dataset = read_alone(COHORT, policies=f"system,{NO_SPANS}p2,a,chemo,2021-01-02,\n")
    assert np.argwhere(dataset.panel.calendar).tolist() == [[1, 2, 0]]


@pytest.mark.parametrize(
    ("row", "message"), [("P3,b", "no region 'b' in this row's system"), ("P4,a", "'P4' is not in")]
)
def test_a_region_outside_its_system_is_refused(read_alone, row, message):
    with pytest.raises(InvalidInput, match=message):
        read_alone(COHORT, policies=f"system,{NO_SPANS}{row},chemo,2021-01-02,\n")


def test_a_system_needs_a_cohort(read):
    with pytest.raises(InvalidInput, match="has a system column"):
        read(policies=f"system,{NO_SPANS}P1,NA,chemo,2021-01-12,\n")


def test_regions_come_in_counting_order_and_keep_the_digest_that_is_stored(read_alone):
    rows = (f"2021-01-0{day},R{n},{n + day}\n" for n in (1, 10, 2) for day in (1, 2))
    dataset = read_alone(
        "date,region,cases\n" + "".join(rows),
        policies="region,policy,start,end\nR2,masks,2021-01-02,\nR10,masks,2021-01-01,\n",
        flows="origin,destination,weight\nR2,R10,5\nR10,R2,7\nR1,R2,1\nR1,R10,2\n",
    )
    assert dataset.panel.regions == ("R1", "R2", "R10")
    assert dataset.panel.values[0, :, 0].tolist() == [2, 3, 11]
    assert dataset.digest == "6eac09a6c427e07c499d4e1da48d0a2ab1b844825140a697414d234453fdb352"


def test_an_append_keeps_regions_that_are_stored_in_alphabetical_order(read_alone, add):
    fresh = read_alone("date,region,cases\n2021-01-01,R2,2\n2021-01-01,R10,10\n")
    tables = ("observations", "policies", "regions", "totals")
    region = pl.col("region").cast(pl.String).cast(pl.Enum(["R10", "R2"]))
    stored = {name: getattr(fresh, name).with_columns(region).sort("region") for name in tables}
    later = add(replace(fresh, **stored), observations="date,region,cases\n2021-01-02,R2,3\n")
    assert later.panel.regions == ("R10", "R2")
    assert later.panel.values[0, :, 0].tolist() == [10, 2]
