import pytest

from tests.browser import LAPTOP, Tab, chromium


@pytest.fixture(scope="package")
def browser():
    """Not for the whole session: Playwright holds this thread's event loop while it runs."""
    with chromium() as running:
        yield running


@pytest.fixture(scope="package")
def shared_tab(browser, server):
    """Its cache saves each test from fetching and compiling Plotly again."""
    return Tab(browser, server.url)


@pytest.fixture
def tab(shared_tab):
    yield shared_tab
    shared_tab.page.evaluate("sessionStorage.clear()")
    shared_tab.page.goto("about:blank")
    shared_tab.page.set_viewport_size(LAPTOP)
    shared_tab.check()
