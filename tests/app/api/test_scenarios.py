from concurrent.futures import ThreadPoolExecutor
from io import BytesIO

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from model.scenarios.answer import Answer
from tests.servers import lift_masks, ok

NUMBERS = ["baseline", "scenario", "effect"]


def table(server, answer, format="parquet", kind="table"):
    url = f"/v1/scenarios/{answer['id']}/{kind}?format={format}"
    reply = server.client.get(url, headers={"Prefer": "wait=120"})
    assert reply.status_code == 200, reply.text
    read = {
        "csv": pl.read_csv,
        "json": pl.read_json,
        "xlsx": lambda file: pl.read_excel(file, sheet_name="Table"),
    }
    return read.get(format, pl.read_parquet)(BytesIO(reply.content))


def scenario_jobs(server):
    return ok(server.client.get("/v1/jobs?kind=scenario&limit=1000"))


def test_an_answer_names_its_versions_and_can_be_read_again(server):
    answer = server.ask(lift_masks())
    Answer.model_validate(answer)
    assert (answer["model"], answer["dataset"]) == ("demo@1", "demo@1")
    assert answer["summary"]["cases"]["effect"]["median"] != 0
    assert ok(server.client.get(f"/v1/scenarios/{answer['id']}")) == answer
    assert server.ask(answer["request"]) == answer


def test_a_repeat_needs_no_job_however_it_is_spelt(server):
    answer = server.ask(lift_masks("2021-05-02"))
    before = len(scenario_jobs(server))
    assert server.ask(lift_masks("2021-05-02")) == answer
    assert server.ask(dict(reversed(lift_masks("2021-05-02", model="demo@1").items()))) == answer
    assert len(scenario_jobs(server)) == before


def test_identical_requests_in_flight_share_one_job(server):
    before = len(scenario_jobs(server))
    scenario = lift_masks("2021-05-03", end="2023-06-01")
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(server.ask, [scenario] * 8))
    assert all(answer == answers[0] for answer in answers)
    assert len(scenario_jobs(server)) == before + 1


def test_edits_with_one_calendar_share_numbers_but_not_descriptions(server):
    plain = lift_masks("2021-05-04")
    idle = {"op": "shift", "policy": "stay_at_home", "days": 0}
    first, second = server.ask(plain), server.ask(plain | {"edits": [*plain["edits"], idle]})
    assert first["id"] != second["id"]
    assert first["summary"] == second["summary"]
    assert first["changes"] != second["changes"]


def test_a_preview_has_the_answers_words_and_neither_is_mistaken_for_the_other(server):
    answer = server.ask(lift_masks())
    preview = ok(server.client.post("/v1/scenarios/preview", json=lift_masks()))
    assert (preview["question"], preview["changes"]) == (answer["question"], answer["changes"])
    masks = [run for run in preview["calendar"]["scenario"] if run["policy"] == "masks"]
    assert max(run["end"] for run in masks) == "2021-04-30"
    assert server.ask(lift_masks()) == answer


def test_a_model_does_not_answer_for_other_data(server):
    rows = "".join(
        f"2021-{month:02}-{day:02},Paris,{day},1\n" for month in (1, 2) for day in range(1, 29)
    )
    files = {
        "observations": f"date,region,cases,deaths\n{rows}",
        "policies": "region,policy,start,end\nParis,masks,2021-02-01,\n",
    }
    ok(server.client.post("/v1/datasets", data={"name": "france"}, files=files), 201)
    problem = ok(server.post("/v1/scenarios", {"model": "demo", "dataset": "france"}), 422)
    assert (problem["field"], "is other data" in problem["detail"]) == ("dataset", True)


def test_respond_async_gives_a_job_whose_result_is_the_answer(server):
    scenario = lift_masks("2021-05-05", end="2023-06-01")
    reply = server.client.post("/v1/scenarios", json=scenario, headers={"Prefer": "respond-async"})
    job = ok(reply, 202)
    assert reply.headers["Location"] == f"/v1/jobs/{job['id']}"
    assert int(reply.headers["Retry-After"]) > 0
    finished = server.finish(job["id"])
    assert finished["progress"] == 1
    assert finished["result"] == server.ask(scenario)


@pytest.mark.parametrize("format", ["csv", "json", "xlsx"])
def test_every_format_holds_the_same_table(server, format):
    answer = server.ask(lift_masks())
    expected, got = table(server, answer), table(server, answer, format)
    assert got.columns[:3] == ["region", "date", "outcome"]
    assert got.height == 24 * 42 * 2
    assert_frame_equal(got[NUMBERS], expected[NUMBERS], check_dtypes=False)


