"""Sliders, and the result that follows them ahead of Streamlit's redraw."""

import re
import time

import pytest

from engine import Experiment, load, run, verdict
from engine.evaluation.experiment import OPTIONS
from engine.reporting.charts.figures import figures_for

from .driving import PATIENCE, drag, drawn, free_port, hold, new_context, serving, settle, slider
from .test_run import QUICK, expect_result

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = pytest.mark.browser

HIDDEN = OPTIONS["missing"].label
ROUTE = re.compile("/first-look")


def hiding(share):
    return Experiment(QUICK.key, missing=share, repeats=1)


def start(page):
    page.goto(f"/run?data=wdbc&method={QUICK.key}&missing=0.9&repeats=1")
    drawn(page, "curve")
    settle(page)


def expect_verdict_and_figures(page, experiment):
    result = expect_result(page, "wdbc", experiment)
    for key, trace, axis in [("scores", 0, "x"), ("curve", 1, "y")]:
        numbers = list(figures_for(result)[key](result).figure.data[trace][axis])
        plot = drawn(page, key).locator(".hl-plot").element_handle()
        page.wait_for_function(
            f"([plot, all]) => String(plot.data[{trace}].{axis}) == String(all)", arg=[plot, numbers]
        )


def test_the_result_follows_a_held_slider_and_the_rest_of_the_page_its_release(page):
    start(page)
    hold(page, HIDDEN, -2)
    expect_verdict_and_figures(page, hiding(0.8))
    expect(page.locator(".st-key-details")).to_have_css("opacity", "0.45")
    assert "missing=0.9" in page.url
    page.mouse.up()
    expect(page).to_have_url(re.compile(r"missing=0\.8&"))
    expect(page.locator(".st-key-details")).to_have_css("opacity", "1")
    expect_verdict_and_figures(page, hiding(0.8))


def test_a_thumb_that_is_put_back_leaves_everything_as_it_was(page):
    start(page)
    box = slider(page, HIDDEN).bounding_box()
    hold(page, HIDDEN, 3)
    page.mouse.up()
    expect(page).to_have_url(re.compile(r"missing=0\.99&"))
    settle(page)
    hold(page, HIDDEN, -3)
    expect_verdict_and_figures(page, hiding(0.9))
    page.mouse.move(box["x"] + box["width"] + 30, box["y"] + 90)  # and let go beside the slider
    page.mouse.up()
    expect(page.locator(".st-key-result")).to_have_attribute("data-age", "current")
    expect_verdict_and_figures(page, hiding(0.99))
    assert "missing=0.99&" in page.url


def test_quick_moves_of_two_sliders_all_count(page):
    start(page)
    other = next(parameter for parameter in QUICK.parameters.values() if parameter.main and parameter.stops)
    for _ in range(4):
        slider(page, HIDDEN).press("ArrowLeft")
    slider(page, other.label).press("End")
    slider(page, HIDDEN).press("ArrowRight")
    expect_verdict_and_figures(page, hiding(0.75).changed({other.name: other.stops[-1]}))
    settle(page)
    expect(slider(page, HIDDEN)).to_have_attribute("aria-valuetext", "75%")
    assert "missing=0.75" in page.url and f"{other.name}={other.stops[-1]}" in page.url


def test_the_old_result_stays_in_view_and_is_marked_until_the_new_one_is_there(page):
    start(page)
    waiting, panel = [], drawn(page, "scores").locator("xpath=ancestor::*[@role='tabpanel']")
    page.route(ROUTE, lambda request: waiting.append(request))
    hold(page, HIDDEN, -1)
    expect(page.locator(".hl-verdict mark")).to_contain_text("Old result")
    expect(page.locator(".hl-verdict")).to_contain_text(verdict(run(load("wdbc"), hiding(0.9))).sentence)
    expect(panel).to_have_css("opacity", "0.45")
    expect(page.locator(".st-key-pin")).to_have_css("pointer-events", "none")
    waiting.pop().continue_()
    expect_verdict_and_figures(page, hiding(0.85))
    page.mouse.up()
    expect(page.locator(".st-key-result")).to_have_attribute("data-age", "current")
    expect(panel).to_have_css("opacity", "1")


def test_a_slow_answer_does_not_hold_up_the_page_nor_leave_it_dimmed(page):
    start(page)
    waiting = []
    page.route(ROUTE, lambda request: waiting.append(request))
    drag(page, HIDDEN, -1)
    expect(page).to_have_url(re.compile(r"missing=0\.85"))
    expect_verdict_and_figures(page, hiding(0.85))
    settle(page)
    stamp = page.locator(".hl-verdict").get_attribute("data-stamp")
    waiting.pop().continue_()
    expect(page.locator(".hl-verdict")).not_to_have_attribute("data-stamp", stamp)
    expect(page.locator(".st-key-result")).to_have_attribute("data-age", "current")


