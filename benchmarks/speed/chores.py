"""Exports, listings and the command line, and a server's memory."""

import json
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import psutil

from benchmarks.speed.timing import ms, timed, typical
from tests.servers import Deployment


def peak_memory(server: Deployment) -> float:
    """The most gigabytes that any one of an embedded server's processes has held (on Linux)."""
    api = psutil.Process(server.api.pid)
    texts = [
        Path(f"/proc/{p.pid}/status").read_text() for p in (api, *api.children(recursive=True))
    ]
    return max(int(text.split("VmHWM:")[1].split()[0]) for text in texts if "VmHWM" in text) / 1e6


def command(server: Deployment, *words: object) -> None:
    script = Path(sys.executable).with_name("whatif")
    subprocess.run([script, *words], check=True, capture_output=True, env=server.environment)


def chores(server: Deployment, scenario: dict) -> Iterator[tuple[str, str]]:
    answer, name = server.ask(scenario)["id"], scenario["model"]

    def get(path: str) -> None:
        server.client.get(path).raise_for_status()

    paths = {
        f"12-week table as {format}": f"/v1/scenarios/{answer}/table?format={format}"
        for format in ("csv", "parquet", "xlsx")
    }
    paths |= {"brief": f"/v1/scenarios/{answer}/brief", "model export": f"/v1/models/{name}/export"}
    paths |= {"list of jobs": "/v1/jobs", "list of models": "/v1/models"}
    for what, path in paths.items():
        yield what, ms(typical(partial(get, path), 2))
    (file := server.folder / "scenario.json").write_text(json.dumps(scenario))
    yield "`whatif --help`", ms(typical(partial(command, server, "--help")))
    yield (
        "`whatif run --url`",
        ms(typical(partial(command, server, "run", file, "--url", server.url), 3)),
    )
    file.write_text(json.dumps(scenario | {"start": scenario["end"]}))
    yield "`whatif run`, fresh, on the local home", ms(timed(partial(command, server, "run", file)))
