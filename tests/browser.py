"""Pages under test, in the headless Chromium on PATH."""

import os
import shutil
from contextlib import ExitStack, contextmanager
from functools import cache

import pytest

# The address bar's pop-ups are web pages, which take longer to load in each new window than ours do.
SLOW = "WebUIOmniboxPopup,WebUIOmniboxAimPopup,SpareRendererForSitePerProcess"
# A list of features to turn off replaces Playwright's, so this repeats those that would use the network or
# disturb a test. Playwright turns off the rest of the background networking by other flags.
UNWANTED = (
    "AimEnabled,AvoidUnnecessaryBeforeUnloadCheckSync,DestroyProfileOnBrowserClose,HttpsUpgrades,"
    "HttpsFirstBalancedModeAutoEnable,LensOverlay,MediaRouter,NetworkTimeServiceQuerying,OptimizationHints,"
    "PaintHolding,PreconnectToSearch,ThirdPartyStoragePartitioning"
)
FLAGS = ["--disable-gpu", "--disable-quic", f"--disable-features={SLOW},{UNWANTED}"]
LOCAL = ("file:", "data:", "blob:")
MISSING = "chromium is not on PATH. On Debian: apt-get install chromium"


@contextmanager
def chromium():
    """Gives a function that starts the browser, the first time that it is called.

    Playwright holds this thread's event loop from then on. So whatever calls `asyncio.run`, as
    `deliberate run` does, goes before the first page.
    """
    executable = shutil.which("chromium")
    if executable is None:
        (pytest.fail if os.environ.get("REQUIRE_BROWSER") else pytest.skip)(MISSING)
    from playwright.sync_api import sync_playwright

    @cache
    def start():
        playwright = stack.enter_context(sync_playwright())
        return stack.enter_context(playwright.chromium.launch(executable_path=executable, args=FLAGS))

    with ExitStack() as stack:
        yield start


@pytest.fixture
def browser():
    """One for each test. A module whose experiments are all run beforehand can override it, and share one."""
    with chromium() as start:
        yield start


@pytest.fixture
def open_page(browser):
    """Opens a file as a Playwright page. Other keywords go to `new_page`, as in `color_scheme="dark"`.

    The test fails if a page logs an error, throws one, or asks the network for anything.
    """
    faults, pages = [], []

    def logged(message):
        if message.type == "error":
            faults.append(f"console error: {message.text}")

    def requested(url):
        if not url.startswith(LOCAL):
            faults.append(f"request: {url}")

    def open_page(path, width=1280, height=900, **options):
        page = browser().new_page(viewport={"width": width, "height": height}, offline=True, **options)
        page.set_default_timeout(15_000)
        page.on("console", logged)
        page.on("pageerror", lambda error: faults.append(f"page error: {error}"))
        page.on("request", lambda request: requested(request.url))
        page.on("websocket", lambda socket: requested(socket.url))
        page.goto(path.resolve().as_uri())
        pages.append(page)
        return page

    yield open_page
    for page in pages:
        if not page.is_closed():
            page.evaluate("0")  # events arrive only during a call
            page.close()
    assert not faults, "\n".join(faults)
