import pytest

from engine import Experiment, load, run, sweep
from engine.comparison.contest import methods_for
from engine.comparison.conclusions import labels_needed
from engine.comparison.side_by_side import paired_differences
from engine.evaluation.experiment import OPTIONS
from engine.methods import METHODS
from pages.views.compare.sweeps import SHARES

from .driving import choose, drawn, settle, slider

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = pytest.mark.browser

QUICK = next(method for method in METHODS.values() if method.tasks[0] == "classes")
EXPERIMENT = Experiment(QUICK.key, missing=0.9, repeats=2)


def open_view(page, view):
    page.goto(f"/compare?data=wdbc&method={QUICK.key}&missing=0.9&repeats=2&view={view}")
    settle(page)


def start(page):
    page.get_by_role("button", name="Start · up to").click()


def test_how_many_labels(page):
    open_view(page, "labels")
    start(page)
    found = sweep(load("wdbc"), EXPERIMENT, {"missing": [0, *SHARES]}, jobs=1)
    expect(page.get_by_text(labels_needed(found, "balanced_accuracy").sentence)).to_be_visible()
    settle(page)
    for name in found.results[0].models.values():
        expect(drawn(page, "labels-needed").locator(".legend")).to_contain_text(name)


def test_one_setting_as_a_curve_and_two_as_a_heat_map(page):
    open_view(page, "settings")
    title, (name, _) = next(iter(QUICK.paper_sweeps.items()))
    page.get_by_role("button", name=f"{title} · up to").click()
    expect(drawn(page, "setting").locator(".xtitle")).to_contain_text(QUICK.parameters[name].label)
    expect(page.get_by_text("optimistic").first).to_be_visible()
    settle(page)
    choose(page, "Together with", OPTIONS["missing"].label)
    settle(page)
    start(page)
    expect(drawn(page, "settings").locator(".ytitle")).to_contain_text(OPTIONS["missing"].label)


def test_one_run_against_another(page):
    open_view(page, "runs")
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
    expect(page.get_by_test_id("stSliderThumbValue").first).to_have_text("90%")


def test_which_method_on_one_data_set_and_on_two(page):
    open_view(page, "methods")
    page.get_by_text("With their papers' rivals").click()
    settle(page)
    start(page)
    for key in methods_for(["classes"]):
        expect(drawn(page, "methods")).to_contain_text(METHODS[key].name)
    settle(page)
    page.get_by_role("button", name="More data sets").click()
    page.get_by_text("Childhood tumours").click()
    settle(page)
    page.keyboard.press("Escape")
    start(page)
    drawn(page, "ranks")
    expect(page.get_by_text("Friedman").first).to_be_visible()
