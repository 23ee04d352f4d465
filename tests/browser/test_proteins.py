import re

import pytest

from ..proteins.planted import fasta, planted
from .driving import choose, new_page, serving, settle

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = pytest.mark.browser


@pytest.mark.esm_model
def test_a_fasta_file_is_grouped_and_embedded_and_its_cache_cleared(browser, tmp_path, monkeypatch):
    from huggingface_hub import constants

    monkeypatch.setenv("HF_HOME", constants.HF_HOME)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))  # so that the test clears no real cache
    problems = []
    with serving(tmp_path / "log.txt") as (address, _):
        page = new_page(browser, address, problems)
        page.goto("/data")
        file = {"name": "mine.fasta", "mimeType": "text/plain", "buffer": fasta(planted(6, 2)).encode()}
        page.locator("input[type=file]").set_input_files([file])
        receipt, box = page.locator(".st-key-receipt"), page.locator(".st-key-proteins")
        expect(receipt).to_contain_text("sequences of 12 proteins")
        expect(box).to_contain_text("None are kept now")
        settle(page)
        choose(page, "Keep homologues", "From 50% identity")
        expect(receipt).to_contain_text("At 50% identity")
        settle(page)
        box.get_by_text("Language model", exact=True).click()
        expect(receipt).to_contain_text("esm2_t6_8M_UR50D, revision")
        expect(receipt).to_contain_text("At 50% identity")
        expect(box).to_contain_text("0.1 MB now")
        box.get_by_role("button", name="Clear them").click()
        expect(box).to_contain_text("None are kept now")
        page.context.close()
    assert not problems and "Traceback" not in (tmp_path / "log.txt").read_text()


def test_a_catalogue_set_with_a_protein_option_stays_that_set(page):
    def expect_the_set():
        expect(page.locator(".st-key-data-head")).to_contain_text("Simulated protein pairs")
        expect(page.get_by_role("combobox", name=re.compile("Keep homologues"))).to_have_value("From 50% identity")
        expect(page).to_have_url(re.compile(r"data=simulated-pairs,identity:0\.5&.*missing=0\.65"))

    page.goto("/data?data=simulated-pairs&method=ssrvm&missing=0.65")
    settle(page)
    choose(page, "Keep homologues", "From 50% identity")
    expect_the_set()
    page.reload()
    expect_the_set()
