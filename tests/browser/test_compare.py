from urllib.parse import parse_qsl, urlsplit

import pytest

from engine import Experiment, load, run
from engine.comparison.side_by_side import paired_differences
from engine.evaluation.experiment import OPTIONS
from engine.evaluation.links import experiment_from
from engine.methods import METHODS

from .driving import choose, click_point, drawn, settle, slider

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = pytest.mark.browser

QUICK = next(method for method in METHODS.values() if method.tasks[0] == "classes")
EXPERIMENT = Experiment(QUICK.key, missing=0.9, repeats=2)


def turn_to(page, question):
    settle(page)
    page.get_by_text(question, exact=True).click()
    settle(page)


def start(page):
    settle(page)
    page.get_by_role("button", name="Start · up to").click()


def test_sweeps_and_an_exploration_whose_line_is_scored_afresh(page):
    page.goto(f"/compare?data=wdbc&method={QUICK.key}&missing=0.9&repeats=2&vary=missing=0.8,0.95&explore=12")
    start(page)
    expect(drawn(page, "labels-needed").locator(".legend")).to_contain_text("Standard SVM")
    drawn(page, "leads")

    turn_to(page, "What does a slider do?")
    title, (name, _) = next(iter(QUICK.paper_sweeps.items()))
    page.get_by_role("button", name=f"{title} · up to").click()
    expect(drawn(page, "setting").locator(".xtitle")).to_contain_text(QUICK.parameters[name].label)
    expect(drawn(page, "setting").locator(".legend")).to_contain_text("Cannot be told from the best")
    settle(page)
    choose(page, "Together with", OPTIONS["representation"].label)
    start(page)
    expect(drawn(page, "settings").locator(".ytitle")).to_contain_text(OPTIONS["representation"].label)

    turn_to(page, "Which settings matter?")
    start(page)
    expect(page.get_by_text("The best plain baseline")).to_be_visible()
    settle(page)
    plot = drawn(page, "combinations").locator(".hl-plot")
    line = page.wait_for_function("plot => plot.data[0].customdata[11]", arg=plot.element_handle()).json_value()
    click_point(page, "combinations", line)
    page.wait_for_url("**picked=yes**")
    words = dict(parse_qsl(urlsplit(page.url).query))
    assert (
        experiment_from(words)[0].values == EXPERIMENT.changed(dict(pair.split("=") for pair in line.split(";"))).values
    )
    expect(page.get_by_text("have changed since")).to_have_count(0)
    page.get_by_role("link", name="Score them on fresh splits").click()
    expect(page.get_by_text("picked by their test scores").first).to_be_visible()


def test_runs_and_methods_against_each_other(page):
    page.goto(f"/compare?data=wdbc&method={QUICK.key}&missing=0.9&repeats=2&view=runs&methods={QUICK.key},wfsam")
    settle(page)
    button = page.get_by_role("button", name="Run the sliders' settings")
    button.click()
    expect(page.locator(".st-key-run-1")).to_be_visible()
    settle(page)
    slider(page, OPTIONS["missing"].label).press("ArrowRight")
    settle(page)
    button.click()
    data, runs = load("wdbc"), {}
    for number, missing in enumerate((0.9, 0.95), 1):
        runs[f"Run {number}: {QUICK.name} on wdbc"] = run(data, EXPERIMENT.changed({"missing": missing}))
    expect(page.get_by_text(paired_differences(runs)["sentence"][0])).to_be_visible()
    drawn(page, "run-differences")
    page.locator(".st-key-restore-1 button").first.click()
    expect(slider(page, OPTIONS["missing"].label)).to_have_attribute("aria-valuetext", "90%")

    turn_to(page, "Which method?")
    page.get_by_text("Random forest").click()
    page.wait_for_url("**forest=yes**")
    settle(page)
    page.get_by_role("button", name="More data sets").click()
    page.get_by_text("Childhood tumours").click()
    page.wait_for_url("**also=srbct**")
    page.keyboard.press("Escape")
    start(page)
    expect(drawn(page, "ranks")).to_contain_text("Random forest")
    expect(drawn(page, "methods")).to_contain_text(METHODS["wfsam"].name)
    settle(page)
    page.locator(".st-key-compare-save button").first.click()
    with page.expect_download() as saved:
        page.get_by_role("button", name="LaTeX").click()
    assert saved.value.suggested_filename.endswith("methods-table.tex")
    assert saved.value.path().read_text().count("Random forest &") == 3
