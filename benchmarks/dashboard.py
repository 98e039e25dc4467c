"""From letting go of a bar to the redrawn chart, on the US data: `python -m benchmarks.dashboard`.

Every drag is a scenario that the server has not seen. The clock runs in the page, from the
pointer's release until the frame that holds the new chart has been painted.
"""

import tempfile
from argparse import ArgumentParser
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.reference import us_folder
from benchmarks.report import table
from tests.browser import Tab, chromium
from tests.servers import Deployment, ok

WARM_UP = 3
STOPWATCH = """() => {
  window.lap = new Promise((done) => {
    performance.clearResourceTimings();
    addEventListener("pointerup", ({ timeStamp }) => {
      const stop = () => {
        const [reply] = performance.getEntriesByName(new URL("v1/scenarios", location).href);
        done([performance.now() - timeStamp, reply.duration]);
      };
      const afterPaint = () => requestAnimationFrame(() => setTimeout(stop));
      document.querySelector(".ask whatif-chart").once("plotly_afterplot", afterPaint);
    }, { once: true, capture: true });
  });
}"""


def _laps(tab: Tab, policy: str, drags: int) -> Iterator[list[float]]:
    """Each drag is from the same place, to a new one."""
    grip = tab.bars(policy).first.locator(".start")
    for drag in range(drags):
        tab.page.evaluate(STOPWATCH)
        tab.drag(grip, 4 + 2 * drag)
        yield tab.page.evaluate("window.lap")
        tab.press("Undo").answered()


def _rows(tab: Tab, model: str, drags: int) -> Iterator[list[object]]:
    cases = {
        "The worked example, all regions": (None, {}),
        "One region, twelve weeks": (["CA"], {"edits": []}),
    }
    for name, (regions, scenario) in cases.items():
        tab.page.goto("about:blank")
        tab.open({"model": model, **scenario}, regions=regions, charted=regions and regions[0])
        policy = tab.scenario["edits"][0]["policy"] if regions is None else "mask_mandate"
        whole, request = np.array(list(_laps(tab, policy, WARM_UP + drags)))[WARM_UP:].T
        figures = [np.median(whole), np.quantile(whole, 0.95), np.median(request)]
        yield [name, *(f"{figure:.0f} ms" for figure in figures)]


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--model", type=Path, help="an exported US model, to save training one")
    parser.add_argument("--drags", type=int, default=30)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, Deployment(Path(folder)) as server:
        server.start_api()
        if given.model:
            files = {"file": given.model.read_bytes()}
            model = ok(server.client.post("/v1/models", files=files), 201)["model"]
        else:
            server.upload("us", us_folder())
            job = server.submit("/v1/trainings", {"dataset": "us"})
            while server.job(job)["status"] in ("queued", "running"):
                server.client.get(f"/v1/jobs/{job}", headers={"Prefer": "wait=60"})
            model = server.finish(job)["result"]["model"]
        server.ask({"model": model})
        with chromium() as browser:
            tab = Tab(browser, server.url)
            header = ["Drag", "Median", "95th percentile", "Of which the request (median)"]
            table(header, _rows(tab, model, given.drags))
            tab.close()


if __name__ == "__main__":
    main()
