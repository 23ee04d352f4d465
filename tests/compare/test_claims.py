"""The rules by which a claim holds, and that the list, its figures and the doc agree."""

import dataclasses
from pathlib import Path
from typing import get_args

import pytest

from benchmarks import reproduce
from benchmarks.claims import JUDGES, judge, perform
from engine import Experiment, compare, run
from engine.comparison import papers
from engine.comparison.claims import Claim, ClaimSetup, Kind, Rule
from engine.comparison.papers import PAPERS, ruling_on
from engine.methods import METHODS

from ..made_up import made_up
from .helpers import blobs
from .test_conclusions import scripted

SETUP = ClaimSetup("wdbc", Experiment("sml-svm", settings={"rounds": 1}), "balanced_accuracy")


def ruling(found, kind, *models, value=0, metric=SETUP.metric):
    return judge(Claim("key", "", dataclasses.replace(SETUP, metric=metric), Rule(kind, models, value)), found)


@pytest.mark.parametrize("method", PAPERS)
def test_every_stored_figure_is_for_a_claims_present_settings_and_the_doc_shows_it(method):
    """If a preset has changed: `python -m benchmarks.reproduce lapsed`."""
    claims = PAPERS[method].claims
    assert {claim.key for claim in claims if ruling_on(claim)} == papers.measured().get(method, {}).keys()
    assert len({claim.key for claim in claims}) == len(claims)
    doc = (Path(__file__).parents[2] / "docs" / reproduce.PAGE).read_text(encoding="utf-8")
    assert f"<!-- {method} -->\n{reproduce.section(method)}\n<!-- /{method} -->" in doc


def test_the_papers_are_the_first_five_methods_and_every_rule_has_a_judge():
    assert list(PAPERS) == list(METHODS)[:5] and set(JUDGES) == set(get_args(Kind))


def test_a_figure_lapses_with_its_settings_or_its_preset(monkeypatch):
    claim = Claim("key", "It learns", SETUP.but(repeats=2, missing=0.9), Rule("beats", ("no-skill",)))
    ((_, found),) = reproduce.measure([claim])
    assert (found.figure, found.words) == (
        f"{perform(claim.setup).per_split('method').mean():.3f}; No skill 0.500",
        "Holds",
    )
    stored = {"sml-svm": {"key": {"setup": claim.setup.spelled_out, **dataclasses.asdict(found)}}}
    monkeypatch.setattr(papers, "measured", lambda: stored)
    assert ruling_on(claim) == found and not ruling_on(dataclasses.replace(claim, setup=claim.setup.but(seed=1)))
    parameters = METHODS["sml-svm"].parameters
    monkeypatch.setitem(parameters, "C", dataclasses.replace(parameters["C"], default=3.0))
    assert not ruling_on(claim)


@pytest.fixture(scope="module")
def clear():
    return run(blobs(200, gap=4), SETUP.experiment)


def test_a_lead_holds_fails_or_is_within_noise(clear):
    assert ruling(clear, "beats", "no-skill").words == "Holds"
    assert ruling(clear, "beats", "no-skill", "labelled-only").words == "Does not hold, within noise"
    swapped = clear.tables["predictions"].rename(columns={"method": "no-skill", "no-skill": "method"})
    beaten = dataclasses.replace(clear, tables={**clear.tables, "predictions": swapped})
    assert ruling(beaten, "beats", "no-skill").words == "Does not hold"


def test_a_score_and_a_spread(clear):
    assert ruling(clear, "reaches", value=0.9).holds and not ruling(clear, "reaches", value=1.1).holds
    metrics = clear.tables["metrics"].copy()
    metrics["value"] = metrics["split"] * metrics["model"].map({"method": 0.02, "linear": 0.04, "standard": 0.019})
    spread = dataclasses.replace(clear, tables={**clear.tables, "metrics": metrics})
    assert ruling(spread, "spreads-less", "linear").words == "Holds"
    assert ruling(spread, "spreads-less", "linear", "standard").words == "Does not hold, within noise"


def test_the_round_from_which_a_curve_is_level(clear):
    curve = clear.tables["curve"].head(5).assign(step=range(5), balanced_accuracy=[0.6, 0.7, 0.65, 0.702, 0.7])
    result = dataclasses.replace(clear, tables={**clear.tables, "curve": curve})
    assert ruling(result, "levels-off", value=3).figure == "0.600 to 0.700, level from round 3"
    assert [ruling(result, "levels-off", value=number).holds for number in (2, 3)] == [False, True]


def test_claims_about_a_sweep(clear):
    found = scripted(clear, {1: 0.8, 3: 0.895, 5: 0.9}, name="neighbours")
    assert [ruling(found, "good-choice", value=value).holds for value in (1, 3)] == [False, True]
    assert ruling(scripted(clear, {0: 0.9, 0.5: 0.8, 0.9: 0.7}), "rises-with-labels").holds
    assert not ruling(scripted(clear, {0: 0.9, 0.5: 0.6, 0.9: 0.7}), "rises-with-labels").holds


def test_claims_about_a_contest():
    datasets = [made_up("multilabel", n=60, seed=seed, name=str(seed)) for seed in range(2)]
    found = compare(datasets, Experiment("wfsam", repeats=1, rivals=True), ["wfsam"], jobs=1)
    assert ruling(found, "mostly-beats", "no-skill", metric="average_precision").words == "Holds"
    assert not ruling(
        found, "mostly-beats", "labelled-only", metric="average_precision"
    ).holds  # with no gaps, the two are the same
    losses = found.summary().query("metric == 'ranking_loss' and kind in ('method', 'rival')")
    ranks = losses.pivot(index="data", columns="name", values="mean").round(12).rank(axis=1).mean()
    finding = ruling(found, "ranks-first-in-metric", metric="ranking_loss")
    assert finding.figure.startswith(f"mean rank {ranks['WFSAM']:.1f} of 6")
    assert finding.holds == (ranks["WFSAM"] < ranks.drop("WFSAM").min())
