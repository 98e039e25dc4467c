import os
import re
import subprocess
from pathlib import Path

from tests.app.cli.conftest import WHATIF

TUTORIAL = Path(__file__).parents[3] / "docs" / "tutorial.md"

# The commands run as they are printed, but for the effort of a training.
PRELUDE = """
whatif() {
  if [ "$1" = train ]; then "$WHATIF" "$@" --effort quick; else "$WHATIF" "$@"; fi
}
"""


def test_the_tutorial_leads_from_raw_files_to_a_brief(server):
    blocks = re.findall(r"^```sh\n(.*?)^```", TUTORIAL.read_text(), re.MULTILINE | re.DOTALL)
    done = subprocess.run(
        ["bash", "-eu", "-c", PRELUDE + "".join(blocks)],
        env=os.environ | {"WHATIF": WHATIF, "WHATIF_URL": server.url},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert re.search(r"^About [\d,]+ fewer cases", done.stdout, re.MULTILINE), done.stdout
    assert "Trained towns@2 on towns@2" in done.stdout
    assert "towns@1" in Path("brief.html").read_text()
