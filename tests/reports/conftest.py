import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from promisecheck.reports.html import as_html


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    if not chromium:
        give_up = pytest.fail if "CI" in os.environ else pytest.skip
        give_up("there is no chromium on the PATH")
    expect.set_options(timeout=60_000)  # A busy machine is no failure.
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a page, which may log no error, raise no alert and ask for no other file."""
    contexts, complaints = [], []
    path = tmp_path / "report.html"

    def open_page(*reports, anchor="", width=1280, **options):
        if reports:
            path.write_bytes(as_html(reports))
        viewport = {"width": width, "height": 800}
        contexts.append(browser.new_context(viewport=viewport, offline=True, **options))
        page = contexts[-1].new_page()
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda complaint: complaints.append(complaint))
        page.on("request", lambda r: r.url.startswith(path.as_uri()) or complaints.append(r))
        page.goto(path.as_uri() + anchor)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert complaints == []
