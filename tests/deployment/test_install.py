"""The package as users install it: in a new environment, far from the source.

The environment borrows this one's dependencies, so nothing is fetched.
"""

import re
import subprocess
import sys
import sysconfig
import tomllib
import venv
from pathlib import Path
from zipfile import ZipFile

import httpx
import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.servers import Deployment, lift_masks

ROOT = Path(__file__).parents[2]
PACKAGES = "app", "model", "whatif", "workers"


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


def build_wheel(source, folder):
    offline = "--no-deps", "--no-index", "--no-build-isolation", "--no-cache-dir"
    run(sys.executable, "-m", "pip", "wheel", *offline, "--wheel-dir", folder, source)
    return next(folder.glob("whatif-*.whl"))


def install(wheel, folder):
    """Returns the path of the new environment's `whatif`."""
    venv.create(folder, symlinks=True)
    python = folder / "bin" / "python"
    run(
        sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", "--no-index", wheel
    )
    packages = Path(sysconfig.get_path("purelib", vars={"base": folder}))
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    assert str(folder) in run(python, "-c", "import app; print(app.__file__)", cwd=folder)
    return folder / "bin" / "whatif"


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    return build_wheel(ROOT, tmp_path_factory.mktemp("wheel"))


def test_the_demo_works_where_it_is_installed_from_a_wheel_or_from_git(wheel, tmp_path):
    if not (ROOT / ".git").exists():
        pytest.skip("The source is not a git checkout.")
    wheels = wheel, build_wheel(f"git+{ROOT.as_uri()}", tmp_path)
    # In a clean checkout they hold the same files, and one run speaks for both.
    distinct = {frozenset((f.filename, f.CRC) for f in ZipFile(w).infolist()): w for w in wheels}
    for number, each in enumerate(distinct.values()):
        folder = tmp_path / str(number)
        run_the_demo(install(each, folder / "environment"), folder)


def run_the_demo(whatif, tmp_path):
    with Deployment(tmp_path) as deployment:
        demo = deployment.spawn(whatif, "demo", "--quick", "--port", "0").wait_for(
            "dashboard is at"
        )
        beside_the_truth = re.search(r"true effect.*\ncases +(\S+) +(\S+)", demo.output)
        truth, estimate = (float(each.replace(",", "")) for each in beside_the_truth.groups())
        assert 0.5 < estimate / truth < 2

        client = deployment.client
        client.base_url = demo.output.partition("dashboard is at ")[2].split()[0]
        links = re.findall(r'(?:src|href)="([^"#:]+)"', client.get("/").text)
        assert any(link.endswith(".js") for link in links)
        assert all(client.get(link).status_code == httpx.codes.OK for link in [*links, "/docs"])
        answer = deployment.ask(lift_masks(start="2021-05-01") | {"start": "2021-05-01"})
        assert client.get(f"/v1/scenarios/{answer['id']}/brief").status_code == httpx.codes.OK

        again = run(
            whatif, "demo", "--quick", "--no-serve", env=deployment.environment, cwd=tmp_path
        )
        assert "Reusing the model demo@1" in again
        assert beside_the_truth[0] in again


def test_the_wheel_holds_every_file_of_the_packages(wheel):
    source = {
        path.relative_to(ROOT).as_posix()
        for package in PACKAGES
        for path in (ROOT / package).rglob("*")
        if path.is_file() and path.suffix != ".pyc" and not path.name.startswith(".")
    }
    assert {name for name in ZipFile(wheel).namelist() if ".dist-info/" not in name} == source


def test_the_constraints_pin_what_the_project_asks_for():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    lines = (ROOT / "constraints.txt").read_text().splitlines()
    assert all(re.fullmatch(r"[\w.-]+==[\w.]+", line) for line in lines)
    pinned = {canonicalize_name(name): to for name, _, to in (x.partition("==") for x in lines)}
    for each in map(Requirement, project["dependencies"] + project["optional-dependencies"]["dev"]):
        assert "==" not in str(each.specifier)
        assert pinned.get(canonicalize_name(each.name), "0") in each.specifier, each
