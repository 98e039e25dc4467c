import pytest

from model.core.errors import InvalidInput
from tests.model.ingest.samples import NO_SPANS, spans, text_of

DAYS = ("2021-01-01", "2021-01-02")
PLACES = [("Lyon", "France"), ("Paris", "France"), ("Luxembourg", "Luxembourg")]
TOWNS = text_of([("date", "region", "cases"), *((d, r, 5) for d in DAYS for r, _ in PLACES)])
BANDS = text_of(
    [
        ("date", "region", "Age", "cases"),
        *((d, r, age, n) for d in DAYS for r in "AB" for age, n in (("0-17", 3), ("18+", 8))),
    ]
)
BY_AGE = {"region_columns": ["region", "Age"]}


def test_a_text_column_of_the_regions_makes_groups(read_alone):
    dataset = read_alone(TOWNS, regions=text_of([("region", "country"), *PLACES]))
    assert (dataset.panel.groups, dataset.panel.trait_names) == ({"France": ("Lyon", "Paris")}, ())


def test_so_does_one_beside_the_observations_which_may_give_populations_too(read_alone, add):
    rows = [(d, *place, 5, 900) for d in DAYS for place in PLACES]
    rows[0] = (DAYS[0], "Lyon", "FRANCE.", 5, 900)
    header = ("date", "region", "country", "cases", "population")
    panel = (first := read_alone(text_of([header, *rows]))).panel
    assert (panel.groups, panel.columns) == ({"France": ("Lyon", "Paris")}, ("cases",))
    assert panel.population.tolist() == [900] * 3
    later = add(first, observations=text_of([header, (DAYS[1], "Nice", "France", 2, 70)]))
    assert later.groups == {"France": ("Lyon", "Nice", "Paris")}


def test_a_name_with_two_meanings_is_told_apart(read_alone):
    regions = "region,zone,side\nLyon,Paris,X\nParis,Paris,Y\nLuxembourg,X,Y\n"
    assert read_alone(TOWNS, regions=regions).groups == {
        "Paris (zone)": ("Lyon", "Paris"),
        "X (side)": ("Lyon",),
        "X (zone)": ("Luxembourg",),
        "Y": ("Luxembourg", "Paris"),
    }


def test_a_groups_policy_holds_in_each_of_its_regions(read_alone):
    dataset = read_alone(
        TOWNS,
        regions=text_of([("region", "country"), *PLACES]),
        policies=NO_SPANS + "france,curfew,2021-01-02,\n",
    )
    assert spans(dataset) == [("Lyon", "curfew", 2, None), ("Paris", "curfew", 2, None)]


def test_strata_are_regions_with_a_group_for_each_place_and_each_band(read_alone, add):
    with pytest.raises(InvalidInput, match=r"differ in 'Age'.*`region_columns`: region,Age"):
        read_alone(BANDS)
    policies = "region,age,policy,start,end\nA,,masks,2021-01-02,\nB,0-17,schools,2021-01-02,\n"
    regions = "region,population,lat\nA,900,50\nB,800,51\n"
    dataset = read_alone(
        BANDS,
        BY_AGE,
        policies=policies,
        regions=regions,
        flows="origin,destination,weight\nA,B,8\n",
    )
    assert dataset.flows["weight"].to_list() == [2] * 4
    assert dataset.groups["A"] == ("A (0-17)", "A (18+)")
    assert dataset.groups["18+"] == ("A (18+)", "B (18+)")
    assert [span[0] for span in spans(dataset)] == ["A (0-17)", "A (18+)", "B (0-17)"]
    assert dataset.regions.select("population", "lat").row(1) == (None, 50)
    later = add(dataset, observations=BANDS.replace("01-01", "01-03"))
    assert (later.steps, later.groups) == (3, dataset.groups)
