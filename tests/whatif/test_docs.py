import re
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

ROOT = Path(__file__).parents[2]
BLOCK = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)
PAGES = [p for p in (ROOT / "README.md", *ROOT.glob("docs/*.md")) if BLOCK.search(p.read_text())]


@pytest.fixture(autouse=True)
def beside_the_server(server, monkeypatch, tmp_path):
    monkeypatch.setenv("WHATIF_URL", server.url)
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("page", sorted(PAGES), ids=lambda page: page.name)
def test_a_pages_snippets_run_in_order(page):
    names = {}
    for block in BLOCK.findall(page.read_text()):
        exec(compile(block, page.name, "exec"), names)
    if page.name == "python.md":
        assert names["lower"] < names["median"] < names["upper"]
        assert names["timing"]["days"].unique().sort().to_list() == [-7, 0, 7]
        for shown in ("comparison", "plans", "mine"):
            assert "<td>" in names[shown]._repr_html_() or not names["best"]


def test_the_notebook_runs_beside_a_model_py(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    Path("model.py").write_text("raise SystemExit")
    notebook = nbformat.read(ROOT / "examples" / "first-question.ipynb", as_version=4)
    NotebookClient(notebook, timeout=300, startup_timeout=300).execute()
    shown = [each.get("data", {}) for cell in notebook.cells for each in cell.get("outputs", ())]
    assert any("more cases" in each.get("text/html", "") for each in shown)
    assert "demo@1" in Path("brief.html").read_text()
