import re
import shlex
import sys
import zipfile

import pytest

import engine
from engine.catalogue.templates import TEMPLATES
from engine.cli import main
from engine.data.roles import ROLES, flag

from .docs import PAGES, ROOT, examples

# The tutorial needs public data, and has a test of its own.
RUN = [*(page for page in PAGES if page.stem != "tutorial"), ROOT / "tests" / "released-examples.md"]
COMMANDS = sorted({line for page in RUN for block in examples(page, "sh") for line in block.splitlines()})
PROGRAMS = {
    f"{page.stem}-{number}": code
    for page in RUN
    for number, code in enumerate(examples(page, "python"))
    if page.stem != "architecture"  # test_architecture runs that one
}


@pytest.fixture
def templates(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, data in (make() for make in TEMPLATES.values()):
        (tmp_path / name).write_bytes(data)
        if name.endswith(".zip"):
            with zipfile.ZipFile(name) as archive:
                archive.extractall()


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_runs(command, templates, tmp_path, capsys):
    program, *words = shlex.split(command)
    assert (program, main(words)) == ("halflabel", 0)
    assert capsys.readouterr().out
    assert all((tmp_path / name).stat().st_size for name in re.findall(r"--(?:out|report) (\S+)", command))


@pytest.mark.parametrize("code", PROGRAMS.values(), ids=PROGRAMS)
def test_a_program_runs(code, templates, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "halflabel.engine", engine)
    exec(code, {})
    assert capsys.readouterr().out


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_tables_are_filled_in(page):
    text = page.read_text(encoding="utf-8")
    for path, anchor in re.findall(r"\]\(([^)#:]*)#?([^):]*)\)", text):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
    assert not re.search(r"-->\n<!-- /", text)


def test_every_public_name_and_role_is_documented():
    interface, data = ((ROOT / "docs" / name).read_text(encoding="utf-8") for name in ("interface.md", "your-data.md"))
    assert [name for name in engine.__all__ if f"`{name}" not in interface] == []
    assert [role for role in ROLES if f"`{flag(role)}" not in data] == []
