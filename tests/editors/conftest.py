import re
import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.editors.machine import PATIENCE_S
from tests.preview.browser import chromium_path

_NOT_LOOPBACK = re.compile(r"^(?!https?://127\.0\.0\.1[:/])")
_OFFLINE = [
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
]


@pytest.fixture
def project(tmp_path, samples):
    """A copy of the samples, in a folder whose name needs quoting in a URI."""
    folder = shutil.copytree(samples, tmp_path / "走行 project")
    (folder / "film.json").write_text('{\n  "title": "Duel",\n  "actors": ["a car", "a truck"]\n}\n')
    return folder


@pytest.fixture
def page():
    """Not shared between tests: Playwright's event loop would be in the way of the asyncio tests."""
    chromium = chromium_path()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=_OFFLINE)
        context = browser.new_context(viewport={"width": 1500, "height": 900})
        context.route(_NOT_LOOPBACK, lambda route: route.abort())
        context.set_default_timeout(PATIENCE_S * 1000)
        yield context.new_page()
        browser.close()
