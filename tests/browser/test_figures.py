import io
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest
from PIL import Image

from engine import Experiment, load, run
from engine.methods import METHODS
from engine.reporting.charts.style import look

from .driving import click_point, clipped, drawn, save, settle

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = pytest.mark.browser

METHOD = next(method for method in METHODS.values() if method.tasks[0] == "classes" and method.step_setting)


def test_figures_save_for_a_paper_and_a_ranked_feature_opens_its_card(open_page):
    page = open_page(color_scheme="dark")
    page.goto(f"/run?data=wdbc&method={METHOD.key}&missing=0.8&repeats=1")
    result = run(load("wdbc"), Experiment(METHOD.key, missing=0.8, repeats=1))
    drawn(page, "curve")
    settle(page)
    heading = page.locator("h2.hl-heading").inner_text()

    saved = save(page, "curve", "SVG, One column")
    assert saved.suggested_filename == re.sub(r"\W+", "-", f"{heading} curve 89mm") + ".svg"
    svg = Path(saved.path()).read_text(encoding="utf-8")
    root = ElementTree.fromstring(svg)
    assert root.get("width") == "89mm" and {"Does each step help?", heading} <= set(root.itertext())
    assert "rgb({}, {}, {})".format(*bytes.fromhex(look(METHOD.key).colour[1:])) in svg and "fill: rgb(0, 0, 0)" in svg
    # The line at the setting in use is for the screen alone.
    assert drawn(page, "curve").locator(".shapelayer path").count() == 1 and "shape-group" not in svg

    image = Image.open(io.BytesIO(Path(save(page, "scores", "PNG, Two columns").path()).read_bytes()))
    assert image.width == round(183 / 25.4 * 300) and round(image.info["dpi"][0]) == 300
    assert image.convert("RGB").getpixel((1, 1)) == (255, 255, 255)
    assert len(Path(save(page, "curve", "CSV").path()).read_text().splitlines()) == 1 + len(result.tables["curve"])

    page.get_by_role("tab", name="Features").click()
    expect(page.get_by_text(re.compile(r"The first \d+ features stand above"))).to_be_visible()
    expect(drawn(page, "ranking")).to_contain_text("Shuffled labels")
    expect(page).to_have_url(re.compile("result-tab=features"))
    settle(page)
    second = result.tables["ranking"]["feature"].iloc[1]
    click_point(page, "ranking", 1)
    expect(page.get_by_role("dialog").get_by_role("heading").first).to_contain_text(second)


def test_nothing_is_clipped_in_a_small_window(page):
    def check(address, sign):
        page.goto(address)
        page.locator(sign).first.wait_for()
        for width in (1280, 900):
            page.set_viewport_size({"width": width, "height": 720})
            settle(page)
            assert not clipped(page), (address, width)
            expect(page.get_by_role("link", name="Predict").first).to_be_in_viewport()

    run_page = f"/run?data=wdbc&method={METHOD.key}&missing=0.8&repeats=2"
    check(run_page, ".hl-plot")
    check(f"{run_page}&rivals=yes&result-tab=all-scores", ".hl-table")
    check("/", "[role=tab]")
