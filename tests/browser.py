"""Real Chromium for the tests and benchmarks. A machine without one fails them; see `make test`."""

import os
import re
import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
OUTSIDE = re.compile(r"^https?://(?!127\.0\.0\.1(:\d+)?/)")
PHONE = {"viewport": {"width": 390, "height": 720}, "has_touch": True, "is_mobile": True}


def chromium_path():
    """None stands for the one that `playwright install chromium` downloads."""
    names = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
    return os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, names)), None)


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium_path(), args=FLAGS)
        yield browser
        browser.close()


@contextmanager
def watched_page(browser, **device):
    """A page in a new profile. `page.problems` has its script errors, console errors and
    requests that would have left this machine, and must be empty at the end."""
    context = browser.new_context(**{"viewport": {"width": 1280, "height": 800}} | device)
    context.set_default_timeout(20_000)
    page = context.new_page()
    page.problems = problems = []

    def refuse(route):
        problems.append(f"outside request: {route.request.url}")
        route.abort()

    context.route(OUTSIDE, refuse)
    page.on("pageerror", lambda error: problems.append(f"script error: {error}"))
    page.on("console", lambda entry: entry.type == "error" and problems.append(entry.text))
    try:
        yield page
    finally:
        context.close()
    assert problems == []
