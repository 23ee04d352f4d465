"""An upload, a typed label and a pinned run outlive a reload, and with a workspace the server too."""

import os
import re
import signal
import sys

import pytest

from engine import load
from engine.catalogue import ENTRIES
from engine.storage.export import as_table

from .driving import free_port, new_page, serving, settle

pytestmark = pytest.mark.browser
expect = pytest.importorskip("playwright.sync_api").expect

# Once the file `die` exists, the server is killed between writing a file and putting it in place.
DYING = """import os, pathlib, signal
sync = os.fsync
die = pathlib.Path(__file__).with_name("die")
os.fsync = lambda file: os.kill(os.getpid(), signal.SIGKILL) if die.exists() else sync(file)
"""


def upload_label_and_pin(page, folder):
    table = as_table(load("wdbc"))[:120]
    table.assign(label=table["label"].where(table.index < 60)).to_csv(folder / "biopsies.csv", index=False)
    page.goto("/data?method=consensus&repeats=2&data=golub")
    settle(page)
    page.locator("input[type=file]").set_input_files(folder / "biopsies.csv")
    expect(page).to_have_url(re.compile("data=upload"))
    page.get_by_role("link", name="Predict").click()
    page.get_by_role("tab", name="Label more").click()
    settle(page)
    page.get_by_role("combobox", name=re.compile("Label of suggestion 1$")).fill("benign")
    page.get_by_role("button", name="Use these labels").click()
    expect(page.get_by_text("learns from 61 labelled")).to_be_visible()
    page.get_by_role("link", name="Run").click()
    page.get_by_role("button", name=re.compile("Pin$")).click()
    expect(page.get_by_role("button", name="Unpin")).to_be_visible()
    settle(page)


def expect_all_three(page):
    expect(page.locator(".st-key-run-head")).to_contain_text("on biopsies")
    expect(page.get_by_role("button", name="Unpin")).to_be_visible()
    expect(page.get_by_text("Labels given in the page are used for 1")).to_be_visible()
    expect(page.get_by_text("Part of this link could not be used")).to_have_count(0)
    page.get_by_role("link", name="Predict").click()
    expect(page.get_by_text("learns from 61 labelled")).to_be_visible()


def test_a_reload_finds_the_work_and_another_browser_with_the_link_does_not(open_page, tmp_path):
    page = open_page()
    upload_label_and_pin(page, tmp_path)
    link = page.url
    (token,) = (cookie["value"] for cookie in page.context.cookies() if cookie["name"] == "halflabel")
    assert len(token) >= 32 and token not in link + page.content() + page.evaluate("document.cookie")
    page.reload()
    expect_all_three(page)

    other = open_page()
    other.goto(link)
    expect(other.get_by_text("A link holds no uploaded files")).to_be_visible()
    other.goto("/compare?view=runs")
    settle(other)
    assert "biopsies" not in other.content()


@pytest.mark.skipif(os.name != "posix", reason="it needs SIGKILL")
def test_a_workspace_outlives_a_server_that_is_killed_while_it_saves(browser, tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text(DYING)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.setenv("HALFLABEL_DATA", str(tmp_path))
    (tmp_path / "colon").mkdir()
    (tmp_path / ENTRIES["colon"].files[0]["name"]).write_text("damaged, so fetching fails with no request")
    workspace, port = tmp_path / "workspace", free_port()
    command = (sys.executable, "-m", "engine.cli", "--workspace", str(workspace))
    with serving(tmp_path / "first.txt", command, port=port) as (address, server):
        page = new_page(browser, address, [])
        upload_label_and_pin(page, tmp_path)
        link = page.url
        (tmp_path / "die").touch()
        page.get_by_role("button", name="Unpin").click()
        assert server.wait(180) == -signal.SIGKILL
        page.goto("about:blank")
    assert list(workspace.rglob("*.part"))
    (tmp_path / "die").unlink()

    with serving(tmp_path / "second.txt", command, port=port):
        page.goto(link)
        expect_all_three(page)
        page.context.close()
        next(workspace.glob("*/work.json")).write_text("{")
        other = new_page(browser, address, problems := [])
        other.goto("/")
        settle(other)
        other.get_by_role("button", name="Recent work").click()
        expect(other.get_by_text("1 file, 1 pinned run, 1 label · damaged")).to_be_visible()
        other.get_by_role("button", name="Reopen").click()
        expect(other.get_by_text("learns from 61 labelled")).to_be_visible()

        other.get_by_role("link", name="Data").first.click()
        other.get_by_role("button", name="Dismiss").click()
        settle(other)
        other.get_by_role("combobox", name="Or pick a data set").press_sequentially("Colon tumours")
        other.get_by_role("option", name=ENTRIES["colon"].title).click()
        expect(other.get_by_role("alert")).to_contain_text("fails its SHA-256 check")
        other.get_by_role("button", name="Dismiss").click()
        expect(other.get_by_role("alert")).to_have_count(0)
        expect(other.locator(".st-key-files-open")).to_contain_text("biopsies.csv")
        other.context.close()
    assert not problems
