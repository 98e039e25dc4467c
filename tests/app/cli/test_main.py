import re
import subprocess
import sys
from pathlib import Path

import pytest

from app.cli.main import COMMANDS
from model.ingest.options import ReadOptions
from tests.app.cli.conftest import spawned


def modules_after(code):
    script = f"import sys; {code}; print(*sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    return set(done.stdout.split())


def test_the_overview_imports_nothing_slow():
    loaded = modules_after("from app.cli.main import call; call(['--help'])")
    assert not loaded & {"numpy", "polars", "pydantic", "httpx", "rich", "sqlalchemy"}


def test_no_command_imports_torch():
    imports = "; ".join(f"import app.cli.commands.{name}" for name in COMMANDS)
    assert "torch" not in modules_after(imports)


def test_the_embedded_mode_imports_neither_celery_nor_redis():
    assert not modules_after("import app.api.local, workers.runners.child") & {"celery", "redis"}


def test_commands_for_a_server_do_not_import_the_service():
    names = "run", "batch", "data", "train", "models", "jobs"
    loaded = modules_after("; ".join(f"import app.cli.commands.{name}" for name in names))
    assert not loaded & {"polars", "fastapi", "sqlalchemy"}


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_help_and_is_in_the_manual(whatif, name):
    manual = (Path(__file__).parents[3] / "docs" / "cli.md").read_text()
    assert name in whatif().text
    help = whatif(name, "--help").text
    actions = re.findall(r"^  (\w+)", help.partition("Commands:")[2], re.MULTILINE)
    for words in [(name, action) for action in actions] or [(name,)]:
        assert f"whatif {' '.join(words)}" in manual
        assert f"Usage: whatif {' '.join(words)}" in whatif(*words, "--help").text


@pytest.mark.parametrize("action", ["add", "check", "append"])
def test_every_reading_option_can_be_given(whatif, action):
    help = whatif("data", action, "--help").text
    assert all(f"--{name.replace('_', '-')} " in help for name in ReadOptions.model_fields)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["trian"], "Did you mean 'train'?"),
        (["train"], "Missing argument"),
        (["train", "x", "--untill", "2021-01-01"], "--until"),
        (["train", "x", "--until", "1/2/2021"], "--until must be a real date, written like"),
        (["train", "x", "--method", "cag"], "--method must be 'cagode'"),
        (["train", "x", "--directions", "masks"], "--directions: It takes pairs"),
        (["train", "x", "--directions", "masks=down"], "--directions must be 'decrease' or"),
        (["train", "x", "--directions", "a=decrease,a=increase"], "two values"),
        (["run", "absent.json"], "absent.json"),
        (["data", "add", "x", "absent"], "no file or folder absent"),
        (["models", "list", "--url", "localhost:8000"], "--url must look like http://"),
        (["models", "list", "--url", ""], "--url is empty"),
        (["models", "list", "--key", "k"], "Give --url too"),
        (["models", "promote", "demo"], "such as demo@2"),
        (["worker"], "--queue"),
        (["worker", "--queue", "rollout"], "WHATIF_REDIS_URL"),
        (["demo", "--mirror", "."], "Give --us-covid too"),
    ],
)
def test_a_mistake_is_one_line_that_names_it(whatif, arguments, message):
    assert message in whatif(*arguments).error


def test_a_bad_setting_is_named_as_its_variable(monkeypatch):
    monkeypatch.setenv("WHATIF_CACHE_MB", "lots")
    assert "WHATIF_CACHE_MB must be a valid integer" in spawned("keys", "list").error
