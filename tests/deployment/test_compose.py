"""The compose file's services as plain processes, on loopback and on free ports."""

import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
import yaml

from tests.processes import RedisServer, free_port, until
from tests.servers import Deployment, lift_masks

ROOT = Path(__file__).parents[2]
COMPOSE = yaml.safe_load((ROOT / "docker-compose.yml").read_text())
SERVICES = COMPOSE["services"]
OURS = {name: service for name, service in SERVICES.items() if "build" in service}


def test_only_the_api_is_published_and_no_password_has_a_default():
    assert [name for name, service in SERVICES.items() if "ports" in service] == ["api"]
    password = SERVICES["postgres"]["environment"]["POSTGRES_PASSWORD"]
    assert password.startswith("${POSTGRES_PASSWORD:?")
    assert all(service["environment"]["PGPASSWORD"] == password for service in OURS.values())
    assert all("healthcheck" in service for service in SERVICES.values())


@pytest.mark.parametrize("name", ["rollout", "train"])
def test_a_gpu_service_is_its_twin_with_a_gpu(name):
    gpu = dict(SERVICES[f"{name}-gpu"])
    assert gpu.pop("profiles") == ["gpu"]
    assert gpu.pop("deploy")["resources"]["reservations"]["devices"][0]["capabilities"] == ["gpu"]
    twin = dict(SERVICES[name])
    assert gpu.pop("environment") == twin.pop("environment") | {"WHATIF_REQUIRE_GPU": "true"}
    assert twin.pop("scale").startswith(f"${{{name.upper()}_WORKERS:-")
    assert gpu == twin


def test_the_services_train_and_answer(tmp_path, postgres, demo_files):
    redis, port = RedisServer(tmp_path), free_port()
    with Deployment(tmp_path, redis_url=redis.url, database_url=postgres.new_database()) as stack:
        assert set(OURS["api"]["environment"]) - set(stack.settings.environment()) == {"PGPASSWORD"}
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        stack.environment["PATH"] = path

        def here(command):
            return [w.replace("0.0.0.0", "127.0.0.1").replace("8000", str(port)) for w in command]

        def run(*command):
            return subprocess.run(command, env=stack.environment, capture_output=True, text=True)

        def healthy(name):
            return run(*here(SERVICES[name]["healthcheck"]["test"][1:])).returncode == 0

        stack.spawn(*SERVICES["redis"]["command"], "--bind", "127.0.0.1", "--port", str(redis.port))
        assert not healthy("train")
        key = run("whatif", "keys", "create", "admin", "--role", "operator").stdout.strip()
        names = "api", "rollout", "train"
        processes = [stack.spawn("whatif", *here(SERVICES[name]["command"])) for name in names]
        processes[0].wait_for('"serving"')
        stack.client.base_url = f"http://127.0.0.1:{port}"
        assert stack.client.get("/v1/models").status_code == 401

        stack.client.headers["Authorization"] = f"Bearer {key}"
        stack.upload("demo", demo_files)
        assert stack.train("demo", outcomes=["cases"])["model"] == "demo@1"
        assert stack.ask(lift_masks())["summary"]["cases"]["effect"]["median"] > 0
        for name in names:
            until(lambda name=name: healthy(name))


def test_the_image_is_built_from_every_package():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    for package in project["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]:
        assert f"!{package}" in (ROOT / ".dockerignore").read_text().splitlines()
        assert f"COPY {package} {package}" in (ROOT / "Dockerfile").read_text().splitlines()
