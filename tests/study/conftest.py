import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright
from workspace import Workspace

BROWSERS = ("chromium", "chromium-browser", "google-chrome")


@pytest.fixture
def work(tmp_path, capsys):
    return Workspace(tmp_path, capsys)


@pytest.fixture
def unrendered_figures(monkeypatch):
    """For tests that look at no picture. Each is still plotted, but saved as empty files."""

    def save(_, stem):
        stem.parent.mkdir(exist_ok=True)
        for ending in ("png", "svg"):
            Path(f"{stem}.{ending}").touch()

    monkeypatch.setattr("reseed.report.figures.canvas.save", save)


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
