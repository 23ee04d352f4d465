"""Pages run without a browser. `AppTest` draws nothing for `app.py`, so each page's own script is run."""

import json
import time
from pathlib import Path

from streamlit.testing.v1 import AppTest

from pages.session.open_data import from_dataset
from pages.session.state import Session, acting_for
from pages.widgets import slider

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


def live(page, name):
    """The data of the page's components of that name, such as "slider"."""
    protos = [element.proto for element in page.get("bidi_component")]
    return [json.loads(proto.json) for proto in protos if proto.component_name == f"live_{name}"]


def move(page, key, value):
    """Move a slider, which `AppTest` cannot. The page is not drawn again yet."""
    (shown,) = (data for data in live(page, "slider") if data["key"] == key)
    assert str(value) in dict(shown["options"])
    with acting_for(page.session_state["session"]):
        slider.move(key, str(value), shown["serial"] + 1)
    return page
