import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

from app.cli.main import call

WHATIF = str(Path(sys.executable).with_name("whatif"))


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def text(self):
        assert self.status == 0, self.err
        return self.out

    @property
    def json(self):
        return json.loads(self.text)

    @property
    def error(self):
        assert self.status != 0
        assert len(self.err.splitlines()) == 1, self.err
        assert self.err.startswith("Error: ")
        return self.err


def write_json(name, content):
    Path(name).write_text(json.dumps(content))
    return name


def spawned(*arguments, **options):
    """The command in a process of its own, as the local home needs."""
    done = subprocess.run([WHATIF, *map(str, arguments)], capture_output=True, text=True, **options)
    return Outcome(done.returncode, done.stdout, done.stderr)


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith("WHATIF_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("WHATIF_HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    return tmp_path / "home"


@pytest.fixture
def whatif(capsys):
    def run(*arguments):
        status = call([str(each) for each in arguments])
        return Outcome(status, *capsys.readouterr())

    return run


@pytest.fixture
def remote(whatif, server):
    """The command, against the shared server."""
    return lambda *arguments: whatif(*arguments, "--url", server.url)
