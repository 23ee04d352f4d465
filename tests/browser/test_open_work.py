"""Nothing that the user gave is lost: not to a correction, a failure, a reload, another tab or the Back button."""

import re

import numpy as np
import pytest

from ..data.study import IDS, KNOWN, VALUES, as_bytes, matrix, sheet, table, with_column, workbook
from ..proteins.planted import protein
from .driving import choose, settle, slider

pytestmark = pytest.mark.browser
expect = pytest.importorskip("playwright.sync_api").expect

QUICK = "data=wdbc&method=sml-svm&repeats=1"
FEW = [label if row < 12 else None for row, label in enumerate(KNOWN)]


def drop(page, **files):
    """A keyword a_csv is the file a.csv."""
    settle(page)
    page.locator("input[type=file]").set_input_files(
        [
            {"name": name.replace("_", "."), "mimeType": "text/plain", "buffer": as_bytes(content)}
            for name, content in files.items()
        ]
    )


def expect_files(page, *names):
    expect(page.locator(".st-key-files-open code")).to_have_text(list(names))


def expect_fact(page, name, value):
    fact = page.get_by_test_id("stMetric").filter(has_text=name).first
    expect(fact.get_by_test_id("stMetricValue")).to_have_text(value)


def press(page, name):
    settle(page)
    page.get_by_role("button", name=name).filter(visible=True).first.click()


def unfold(page):
    settle(page)
    more = page.get_by_test_id("stExpander").filter(has_text="More").last
    if more.locator("details").get_attribute("open") is None:
        more.locator("summary").click()


def go(page, name):
    page.get_by_role("link", name=name).first.click()
    page.wait_for_url(re.compile(f"/{name.lower().replace('guide', '')}\\?"))


def test_corrected_files_replace_their_own_and_a_failure_leaves_the_rest(page):
    def positive():
        unfold(page)
        return page.get_by_role("combobox", name=re.compile("Positive class"))

    page.goto(f"/data?{QUICK}")
    drop(page, matrix_csv=matrix(), sheet_csv=sheet())
    expect_files(page, "matrix.csv", "sheet.csv")
    unfold(page)
    choose(page, "Positive class", "normal")
    expect(page.get_by_role("button", name="Undo my changes")).to_be_visible()

    drop(page, corrected_csv=with_column(sheet(labels=FEW), "age", [61, 47, 55]))
    expect_files(page, "matrix.csv", "corrected.csv")
    expect_fact(page, "Features", "12")
    expect_fact(page, "Unlabelled", "12")
    drop(page, updated_csv=matrix(values=VALUES + 1))
    expect_files(page, "corrected.csv", "updated.csv")

    drop(page, broken_csv=b"\0\1")
    expect(page.get_by_role("alert")).to_contain_text("broken.csv")
    expect(positive()).to_have_value("normal")
    press(page, "Dismiss")
    expect(page.get_by_role("alert")).to_have_count(0)
    page.reload()
    expect_files(page, "corrected.csv", "updated.csv")
    expect(positive()).to_have_value("normal")

    rng = np.random.default_rng(0)
    pairs = [["protein_a", "protein_b", "interacts"], *([f"P{n}", f"P{(n + 3) % 20}", n % 2] for n in range(20))]
    drop(page, pairs_csv=pairs, proteins_fasta="".join(f">P{n}\n{''.join(protein(rng))}\n" for n in range(20)))
    expect_files(page, "pairs.csv", "proteins.fasta")
    drop(page, fewer_csv=pairs[:-3])
    expect_files(page, "proteins.fasta", "fewer.csv")
    press(page, re.compile("Remove +proteins.fasta"))
    expect(page.locator('[class*="st-key-files-"] code').first).to_have_text("fewer.csv")


