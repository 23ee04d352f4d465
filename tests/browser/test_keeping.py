"""Reports and run files, from the button to the next session."""

from pathlib import Path

import pytest

from engine import Experiment, SavedRun, open_runs, run, save_runs, verdict

from ..reporting.awkward import IMAGE, SCRIPT, awkward
from .driving import settle

pytestmark = pytest.mark.browser
expect = pytest.importorskip("playwright.sync_api").expect


def download(page, button, folder):
    with page.expect_download() as started:
        page.get_by_role("button", name=button).click()
    started.value.save_as(path := folder / started.value.suggested_filename)
    return path


def open_file(page, path):
    page.get_by_role("button", name="Save or open runs").click()
    page.locator("input[type=file]").set_input_files(path)


def test_a_saved_run_opens_in_a_new_session_and_its_report_draws_offline(open_page, tmp_path):
    data = awkward()
    result = run(data, Experiment("sml-svm", settings={"neighbours": 7}, missing=0.3, repeats=3))
    save_runs(tmp_path / "with.zip", SavedRun(result, "mine", data))
    page = open_page()
    page.goto("/compare?view=runs")
    open_file(page, tmp_path / "with.zip")
    expect(page.get_by_text("so it can be run again")).to_be_visible()
    expect(page.get_by_role("slider", name="Neighbours consulted")).to_have_attribute("aria-valuetext", "7")
    page.keyboard.press("Escape")

    page.get_by_role("link", name="Run").first.click()
    page.get_by_role("tab", name="Features").click()
    expect(page.locator(".st-key-chart-stability .point").first).to_be_attached()
    assert "'=2+2," in download(page, "Whole ranking", tmp_path).read_text()
    page.get_by_role("tab", name="Save and share").click()
    settle(page)
    report, without = (download(page, button, tmp_path) for button in ("Report", "Run file"))
    (again,) = open_runs(without)
    assert again.dataset is None and again.result.tables["times"].equals(result.tables["times"])  # so, not run anew
    page.get_by_text("Include the data").click()
    settle(page)
    (tmp_path / "ticked").mkdir()
    assert open_runs(download(page, "Run file", tmp_path / "ticked"))[0].dataset.fingerprint == data.fingerprint

    reader, requests = open_page(offline=True), []
    reader.on("request", lambda request: requests.append(request.url))
    reader.goto(report.as_uri())
    expect(reader.locator("h1")).to_have_text(f"SML-SVM on {IMAGE}")
    expect(reader.get_by_text(verdict(result).sentence)).to_be_visible()
    expect(reader.locator(".js-plotly-plot")).to_have_count(reader.locator("figure").count())
    fills = reader.locator(".barlayer path").evaluate_all("bars => bars.map(bar => getComputedStyle(bar).fill)")
    assert len({fill for fill in fills if len(set(fill[4:-1].split(", "))) == 3}) >= 3  # neither black nor grey
    ticks = reader.locator(".ytick text").all_text_contents()
    assert "=2+2" in ticks and "7157" in ticks and any(tick.startswith(SCRIPT[:17]) for tick in ticks)
    assert reader.evaluate("window.ran") is None
    assert [url for url in requests if not url.startswith(("data:", "blob:"))] == [report.as_uri()]


def test_other_data_and_a_damaged_file_are_noticed(page, tmp_path):
    old = Path(__file__).parents[1] / "reporting" / "version-1.zip"
    save_runs(tmp_path / "without.zip", open_runs(old)[2].result)
    (tmp_path / "cut.zip").write_bytes(old.read_bytes()[:5000])
    page.goto("/compare?view=runs&data=wdbc")
    open_file(page, tmp_path / "without.zip")
    expect(page.get_by_text("the fingerprints differ")).to_be_visible()
    page.locator("input[type=file]").set_input_files(tmp_path / "cut.zip")
    expect(page.get_by_text("damaged or cut off")).to_be_visible()
    (kept,) = open_runs(download(page, "Save the session's run", tmp_path))
    assert kept.result.summary().equals(open_runs(old)[2].result.summary())
