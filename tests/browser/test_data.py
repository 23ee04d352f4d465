import re

import pytest

from engine import Experiment, load, run, verdict
from engine.evaluation.experiment import OPTIONS
from engine.methods import METHODS

from ..data.study import GENES, IDS, LABELS, as_bytes, matrix, sheet, table, with_column
from ..data.test_layouts import PEOPLE
from .driving import choose, drawn, settle, slider

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = pytest.mark.browser

OURS = next(key for key, method in METHODS.items() if method.ours)  # what data with samples to name gets
HOSTILE = ["![x](http://example.invalid/a.png)", "<img src=http://example.invalid/b>", "HLA-A*02:01/HLA-B*07:02"]


def upload(page, **files):
    """Drop these tables on the Data page, and return what the engine reads from them."""
    named = [(f"{name}.csv", as_bytes(rows)) for name, rows in files.items()]
    settle(page)  # until then, the box of an earlier upload is on the page too
    page.locator("input[type=file]").set_input_files(
        [{"name": name, "mimeType": "text/csv", "buffer": data} for name, data in named]
    )
    return named


def expect_verdict(page, files, **settings):
    sentence = verdict(run(load(*files), Experiment(OURS, **settings))).sentence
    expect(page.locator(".hl-verdict:not(:has(mark))")).to_contain_text(sentence)


def test_a_gene_matrix_and_its_sample_sheet_give_a_result_in_three_actions(page):
    page.goto("/")
    page.get_by_role("link", name="Data").first.click()
    files = upload(page, samples=sheet(), expression=matrix())
    expect(page.locator(".st-key-receipt")).to_contain_text("with samples in columns")
    expect(page.locator(".st-key-receipt")).to_contain_text("24 samples matched")
    page.get_by_role("button", name="Run a method on it").click()
    expect_verdict(page, files)


def test_a_csv_runs_and_a_broken_file_leaves_it_open(page):
    page.goto("/data")
    files = upload(page, mine=table())
    expect(page.locator(".st-key-receipt")).to_contain_text("mine.csv: 24 rows")
    broken = table()
    broken[5].append(1.5)
    upload(page, broken=broken)
    expect(page.get_by_text("broken.csv, line 6")).to_be_visible()
    settle(page)
    page.get_by_role("button", name="Run a method on it").click()
    expect_verdict(page, files)
    slider(page, OPTIONS["missing"].label).press("ArrowRight")
    expect_verdict(page, files, missing=OPTIONS["missing"].stops[1])


def point(page, handle, role):
    settle(page)
    page.get_by_role("button", name=handle, exact=True).first.click()
    page.get_by_role("button", name=role).click()


def test_a_question_has_buttons_and_a_layout_that_no_rule_knows_opens_by_pointing(page):
    page.goto("/data")
    receipt = page.locator(".st-key-receipt")
    upload(page, plain=matrix(PEOPLE, [f"kinase {n}" for n in range(12)], corner="protein"))
    expect(page.get_by_text("Which way round is plain.csv?")).to_be_visible()
    page.get_by_role("button", name="Samples are in rows").click()
    expect(receipt).to_contain_text("with samples in rows")
    settle(page)
    choose(page, "Samples are in", "columns")
    expect(receipt).to_contain_text("with samples in columns")

    rows = with_column(table(labels=[n % 2 + 0.5 for n in range(24)], label="Dosis"), "Wurf", "abcd", 1)
    upload(page, odd=[[f"note {n}" for n in range(15)], *rows])
    expect(page.locator(".sheet").first).to_contain_text("note 3")
    point(page, "row 2", "The header")
    expect(receipt).to_contain_text("the labels are Wurf")
    point(page, "column C", "The labels")
    expect(receipt).to_contain_text("Labels are Dosis")
    point(page, "column B", "The group")
    expect(receipt).to_contain_text("Samples with the same Wurf")
    expect(page.locator(".sheet td.target").first).to_have_text("0.5")
    expect(page.get_by_test_id("stMetric").filter(has_text="Features")).to_contain_text("12")


def test_names_with_markup_show_as_typed_and_load_nothing(page):
    """The `page` fixture fails the test on any request that would leave loopback."""
    labels = [label and HOSTILE[label == "normal"] for label in LABELS]
    rows = table([*HOSTILE, *IDS[3:]], labels, [*HOSTILE, "=2+2", *GENES[4:]], label="**class** $x$")
    page.goto("/data")
    upload(page, hostile=rows)
    expect(page.locator(".st-key-receipt")).to_contain_text("**class** $x$")
    expect(drawn(page, "label-counts")).to_contain_text("<img src=http")
    settle(page)
    page.get_by_role("button", name="Run a method on it").click()
    drawn(page, "curve")
    settle(page)
    page.get_by_role("tab", name="Features").click()
    for name in (HOSTILE[2], "=2+2"):
        expect(drawn(page, "ranking")).to_contain_text(name)
    for tab in page.get_by_role("tab").all():
        tab.click()
        settle(page)


def test_a_sample_sheet_may_come_before_its_matrix(page):
    page.goto("/data")
    upload(page, samples=with_column(sheet(), "age", [61, 47, 55]))
    expect(page.locator(".st-key-receipt")).to_contain_text("samples.csv: 24 rows")
    settle(page)
    upload(page, expression=matrix())
    expect(page.locator(".st-key-receipt")).to_contain_text("24 samples matched")


@pytest.mark.public_data
def test_the_hyperlopit_table_goes_from_upload_to_predictions_in_two_actions(page, public_data):
    page.goto("/data")
    page.locator("input[type=file]").set_input_files(next((public_data / "lopit").glob("hyperLOPIT*")))
    expect(page.locator(".st-key-receipt")).to_contain_text("the labels are SVM marker set")
    settle(page)  # until then, the example's numbers are still on the page too
    expect(page.get_by_test_id("stMetric").filter(has_text="Features")).to_contain_text("20")
    page.get_by_role("button", name="Name the unlabelled").click()
    expect(page.get_by_text(re.compile("4,110")).first).to_be_visible()
    expect(page.get_by_test_id("stDataFrame").first).to_be_visible()
