import os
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
        command += ["--phases", "fuzzing", "--max-examples", os.environ.get("EXAMPLES", "15")]
        command += ["--header", "Prefer: respond-async", "--suppress-health-check", "all"]
        run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout
    assert "Traceback" not in own.api.output
