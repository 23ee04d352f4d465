import re

import pandas as pd
import pytest

from engine import Experiment, SavedRun, load, run, save_runs
from engine.storage.export import as_table

from ..made_up import made_up
from .driving import ROOT, choose, click_point, drawn, settle

pytestmark = pytest.mark.browser
expect = pytest.importorskip("playwright.sync_api").expect


def download(page, entry):
    """An entry of the Save menu, such as "predictions-csv"."""
    settle(page)
    page.locator(".st-key-save-menu").get_by_role("button").first.click()
    with page.expect_download() as started:
        page.locator(f".st-key-save-{entry}").get_by_role("button").first.click()
    page.keyboard.press("Escape")
    page.locator(f".st-key-save-{entry}").wait_for(state="hidden")
    return started.value.path()


def saved(page, entry):
    return pd.read_csv(download(page, entry), dtype=str, keep_default_na=False)


def click_first_row(page, table):
    """The table is a canvas, whose button answers only once the mouse has come over it."""
    canvas = page.locator(f".st-key-table-{table} canvas").first
    canvas.scroll_into_view_if_needed()
    box = canvas.bounding_box()
    page.mouse.move(box["x"] + 20, box["y"] + 52, steps=4)
    page.mouse.click(box["x"] + 22, box["y"] + 52)


def close_card(page):
    page.get_by_role("dialog").get_by_role("button", name="Close").click()
    expect(page.get_by_role("dialog")).to_have_count(0)


def test_a_sample_can_be_tried_filtered_and_used_on_a_second_file(page, tmp_path):
    whole = as_table(load("wdbc"))
    page.goto("/predict?data=wdbc&method=wfsam&keep=0.1")  # it errs often enough for a probability
    expect(page.get_by_text("already has its label")).to_be_visible()
    expect(page.get_by_text("Firmly contradicted")).to_be_visible()

    page.get_by_text("Try it on half of the labels").click()
    expect(page.get_by_text("labels set aside were recovered")).to_be_visible()
    page.get_by_text("What confidence means").click()
    expect(page.locator(".st-key-chart-reliability .point").first).to_be_attached()
    page.get_by_text("What confidence means").click()
    page.get_by_role("combobox", name="Predicted class").click()
    page.get_by_role("option", name="malignant").click()
    settle(page)
    expect(page.locator(".st-key-table-predictions-shown td", has_text="malignant").first).to_be_attached()
    trial = saved(page, "predictions-csv")
    assert trial["final"].tolist() == whole["label"].tolist() and 0.4 < (trial["known"] == "").mean() < 0.6

    lacking = whole.columns[5]
    new = whole[["id", *whole.columns[:1:-1]]].drop(columns=lacking)[:3].assign(id=["007", "NA", "=2+2"])
    new.to_csv(tmp_path / "batch.csv", index=False)
    page.get_by_role("button", name="Predict a second file").click()
    page.locator("input[type=file]").set_input_files(tmp_path / "batch.csv")
    expect(page.get_by_text(lacking).first).to_be_attached()
    page.keyboard.press("Escape")
    page.get_by_text("What confidence means").click()
    expect(page.get_by_text("It is not a probability")).to_be_visible()
    answers = saved(page, "predictions-csv")
    assert answers["id"].tolist() == ["007", "NA", "'=2+2"]
    assert answers["predicted"].tolist() == whole["label"][:3].tolist()
    page.get_by_role("tab", name="Label these next").click()
    expect(page.get_by_text("Why these")).to_be_visible()
    assert len(saved(page, "label-next-csv")) == 3


def test_each_new_file_replaces_the_last_and_going_back_clears_all(page, tmp_path):
    whole = as_table(load("wdbc")).drop(columns="label")
    page.goto("/predict?data=wdbc&method=sml-svm")

    def add(name, table):
        table.to_csv(tmp_path / name, index=False)
        settle(page)
        page.get_by_role("button", name="Predict a second file").click()
        page.locator("input[type=file]").set_input_files(tmp_path / name)

    for name, rows in (("second.csv", whole[:3]), ("third.csv", whole[3:8])):
        add(name, rows)
        expect(page.get_by_text(f"For the {len(rows)} samples")).to_be_visible()
        page.keyboard.press("Escape")
        settle(page)
        assert saved(page, "predictions-csv")["id"].tolist() == rows["id"].tolist()

    add("other.csv", pd.DataFrame({"id": ["a", "b"], "height": [1.5, 2.5]}))
    expect(page.get_by_role("alert")).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.locator(".st-key-save-menu")).to_have_count(0)
    page.get_by_role("button", name="Back to the earlier second file").click()
    expect(page.get_by_text("For the 5 samples")).to_be_visible()
    page.get_by_role("button", name="Back to the first file").click()
    expect(page.get_by_text("already has its label")).to_be_visible()
    expect(page.get_by_role("alert")).to_have_count(0)
    page.get_by_role("button", name="Predict a second file").click()
    expect(page.get_by_text("other.csv")).to_have_count(0)


