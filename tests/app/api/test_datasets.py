import json
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO

import polars as pl
import pytest
from xlsxwriter import Workbook

from tests.model.ingest.samples import workbook
from tests.servers import ok

OBSERVATIONS = "date,region,cases\n" + "".join(
    f"2021-01-0{day},{region},{cases}\n"
    for region, series in {"A": (5, 3, 4), "B": (2, "", 1)}.items()
    for day, cases in enumerate(series, start=1)
)
POLICIES = "region,policy,start,end\nA,masks,2021-01-02,\n"
FILES = {"observations": ("o.csv", OBSERVATIONS), "policies": ("p.csv", POLICIES)}


def post(server, path="", files=FILES, **fields):
    return server.client.post(f"/v1/datasets{path}", data=fields, files=files)


def names(server):
    return [version["dataset"] for version in ok(server.client.get("/v1/datasets"))]


@pytest.fixture(scope="module")
def tiny(server):
    return ok(post(server, name="tiny"), 201)


def test_an_upload_says_what_was_found(server, tiny):
    assert (tiny["dataset"], tiny["step"], tiny["last"]) == ("tiny@1", "day", "2021-01-03")
    assert any(note["kind"] == "gap" for note in tiny["notes"])
    assert "tiny@1" in names(server)


def test_a_dataset_can_be_read_back_for_drawing(server, tiny):
    contents = ok(server.client.get("/v1/datasets/tiny"))
    assert [region["region"] for region in contents["regions"]] == ["A", "B"]
    assert contents["spans"] == [
        {"region": "A", "policy": "masks", "start": "2021-01-02", "end": None, "level": 1}
    ]
    everywhere = ok(server.client.get("/v1/datasets/tiny/series"))
    assert everywhere["values"] == {"cases": [7, 3, 5]}
    assert everywhere["missing"] == {"cases": [0, 1, 0]}
    one = ok(server.client.get("/v1/datasets/tiny@1/series?region=b"))
    assert one["values"] == {"cases": [2, None, 1]}


def test_a_cohort_is_read_one_system_at_a_time(server):
    def within(system, text):
        return "".join(f"{system},{line}\n" for line in text.splitlines()[1:])

    files = {
        "observations": "system,date,region,cases\n"
        + within("P1", OBSERVATIONS)
        + "P2,2021-01-01,A,9\n",
        "policies": "system,region,policy,start,end\n" + within("P1", POLICIES),
    }
    ok(post(server, files=files, name="cohort"), 201)
    contents = ok(server.client.get("/v1/datasets/cohort?system=P2"))
    assert (contents["systems"], len(contents["regions"])) == (["P1", "P2"], 1)
    assert contents["spans"] == []
    series = ok(server.client.get("/v1/datasets/cohort/series?system=P2"))
    assert series["values"]["cases"] == [9, None, None]


def test_a_check_gives_the_digest_and_stores_nothing(server, tiny):
    before = names(server)
    assert ok(post(server, "/check"))["digest"] == tiny["digest"]
    assert names(server) == before


def test_one_workbook_gives_the_same_digest_as_the_files(server, tiny):
    file = BytesIO()
    with Workbook(file) as workbook:
        for table, (_, text) in FILES.items():
            pl.read_csv(text.encode(), infer_schema=False).write_excel(workbook, table)
    assert ok(post(server, "/check", {"workbook": file.getvalue()}))["digest"] == tiny["digest"]


def test_a_mapping_and_running_totals_are_remembered_for_the_next_version(server):
    totals = "day,state,total\n2021-01-01,A,5\n2021-01-02,A,8\n2021-01-03,A,12\n"
    mapping = '{"day": "date", "state": "region", "total": "cases"}'
    files = FILES | {"observations": totals}
    ok(post(server, files=files, name="mapped", columns=mapping, cumulative="cases"), 201)
    more = {"observations": "day,state,total\n2021-01-04,A,19\n"}
    assert ok(post(server, "/mapped/versions", more), 201)["dataset"] == "mapped@2"
    assert ok(server.client.get("/v1/datasets/mapped/series"))["values"]["cases"][1:] == [3, 4, 7]
    assert ok(server.client.get("/v1/datasets/mapped@1"))["last"] == "2021-01-03"


