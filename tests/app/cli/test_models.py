import os
import pty
import signal
import subprocess
from contextlib import suppress

import pytest

from tests.app.cli.conftest import WHATIF
from tests.processes import until


@pytest.fixture(scope="module")
def small(server, tmp_path_factory):
    from app.cli.main import call

    folder = tmp_path_factory.mktemp("small")
    assert call(["simulate", "epidemic", str(folder), "--regions", "5", "--days", "150"]) == 0
    return server.upload("cli-small", folder)["name"]


def test_a_model_is_trained_retrained_rolled_back_and_moved(remote, small):
    options = "--effort", "quick", "--outcomes", "cases", "--directions", "masks=decrease"
    first = remote("train", small, "--name", "cli-model", "--until", "2021-05-01", *options).text
    assert first.startswith("Trained cli-model@1 on cli-small@1. It is the champion.")
    assert "(direction declared)" in first
    assert "no version is older" in remote("models", "rollback", "cli-model").error

    assert remote("train", small, "--name", "cli-model", "--warm", "--json").json["reason"]
    card = remote("models", "card", "cli-model@2", "--json").json
    assert (card["warm_start"], card["outcomes"]) == (True, ["cases"])
    assert card["options"]["directions"] == {"masks": "decrease"}
    assert card["comparison"]["reason"] in remote("models", "card", "cli-model@2").text

    assert remote("models", "promote", "cli-model@2").text == "cli-model@2 is the champion.\n"
    assert remote("models", "rollback", "cli-model").text == "cli-model@1 is the champion.\n"
    rows = [line.split()[:2] for line in remote("models", "list").text.splitlines()]
    assert ["cli-model@1", "champion"] in rows
    assert ["cli-model@2", "champion"] not in rows

    assert remote("models", "export", "cli-model@2", "m.zip").status == 0
    assert "Imported cli-copy@1" in remote("models", "import", "m.zip", "--name", "cli-copy").text
    assert remote("models", "card", "cli-copy", "--json").json["policies"] == card["policies"]


def test_an_evaluation_prints_backtests_and_placebo_checks(remote, small):
    options = "--effort", "quick", "--origins", "1", "--shuffles", "0", "--horizon-days", "14"
    printed = remote("evaluate", small, *options).text
    cases = printed.partition("Forecasts of cases")[2].split("\n\n")[0]
    assert [line.split()[0] for line in cases.splitlines()[2:]] == ["7", "14", "all"]
    assert "surface_cleaning" in printed.partition("Placebo checks")[2]


@pytest.mark.parametrize("name", ["demo/export", "..", "demo?x=1", "demo#"])
def test_a_name_never_becomes_another_path(remote, name):
    assert repr(name) in remote("models", "card", name).error


def test_a_terminal_shows_a_bar_with_losses_and_ctrl_c_cancels(server, small):
    screen, terminal = pty.openpty()
    os.set_blocking(screen, False)
    command = [WHATIF, "train", small, "--name", "cli-cancelled", "--url", server.url]
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "80"}
    shown = bytearray()

    def shows(text):
        with suppress(BlockingIOError):
            shown.extend(os.read(screen, 2**16))
        return text.encode() in shown

    def heed_ctrl_c():
        """A run that a shell put in the background passes on that it ignores the signal."""
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    options = {"stderr": terminal, "env": environment, "preexec_fn": heed_ctrl_c}
    with subprocess.Popen(command, **options) as training:
        try:
            until(lambda: shows("validation"))
        finally:
            training.send_signal(signal.SIGINT)
        until(lambda: shows("Cancelled job"))
    os.close(screen)
    os.close(terminal)
    assert training.returncode == 130
    assert shown.count(b"%") > 0
    [job] = server.client.get("/v1/jobs?kind=training&limit=1").json()
    assert (job["subject"], job["status"]) == ("cli-cancelled", "cancelled")