def test_a_lassoed_group_teaches_the_fit_but_replaces_no_label_and_is_not_tested(page):
    page.goto("/predict?data=wdbc&method=consensus&labels_per_class=3&view=label-more")
    drawn(page, "map")
    settle(page)
    area = page.locator(".st-key-chart-map .nsewdrag")
    area.scroll_into_view_if_needed()
    box = area.bounding_box()
    for step, (x, y) in enumerate([(0.01, 0.02), (0.4, 0.02), (0.4, 0.98), (0.01, 0.98)]):
        page.mouse.move(box["x"] + x * box["width"], box["y"] + y * box["height"], steps=3)
        if not step:
            page.mouse.down()
    page.mouse.up()
    for number in range(1, 11):  # not sent, and they must outlast the new ranking
        page.get_by_role("combobox", name=f"Label of suggestion {number}", exact=True).fill(f"typed {number}")
    page.get_by_role("combobox", name="Label for these").fill("benign")
    page.get_by_role("button", name="Label them").click()
    expect(page.get_by_text("and yours from this page")).to_be_visible()
    expect(page.get_by_text("learns from 6 labelled")).to_have_count(0)
    drawn(page, "progress")
    settle(page)
    typed = page.locator(".st-key-suggested input").evaluate_all("boxes => boxes.map(box => box.value)")
    assert len(typed) > 10 and set(typed) == {"", *(f"typed {number}" for number in range(1, 11))}
    expect(page.locator(".st-key-chart-map .selectionlayer path")).to_have_count(0)
    # The lasso has no say over a label that the trial only set aside.
    assert saved(page, "predictions-csv")["final"].tolist() == as_table(load("wdbc"))["label"].tolist()
    page.get_by_role("tab", name="Markers").click()
    expect(page.get_by_text("t-tests on 6 samples")).to_be_visible()


def test_a_saved_run_annotates_a_new_h5ad_file(page, tmp_path):
    anndata, data = pytest.importorskip("anndata"), made_up(signal=6.0)
    result = run(data, Experiment("dawha", repeats=1))
    save_runs(tmp_path / "run.zip", SavedRun(result, dataset=data))
    new = made_up(n=12, signal=6.0, seed=1)
    obs, var = (pd.DataFrame(index=pd.Index(names, dtype=object)) for names in (new.ids, new.feature_names))
    anndata.AnnData(new.X, obs, var).write_h5ad(tmp_path / "new.h5ad")
    page.goto("/predict?data=golub&method=consensus")
    settle(page)
    page.get_by_role("button", name="Predict a second file").click()
    page.locator("input[type=file]").set_input_files([tmp_path / "run.zip", tmp_path / "new.h5ad"])
    expect(page.get_by_text("For the 12 samples of new. D-A-WHA")).to_be_visible()
    page.keyboard.press("Escape")
    assert (
        anndata.read_h5ad(download(page, "predictions-h5ad")).obs["final"].tolist() == as_table(new)["label"].tolist()
    )
    page.get_by_role("tab", name="Markers").click()
    drawn(page, "volcano")
    expect(page.get_by_text("These are the markers in made up")).to_be_visible()
    expect(page.get_by_text("Your own gene sets")).to_have_count(0)


def test_a_click_leads_from_a_sample_to_its_label_and_from_a_marker_to_its_values_and_pathways(page, tmp_path):
    page.goto("/predict?data=golub&method=consensus&trial=yes")
    drawn(page, "recall")
    settle(page)
    click_first_row(page, "predictions-shown")
    card = page.get_by_role("dialog")
    expect(drawn(page, "telling-features")).to_contain_text("What speaks for ALL against AML")
    card.get_by_role("combobox").click()
    page.get_by_role("option", name="ALL").click()
    card.get_by_role("button", name="Label it").click()
    expect(page.get_by_text("and yours from this page")).to_be_visible()
    assert len(saved(page, "labels-csv")) == 38

    settle(page)
    page.get_by_role("tab", name="Markers").click()
    drawn(page, "volcano")
    top = saved(page, "markers-csv").iloc[0]["feature"]
    click_point(page, "markers", top)
    expect(drawn(page, "feature-values")).to_contain_text("predicted ones are open")
    drawn(page, "feature-map")
    close_card(page)
    page.get_by_role("combobox", name="Find a feature").fill("M27891")
    page.get_by_role("option", name="M27891").click()
    expect(card).to_contain_text("CST3")
    close_card(page)

    genes = saved(page, "markers-csv").query("`class` == 'AML' and symbol != ''")["symbol"]
    (tmp_path / "own.gmt").write_text("\t".join(["**mine**", "", *genes[:12]]))
    page.locator(".st-key-gmt input[type=file]").set_input_files(tmp_path / "own.gmt")
    expect(page.locator(".st-key-chart-pathways")).to_contain_text("**mine**")
    assert saved(page, "enrichment-csv")["set"].tolist() == ["**mine**"]
    assert "own.gmt" in download(page, "report-html").read_text(encoding="utf-8")


@pytest.mark.public_data
def test_the_tutorial_s_link_leads_to_a_contrast_and_a_workbook(page):
    page.goto(re.search(r"`(/predict\S+)`", (ROOT / "docs" / "tutorial.md").read_text(encoding="utf-8"))[1])
    page.get_by_role("tab", name="Markers").click()
    expect(drawn(page, "pathways")).to_contain_text("B cell receptor")
    settle(page)
    choose(page, "Against", "NK")
    expect(page.get_by_text("B against NK", exact=True)).to_be_visible()
    table = pd.read_excel(download(page, "predictions-xlsx"), engine="calamine")
    assert (table["final"].count(), table["known"].count()) == (2638, 90)
