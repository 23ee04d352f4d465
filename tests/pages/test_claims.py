"""Each claim's link, and its button, lead to the very experiment behind its figure."""

from urllib.parse import parse_qsl, urlsplit

import pytest
from streamlit.testing.v1 import AppTest

from engine.comparison.contest import experiments_for
from engine.comparison.papers import PAPERS, rows_of
from engine.data.catalogue import ENTRIES
from pages.session import address, state
from pages.views import claims
from pages.views.compare import methods, sweeps

from ..made_up import made_up
from .driving import PAGES, finish, html

SETUPS = {claim.setup.address: claim.setup for paper in PAPERS.values() for claim in paper.claims}


@pytest.fixture(autouse=True)
def started(monkeypatch):
    """What the page has asked the engine for. Small data stands in for the catalogue's, under the same keys."""
    calls = []

    def stand_in(key):
        return made_up(ENTRIES[key].task, n=30, name=key, sources=(key,), seed=list(ENTRIES).index(key))

    for module, name in ((address, "sample"), (state, "sample"), (methods, "load")):
        monkeypatch.setattr(module, name, stand_in)
    for module, name in ((sweeps, "sweep"), (methods, "compare")):
        monkeypatch.setattr(module, name, lambda *arguments, on_point: calls.append(arguments))
    return calls


def opened_by_link(script):
    import runpy

    from pages.session import address
    from pages.session.state import session

    address.read()
    session().redraws += 1
    if script.name == "compare.py":  # Run would start at once; it runs whatever the session holds
        runpy.run_path(str(script))


@pytest.mark.parametrize("link", SETUPS, ids=lambda link: f"{SETUPS[link].data}-{SETUPS[link].page}")
def test_a_link_opens_exactly_its_settings(link, started):
    setup, url = SETUPS[link], urlsplit(link)
    page = AppTest.from_function(opened_by_link, args=(PAGES / f"{url.path[1:]}.py",), default_timeout=120)
    page.session_state["session"] = state.Session()
    page.query_params.update(parse_qsl(url.query))
    session = finish(page).session_state["session"]
    assert (session.link_problem, session.dataset.name, session.experiment) == ("", setup.data, setup.experiment)
    if url.path == "/run":
        assert not setup.vary and not setup.also
        return
    page.button(f"start-{setup.words['view']}").click()
    finish(page)
    ((data, experiment, third),) = started
    if setup.also:
        assert [dataset.name for dataset in data] == [setup.data, *setup.also]
        assert experiments_for([data[0].task], experiment, third) == [setup.experiment]
    else:
        assert (data.name, experiment) == (setup.data, setup.experiment)
        assert {name: sorted(values) for name, values in third.items()} == {n: list(v) for n, v in setup.vary.items()}


def page_of_claims(method):
    from pages.views.claims import show_claims

    show_claims(method)


@pytest.mark.parametrize("method", PAPERS)
def test_the_page_shows_every_claim_and_a_button_opens_its_settings(method, monkeypatch):
    visited, rows = [], rows_of(method)
    monkeypatch.setattr(claims.navigation, "go", visited.append)
    page = AppTest.from_function(page_of_claims, args=(method,), default_timeout=120)
    page.session_state["session"] = state.Session()
    finish(page)
    assert len(page.button) == len(PAPERS[method].claims)
    assert all(row.figure[1:].split("'")[0] in html(page) for row in rows)
    number, setup = next((n, row.setup) for n, row in enumerate(rows) if row.setup and row.setup.page == "compare")
    session = page.button(f"claim-{method}-{number}").click().run().session_state["session"]
    assert (visited, session.dataset.name, session.experiment) == (["compare"], setup.data, setup.experiment)
    assert session.asked == {setup.words["view"]}
