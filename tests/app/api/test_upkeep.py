"""Deleting, the audit record, and what stays on the disk."""

from copy import deepcopy
from datetime import timedelta

import orjson
import pytest
from sqlalchemy import func, select

from tests.servers import lift_masks, ok
from workers.catalog.tables import answers
from workers.settings import MEGABYTE
from workers.store.keys import revoke_key
from workers.upkeep.prune import prune


@pytest.fixture
def operate(department):
    def call(method, path, status=200, **request):
        headers = department.operator | {"Prefer": "wait=120"}
        return ok(department.client.request(method, path, headers=headers, **request), status)

    return call


def upload(operate, name, policy="masks", days=2):
    rows = (f"2021-{1 + d // 28:02}-{1 + d % 28:02},A,{d + 1}\n" for d in range(days))
    files = {
        "observations": "date,region,cases\n" + "".join(rows),
        "policies": f"region,policy,start,end\nA,{policy},2021-01-02,\n",
    }
    form = {"name": name, "replace": "observations"}
    return operate("POST", "/v1/datasets", 201, data=form, files=files)["dataset"]


def traces(department, *texts):
    """The files of the home that hold one of the texts, or are named after one."""
    files = [path for path in department.settings.home.rglob("*") if path.is_file()]
    return [p for p in files for t in texts if t in str(p) or t.encode() in p.read_bytes()]


def test_a_dataset_goes_with_all_that_rests_on_it_and_leaves_no_trace(department, operate):
    department.copy_demo("leaked", dataset="secret")
    upload(operate, "secret", policy="classified_measure")
    kept, answer = department.ask(lift_masks()), department.ask(lift_masks(model="leaked"))
    batch = department.submit("/v1/batches", {"scenarios": [lift_masks(model="leaked")]})
    department.finish(batch)
    numbers = select(answers.c.trajectories).where(answers.c.id == answer["id"])
    secrets = "classified_measure", answer["id"], batch, department.home.catalog.row(numbers)[0]
    assert all(traces(department, each) for each in secrets)
    folders = len(
        [*department.home.files.datasets.iterdir(), *department.home.files.models.iterdir()]
    )

    foreseen = operate("DELETE", "/v1/datasets/Secret?dry_run=true")
    assert (foreseen["datasets"], foreseen["models"]) == (["secret@1", "secret@2"], ["leaked@1"])
    assert (foreseen["answers"], foreseen["jobs"], foreseen["deleted"]) == (1, 2, False)
    assert "leaked@1" in operate("DELETE", "/v1/datasets/secret", 409)["detail"]
    assert department.ask(lift_masks(model="leaked")) == answer
    assert operate("DELETE", "/v1/datasets/secret?cascade=true") == foreseen | {"deleted": True}

    ok(department.post("/v1/scenarios", lift_masks(model="leaked")), 404)
    for path in "datasets/secret", f"scenarios/{answer['id']}", f"batches/{batch}/results":
        ok(department.client.get(f"/v1/{path}"), 404)
    assert traces(department, *secrets) == []
    left = [*department.home.files.datasets.iterdir(), *department.home.files.models.iterdir()]
    assert len(left) == folders - 3
    assert ok(department.client.get(f"/v1/scenarios/{kept['id']}")) == kept
    assert upload(operate, "SECRET") == "SECRET@3"
    assert department.copy_demo("leaked") == "leaked@2"
    assert operate("GET", "/v1/models/leaked")["champion"]


def test_rows_are_appended_to_the_version_before_a_deleted_one(operate):
    assert [upload(operate, "slip", days=days) for days in (2, 3)] == ["slip@1", "slip@2"]
    assert "slip@2" in operate("DELETE", "/v1/datasets/slip@1?dry_run=true")["notes"][0]
    operate("DELETE", "/v1/datasets/slip@2")
    files = {"observations": "date,region,cases\n2021-01-01,A,7\n"}
    appended = operate("POST", "/v1/datasets/slip/versions", 201, files=files)
    assert (appended["dataset"], appended["last"]) == ("slip@3", "2021-01-02")


