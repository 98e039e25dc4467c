"""Fixtures that run whatif for real. A worker is slow to start, so prefer the shared `server`.

The project's modules are imported inside functions, so that tests of the science never load them.
"""

import json
import os
import shutil
import sys
from contextlib import ExitStack, closing, suppress
from io import BytesIO
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import httpx
import pytest

from tests.processes import PostgresServer, Process, RedisServer, until

PARTNER = "https://partner.example"
SERVE = "import sys; from app.api.serve import serve; serve(sys.argv[1], int(sys.argv[2]))"
WORK = (
    "import sys; from workers.runners.celery import run_worker; "
    "from workers.settings import Settings; run_worker(Settings(), sys.argv[1])"
)


def lift_masks(start="2021-05-01", **fields):
    """A scenario for the model `demo`."""
    edits = [{"op": "remove", "policy": "masks", "start": start}]
    return {"model": "demo", "edits": edits, "end": "2021-06-11", **fields}


def ok(response, status=200):
    assert response.status_code == status, response.text
    return response.json()


def repacked(content, changes):
    """A zip file with some members replaced or, where the change is None, left out."""
    packed = BytesIO()
    with ZipFile(BytesIO(content)) as old, ZipFile(packed, "w", ZIP_DEFLATED) as new:
        for name, data in ({name: old.read(name) for name in old.namelist()} | changes).items():
            if data is not None:
                new.writestr(name, data)
    return packed.getvalue()


def sprung(pipe):
    """Wait for a worker to reach a trap's pipe, and return its other end, which holds it there."""

    def opened():
        with suppress(OSError):
            return os.open(pipe, os.O_WRONLY | os.O_NONBLOCK)

    os.set_blocking(end := until(opened), True)
    return os.fdopen(end, "wb", buffering=0)


class Deployment:
    """One home, and the processes that run on it. Keywords are settings, such as `redis_url`."""

    def __init__(self, folder, template=None, **settings):
        from workers.settings import Settings

        self.folder, self._processes = folder, []
        self.settings = Settings(
            **{"home": folder / "home", "redis_url": None, "database_url": None}
            | {"rollout_processes": 1}
            | settings
        )
        if template:
            shutil.copytree(template, self.settings.home, dirs_exist_ok=True)
        self.environment = os.environ | self.settings.environment()
        self.client = httpx.Client(timeout=150, trust_env=False)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.client.close()
        with ExitStack() as stack:
            for process in self._processes:
                stack.callback(process.stop)

    def spawn(self, *command):
        log = self.folder / f"process-{len(self._processes)}.log"
        self._processes.append(Process(command, log, env=self.environment, cwd=self.folder))
        return self._processes[-1]

    def start_api(self):
        self.api = self.spawn(sys.executable, "-c", SERVE, "127.0.0.1", "0").wait_for('"serving"')
        line = next(line for line in self.api.output.splitlines() if '"serving"' in line)
        self.client.base_url = self.url = json.loads(line)["address"]
        return self

    def start_worker(self, queue):
        return self.spawn(sys.executable, "-c", WORK, queue)

    def open_home(self):
        from workers.store.home import Home

        return Home(self.settings)

    def new_key(self, name, role="analyst"):
        """The header that a new key's calls carry."""
        from workers.store.keys import create_key

        return {"Authorization": f"Bearer {create_key(self.home, name, role)[1]}"}

    def copy_demo(self, name, dataset="demo"):
        """Import the model `demo` under a name, with its data under another."""
        from workers.store.archive import export_model, import_model

        export_model(self.home, "demo@1", file := BytesIO())
        manifest = json.loads(ZipFile(file).read("whatif.json")) | {"dataset": dataset}
        renamed = repacked(file.getvalue(), {"whatif.json": json.dumps(manifest)})
        return import_model(self.home, BytesIO(renamed), name).model

    def trap(self):
        """A model version, and a pipe at which each worker that loads it waits, using no CPU."""
        from workers.store.models import find_model

        version = self.copy_demo("demo")
        os.mkfifo(pipe := self.home.files.models / find_model(self.home, version).folder / "pipe")
        return version, pipe

    def upload(self, name, folder, **options):
        with ExitStack() as stack:
            files = {
                path.name.split(".")[0]: stack.enter_context(path.open("rb"))
                for path in folder.iterdir()
                if path.name.split(".")[0] in ("observations", "policies", "regions", "flows")
            }
            reply = self.client.post("/v1/datasets", data={"name": name, **options}, files=files)
        return ok(reply, 201)

    def post(self, path, body, wait=120, **headers):
        return self.client.post(path, json=body, headers={"Prefer": f"wait={wait}", **headers})

    def ask(self, scenario):
        return ok(self.post("/v1/scenarios", scenario))

    def submit(self, path, body):
        """The id of a job, without waiting for it."""
        return ok(self.post(path, body, wait=0), 202)["id"]

    def job(self, job_id):
        return ok(self.client.get(f"/v1/jobs/{job_id}"))

    def job_when(self, job_id, condition):
        return until(lambda: condition(job := self.job(job_id)) and job)

    def finish(self, job_id, status="succeeded"):
        job = ok(self.client.get(f"/v1/jobs/{job_id}", headers={"Prefer": "wait=120"}))
        assert job["status"] == status, job
        return job

    def train(self, dataset, **options):
        body = {"dataset": dataset, "effort": "quick", **options}
        return self.finish(self.submit("/v1/trainings", body))["result"]


