import json
from urllib.parse import parse_qsl, urlsplit

import pytest

from engine.methods import METHODS
from engine.playground.setup import Setup

from .driving import settle

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = pytest.mark.browser


def shows(page, **words):
    """Wait until the address has these words, and hold the picture against the film that the engine makes of it."""
    page.wait_for_url(lambda url: words.items() <= dict(parse_qsl(urlsplit(url).query)).items())
    film = json.loads(Setup.of(dict(parse_qsl(urlsplit(page.url).query))).film())
    last = film["frames"][-1]
    expect(page.locator(".playground:not([aria-busy]) .says")).to_have_text(last["says"])
    scores = [f"{int(100 * film['views'][view]['score'] + 0.5)}%" for view in (film["plain"], last["view"])]
    expect(page.locator(".score")).to_have_text(scores)
    for role, letters in (("known", film["known"]), ("given", last["labels"] or "")):
        for label, tone in (("0", "no"), ("1", "yes")):
            drawn = page.locator(f".with .points .{role}.{tone}").evaluate_all("all => all.map(p => +p.dataset.row)")
            assert drawn == [row for row, letter in enumerate(letters) if letter == label]
    return film


def test_every_scene_is_drawn_as_it_was_fitted_and_fits_the_screen(page):
    page.goto("/playground")
    shows(page)
    for key, method in METHODS.items():
        page.get_by_text(method.name, exact=True).click()
        page.get_by_text("Where it fails").click()
        film = shows(page, method=key, scene="fails")
        expect(page.locator(".lesson")).to_contain_text("Simulated")
        for part in (".says", ".curve", ".insets"):
            expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
        for place, frame in enumerate(film["frames"]):  # an error in drawing any of them fails the test
            page.get_by_role("slider", name="Frame").fill(str(place))
            assert page.locator(".says").inner_text() == frame["says"]


def test_clicks_sliders_and_keys_change_the_fit_and_play_needs_no_server(open_page):
    page, sent = open_page(color_scheme="dark"), []
    page.on("websocket", lambda socket: socket.on("framesent", lambda _: sent.append(1)))
    page.goto("/playground?method=sml-svm&rounds=6&noise=loud")
    film = shows(page)
    assert page.locator(".playground").evaluate("e => getComputedStyle(e).color") == "rgb(233, 237, 242)"

    row = film["frames"][-1]["labels"].index("1")
    point = page.locator(f'.with .points [data-row="{row}"]')
    centre = point.evaluate("p => new DOMPoint().matrixTransform(p.getScreenCTM()).toJSON()")
    page.mouse.move(centre["x"], centre["y"])
    expect(page.locator(".with .tip")).to_contain_text("nearest labels said so")
    row = film["ids"].index(page.locator(".with .tip p").first.inner_text().split(",")[0])
    page.mouse.click(centre["x"], centre["y"])
    assert shows(page, give=str(row + 1))["known"][row] == film["truth"][row]

    page.mouse.move(0, 0)
    page.locator(".with svg").press("ArrowLeft")
    row = film["ids"].index(page.locator(".with .tip p").first.inner_text().split(",")[0])
    page.keyboard.press("Shift+Enter")
    assert shows(page, wrong=str(row + 1))["known"][row] == str(1 - int(film["truth"][row]))
    page.get_by_role("slider", name="Labels per class").press("ArrowLeft")
    page.get_by_role("slider", name="Noise").press("ArrowRight")
    film = shows(page, labels_per_class="4", noise="1.25")
    page.reload()
    assert shows(page) == film

    settle(page)
    sent.clear()
    page.get_by_role("button", name="Step").press("Enter")
    expect(page.locator(".says")).to_have_text(film["frames"][0]["says"])
    page.get_by_role("slider", name="Frame").fill(str(len(film["frames"]) - 3))
    page.get_by_role("button", name="Play").press("Enter")
    expect(page.locator(".says")).to_have_text(film["frames"][-1]["says"])
    assert not sent

    page.get_by_role("button", name="New draw").click()
    shows(page, draw=str(Setup.of({}).demo.draw + 1))
    page.get_by_role("button", name="Test it on Run").click()
    expect(page.locator(".hl-sentence")).to_contain_text("SML-SVM is")
    page.get_by_role("tab", name="Watch it learn").click()
    expect(page.locator(".with .border .middle")).to_be_attached()
