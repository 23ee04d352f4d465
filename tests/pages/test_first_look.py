import json
import time
from urllib.parse import urlencode

import pytest
from starlette.requests import Request

from engine import progress, run, verdict
from pages.session import running, state
from pages.views import drawn, first_look
from pages.widgets import slider

from .driving import finish, html, live, move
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
    parts = {part["part"]: part for part in ask("0.8", 1)["parts"]}
    job = tab.choices["jobs"]["run"]
    whole = run(tab.labelled, tab.experiment, on_split=so_far.append)
    assert tab.experiment.missing == 0.8 and list(parts) == ["verdict", "scores", "curve"]
    assert parts["verdict"]["sentence"].startswith(verdict(so_far[0]).sentence)
    assert parts["verdict"]["badge"].endswith("1 of 2 splits")
    assert parts["verdict"]["headline"].startswith("So far, ") and parts["verdict"]["tone"] == "mixed"
    (final,) = live(finish(page), "verdict")
    assert final["sentence"].startswith(verdict(whole).sentence) and final["stamp"] > parts["verdict"]["stamp"]
    assert tab.store.runs[-1].result is job.value


def test_a_move_that_arrives_after_a_later_one_is_dropped(page):
    ask("0.8", 2)
    ask("0.6", 1)
    assert page.session_state["session"].experiment.missing == 0.8


@pytest.mark.parametrize("asked", [("0.8", 1, "another"), ("0.8", 1, ""), ("7", 1), ("0.8", "first")])
def test_a_request_of_no_open_tab_or_with_a_bad_value_changes_nothing(page, asked):
    ask(*asked)
    assert page.session_state["session"].experiment.missing == 0.5


def test_a_redraw_that_a_move_overtakes_shows_the_newer_result(page):
    ask("0.7", 1)
    with state.acting_for(page.session_state["session"]):
        running.start(0)
        answer = ask("0.8", 2)["parts"][0]
        view, old = drawn.in_view()
    assert (view.result.experiment.missing, old) == (0.8, False) and view.stamp > answer["stamp"]


def test_a_preset_keeps_a_move_that_came_after_the_last_redraw(page):
    page.session_state["more-settings"] = True
    finish(page).button_group("preset").set_value("paper")
    ask("0.8", 1)
    chosen = page.run().session_state["session"].experiment
    assert (chosen.preset, chosen.missing) == ("paper", 0.8)


def test_a_stop_that_only_a_link_added_can_be_returned_to():
    page = run_page(labels_per_class=1000)
    move(page, "option-labels_per_class", 2)
    with state.acting_for(page.session_state["session"]):
        slider.move("option-labels_per_class", "1000", 2)
    assert page.session_state["session"].experiment.labels_per_class == 1000


def test_cancel_stops_the_job_of_a_move_that_came_after_the_last_redraw(page, monkeypatch):
    def endless(*_, **__):
        while True:
            progress.step()
            time.sleep(0.01)

    monkeypatch.setattr(running, "run", endless)
    monkeypatch.setattr(first_look, "PATIENCE", 0)
    move(page, "option-missing", 0.6).run()
    assert ask("0.8", 2) == {"working": True}
    page.button("cancel-run").click().run()  # this draws only the progress bar; the slider's release draws the page
    assert "Stopped before the end" in html(page.run())