def test_a_header_line_is_not_carried_to_the_next_sheet(page):
    book = workbook(
        first=[["Plate 1"], *table()], second=table([f"B{name}" for name in IDS[:20]], KNOWN[:20], values=VALUES[:20])
    )
    page.goto(f"/data?{QUICK}")
    drop(page, book_xlsx=book)
    expect_fact(page, "Samples", "24")
    line = page.get_by_role("spinbutton", name="Header line").last
    for number in "32":  # so that it is the user's choice, and no longer a guess
        unfold(page)
        line.fill(number)
        line.press("Enter")
        expect_fact(page, "Samples", {"3": "23", "2": "24"}[number])
    expect(page.get_by_role("button", name="Undo my changes")).to_be_visible()
    settle(page)
    choose(page, "Sheet", "second")
    expect_fact(page, "Samples", "20")


def test_each_tab_keeps_its_data_and_both_share_the_labels_of_the_same(page):
    def type_label(tab, number, label):
        settle(tab)
        tab.get_by_role("combobox", name=f"Label of suggestion {number}", exact=True).press_sequentially(label)

    def expect_labelled(count, *tabs):
        for tab in tabs:
            expect(tab.get_by_text(f"learns from {count} labelled")).to_be_visible()

    other = page.context.new_page()
    try:
        for tab, name, values in ((page, "mine", VALUES), (other, "yours", VALUES**2)):
            tab.goto(f"/data?{QUICK}")
            drop(tab, **{f"{name}_csv": table(labels=FEW, values=values)})
            expect_files(tab, f"{name}.csv")
        page.reload()
        expect_files(page, "mine.csv")

        go(page, "Predict")
        page.get_by_role("tab", name="Label more").click()
        type_label(page, 1, "Normal")  # with no Enter
        type_label(page, 2, "tumour")
        page.reload()
        press(page, "Use these labels")
        expect_labelled(14, page)
        other.goto(page.url)
        expect_labelled(14, other)
        type_label(page, 1, "normal")
        press(page, "Use these labels")
        expect_labelled(15, page, other)
        press(other, "Undo")  # the two that it found there, and not the one that came since
        expect_labelled(13, other, page)
    finally:
        other.close()

    press(page, "Predict a second file")
    drop(page, new_csv=table(ids=[f"N{name}" for name in IDS], labels=None, values=VALUES + 0.1))
    expect(page.get_by_text("For the 24 samples of new")).to_be_visible()
    page.reload()
    expect(page.get_by_text("For the 24 samples of new")).to_be_visible()
    go(page, "Data")
    drop(page, mine_csv=table(labels=FEW))
    settle(page)
    go(page, "Predict")
    expect_labelled(13, page)
    expect(page.get_by_text("samples of new")).to_have_count(0)


def test_back_and_forward_return_to_the_settings_and_the_place(page):
    def expect_run(title, missing, tab):
        expect(page.locator(".st-key-run-head")).to_contain_text(title)
        expect(slider(page, "Labels hidden")).to_have_attribute("aria-valuetext", missing)
        expect(page.get_by_role("tab", name=tab)).to_have_attribute("aria-selected", "true")

    page.goto(f"/run?{QUICK}&missing=0.9&seed=none")
    expect(page.get_by_text("Part of this link could not be used")).to_be_visible()
    settle(page)
    slider(page, "Labels hidden").press("ArrowLeft")
    expect(page).to_have_url(re.compile(r"missing=0\.85&repeats=1$"))
    settle(page)
    page.get_by_role("tab", name="Mistakes").click()
    expect(page).to_have_url(re.compile("mistakes"))
    first = page.url
    go(page, "Data")
    settle(page)
    choose(page, "Or pick a data set", "Leuk")
    expect(page).to_have_url(re.compile("data=golub"))
    press(page, "Run a method on it")
    page.get_by_role("tab", name="All scores").click()
    expect(page).to_have_url(re.compile("/run.*all-scores"))
    second = page.url

    page.go_back()
    expect(page.locator(".st-key-data-head")).to_contain_text("Leuk")
    page.go_back()
    expect_run("Breast", "85%", "Mistakes")
    assert page.url == first
    page.evaluate("history.go(2)")
    expect_run("Leuk", "0%", "All scores")
    assert page.url == second
