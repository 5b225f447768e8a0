"""Fixtures for the page in real browsers, on a small laptop's screen."""

import shutil
from zipfile import ZipFile, is_zipfile

import pytest
from playwright.sync_api import Error, expect, sync_playwright

from tests.web.serving import serving

_PROGRAMS = {"chromium": ("chromium", "google-chrome"), "firefox": ("firefox-esr", "firefox")}


@pytest.fixture(scope="module")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="module", params=_PROGRAMS)
def browser(request, downloads):
    name = request.param
    if not (program := next(filter(None, map(shutil.which, _PROGRAMS[name])), None)):
        pytest.skip(f"{name} is not on PATH")
    # This channel drives an installed Firefox through WebDriver BiDi.
    channel = "moz-firefox" if name == "firefox" else None
    with sync_playwright() as playwright:
        launched = getattr(playwright, name).launch(
            executable_path=program, channel=channel, downloads_path=downloads
        )
        try:
            launched.new_context().close()
        except Error as error:
            if "unknown command" not in error.message:
                raise
            pytest.skip(f"Playwright is too new for {name} {launched.version}: {error.message}")
        yield launched
        launched.close()


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("server")) as running:
        yield running


@pytest.fixture
def page(browser, server):
    """At the list of scores. It must load nothing from elsewhere, and its script must not fail."""
    expect.set_options(timeout=30_000)
    context = browser.new_context(viewport={"width": 1366, "height": 650})
    context.set_default_timeout(60_000)
    page, errors, requests = context.new_page(), [], []
    page.on("console", lambda message: errors.append(message.text))
    page.on("pageerror", lambda error: errors.append(str(error)))
    page.on("request", lambda request: requests.append(request.url))
    page.goto(server.url)
    yield page
    context.close()
    # A refusal has the status 422, and one test stops the server.
    assert [error for error in errors if "Failed to load resource" not in error] == []
    assert all("://127.0.0.1:" in url or url.startswith("data:") for url in requests)


def settle(page):
    busy = "[data-sending], [data-printing], :has([aria-busy])"
    page.wait_for_selector(f"html:not({busy})", state="attached")


def start(page, score):
    """Open a library id, or a list of files."""
    if isinstance(score, str):
        page.locator(f"button[value={score}]").click()
    else:
        page.locator("#files").set_input_files(score)
        page.get_by_role("button", name="Open", exact=True).click()
    page.wait_for_url("**/score/*")
    settle(page)


def download(page, downloads):
    """Firefox's driver has no event for a file that a script saves, so the folder is watched."""
    earlier = set(downloads.iterdir())
    page.get_by_role("button", name="Download the zip").click()
    for _ in range(600):
        for file in set(downloads.iterdir()) - earlier:
            if file.suffix in ("", ".zip") and is_zipfile(file):
                return ZipFile(file)
        page.wait_for_timeout(200)
    pytest.fail("Nothing was downloaded.")


def box(page, name):
    return page.locator(f"[id='{name}']")


def fill(page, boxes):
    for name, text in boxes.items():
        box(page, name).fill(text)
    settle(page)


def in_own_units(page):
    for unit in page.get_by_label("Its unit is").all():
        unit.select_option("main")
        settle(page)
