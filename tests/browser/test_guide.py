import pandas as pd
import pytest

from engine import load
from engine.methods import METHODS
from engine.storage.export import as_table

from .driving import drawn, settle

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = pytest.mark.browser

CONTROLS = ", ".join(
    f'[data-testid="st{kind}"]' for kind in ("Selectbox", "Slider", "ButtonGroup", "Checkbox", "Button")
)


def test_each_card_gives_a_verdict_a_curve_and_a_ranking(page):
    page.goto("/")
    expect(page.locator(".hl-opening")).to_contain_text("6 per class to catch up: 3 saved in each class")
    expect(page.locator(".st-key-figure-savings")).to_be_in_viewport(ratio=1)
    expect(page.locator(".hl-card")).to_have_count(5)
    for method in list(METHODS.values())[:5]:
        card = page.locator(f".st-key-card-{method.key}")
        expect(card).to_contain_text(method.guide.question)
        expect(card.get_by_role("button")).to_be_in_viewport(ratio=1)
        card.get_by_role("button").click()
        expect(page.locator(".hl-sentence")).to_contain_text(f"{method.name} is")
        drawn(page, "curve")
        for part in (".hl-verdict", ".st-key-figure-scores", ".st-key-figure-curve"):
            expect(page.locator(part)).to_be_in_viewport(ratio=1)
        assert page.get_by_test_id("stSidebar").locator(CONTROLS).filter(visible=True).count() in range(4, 7)
        page.get_by_role("tab", name="Features").click()
        drawn(page, "ranking")
        page.get_by_role("link", name="Guide").click()


def test_the_guide_explains_suggests_and_shows_both_traps(page):
    page.goto("/guide")
    expect(page.locator(".hl-steps li")).to_have_text([s for method in METHODS.values() for s in method.guide.steps])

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


def test_three_actions_take_a_file_to_a_table_of_answers(page, tmp_path):
    whole = as_table(load("wdbc"))
    whole.assign(label=whole["label"].where(whole.index % 20 == 0)).to_csv(tmp_path / "mine.csv", index=False)
    page.goto("/")
    page.get_by_role("tab", name="Name my unlabelled samples").click()
    page.locator("input[type=file]").set_input_files(tmp_path / "mine.csv")
    with page.expect_download() as download:
        page.get_by_role("button", name="Save every sample's prediction").click()
    assert "method=consensus" in page.url
    assert (pd.read_csv(download.value.path())["final"] == whole["label"]).mean() > 0.85
