"""Real Chromium, for the dashboard and the brief."""

import json
import re
import shutil
import time
from contextlib import contextmanager
from urllib.parse import parse_qs, urlencode

import pytest
from playwright.sync_api import expect, sync_playwright

# A cold worker loads torch before its first answer.
PATIENCE_MS = 90_000
expect.set_options(timeout=PATIENCE_MS)
LAPTOP = {"width": 1440, "height": 900}
PHONE = {"width": 390, "height": 720}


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

    def refused(self, why):
        """Chromium logs every failed request, so a test that provokes one claims it."""
        claimed = [error for error in self.errors if re.search(f"(status of |ERR_){why}", error)]
        self.errors = [error for error in self.errors if error not in claimed]
        return len(claimed)

    def start(self, model="demo@1"):
        """On the opening page. A model is chosen only if other tests have left a better one."""
        self.page.goto(self.url)
        if model and self.answered().scenario["model"] != model:
            opened = self.page.locator(".ask").element_handle()
            self.page.get_by_label("Model").select_option(model)
            opened.wait_for_element_state("hidden")
        return self.answered()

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
        return self.page.locator(".headline h1").text_content()

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).first.click()
        return self

    def choose(self, *names, within="main"):
        """Regions, by typing in the first list of them."""
        menu = self.page.locator(f"{within} .regions").first
        menu.locator("summary").click()
        for name in names:
            menu.get_by_label("Find a region").fill(name)
            self.page.keyboard.press("Enter")
        self.page.keyboard.press("Escape")
        return self

    def fill(self, within="dialog", **values):
        for name, value in values.items():
            control = self.page.locator(f"{within} [name={name}]")
            is_list = control.evaluate("control => control.matches('select')")
            (control.select_option if is_list else control.fill)(str(value))
        return self

    def apply(self, **values):
        """Fill in the open form, and wait for the answer to it."""
        self.fill(**values).press("Apply").page.wait_for_selector("dialog", state="detached")
        return self.answered()

    def edit(self, **values):
        return self.press("New edit").apply(**values)

    def cautions(self):
        items = self.page.get_by_label("Cautions").first.locator("li")
        return items.evaluate_all("items => items.map(item => item.firstChild.data)")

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

    def swipe(self, part, right=0, down=0, seconds=0.4):
        """With a finger, which the browser may take for a scroll or a tap."""
        (x, y), began = _point_on(part, 0.5), time.time()
        path = [[{"x": x + right * step / 4, "y": y + down * step / 4}] for step in range(5)]
        kinds = ["touchStart", *4 * ["touchMove"], "touchEnd"]
        screen = self.page.context.new_cdp_session(self.page)
        for step, (kind, points) in enumerate(zip(kinds, [*path, []], strict=True)):
            event = {"type": kind, "touchPoints": points, "timestamp": began + seconds * step / 5}
            screen.send("Input.dispatchTouchEvent", event)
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
