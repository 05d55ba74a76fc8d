import os
import shutil

import pytest
from playwright.sync_api import sync_playwright
from workspace import Workspace

BROWSERS = ("chromium", "chromium-browser", "google-chrome")


@pytest.fixture
def work(tmp_path, capsys):
    return Workspace(tmp_path, capsys)


@pytest.fixture
def page():
    """A page in headless Chromium that can reach only files and loopback."""
    browser = next(filter(None, map(shutil.which, BROWSERS)), None)
    if browser is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed")
    with sync_playwright() as playwright:
        offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        chromium = playwright.chromium.launch(executable_path=browser, args=[offline])
        yield chromium.new_page()
        chromium.close()
