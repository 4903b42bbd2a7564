import pytest

from tests.service.conftest import serve  # noqa: F401
from tests.service.test_state import bucket  # noqa: F401
from tests.support import tool

QUIET = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"]
QUIET += ["--disable-component-update", "--disable-sync"]


@pytest.fixture(scope="module")
def browser():
    """Not for the whole session: Playwright keeps an event loop running, which other tests would trip on."""
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=tool("chromium"), args=QUIET)


@pytest.fixture
def visit(browser):
    """Opens pages. Any error or warning in their consoles fails the test, a breach of the policy too."""
    pages = []

    def open_page(url, **options):
        page = browser.new_page(**{"viewport": {"width": 1280, "height": 720}, **options})
        page.complaints, page.asked = [], []
        page.on("console", lambda message: page.complaints.append(message.text))
        page.on("pageerror", lambda error: page.complaints.append(error.stack))
        page.on("request", lambda request: page.asked.append(request.url))
        page.goto(url)
        pages.append(page)
        return page

    yield open_page
    for page in pages:
        page.context.close()
    assert [complaint for page in pages for complaint in page.complaints] == []
