"""Each folder of inputs/ holds made-up files with a kind of trouble, and a case.json with what must come of them."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from engine.cli import main

CASES = {
    path.parent.name: json.loads(path.read_text()) for path in sorted(Path(__file__).parent.glob("inputs/*/case.json"))
}
REFUSED = "unquoted-comma"
TOLD = {
    "below-detection-limit": ["beyond a detection limit"],
    "label-spelt-two-ways": ["T.cell as T cell"],
    "barcodes-without-suffix": ["GTAGAGGGCGGAGCAT.1 = GTAGAGGGCGGAGCAT"],
    "diann-sequence-counts": ["N.Sequences, N.Proteotypic.Sequences", "run_01.raw = run_01"],
    "mzmine-blanks-and-pools": ["Left out as blanks or quality controls", "QC1.mzML"],
    "redcap-missing-codes": ["-999, NASK, UNK", "The value -999"],
    "row-number-leak": ["Unnamed: 0, run_order"],
    "tcga-bracketed-missing": ["[Not Available]"],
    "decimal-comma": ["';'", "decimal commas"],
    "duplicate-gene-symbols": ["Y_RNA (3)", "U6 (2)"],
    "excel-date-genes": ["1-Mar", "turned into dates"],
    "featurecounts": ["Chr, Start, End, Strand, Length", "converted to log-CPM"],
    "identical-replicates": ["Only 16 of the 48", "Constant, so of no use: f12"],
    "label-without-positives": ["GO:0015979 (0 positives)", "GO:0006914 (1 positive)"],
    "names-mangled-by-r": ["X101.A = 101-A"],
    "ppi-reversed-pairs": ["PROT17", "PROT18", "unlabelled"],
}


@pytest.fixture
def case(name, monkeypatch):
    monkeypatch.chdir(Path(__file__).parent / "inputs" / name)
    return CASES[name]


def printed(capsys, *words):
    assert main([*words, "--json"]) == 0
    return json.loads(capsys.readouterr().out)


@pytest.mark.parametrize("name", [name for name in CASES if "truth" in CASES[name]])
def test_every_label_lands_on_its_sample(case, capsys, tmp_path):
    found = printed(capsys, "inspect", *case["arguments"], "--transform", "none", "--out", str(tmp_path / "out.csv"))
    for fact in {"samples", "features", "unlabelled", "instances"} & case.keys():
        assert found[fact] == case[fact]
    assert sorted(found["labels"]) == sorted(case["labels"])

    written = pd.read_csv(tmp_path / "out.csv", dtype=str, keep_default_na=False).drop_duplicates("id")
    if found["task"] == "multilabel":
        columns = [f"label:{name}" for name in case["labels"]]
        labels = [[int(cell) if cell else None for cell in row] for row in written[columns].to_numpy()]
        truth = [row or [None] * len(columns) for row in case["truth"].values()]
    else:
        columns, labels, truth = ["label"], [cell or None for cell in written["label"]], list(case["truth"].values())
    if not written["id"][0].startswith("row "):
        assert list(written["id"]) == list(case["truth"])
    assert labels == truth
    assert float(written.iloc[0, 1 + len(columns)]) == case["first_value"]


@pytest.mark.parametrize("name", [name for name in CASES if name != REFUSED])
def test_the_trouble_is_told_and_a_method_runs(name, case, capsys):
    found = printed(capsys, "inspect", *case["arguments"])
    for words in TOLD.get(name, []):
        assert words in " ".join(found["notes"])
    method = {"classes": "ssrvm", "pairs": "ssrvm", "multilabel": "wfsam", "bags": "msemil"}[found["task"]]
    result = printed(
        capsys, "run", *case["arguments"], *case.get("run_arguments", ["--method", method, "--repeats", "1"])
    )
    assert np.isfinite([score["mean"] for score in result["metrics"]["method"].values()]).all()
    assert len({row["feature"] for row in result["ranking"]}) == len(result["ranking"]) > 0
    if "best_honest_score" in case:
        assert max(scores["accuracy"]["mean"] for scores in result["metrics"].values()) <= case["best_honest_score"]


@pytest.mark.parametrize("name", [REFUSED])
def test_a_row_with_a_field_too_many_is_refused(case, capsys):
    assert main(["inspect", *case["arguments"]]) == 2
    assert "counts.csv, line 12 (LOC0011) has 33 fields where the header has 32" in capsys.readouterr().err


@pytest.mark.parametrize("name", [name for name in CASES if "new_truth" in CASES[name]])
def test_a_second_file_that_does_not_fit_is_mended_or_named(case, capsys, tmp_path):
    assert main(["predict", *case["arguments"], *case["predict_arguments"], "--out", str(tmp_path / "out.csv")]) == 0
    told = "".join(capsys.readouterr())
    assert any(word in told for word in case["cause_words"])
    if not case.get("caution_is_enough"):
        predicted = pd.read_csv(tmp_path / "out.csv", index_col="id")["predicted"]
        truth = pd.Series(case["new_truth"])
        assert (predicted[truth.index] == truth).mean() >= case.get("least_right", 0.9)
        assert "another scale" not in told
