"""Mark tests here with `pytest.mark.browser`, take the `page` fixture, and start with `page.goto("/run")`.

Helpers such as `settle` are in `driving`. Take `expect` from `pytest.importorskip("playwright.sync_api")`.
"""

import pytest

from .driving import chromium, new_context, new_page, serving, watched


@pytest.fixture(scope="session")
def server_log(tmp_path_factory):
    return tmp_path_factory.mktemp("server") / "log.txt"


@pytest.fixture(scope="session")
def server(server_log):
    """The address of one dashboard that all tests share."""
    with serving(server_log) as (address, _):
        yield address


@pytest.fixture(scope="package")
def browser():
    """Playwright keeps an event loop running, which must end before tests elsewhere start their own."""
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="package")
def warm(browser, server):
    """A context that tests take in turn. With Streamlit's scripts in its cache, a page opens seconds sooner."""
    return new_context(browser, server)


@pytest.fixture
def open_page(browser, warm, server, server_log):
    """Opens pages, each a new session with no cookie; keywords go to Playwright's `new_context`.

    The test fails on a console error, a traceback in the page or the server, or a request leaving loopback.
    """
    pages, problems = [], []
    logged = len(server_log.read_text())

    def open_page(**options):
        if options or warm.pages:
            pages.append(new_page(browser, server, problems, **options))
        else:
            warm.clear_cookies()
            pages.append(watched(warm.new_page(), problems))
        return pages[-1]

    yield open_page
    for page in pages:
        if page.get_by_test_id("stException").count():
            problems.append(page.get_by_test_id("stException").first.inner_text())
    found = list(problems)
    for page in pages:
        (page if page.context is warm else page.context).close()
    assert "Traceback" not in (log := server_log.read_text()[logged:]), log
    assert not found


@pytest.fixture
def page(open_page):
    return open_page()
