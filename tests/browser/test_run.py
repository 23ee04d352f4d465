import re

import pytest

from engine import Experiment, load, run, verdict
from engine.evaluation.experiment import OPTIONS
from engine.methods import METHODS
from engine.reporting.charts.learning import curve_chart

from .driving import choose, drag, drawn, settle, slider

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = pytest.mark.browser

MISSING = OPTIONS["missing"]
EARLIER = MISSING.stops[MISSING.stops.index(0.9) - 1]
QUICK = next(method for method in METHODS.values() if method.tasks[0] == "classes")


def expect_result(page, data, experiment):
    """The page must come to show the very verdict that the engine gives."""
    result = run(load(data), experiment)
    expect(page.locator(".hl-verdict:not(:has(mark))")).to_contain_text(verdict(result).sentence)
    return result


def test_a_cold_link_runs_and_its_settings_survive_a_slider_a_page_change_and_a_reload(page):
    page.goto(f"/run?data=wdbc&method={QUICK.key}&preset=paper&missing=0.9&repeats=2")
    experiment = Experiment(QUICK.key, "paper", missing=0.9, repeats=2)
    first = expect_result(page, "wdbc", experiment)

    slider(page, MISSING.label).press("ArrowLeft")
    experiment = experiment.changed({"missing": EARLIER})
    assert verdict(expect_result(page, "wdbc", experiment)).sentence != verdict(first).sentence

    page.get_by_role("link", name="Guide").click()
    expect(page.get_by_role("tab", name="Glossary")).to_be_visible()
    page.go_back()
    expect_result(page, "wdbc", experiment)
    expect(page).to_have_url(
        re.compile(rf"/run\?data=wdbc&method={QUICK.key}&preset=paper&missing={experiment.missing}")
    )
    page.reload()
    expect_result(page, "wdbc", experiment)


def test_each_method_runs_and_follows_the_missing_label_slider(page):
    page.goto(f"/run?data=wdbc&method={QUICK.key}&missing=0.9&repeats=1")
    stop = MISSING.stops.index(0.9)
    for method in METHODS.values():
        settle(page)
        choose(page, "Method", method.name)
        expect_result(page, "wdbc", Experiment(method.key, missing=MISSING.stops[stop], repeats=1))
        slider(page, MISSING.label).press("ArrowLeft")
        stop -= 1
        expect_result(page, "wdbc", Experiment(method.key, missing=MISSING.stops[stop], repeats=1))


def test_a_first_look_comes_early_and_cancel_keeps_it(page):
    page.goto(f"/run?data=wdbc&method={QUICK.key}&split=folds&folds=20&repeats=100")
    expect(page.locator(".hl-verdict mark")).to_contain_text("of 2000 splits")
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_text("Stopped before the end.")).to_be_visible()
    expect(page.locator(".hl-verdict mark")).to_contain_text("First look")


def test_figures_stay_mounted_and_keep_their_zoom(open_page):
    page = open_page(color_scheme="dark")
    page.goto(f"/run?data=wdbc&method={QUICK.key}&missing=0.9&repeats=2")
    experiment = Experiment(QUICK.key, missing=0.9, repeats=2)
    expect_result(page, "wdbc", experiment)
    settle(page)
    plot = drawn(page, "curve").locator(".hl-plot").element_handle()
    text = "plot => getComputedStyle(plot.querySelector('.xtitle')).fill == getComputedStyle(plot).color"
    assert plot.evaluate(text)

    area = drawn(page, "curve").locator(".nsewdrag").bounding_box()
    page.mouse.move(area["x"] + 20, area["y"] + 20)
    page.mouse.down()
    page.mouse.move(area["x"] + area["width"] / 2, area["y"] + area["height"] - 20, steps=3)
    page.mouse.up()
    page.wait_for_function("plot => plot.layout.xaxis.autorange === false", arg=plot)
    zoom = plot.evaluate("plot => plot.layout.xaxis.range")

    def expect_curve(result):
        shown = "([plot, y]) => plot.isConnected && String(plot.data[1].y) == String(y)"
        page.wait_for_function(shown, arg=[plot, list(curve_chart(result).figure.data[1].y)])

    drag(page, MISSING.label, -1)
    expect_curve(expect_result(page, "wdbc", experiment.changed({"missing": EARLIER})))
    assert plot.evaluate("plot => plot.layout.xaxis.range") == zoom
    page.mouse.dblclick(area["x"] + 30, area["y"] + 30)
    page.wait_for_function("plot => plot.layout.xaxis.autorange", arg=plot)


def test_sessions_at_once_each_get_their_own_result(open_page):
    cases = [
        ("wdbc" if seed % 2 else "srbct", Experiment(QUICK.key, missing=0.8, repeats=2, seed=seed)) for seed in range(3)
    ]
    pages = [open_page() for _ in cases]
    for page, (data, experiment) in zip(pages, cases, strict=True):
        page.goto(
            f"/run?data={data}&method={QUICK.key}&missing=0.8&repeats=2&seed={experiment.seed}", wait_until="commit"
        )
    results = [expect_result(page, *case) for page, case in zip(pages, cases, strict=True)]
    assert len({verdict(result).sentence for result in results}) == len(cases)


def test_the_result_of_earlier_settings_is_dimmed_while_it_stands_in(page):
    page.goto(f"/run?data=golub&method={QUICK.key}&missing=0.05&split=pool&repeats=1")
    panel = drawn(page, "scores").locator("xpath=ancestor::*[@role='tabpanel']")
    settle(page)
    expect(panel).to_have_css("opacity", "1")
    slider(page, MISSING.label).press("Home")
    expect(page.get_by_role("alert")).to_contain_text("No label is hidden")
    assert "--missing" not in page.get_by_role("alert").inner_text()
    expect(panel).to_have_css("opacity", "0.45")
