import pytest

from engine import load
from engine.comparison.papers import PAPERS
from engine.methods import METHODS
from engine.playground.demos import demos_of
from engine.storage.export import as_table

from .driving import drawn, settle
from .test_predict_page import saved

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = pytest.mark.browser

CONTROLS = ".stSelectbox, .hl-slider, .stButtonGroup, .stCheckbox, .stButton"


def test_next_walks_through_the_talk(page):
    page.goto("/")
    papers = list(METHODS.values())[:5]
    expect(page.locator(".hl-card h3")).to_have_text([method.name for method in papers])
    expect(page.get_by_role("tab", name="Drop your file")).to_be_in_viewport(ratio=1)
    page.get_by_role("button", name="Start the ten-minute talk").click()
    for method in papers:
        for kind, title in (("helps", "the idea"), ("fails", "where it fails"), ("real", "on real data")):
            expect(page.locator(".hl-slide")).to_contain_text(f"{method.name}: {title}")
            if kind == "real":
                expect(page.locator(".hl-lead")).to_contain_text("favourable case")
                expect(page.locator(".hl-table.answers")).to_be_in_viewport(ratio=0.99)
                drawn(page, "curve")
            else:
                expect(page.locator(".lesson")).to_contain_text(demos_of(method.key)[kind].says)
                expect(page.locator(".says")).to_be_in_viewport(ratio=0.99)
            settle(page)
            page.keyboard.press("PageDown")
    expect(page.locator(".hl-slide")).to_contain_text("What to take home")
    settle(page)
    page.get_by_role("button", name="Back").click()
    expect(page.locator(".hl-slide")).to_contain_text(f"{papers[-1].name}: on real data")
    expect(page.locator(".hl-gain")).to_be_visible()
    settle(page)
    page.get_by_role("button", name="Open it on Run").click()
    expect(page.locator(".st-key-demo")).to_contain_text("favourable case")
    drawn(page, "curve")
    for part in (".hl-verdict", ".st-key-figure-scores", ".st-key-figure-curve"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)
    assert page.get_by_test_id("stSidebar").locator(CONTROLS).filter(visible=True).count() in range(4, 7)
    settle(page)
    page.get_by_role("button", name="The paper's own experiment").click()
    expect(page.get_by_role("tabpanel").filter(visible=True)).to_contain_text(PAPERS[papers[-1].key].about)


def test_the_guide_suggests_and_shows_both_traps(page):
    page.goto("/guide")
    page.get_by_role("tab", name="Which method").click()
    settle(page)
    page.get_by_text("One label for a group of rows").click()
    for_bags = next(method for method in METHODS.values() if method.tasks[0] == "bags")
    expect(page.locator(".st-key-suggestion")).to_contain_text(f"Start with {for_bags.name}")

    page.get_by_role("tab", name="Two traps").click()
    drawn(page, "trap-proteins")
    caption = drawn(page, "trap-genes").locator(".hl-caption")
    before = caption.inner_text()
    page.get_by_role("button", name="Shuffle again").click()
    expect(caption).not_to_have_text(before)
    settle(page)
    shuffled = caption.inner_text()
    page.reload()
    expect(caption).to_have_text(shuffled)


def test_three_actions_take_a_file_to_a_table_of_answers(page, tmp_path):
    whole = as_table(load("wdbc"))
    whole.assign(label=whole["label"].where(whole.index % 20 == 0)).to_csv(tmp_path / "mine.csv", index=False)
    page.goto("/")
    page.get_by_role("tab", name="Drop your file").click()
    page.locator("input[type=file]").set_input_files(tmp_path / "mine.csv")
    answers = saved(page, "predictions-csv")
    assert "method=consensus" in page.url
    assert (answers["final"] == whole["label"]).mean() > 0.85
