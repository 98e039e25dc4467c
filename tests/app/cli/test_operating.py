import shutil
import socket
from pathlib import Path

from tests.app.cli.conftest import WHATIF, spawned, write_json
from tests.servers import Deployment, lift_masks


def test_keys_open_a_server_by_role_and_pruning_empties_it(
    whatif, tmp_path, demo_home, monkeypatch
):
    with Deployment(tmp_path, demo_home) as deployment:
        server = deployment.spawn(WHATIF, "serve", "--port", "0").wait_for("dashboard is at")
        url = server.output.partition("dashboard is at ")[2].split()[0]
        secret = whatif("keys", "create", "[ana]").text.strip()
        listed = whatif("keys", "list").text
        assert "[ana]" in listed and secret not in listed

        def remote(*arguments):
            return whatif(*arguments, "--url", url)

        assert "Set WHATIF_API_KEY, or give --key" in remote("models", "list").error
        assert "s3cret" not in remote("models", "list", "--key", "s3cret\u2026").error
        monkeypatch.setenv("WHATIF_API_KEY", f"{secret}\n")
        answer = remote("run", write_json("s.json", lift_masks()), "--json").json
        assert "operator" in remote("train", "demo").error

        assert "0 answers" in whatif("prune", "--older-than", "1").text
        assert "Would remove 1 answer" in whatif("prune", "--older-than", "0", "--dry-run").text
        assert "Removed 1 answer and 1 job" in whatif("prune", "--older-than", "0").text
        assert remote("run", "s.json", "--json").json["summary"] == answer["summary"]

        assert "refuses everyone" in whatif("keys", "revoke", "[ana]").err
        assert "local account" in whatif("audit", "--action", "key_revoked").text
        assert "revoked" in remote("models", "list").error
        server.stop()
        assert "Traceback" not in server.output


def test_deleting_shows_what_would_go_and_waits_for_a_yes(whatif, department, monkeypatch):
    monkeypatch.setenv("WHATIF_URL", department.url)
    monkeypatch.setenv("WHATIF_API_KEY", department.operator["Authorization"].split()[1])
    department.copy_demo("typo", dataset="typo")
    assert "1 model: typo@1" in whatif("data", "delete", "typo", "--dry-run").text
    assert "--yes" in whatif("models", "delete", "typo").error
    assert "Deleted." in whatif("data", "delete", "typo", "--yes").text
    assert "No model 'typo'" in whatif("models", "delete", "typo", "--yes").error
    assert whatif("audit", "--subject", "typo", "--caller", "op").text.count("deletion") == 2
    assert whatif("workers").text.count("rollout") == 2

    department.finish(department.submit("/v1/batches", {"scenarios": [lift_masks()]}))
    assert " ana " in whatif("jobs", "list", "--owner", "ana", "--kind", "batch").text
    assert "Cancelled 0 jobs" in whatif("jobs", "cancel", "--everyone", "--subject", "typo").text
    assert "either" in whatif("jobs", "cancel").error


def test_a_command_for_the_home_never_seems_to_act_on_a_server(
    whatif, server, monkeypatch, own_home
):
    monkeypatch.setenv("WHATIF_URL", server.url)
    assert "demo@1" in whatif("models", "list").text
    assert "not on WHATIF_URL" in whatif("keys", "create", "ana").error
    assert "not on WHATIF_URL" in whatif("prune", "--older-than", "0").error
    assert not own_home.exists()


def test_an_address_that_is_not_a_server_is_named(whatif, server):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        assert f"No answer from {url}" in whatif("models", "list", "--url", url).error
    assert "demo@1" in whatif("models", "list", "--url", f"{server.url}/#scenario=x").text
    assert "demo@1" in whatif("--url", server.url, "models", "list").text


def test_the_demo_finds_a_taken_port_before_it_trains(whatif, own_home):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "Choose another --port" in whatif("demo", "--port", taken.getsockname()[1]).error
    assert not own_home.exists()


def test_the_demo_leaves_other_data_of_its_name_alone(demo_files):
    shutil.copytree(demo_files, "mine")
    Path("mine/flows.csv").unlink()
    assert spawned("data", "add", "demo", "mine").status == 0
    assert "holds other data" in spawned("demo", "--no-serve").error
