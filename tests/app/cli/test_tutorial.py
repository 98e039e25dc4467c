import json
import os
import re
import shutil
import subprocess
from pathlib import Path

from tests.app.cli.conftest import WHATIF

DOCS = Path(__file__).parents[3] / "docs"

# The commands run as they are printed, but for the effort of a training.
PRELUDE = """
whatif() {
  if [ "$1" = train ]; then "$WHATIF" "$@" --effort quick; else "$WHATIF" "$@"; fi
}
"""


def followed(page, server):
    blocks = re.findall(r"^```sh\n(.*?)^```", (DOCS / page).read_text(), re.MULTILINE | re.DOTALL)
    done = subprocess.run(
        ["bash", "-eu", "-c", PRELUDE + "".join(blocks)],
        env=os.environ | {"WHATIF": WHATIF, "WHATIF_URL": server.url},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_tutorial_leads_from_raw_files_to_a_brief(server):
    printed = followed("tutorial.md", server)
    assert re.search(r"^About [\d,]+ fewer cases", printed, re.MULTILINE), printed
    assert "Trained towns@2 on towns@2" in printed
    assert "towns@1" in Path("brief.html").read_text()


def test_the_tutorial_on_laws_leads_from_the_published_file_to_a_brief(server, reference_data):
    shutil.copy(next(reference_data.rglob("california_prop99.csv")), ".")
    printed = followed("tutorial-laws.md", server)
    assert "packspercapita (rate)" in printed
    assert "California" in Path("brief.html").read_text()
    answer = server.ask(json.loads(Path("without.json").read_text()))
    assert 11 < answer["summary"]["packspercapita"]["average_effect"]["median"] < 35
