from io import BytesIO

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from tests.servers import lift_masks, ok

SHIFT = {
    "model": "demo",
    "edits": [{"op": "shift", "policy": "masks", "days": 0, "start": "2021-04-01"}],
    "start": "2021-04-15",
    "end": "2021-05-31",
}
LONG = {"base": SHIFT, "sweep": {"days": {"start": -400, "end": 400}, "regions": "each"}}


def results(server, batch, query=""):
    reply = server.client.get(f"/v1/batches/{batch}/results?format=parquet&{query}")
    assert reply.status_code == 200, reply.text
    return pl.read_parquet(BytesIO(reply.content))


@pytest.fixture(scope="module")
def sweep(server):
    batch = server.submit(
        "/v1/batches", {"base": SHIFT, "sweep": {"days": {"start": -9, "end": 9}}}
    )
    assert server.finish(batch)["result"] == {"scenarios": 19, "failed": 0}
    return batch


def test_a_scenario_gives_the_same_numbers_in_a_batch_as_alone(server, sweep):
    row = results(server, sweep).filter(days=-7, outcome="cases").row(0, named=True)
    alone = server.ask(SHIFT | {"edits": [SHIFT["edits"][0] | {"days": -7}]})
    effect = alone["summary"]["cases"]["effect"]
    assert effect["median"] != 0
    assert (row["index"], row["model"], row["error"]) == (2, "demo@1", None)
    assert [row["effect"], row["effect_lower"], row["effect_upper"]] == pytest.approx(
        [effect["median"], effect["lower"], effect["upper"]], rel=1e-4
    )


def test_pages_join_up_to_the_whole(server, sweep):
    url, rows = f"/v1/batches/{sweep}/results?format=json&limit=8", []
    while url:
        reply = server.client.get(url)
        rows += ok(reply)
        url = reply.links.get("next", {}).get("url")
    assert [row["index"] for row in rows] == sorted([*range(19)] * 2)
    assert reply.headers["Whatif-Batch-Done"] == "19/19"


def test_csv_holds_the_same_rows_as_parquet(server, sweep):
    expected = results(server, sweep)
    text = server.client.get(f"/v1/batches/{sweep}/results").content
    assert_frame_equal(pl.read_csv(BytesIO(text), schema=expected.schema), expected)


def test_bad_scenarios_are_reported_by_index_and_sink_nothing(server):
    scenarios = [
        lift_masks(),
        lift_masks(edits=[{"op": "remove", "policy": "mask"}]),
        lift_masks(model="dmo"),
        lift_masks(ends="2021-06-01"),
        "text",
        lift_masks("2021-05-02"),
    ]
    batch = server.submit("/v1/batches", {"scenarios": scenarios})
    assert server.finish(batch)["result"] == {"scenarios": 6, "failed": 4}
    rows = results(server, batch)
    assert rows.drop_nulls("effect")["index"].to_list() == [0, 0, 5, 5]
    errors = dict(rows.drop_nulls("error").select("index", "error").iter_rows())
    assert sorted(errors) == [1, 2, 3, 4]
    assert "'masks'" in errors[1]
    assert "'demo'" in errors[2]
    assert "'end'" in errors[3]


def test_a_running_batch_lets_answers_by_and_keeps_its_results_when_cancelled(server):
    batch = server.submit("/v1/batches", LONG)
    running = server.job_when(batch, lambda job: job["progress"] > 0)
    assert running["seconds_left"] > 0
    assert server.ask(lift_masks("2021-05-20"))["summary"]
    assert ok(server.client.delete(f"/v1/jobs/{batch}"))["status"] == "cancelled"
    kept = results(server, batch)
    server.ask(lift_masks("2021-05-21"))
    assert 0 < kept.height == results(server, batch).height < 2 * 801 * 24
    reply = server.client.get(f"/v1/batches/{batch}/results")
    assert reply.headers["Whatif-Batch-Status"] == "cancelled"


def test_a_key_makes_one_batch_of_repeated_requests(server):
    body, key = {"scenarios": [lift_masks()]}, {"Idempotency-Key": "batch-1"}
    first, again = (ok(server.post("/v1/batches", body, 0, **key), 202)["id"] for _ in range(2))
    assert first == again != server.submit("/v1/batches", body)
    ok(server.post("/v1/batches", {"scenarios": [lift_masks()] * 2}, 0, **key), 422)


@pytest.mark.parametrize(
    ("body", "status", "words"),
    [
        ({}, 422, "either `scenarios`"),
        ({"base": SHIFT}, 422, "both `base` and `sweep`"),
        ({"scenarios": [{}] * 100_001}, 413, "100,000"),
        ({"base": SHIFT, "sweep": {"days": {"start": 1, "stop": 2}}}, 422, "Unknown key 'stop'"),
        ({"base": SHIFT, "sweep": {"regions": ["R09", 3]}}, 422, "`sweep.regions.1`"),
        (LONG | {"sweep": LONG["sweep"] | {"days": {"start": -3000, "end": 3000}}}, 413, "Split"),
    ],
)
def test_a_batch_that_cannot_run_is_refused_at_once(server, body, status, words):
    assert words in ok(server.post("/v1/batches", body, 0), status)["detail"]


def test_a_finished_job_cannot_be_cancelled(server, sweep):
    assert "succeeded" in ok(server.client.delete(f"/v1/jobs/{sweep}"), 409)["detail"]
