import json
from datetime import timedelta

import pytest
from prometheus_client.parser import text_string_to_metric_families

from app.api.serve import serve
from model.core.errors import WhatifError
from tests.processes import until
from tests.servers import PARTNER, Deployment, lift_masks, ok
from workers.store.keys import revoke_key
from workers.upkeep.prune import prune


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "rebound.example"},
        {"Host": "localhost.example"},
        {"Origin": "https://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"X-Forwarded-For": "192.0.2.1"},
    ],
)
def test_without_keys_only_the_servers_own_machine_and_pages_are_served(server, headers):
    assert ok(server.client.get("/v1/models", headers=headers), 403)["code"] == "forbidden"
    assert ok(server.client.get("/v1/me", headers={"Origin": server.url}))["role"] == "operator"


def test_without_keys_the_server_refuses_another_address(server, tmp_path):
    # On a port that is taken, so that nothing could listen even if the refusal were broken.
    with pytest.raises(WhatifError, match="whatif keys create"):
        serve("0.0.0.0", server.client.base_url.port, Deployment(tmp_path).settings)


def test_a_port_in_use_is_one_clear_line(server, tmp_path):
    with pytest.raises(WhatifError, match="another --port"):
        serve("127.0.0.1", server.client.base_url.port, Deployment(tmp_path).settings)


def test_every_call_but_the_probes_needs_a_key(department):
    paths = ok(department.client.get("/openapi.json", headers={"Authorization": ""}))["paths"]
    for path, operations in paths.items():
        for method in operations:
            for given in "", "Bearer whatif_guess":
                reply = department.client.request(method, path, headers={"Authorization": given})
                assert reply.status_code == (200 if path in ("/healthz", "/readyz") else 401)


@pytest.mark.parametrize(
    "call",
    [
        "POST /v1/datasets",
        "POST /v1/datasets/check",
        "POST /v1/datasets/demo/versions",
        "POST /v1/trainings",
        "POST /v1/evaluations",
        "POST /v1/models",
        "GET /v1/models/demo/export",
        "PUT /v1/models/demo/champion",
        "DELETE /v1/datasets/demo",
        "DELETE /v1/models/demo?dry_run=true",
        "GET /v1/audit",
    ],
)
def test_an_analyst_cannot_operate(department, call):
    assert "operator" in ok(department.client.request(*call.split(), json={}), 403)["detail"]


def test_a_revoked_key_gets_not_even_a_cached_answer(department):
    temporary = department.new_key("temporary")
    for _ in range(2):
        ok(department.post("/v1/scenarios", lift_masks(), **temporary))
    revoke_key(department.home, "temporary")
    ok(department.post("/v1/scenarios", lift_masks(), **temporary), 401)
    assert ok(department.client.get("/v1/me"))["name"] == "ana"


def test_a_pruned_answer_is_gone_at_once_and_can_be_asked_again(department):
    answer = department.ask(lift_masks())
    url = f"/v1/scenarios/{answer['id']}"
    assert prune(department.home, timedelta(0)).answers
    assert "pruned" in ok(department.client.get(url), 404)["detail"]
    assert department.ask(lift_masks()) == answer == ok(department.client.get(url))
    assert department.client.get(f"{url}/table").status_code == 200


def test_jobs_and_idempotency_keys_belong_to_their_caller(department):
    body, same = {"scenarios": [lift_masks()]}, {"Idempotency-Key": "1"}
    other = department.new_key("other")
    mine = ok(department.post("/v1/batches", body, **same), 202)["id"]
    theirs = ok(department.post("/v1/batches", body, **same, **other), 202)["id"]
    assert mine != theirs
    ok(department.client.delete(f"/v1/jobs/{theirs}"), 403)
    ok(department.client.delete(f"/v1/jobs/{mine}"), 409)


def test_only_listed_origins_may_read_replies(department):
    def allowed(origin):
        asking = {"Origin": origin, "Access-Control-Request-Method": "POST", "Authorization": ""}
        reply = department.client.options("/v1/scenarios", headers=asking)
        return reply.headers.get("Access-Control-Allow-Origin")

    assert (allowed(PARTNER), allowed("https://other.example")) == (PARTNER, None)


def test_work_and_uploads_past_the_limits_are_refused(department):
    reply = department.post("/v1/batches", {"scenarios": [lift_masks()] * 11})
    assert "limit of 10" in ok(reply, 429)["detail"]
    assert reply.headers["Retry-After"]
    files, operator = {"observations": bytes(2**20 + 1)}, department.operator
    reply = department.client.post("/v1/datasets", files=files, headers=operator)
    assert "1 MiB" in ok(reply, 413)["detail"]


def test_metrics_count_requests_and_cache_hits(department):
    def total(name, **labels):
        families = text_string_to_metric_families(department.client.get("/metrics").text)
        samples = [s for family in families for s in family.samples if s.name == name]
        return sum(s.value for s in samples if labels.items() <= s.labels.items())

    department.ask(lift_masks())
    asked = {"route": "/v1/scenarios", "status": "200"}
    before = total("whatif_cache_hits_total"), total("whatif_request_seconds_count", **asked)
    department.ask(lift_masks())
    assert total("whatif_cache_hits_total") == before[0] + 1
    assert total("whatif_request_seconds_count", **asked) == before[1] + 1
    assert total("whatif_workers", queue="rollout") == 2


def test_the_log_ties_a_request_to_its_job_and_holds_no_key(department):
    reply = department.post(
        "/v1/scenarios", lift_masks("2021-05-07"), **{"X-Request-Id": "trace-7"}
    )
    assert reply.headers["X-Request-Id"] == "trace-7"

    def logged(**fields):
        lines = [
            json.loads(line) for line in department.api.output.splitlines() if line.endswith("}")
        ]
        return next((line for line in lines if fields.items() <= line.items()), None)

    request = until(lambda: logged(request_id="trace-7", status=200))
    job = until(lambda: logged(job_id=request["job_id"], event="job succeeded"))
    assert (request["key_name"], job["key"], job["kind"]) == ("ana", request["key"], "scenario")
    assert department.client.headers["Authorization"][-20:] not in department.api.output
