"""Each claim's link, and its button, lead to the very experiment behind its figure."""

from dataclasses import replace
from html import escape
from urllib.parse import parse_qsl, urlsplit

import pytest
from streamlit.testing.v1 import AppTest

from benchmarks.claims import judge
from engine import compare, run
from engine.catalogue import ENTRIES
from engine.comparison.papers import PAPERS, claim_named, ruling_on
from engine.evaluation.links import experiment_from
from pages.session import address, state
from pages.views import claims
from pages.views.compare import methods, sweeps

from ..made_up import made_up
from .driving import PAGES, finish, html

CLAIMS = [claim for paper in PAPERS.values() for claim in paper.claims]


def stand_in(key):
    return made_up(ENTRIES[key].task, n=40, name=key, sources=(key,), seed=list(ENTRIES).index(key))


@pytest.fixture(autouse=True)
def small_data(monkeypatch):
    """Under the catalogue's keys."""
    for module, name in ((address, "sample"), (state, "sample"), (methods, "load")):
        monkeypatch.setattr(module, name, stand_in)


def arriving(script):
    import runpy

    from pages.session import address

    address.read(script.stem)
    runpy.run_path(str(script))


def opened(claim):
    url = urlsplit(claim.address)
    page = AppTest.from_function(arriving, args=(PAGES / f"{url.path[1:]}.py",), default_timeout=120)
    page.session_state["session"] = state.Session()
    page.query_params.update(parse_qsl(url.query))
    return finish(page)


def test_every_link_holds_exactly_its_experiment():
    for claim in CLAIMS:
        assert experiment_from(dict(parse_qsl(urlsplit(claim.address).query))) == (claim.setup.experiment, [])


@pytest.mark.parametrize("claim", [claim for claim in CLAIMS if claim.setup.vary], ids=lambda claim: claim.key)
def test_a_link_to_a_sweep_starts_it_and_names_the_claim(claim, monkeypatch):
    calls = []
    monkeypatch.setattr(sweeps, "sweep", lambda *arguments, **_: calls.append(arguments))
    assert escape(claim.sentence) in html(opened(claim))
    ((data, experiment, vary),) = calls
    assert (data.name, experiment) == (claim.setup.data, claim.setup.experiment)
    assert {name: sorted(values) for name, values in vary.items()} == {n: list(v) for n, v in claim.setup.vary.items()}


def test_a_claim_on_ranks_in_one_measure_opens_on_those_ranks(monkeypatch):
    claim, found = claim_named("wfsam", "ranks-coverage"), []
    monkeypatch.setattr(methods, "compare", lambda *args, **_: found.append(compare(*args, jobs=1)) or found[0])
    page = opened(claim)
    assert found[0].datasets == (claim.setup.data, *claim.setup.also)
    assert found[0].results[0].experiment == claim.setup.experiment
    assert "Over 6 data sets in coverage" in html(page) and "α = 0.1" in html(page)


def test_claims_on_a_run_open_on_their_own_measure_and_on_times(monkeypatch):
    fewer = [replace(claim, setup=claim.setup.but(repeats=2)) for claim in PAPERS["dawha"].claims]
    monkeypatch.setitem(PAPERS, "dawha", replace(PAPERS["dawha"], claims=fewer))
    claim = claim_named("dawha", "breast-bagging")
    page = opened(claim)
    figure = judge(claim, run(stand_in("breast"), claim.setup.experiment, detailed=False)).figure
    table = next(line for line in html(page).split("</table>") if "hl-table claim" in line)
    assert "<th>Accuracy</th>" in table and all(f"{score} ±" in table for score in (figure[:5], figure[-5:]))
    page.session_state["session"].words["run"]["claim"] = "breast-time"
    assert "Time per fit" in html(finish(page))


def page_of_claims():
    from pages.views.claims import show_papers

    show_papers()


def test_the_list_shows_every_claim_and_a_button_follows_its_link(monkeypatch):
    visited, paper = [], PAPERS["dawha"]
    monkeypatch.setattr(claims.navigation, "go", lambda *target: visited.append(target))
    page = AppTest.from_function(page_of_claims, default_timeout=120)
    page.session_state["session"] = state.Session(page="guide", words={"guide": {"paper": "dawha"}})
    assert len(finish(page).button) == len(paper.claims)
    assert all(escape(ruling.figure[1:]) in html(page) for ruling in map(ruling_on, paper.claims) if ruling)
    page.button("claim-lung-time").click().run()
    assert visited == [("run", claim_named("dawha", "lung-time").words)]
