"""Real Chromium, for the dashboard and the brief."""

import json
import shutil
from contextlib import contextmanager
from urllib.parse import parse_qs, urlencode

import pytest
from playwright.sync_api import expect, sync_playwright

# A cold worker loads torch before its first answer.
PATIENCE_MS = 90_000
expect.set_options(timeout=PATIENCE_MS)
LAPTOP = {"width": 1440, "height": 900}
PHONE = {"width": 360, "height": 740}


@contextmanager
def chromium():
    if not (path := shutil.which("chromium")):
        pytest.skip("No chromium on the PATH.")
    with sync_playwright() as playwright:
        # No other host resolves, so a stray request is noted and goes nowhere.
        rules = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        yield playwright.chromium.launch(executable_path=path, args=[rules, "--disable-gpu"])


class Tab:
    """A page on one server, which notes its console errors and its requests to other hosts."""

    def __init__(self, browser, url):
        self.url, self.errors, self.outside = url, [], []
        # West of Greenwich, a date read as a local time would fall on the day before.
        self.page = page = browser.new_page(viewport=LAPTOP, timezone_id="America/Los_Angeles")
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("console", lambda line: line.type == "error" and self.errors.append(line.text))
        page.on("request", self._note)

    def _note(self, request):
        if not request.url.removeprefix("blob:").startswith((f"{self.url}/", "data:")):
            self.outside.append(request.url)

    def check(self):
        found, self.errors, self.outside = (self.errors, self.outside), [], []
        assert found == ([], [])

    def close(self):
        self.page.close()
        self.check()

    def refused(self, status):
        """Chromium logs every 4xx, so a test that provokes one claims it."""
        claimed = [error for error in self.errors if f"status of {status}" in error]
        self.errors = [error for error in self.errors if error not in claimed]
        return len(claimed)

    def open(self, scenario, view="ask", **shown):
        query = urlencode({"scenario": json.dumps(scenario), "show": json.dumps(shown)})
        self.page.goto(f"{self.url}/#{view}?{query}")
        return self.answered() if view == "ask" else self

    def go(self, view):
        self.page.get_by_role("navigation").get_by_text(view).click()
        return self

    def answered(self):
        self.page.wait_for_selector("[data-stage=answered] .main-svg")
        return self

    @property
    def scenario(self):
        """The request that the address holds."""
        query = self.page.evaluate("location.hash").partition("?")[2]
        return json.loads(parse_qs(query)["scenario"][0])

    @property
    def sentence(self):
        return self.page.locator(".headline h1").inner_text()

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).first.click()
        return self

    def bars(self, policy):
        return self.page.locator(f"[data-policy={json.dumps(policy)}] .bar")

    def spans(self, policy):
        return self.bars(policy).evaluate_all("bars => bars.map(bar => bar.ariaLabel)")

    def drag(self, part, pixels, across=0.5):
        (x, y), mouse = _point_on(part, across), self.page.mouse
        mouse.move(x, y)
        mouse.down()
        mouse.move(x + pixels, y)
        mouse.up()
        return self

    def swipe(self, part, right=0, down=0):
        """With a finger, which the browser may take for a scroll. Playwright itself only taps."""
        x, y = _point_on(part, 0.5)
        path = [[{"x": x + right * step / 4, "y": y + down * step / 4}] for step in range(5)]
        kinds = ["touchStart", *4 * ["touchMove"], "touchEnd"]
        screen = self.page.context.new_cdp_session(self.page)
        for kind, points in zip(kinds, [*path, []], strict=True):
            screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        screen.detach()
        return self

    def traces(self, label):
        """What a chart has drawn."""
        chart = self.page.get_by_role("img", name=label)
        chart.locator(".main-svg").first.wait_for()
        return chart.evaluate("chart => chart.data")


def _point_on(part, across):
    part.scroll_into_view_if_needed()
    box = part.bounding_box()
    return box["x"] + across * box["width"], box["y"] + box["height"] / 2
