import json
import subprocess
import sys
from pathlib import Path

import pytest

from app.api.main import create_app
from tests.servers import Deployment, ok
from workers.settings import Settings


def examples():
    for path, operations in create_app(Settings()).openapi()["paths"].items():
        for method, operation in operations.items():
            body = operation.get("requestBody", {}).get("content", {}).get("application/json")
            for name, example in (body["examples"] if body else {}).items():
                url = path.format(name="demo")
                yield pytest.param(method, url, example["value"], id=f"{url} {name}")


@pytest.mark.parametrize(("method", "url", "body"), list(examples()))
def test_every_example_runs(server, method, url, body):
    reply = server.client.request(method, url, json=body, headers={"Prefer": "wait=120"})
    assert reply.is_success, reply.text
    if reply.status_code == 202:
        assert server.finish(reply.json()["id"])["result"].get("failed", 0) == 0


QUESTIONS = ("/v1/scenarios", "/v1/batches a_timing", "/v1/attributions", "/v1/recommendations")
ODD = [None, True, -1, 0, 10**30, 1e308, "", "\0", "\ud800", "0001-01-01", "9999-12-31", [], {}]


def variants(body):
    """The body with each of its parts in turn replaced by each odd value."""
    yield from ODD
    if isinstance(body, dict):
        for key, part in body.items():
            yield from (body | {key: odd} for odd in variants(part))
    if isinstance(body, list):
        yield from ([odd, *body[1:]] for odd in variants(body[0]))


@pytest.mark.parametrize(
    ("method", "url", "body"), [e for e in examples() if e.id.startswith(QUESTIONS)]
)
def test_no_odd_value_in_a_question_is_a_server_error(server, method, url, body):
    """Random bodies rarely name a real model, and so rarely get as far as these."""
    headers = {"Content-Type": "application/json", "Prefer": "wait=120"}
    for variant in variants(body):
        reply = server.client.request(method, url, content=json.dumps(variant), headers=headers)
        assert reply.status_code < 500, variant
        if url == "/v1/batches" and reply.is_success:
            assert reply.json()["status"] == "succeeded", variant
            results = server.client.get(f"{url}/{reply.json()['id']}/results")
            assert "unexpected error" not in results.text, variant


def test_the_documentation_loads_nothing_from_another_host(server):
    page = server.client.get("/docs")
    assert "swagger-ui" in page.text
    assert "://" not in page.text


def test_an_unknown_call_is_a_problem_too(server):
    assert "/docs" in ok(server.client.get("/v1/nothing"), 404)["detail"]
    assert ok(server.client.delete("/v1/models"), 405)["status"] == 405


def test_schemathesis_finds_no_server_error(tmp_path, demo_home):
    with Deployment(tmp_path, demo_home) as own:
        own.start_api()
        command = [Path(sys.executable).with_name("schemathesis"), "run", f"{own.url}/openapi.json"]
        command += ["--checks", "not_a_server_error,response_schema_conformance", "--seed", "1"]
        command += ["--phases", "fuzzing", "--max-examples", "10"]
        command += ["--header", "Prefer: respond-async", "--suppress-health-check", "all"]
        run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout
    assert "Traceback" not in own.api.output