def test_a_finger_moves_a_slider_sideways_but_scrolls_past_it(open_page):
    page = open_page(has_touch=True, viewport={"width": 1280, "height": 400})
    start(page)
    screen = page.context.new_cdp_session(page)

    def swipe(right, down):
        box = slider(page, HIDDEN).bounding_box()
        x, y = box["x"] + box["width"] / 4, box["y"] + box["height"] / 2
        for step in range(9):
            point, kind = {"x": x + right * step / 8, "y": y + down * step / 8}, "touchMove" if step else "touchStart"
            screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [point]})
        screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        settle(page)

    swipe(0, -60)
    expect(page.locator(".st-key-result")).to_have_attribute("data-age", "current")
    expect(slider(page, HIDDEN)).to_have_attribute("aria-valuetext", "90%")
    assert "missing=0.9&" in page.url
    swipe(-100, 0)
    expect(slider(page, HIDDEN)).to_have_attribute("aria-valuetext", "0%")
    expect_verdict_and_figures(page, hiding(0))


@pytest.mark.parametrize("body", ["<p>Please log in again.</p>", '{"error": "log in"}', "null"])
def test_a_move_counts_where_its_request_gets_no_answer(page, body):
    start(page)
    page.route(ROUTE, lambda request: request.fulfill(body=body))
    drag(page, HIDDEN, -1)
    expect_verdict_and_figures(page, hiding(0.85))


def test_a_redraw_that_arrives_late_undoes_no_move(open_page):
    page, held, holding, sockets = open_page(), [], [False], []

    def relay(socket):
        sockets.append(socket)
        socket.connect_to_server().on_message(lambda message: (held.append if holding[0] else socket.send)(message))

    page.route_web_socket(re.compile("/stream"), relay)
    start(page)
    holding[0] = True
    drag(page, HIDDEN, -1)
    deadline = time.monotonic() + PATIENCE / 1000
    while not all(any(part in message for message in held) for part in (b"missing=0.85", b"Who is compared")):
        assert time.monotonic() < deadline
        page.wait_for_timeout(50)
    hold(page, HIDDEN, -1)
    expect_verdict_and_figures(page, hiding(0.8))
    holding[0] = False
    for message in held:
        sockets[-1].send(message)
    expect(page).to_have_url(re.compile(r"missing=0\.85"))
    settle(page)
    expect(slider(page, HIDDEN)).to_have_attribute("aria-valuetext", "80%")
    expect_verdict_and_figures(page, hiding(0.8))
    page.mouse.up()


def test_a_slider_follows_other_controls_and_explains_itself(page):
    start(page)
    other = next(parameter for parameter in QUICK.parameters.values() if parameter.main and parameter.stops)
    slider(page, other.label).press("End")
    expect(page).to_have_url(re.compile(other.name))
    page.get_by_text("More settings").click()
    page.get_by_role("radio", name="Recommended").click()
    expect(slider(page, other.label)).to_have_attribute("aria-valuetext", other.show(other.default))
    page.locator(".hl-slider").filter(has_text=other.label).locator(".hl-help").hover()
    expect(page.get_by_text(other.help)).to_be_in_viewport(ratio=1)


def test_the_slider_of_a_fragment_works(page):
    page.goto(f"/run?data=wdbc&method={QUICK.key}&missing=0.9&repeats=2&result-tab=features")
    settle(page)
    slider(page, "Length of the top list").press("Home")
    expect(page).to_have_url(re.compile("top=1$"))
    settle(page)
    expect(page.locator(".st-key-result")).to_have_attribute("data-age", "current")


def test_a_held_slider_asks_again_for_a_slow_result(page):
    start(page)
    page.route(ROUTE, lambda request: request.fulfill(json={"working": True}), times=2)
    hold(page, HIDDEN, -1)
    expect_verdict_and_figures(page, hiding(0.85))
    page.mouse.up()


def test_the_first_move_after_a_restart_counts(browser, tmp_path):
    port = free_port()
    with new_context(browser, f"http://127.0.0.1:{port}") as context:
        page = context.new_page()
        with serving(tmp_path / "before.txt", port=port):
            start(page)
        expect(page.locator(".hl-slider").first).to_have_css("pointer-events", "none")
        with serving(tmp_path / "after.txt", port=port):
            expect(page.locator(".hl-slider").first).to_have_css("pointer-events", "auto")
            slider(page, HIDDEN).press("ArrowLeft")
            expect_verdict_and_figures(page, hiding(0.85))
            expect(page).to_have_url(re.compile(r"missing=0\.85"))


def test_marks_that_were_moved_alone_stand_where_a_fresh_drawing_has_them(page):
    def marks():
        settle(page)
        return page.locator(".st-key-chart-scores .trace :is(path, text)").evaluate_all(
            "all => all.map(m => [m.textContent, ...['d', 'transform', 'x', 'y'].map(name => m.getAttribute(name))])"
        )

    page.goto(f"/run?data=wdbc&method={QUICK.key}&missing=0.9&repeats=3")
    first = marks()
    drag(page, HIDDEN, 2)
    expect(page).to_have_url(re.compile(r"missing=0\.98"))
    moved = marks()
    page.reload()
    assert first != moved == marks()
