import dataclasses
from html import escape

import pytest

from engine import Experiment, run, verdict
from engine.evaluation.experiment import OPTIONS
from engine.methods import METHODS

from ..made_up import made_up
from ..reporting.awkward import IMAGE, awkward
from .driving import finish, html, live, move, page_with

ANY = next(method for method in METHODS.values() if method.tasks[0] == "classes")


def shown(page):
    return page.session_state["session"].choices["drawn"][-1].result


def run_page(data=None, method=ANY, **options):
    return page_with("run", dataset=data or made_up(), experiment=Experiment(method.key, repeats=2, **options))


@pytest.mark.parametrize("method", METHODS.values(), ids=METHODS)
def test_every_setting_has_a_control_with_a_tooltip_and_every_tab_draws(method):
    data = awkward(method.tasks[0])
    page = run_page(data, method, missing=0.4)
    page.session_state["more-settings"] = True
    finish(page)
    sentence = verdict(run(data, page.session_state["session"].experiment)).sentence
    assert live(page, "verdict")[0]["sentence"].startswith(sentence)
    controls = {widget.label: widget.help for widget in [*page.selectbox, *page.number_input]}
    controls |= {slider["label"]: slider["help"] for slider in live(page, "slider")}
    for parameter in [*method.parameters.values(), OPTIONS["missing"]]:
        assert controls[parameter.label] == parameter.help
    for label in [tab.label for tab in page.tabs]:
        page.session_state["result-tab"] = label
        assert len(next(tab for tab in finish(page).tabs if tab.label == label).children)
        assert IMAGE not in html(page)


def test_going_back_to_an_earlier_setting_runs_nothing():
    page = run_page(missing=0.5)
    first = shown(page)
    move(page, "option-missing", 0.8)
    assert shown(finish(page)).experiment.missing == 0.8
    move(page, "option-missing", 0.5).run()
    assert shown(page) is first
    assert len(page.session_state["session"].store.runs) == 2


def test_tuned_says_what_it_chose_and_a_moved_slider_fixes_that_setting():
    page = run_page(preset="tuned")
    parameter = ANY.parameters[next(iter(ANY.searches[0].grid))]
    assert f"<td>{parameter.label}</td>" in html(page)
    other = next(stop for stop in parameter.stops if stop != ANY.preset("tuned")[parameter.name])
    move(page, f"set-{ANY.key}-{parameter.name}", other)
    result = shown(finish(page))
    assert (result.experiment.preset, result.values[parameter.name]) == ("tuned", other)
    assert f"<td>{parameter.label}</td>" not in html(page)


def test_a_method_that_cannot_take_the_data_says_why_and_offers_one_that_can():
    page = run_page(made_up("bags"))
    assert ANY.why_not("bags") in html(page)
    assert any(button.label.startswith("Try it on the sample") for button in page.button)
    next(button for button in page.button if button.label.startswith("Keep my data")).click()
    assert shown(finish(page)).data.task == "bags"


def test_a_failed_run_gives_its_reason_and_keeps_the_old_result_marked_as_old():
    page = run_page(made_up(n=30))
    move(page, "option-missing", OPTIONS["missing"].stops[-1])
    assert "No training label is left" in html(finish(page))
    assert live(page, "verdict")[0]["age"] == "old"


def test_the_notes_of_the_data_and_of_the_run_are_shown():
    data = dataclasses.replace(made_up("pairs"), notes=("Two rows were set aside.",))
    page = run_page(data, next(method for method in METHODS.values() if "pairs" in method.tasks))
    notes = shown(page).notes
    assert notes
    assert all(escape(note) in html(page) for note in (*notes, *data.notes))


def test_labels_can_be_kept_per_class_in_place_of_a_share():
    page = run_page(missing=0.5)
    page.button_group("hiding").set_value("labels_per_class")
    move(finish(page), "option-labels_per_class", 2)
    result = shown(finish(page))
    assert set(result.tables["splits"]["known"]) == {2 * len(result.data.labels)}
    assert "option-missing" not in [slider["key"] for slider in live(page, "slider")]
    page.button_group("hiding").set_value("missing")
    chosen = shown(finish(page)).experiment
    assert chosen.missing == 0.5 and not chosen.labels_per_class