def test_appends_at_the_same_time_lose_no_row(server):
    ok(post(server, name="raced"), 201)

    def append(day):
        rows = {"observations": f"date,region,cases\n2021-01-0{day},A,{10 - day}\n"}
        return ok(post(server, "/raced/versions", rows), 201)["version"]

    with ThreadPoolExecutor(4) as pool:
        assert sorted(pool.map(append, [4, 5, 6, 7])) == [2, 3, 4, 5]
    assert ok(server.client.get("/v1/datasets/raced/series"))["values"]["cases"][3:] == [6, 5, 4, 3]


@pytest.mark.parametrize(
    ("files", "fields", "words"),
    [
        (FILES, {"name": "../up"}, "A name has"),
        (FILES, {}, "`name` is required"),
        (FILES, {"name": "x", "cumulativ": "cases"}, "Did you mean 'cumulative'"),
        (FILES, {"name": "x", "columns": "state:region"}, "`columns`"),
        (FILES, {"name": "x", "flows": "flows.csv"}, "Send a file"),
        ([*FILES.items(), ("policies", POLICIES)], {"name": "x"}, "Send it once"),
        ({"policies": POLICIES}, {"name": "x"}, "observations"),
        (FILES | {"policies": ("../../my.csv", "region,policy\nA,b\n")}, {"name": "x"}, "my.csv"),
        (None, {"name": "x"}, "multipart/form-data"),
    ],
)
def test_a_failed_upload_names_the_cause_and_stores_nothing(server, files, fields, words):
    home = server.settings.home
    before = names(server), set((home / "datasets").iterdir())
    assert words in ok(post(server, files=files, **fields), 422)["detail"]
    assert (names(server), set((home / "datasets").iterdir())) == before


WEEK = {"observations": "date,region,cases\n2021-01-04,A,6\n2021-01-04,B,2\n"}


def test_an_identical_upload_makes_no_new_version(server, tiny):
    for again in (post(server, name="TINY"), post(server, "/tiny/versions")):
        assert (ok(again)["dataset"], ok(again)["unchanged"]) == ("tiny@1", True)
    ok(post(server, name="rekinded"), 201)
    assert ok(post(server, name="rekinded", kinds="cases=stock"), 201)["kinds"] == {
        "cases": "stock"
    }


def test_a_short_dataset_replaces_a_long_one_only_when_asked(server):
    ok(post(server, name="long"), 201)
    assert (
        "To add them to it, append"
        in ok(post(server, "", FILES | WEEK, name="long"), 409)["detail"]
    )
    checked = ok(post(server, "/check", FILES | WEEK, name="long"))
    assert "replaces" in [note["kind"] for note in checked["notes"]]
    assert (
        ok(post(server, "", FILES | WEEK, name="long", replace="observations"), 201)["version"] == 2
    )


def test_a_check_can_read_the_files_as_an_append(server, tiny):
    found = ok(post(server, "/check", WEEK, name="tiny", append="true"))
    assert (found["first"], found["last"]) == ("2021-01-01", "2021-01-04")
    assert "tiny@2" not in names(server)


def test_a_preview_guesses_enough_to_upload_a_spreadsheet_as_it_is(server):
    cases = [("Report date", "Town", "New cases"), ("01/02/2021", "A", 5), ("02/02/2021", "A", 3)]
    measures = [("Town", "Measure", "From", "To"), ("A", "masks", "2021-02-02", "ongoing")]
    files = {"workbook": workbook(About=[["Ours"]], Cases=[["Title"], *cases], Measures=measures)}
    seen = ok(post(server, "/preview", files))
    assert [(sheet["table"], sheet["roles"]) for sheet in seen["sheets"]] == [
        (None, [None]),
        ("observations", ["date", "region", None]),
        ("policies", ["region", "policy", "start", "end"]),
    ]
    assert seen["sheets"][1]["rows"][0] == ["01/02/2021", "A", "5"]
    assert [problem["options"] for problem in seen["problems"]] == [["date_order"]]
    options = {name: json.dumps(value) for name, value in seen["options"].items()}
    stored = ok(post(server, files=files, name="previewed", date_order="day_first", **options), 201)
    assert (stored["kinds"], stored["policies"]) == ({"new_cases": "count"}, ["masks"])


def test_a_group_is_read_back_and_its_rate_is_a_mean_by_population(server):
    files = FILES | {"regions": "region,population,land\nA,300,X\nB,100,X\n"}
    ok(post(server, files=files, name="grouped", kinds='{"cases": "rate"}'), 201)
    assert ok(server.client.get("/v1/datasets/grouped"))["groups"] == {"X": ["A", "B"]}
    series = ok(server.client.get("/v1/datasets/grouped/series?region=x"))
    assert series["values"]["cases"] == pytest.approx([4.25, 3, 3.25])