def test_the_audit_record_names_callers_and_versions_and_outlasts_pruning(department, operate):
    upload(operate, "audited")
    department.copy_demo("audited")
    training = {"dataset": "demo", "name": "Audited", "effort": "quick", "outcomes": ["cases"]}
    job = operate("POST", "/v1/trainings", 202, json=training | {"until": "2021-03-31"})
    assert (job["subject"], job["result"]["champion"]) == ("audited", False)
    operate("PUT", "/v1/models/audited/champion", json={"version": 2})
    operate("DELETE", "/v1/models/audited@2")
    department.new_key("audited")
    revoke_key(department.home, "AUDITED")
    prune(department.home, timedelta(0))
    events = operate("GET", "/v1/audit?subject=audited")[::-1]
    assert [(e["action"], e["subject"], e["caller"]) for e in events] == [
        ("upload", "audited@1", "op"),
        ("import", "audited@1", "no key"),
        ("training", "audited@2", "op"),
        ("promotion", "audited@2", "op"),
        ("deletion", "audited@2", "op"),
        ("promotion", "audited@1", "op"),
        ("key_created", "audited", "no key"),
        ("key_revoked", "audited", "no key"),
    ]
    assert operate("GET", "/v1/audit?caller=OP&action=training&subject=audited@2") == [events[2]]


def table(department, answer, kind="table"):
    path = f"/v1/scenarios/{answer['id']}/{kind}?format=json"
    return department.client.get(path, headers={"Prefer": "wait=120"})


def test_answers_keep_little_and_their_tables_outlast_the_cap(department):
    def ask(day):
        return department.ask(lift_masks(f"2021-06-{day:02}", end="2021-08-30"))

    computed = department.home.files.computed
    before = set(computed.iterdir())
    expected = ok(table(department, first := ask(1)))
    (file,) = set(computed.iterdir()) - before
    for day in range(2, 12):
        ask(day)
        assert sum(path.stat().st_size for path in computed.iterdir()) <= MEGABYTE
    assert not file.exists()
    assert ok(table(department, first)) == expected
    size = select(func.length(answers.c.body)).where(answers.c.id == first["id"])
    assert department.home.catalog.row(size)[0] < 40_000


@pytest.mark.parametrize(("widths", "status"), [(0.05, 200), (0.5, 404)])
def test_another_engines_table_is_computed_again_only_if_it_agrees(department, widths, status):
    answer = department.ask(lift_masks("2021-05-16"))
    old = deepcopy(answer) | {"id": f"{status}"}
    effect = old["summary"]["cases"]["effect"]
    effect["median"] += widths * (effect["upper"] - effect["lower"])
    with department.home.catalog.write() as db:
        row = db.execute(answers.select().where(answers.c.id == answer["id"])).one()._asdict()
        changes = {"id": old["id"], "trajectories": "0", "body": orjson.dumps(old)}
        db.execute(answers.insert(), row | changes)
    for kind in "table", "hubverse":
        assert (reply := table(department, old, kind)).status_code == status
        assert status == 404 or reply.headers["Whatif-Recomputed-As"] == answer["id"]


def test_a_job_is_never_left_without_its_answer_by_pruning(department):
    answer = department.ask(scenario := lift_masks("2021-05-17"))
    with department.home.catalog.write() as db:
        db.execute(answers.update().values(created=0))
    ok(department.post("/v1/scenarios", scenario, **{"Idempotency-Key": "young"}))
    (job,) = ok(department.client.get("/v1/jobs?limit=1"))
    prune(department.home, timedelta(days=1))
    assert department.job(job["id"])["result"] == answer
    # As release 0.2 may have left it.
    with department.home.catalog.change() as db:
        db.execute(answers.delete())
    assert department.job(job["id"])["result"] is None
