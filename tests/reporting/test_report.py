import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from sklearn.naive_bayes import GaussianNB

from engine import Experiment, run, verdict
from engine.cli import main
from engine.methods import METHODS
from engine.prediction.labelling import LabelEdit, with_edits
from engine.reporting.gsea import rnk
from engine.reporting.prose.paragraph import methods_paragraph
from engine.reporting.prose.report import report, run_report
from engine.storage.export import as_table

from ..made_up import made_up
from .awkward import IMAGE, SCRIPT, awkward

QUICK = Experiment("sml-svm", repeats=3)


def test_the_paragraph_gives_citation_settings_seed_and_versions():
    result = run(made_up(), QUICK.changed({"seed": 41, "C": 3}))
    text = methods_paragraph(result)
    assert METHODS["sml-svm"].guide.citation.rstrip(".") in text and "seed 41" in text
    for name, parameter in METHODS[QUICK.method].parameters.items():
        assert f"{parameter.label[1:]}: {parameter.show(result.values[name])}" in text
    assert "(C): 3;" in text and "recommended" not in text and "_" not in text
    assert all(version in text for version in result.versions.values())


def test_the_paragraph_mentions_only_what_happened():
    gappy = made_up()
    gappy.X[:3, 0] = np.nan
    plain = methods_paragraph(run(made_up(), Experiment("wfsam", split="given", repeats=1)))
    busy = methods_paragraph(run(gappy, Experiment("sml-svm", "tuned", missing=0.5, repeats=2, rivals=True)))
    for words in ("(3) were imputed", "hid the labels of 50%", "cross-validation", "MLSVM", "Nadeau", "could see"):
        assert words in busy and words not in plain
    assert "imput" not in plain and "own test part" in plain


def test_the_report_says_which_labels_and_models_were_used():
    data = made_up()
    data.Y[:3] = np.nan
    assert "Only the data's own labels" in methods_paragraph(run(data, QUICK))
    edited = with_edits(data, [LabelEdit(1, "s0", "a", 1, "typed")])
    result = run(edited, QUICK.changed({"forest": True, "repeats": 1}), models={SCRIPT: GaussianNB(var_smoothing=0.1)})
    page = BeautifulSoup(run_report(result), "html.parser")
    paragraph = methods_paragraph(result)
    for words in (edited.notes[-1], "GaussianNB(var_smoothing=0.1)", "200 trees"):
        assert words in paragraph
    assert edited.notes[-1] in page.select_one(".finding").text and "Only the data's own" not in page.text
    assert {SCRIPT, "Random forest"} <= {cell.text for cell in page.find_all("th")}
    for words in ("--forest --models YOUR_MODELS.py", "models=MODELS", "lack the labels given in the page"):
        assert words in page.body.text


def test_a_report_holds_the_verdict_receipt_and_names_as_text():
    data = awkward()
    result = run(data, QUICK)
    page = BeautifulSoup(run_report(result, data), "html.parser")
    assert page.h1.text == f"SML-SVM on {IMAGE}" and not page.find("img")
    assert len(page.find_all("script")) == len(page.find_all("figure")) + 2
    assert not [tag for tag in page.find_all(True) if tag.get("src") or tag.get("href", "data:,") != "data:,"]
    for words in (verdict(result).sentence, methods_paragraph(result), data.notes[0], data.fingerprint):
        assert words in page.body.text
    assert {"=2+2", SCRIPT} <= {cell.text for cell in page.find_all("td")}


def test_a_comparison_gives_each_run_a_paragraph_and_their_data_one_receipt():
    data = made_up(notes=("Read with care.",))
    results = {name: run(data, QUICK.changed({"seed": seed})) for seed, name in enumerate([SCRIPT, "second"])}
    tables = {IMAGE: pd.DataFrame({SCRIPT: [-0.25, np.nan]})}
    page = BeautifulSoup(report("Two runs", [IMAGE], [], tables, results), "html.parser")
    assert not page.find(["script", "img"]) and [cell.text for cell in page.find_all("td")] == ["-0.25", ""]
    assert page.text.count("We applied") == 2 and page.text.count("Read with care.") == 1


def test_the_file_for_gsea_has_two_columns_names_as_text_and_signed_scores():
    result = run(awkward(), Experiment("dawha", settings={"members": 5}, repeats=1))
    names, scores = zip(*(line.split("\t") for line in rnk(result).splitlines()), strict=True)
    assert {"'=2+2", "7157", "'#a b", SCRIPT} <= set(names)
    assert list(map(float, scores)) == result.tables["ranking"]["score"].tolist() and scores[-1].startswith("-")


@pytest.mark.parametrize("features", [1, 5])
def test_the_command_writes_a_report(features, tmp_path):
    as_table(made_up(), features=features).to_csv(tmp_path / "data.csv", index=False)
    assert main(["run", str(tmp_path / "data.csv"), "--method", "sml-svm", "--report", str(tmp_path / "r.html")]) == 0
    assert "Top features by class" in (tmp_path / "r.html").read_text(encoding="utf-8")