@pytest.fixture(scope="session")
def demo_files(tmp_path_factory):
    """The demo world as a folder of CSV files."""
    from model.ingest.export import write_folder
    from model.simulators.epidemic import DEMO, simulate

    folder, world = tmp_path_factory.mktemp("demo-files"), simulate(DEMO)
    write_folder(world.panel, folder, world.regions)
    return folder


@pytest.fixture(scope="session")
def demo_home(tmp_path_factory, demo_files):
    """A home with the dataset `demo@1` and the quick model `demo@1`. Copy it; never run on it."""
    from model.core.options import TrainingOptions
    from model.ingest.read import read_folder
    from model.training import checkpoint
    from model.training.train import train
    from workers.store.datasets import add_dataset
    from workers.store.models import insert_model

    home = Deployment(tmp_path_factory.mktemp("demo-home")).open_home()
    dataset = read_folder(demo_files)
    trained = train(dataset.panel, TrainingOptions(effort="quick"))
    version = add_dataset(home, "demo", dataset)
    with home.files.draft() as draft, home.catalog.change() as db:
        checkpoint.save(trained, draft)
        insert_model(home, db, "demo", draft, trained.card, version.dataset)
    home.close()
    return home.settings.home


@pytest.fixture(scope="session")
def server(tmp_path_factory, demo_home):
    """An embedded server without keys. Others share it: leave the name `demo` as it is."""
    with Deployment(tmp_path_factory.mktemp("server"), demo_home) as deployment:
        yield deployment.start_api()


@pytest.fixture(scope="session")
def department(tmp_path_factory, demo_home):
    """A server with keys and low limits, which lacks what Windows lacks.

    Its client is the analyst `ana`, and `operator` is the header of the key `op`.
    """
    limits = {"max_queued_jobs": 4, "max_queued_scenarios": 10, "max_upload_mb": 1}
    limits |= {"disk_cache_mb": 1, "cors_origins": PARTNER, "sweep_seconds": 0.5}
    with Deployment(tmp_path_factory.mktemp("department"), demo_home, **limits) as shared:
        paths = [str(Path(__file__).with_name("like_windows")), os.environ.get("PYTHONPATH")]
        shared.environment["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
        with closing(shared.start_api().open_home()) as shared.home:
            shared.home.settings = shared.settings.model_copy(update={"max_upload_mb": 100})
            ok(shared.client.get("/v1/models"))
            shared.client.headers.update(shared.new_key("ana"))
            shared.operator = shared.new_key("op", "operator")
            until(lambda: sum(bool(w["device"]) for w in ok(shared.client.get("/v1/workers"))) == 2)
            yield shared


@pytest.fixture(scope="module")
def redis_server(tmp_path_factory):
    redis = RedisServer(tmp_path_factory.mktemp("redis")).start()
    yield redis
    redis.process.kill()


@pytest.fixture(scope="session")
def postgres():
    running = PostgresServer().start()
    yield running
    running.remove()
