"""Pages run without a browser. `AppTest` draws nothing for `app.py`, so each page's own script is run."""

import time
from pathlib import Path

from streamlit.testing.v1 import AppTest

from pages.session.open_data import from_dataset
from pages.session.state import Session

PAGES = Path(__file__).parents[2] / "pages"


def page_with(name, dataset=None, words=None, **fields):
    """`words` are the page's own in the address, and `fields` those of the Session."""
    page = AppTest.from_file(PAGES / f"{name}.py", default_timeout=120)
    tab = page.session_state["session"] = Session(page=name, words={name: words or {}}, **fields)
    if dataset:
        tab.show(from_dataset(dataset))
    return finish(page)


def finish(page):
    """Redraw, as the browser would, until no job is running."""
    deadline = time.monotonic() + 120
    while any(button.label == "Cancel" for button in page.run().button):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    assert not page.exception
    return page


def html(page):
    return "\n".join(element.proto.body for element in page.get("html"))
