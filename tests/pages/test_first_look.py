import json
from urllib.parse import urlencode

import pytest
from starlette.requests import Request

from engine import run, verdict
from pages.session import state
from pages.views import first_look

from .driving import finish, live
from .test_run_page import run_page


@pytest.fixture
def page(monkeypatch):
    page = run_page(missing=0.5)
    monkeypatch.setattr(first_look, "PATIENCE", 120)
    monkeypatch.setitem(state.TABS, "its own", page.session_state["session"])
    return page


def ask(word, serial, tab="its own", slider="option-missing"):
    query = urlencode({"slider": slider, "word": word, "serial": serial}).encode()
    request = Request({"type": "http", "query_string": query, "headers": [(b"halflabel-tab", tab.encode())]})
    return json.loads(first_look.ROUTE.endpoint(request).body)


def test_it_gives_the_first_split_and_the_page_carries_on_with_the_same_job(page):
    tab, so_far = page.session_state["session"], []
    parts = {part["part"]: part for part in ask("0.8", 1)}
    job = tab.choices["jobs"]["run"]
    whole = run(tab.labelled, tab.experiment, on_split=so_far.append)
    assert tab.experiment.missing == 0.8 and list(parts) == ["verdict", "scores", "curve"]
    assert parts["verdict"]["sentence"].startswith(verdict(so_far[0]).sentence)
    assert parts["verdict"]["badge"] == "First look: 1 of 2 splits"
    (final,) = live(finish(page), "verdict")
    assert final["sentence"].startswith(verdict(whole).sentence) and final["stamp"] > parts["verdict"]["stamp"]
    assert tab.store.runs[-1].result is job.value


def test_a_move_that_arrives_after_a_later_one_is_dropped(page):
    ask("0.8", 2)
    ask("0.6", 1)
    assert page.session_state["session"].experiment.missing == 0.8


@pytest.mark.parametrize("asked", [("0.8", 1, "another"), ("0.8", 1, ""), ("7", 1), ("0.8", "first")])
def test_a_request_of_no_open_tab_or_with_a_bad_value_changes_nothing(page, asked):
    assert ask(*asked) is None
    assert page.session_state["session"].experiment.missing == 0.5