def test_a_table_can_be_cut_to_some_regions(server):
    answer = server.ask(lift_masks())
    expected = table(server, answer).filter(pl.col("region").is_in(["R02", "R09"]))
    assert_frame_equal(table(server, answer, "parquet&region=r09&region=R02"), expected)
    problem = ok(server.client.get(f"/v1/scenarios/{answer['id']}/table?region=R9"), 422)
    assert (problem["field"], "Did you mean" in problem["detail"]) == ("region", True)


def test_damaged_trajectories_are_computed_again(server):
    folder = server.settings.home / "computed"
    before = set(folder.iterdir())
    answer = server.ask(lift_masks("2021-05-06"))
    expected = table(server, answer)
    (file,) = set(folder.iterdir()) - before
    file.write_bytes(file.read_bytes()[:-8] + bytes(range(8)))
    assert_frame_equal(table(server, answer), expected)


def test_hubverse_quantiles_can_be_downloaded(server):
    quantiles = table(server, server.ask(lift_masks()), "csv", "hubverse")
    assert quantiles.columns[-3:] == ["output_type", "output_type_id", "value"]
    assert quantiles["output_type_id"].n_unique() == 23


def edit(**fields):
    return {"edits": [{"op": "remove", "policy": "masks"} | fields]}


@pytest.mark.parametrize(
    ("change", "status", "field", "words"),
    [
        (edit(policy="mask"), 422, "edits.0.policy", "Did you mean 'masks'"),
        (edit(regions=["R9"]), 422, "edits.0.regions", "Did you mean 'R"),
        (edit(op="remov"), 422, "edits.0.op", "Did you mean 'remove'"),
        (edit(op="lift"), 422, "edits.0.op", "Did you mean 'remove'"),
        (edit(op="scale", factor=50), 422, "edits.0.factor", "write 0.5"),
        (edit(op="add", policy=["masks"]), 422, "edits.0.policy", "one name, not a list"),
        (edit(regions=[]), 422, "edits.0.regions", "at least 1 item."),
        (edit(region=["R09"]), 422, "edits.0", "Did you mean 'regions'"),
        (edit(regions="R09"), 422, "edits.0.regions", "must be a list"),
        (edit(start="2021-02-30"), 422, "edits.0.start", "real date"),
        (edit(op="shift"), 422, "edits.0.days", "required"),
        ({"edits": [{}]}, 422, "edits.0.op", "Choose from add, assume"),
        ({"edits": edit()["edits"] * 501}, 413, "edits", "at most 500"),
        ({"as_of": "2030-01-01"}, 422, "as_of", "2021-08-30"),
        ({"model": "dem"}, 404, "model", "Did you mean 'demo'"),
        ({"model": "demo@9"}, 404, "model", "demo@1"),
        ({"model": "../demo"}, 404, "model", "No model"),
    ],
)
def test_a_mistake_is_a_problem_with_the_field_and_the_fix(server, change, status, field, words):
    reply = server.post("/v1/scenarios", lift_masks() | change, wait=0)
    problem = ok(reply, status)
    assert reply.headers["content-type"] == "application/problem+json"
    assert problem["status"] == status
    assert problem["field"].startswith(field)
    assert words in problem["detail"]


@pytest.mark.parametrize(
    ("body", "kind", "words"),
    [
        ('{"model": "demo",}', "application/json", "not valid JSON"),
        ('{"model": "demo"}', "application/x-www-form-urlencoded", "Content-Type"),
        ('{"model": NaN}', "application/json", "`model` must be"),
        ('{"model": "demo", "\\ud800": 1}', "application/json", "Unknown key"),
        ("", "application/json", "required"),
    ],
)
def test_a_body_that_is_not_a_scenario_is_explained(server, body, kind, words):
    reply = server.client.post("/v1/scenarios", content=body, headers={"Content-Type": kind})
    assert words in ok(reply, 422)["detail"]


@pytest.mark.parametrize("chunked", [False, True])
def test_a_body_past_the_limit_is_refused_with_the_limit(server, chunked):
    body = b" " * (4 * 2**20 + 1)
    reply = server.client.post(
        "/v1/scenarios",
        content=iter([body]) if chunked else body,
        headers={"Content-Type": "application/json"},
    )
    assert "4 MiB" in ok(reply, 413)["detail"]


def test_a_key_replays_the_first_reply_and_refuses_another_body(server):
    key = {"Idempotency-Key": "scenario-1"}
    answer = server.ask(lift_masks())
    assert ok(server.post("/v1/scenarios", lift_masks(), **key)) == answer
    assert ok(server.post("/v1/scenarios", lift_masks(), **key)) == answer
    other = server.post("/v1/scenarios", lift_masks("2021-05-02"), **key)
    assert ok(other, 422)["field"] == "Idempotency-Key"
