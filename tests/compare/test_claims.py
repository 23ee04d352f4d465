"""The rules by which a claim holds, and that the list, its figures and the doc agree."""

import dataclasses
from pathlib import Path

import pytest

from benchmarks import reproduce
from engine import Experiment, run
from engine.comparison import claims, papers
from engine.comparison.claims import Claim, Paper, Setup
from engine.comparison.contest import compare
from engine.comparison.papers import PAPERS, rows_of
from engine.methods import METHODS

from ..made_up import made_up
from .helpers import blobs
from .test_conclusions import scripted

SETUP = Setup("wdbc", Experiment("sml-svm", settings={"rounds": 1}), "balanced_accuracy")


@pytest.mark.parametrize("method", PAPERS)
def test_every_stored_figure_is_for_a_claims_present_settings_and_the_doc_shows_it(method):
    rows = rows_of(method)
    assert {row.sentence for row in rows if row.holds is not None} == papers.measured()[method]["findings"].keys()
    assert len({row.sentence for row in rows}) == len(rows)
    doc = (Path(__file__).parents[2] / "docs" / reproduce.PAGE).read_text(encoding="utf-8")
    assert f"<!-- {method} -->\n{reproduce.section(method)}\n<!-- /{method} -->" in doc


def test_the_papers_are_the_first_five_methods():
    assert list(PAPERS) == list(METHODS)[:5]


def test_a_figure_from_other_settings_is_not_shown(monkeypatch):
    paper = PAPERS["sml-svm"]
    moved = dataclasses.replace(paper.claims[0], setup=paper.claims[0].setup.but(seed=1))
    monkeypatch.setitem(papers.PAPERS, "sml-svm", dataclasses.replace(paper, claims=[moved]))
    assert rows_of("sml-svm")[0].verdict == "Not tried"


def test_measuring_gives_the_figures_of_a_plain_run(monkeypatch):
    setup = SETUP.but(repeats=2, missing=0.9, rivals=True)
    monkeypatch.setitem(papers.PAPERS, "sml-svm", Paper("", [Claim("It learns", setup, claims.beats("no-skill"))]))
    entry, score = reproduce.measure("sml-svm"), setup.perform().per_split("method").mean()
    figure = f"{score:.3f}, against 0.500 for No skill"
    assert entry["findings"]["It learns"] == {
        "address": setup.address,
        "figure": figure,
        "holds": True,
        "within_noise": False,
    }
    assert entry["scores"]["`wdbc`, 90% hidden"]["SML-SVM"] == round(score, 3)


@pytest.fixture(scope="module")
def clear():
    return run(blobs(200, gap=4), SETUP.experiment)


def test_a_lead_holds_fails_or_is_within_noise(clear):
    assert claims.beats("no-skill")(SETUP, clear).words == "Holds"
    assert claims.beats("no-skill", "labelled-only")(SETUP, clear).words == "Does not hold, within noise"
    swapped = clear.tables["predictions"].rename(columns={"method": "no-skill", "no-skill": "method"})
    beaten = dataclasses.replace(clear, tables={**clear.tables, "predictions": swapped})
    assert claims.beats("no-skill")(SETUP, beaten).words == "Does not hold"


def test_a_score_and_a_spread(clear):
    assert claims.reaches(0.9)(SETUP, clear).holds and not claims.reaches(0.9, "no-skill")(SETUP, clear).holds
    metrics = clear.tables["metrics"].copy()
    metrics["value"] = metrics["split"] * metrics["model"].map({"method": 0.02, "linear": 0.04, "standard": 0.019})
    spread = dataclasses.replace(clear, tables={**clear.tables, "metrics": metrics})
    assert claims.spreads_less("linear")(SETUP, spread).words == "Holds"
    assert claims.spreads_less("linear", "standard")(SETUP, spread).words == "Does not hold, within noise"


def test_the_round_from_which_a_curve_is_level(clear):
    curve = clear.tables["curve"].head(5).assign(step=range(5), balanced_accuracy=[0.6, 0.7, 0.65, 0.702, 0.7])
    result = dataclasses.replace(clear, tables={**clear.tables, "curve": curve})
    assert claims.levels_off(3)(SETUP, result).figure == "from 0.600 to 0.700, level from round 3 of 4"
    assert [claims.levels_off(number)(SETUP, result).holds for number in (2, 3)] == [False, True]


def test_claims_about_a_sweep(clear):
    found = scripted(clear, {1: 0.8, 3: 0.895, 5: 0.9}, name="neighbours")
    assert [claims.is_as_good_as_any(value)(SETUP, found).holds for value in (1, 3)] == [False, True]
    assert claims.rises_with_labels(SETUP, scripted(clear, {0: 0.9, 0.5: 0.8, 0.9: 0.7})).holds
    assert not claims.rises_with_labels(SETUP, scripted(clear, {0: 0.9, 0.5: 0.6, 0.9: 0.7})).holds


def test_claims_about_a_contest():
    datasets = [made_up("multilabel", n=60, seed=seed, name=str(seed)) for seed in range(2)]
    found = compare(datasets, Experiment("wfsam", repeats=1, rivals=True), ["wfsam"], jobs=1)
    setup = dataclasses.replace(SETUP, metric="average_precision")
    assert claims.mostly_beats("no-skill")(setup, found).words == "Holds"
    assert not claims.mostly_beats("labelled-only")(setup, found).holds  # with no gaps, the two are the same
    losses = found.summary().query("metric == 'ranking_loss' and kind in ('method', 'rival')")
    ranks = losses.pivot(index="data", columns="name", values="mean").round(12).rank(axis=1).mean()
    finding = claims.ranks_first("ranking_loss")(setup, found)
    assert finding.figure.startswith(f"mean rank {ranks['WFSAM']:.1f} of 6")
    assert finding.holds == (ranks["WFSAM"] < ranks.drop("WFSAM").min())
