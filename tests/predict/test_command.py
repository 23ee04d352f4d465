"""`halflabel predict` on files."""

import csv
import json

import numpy as np
import pandas as pd
import pytest

from engine import load
from engine.catalogue import SAMPLE_FOLDER
from engine.cli import main
from engine.storage.export import as_table

from ..made_up import made_up


def halflabel(*words):
    return main([str(word) for word in words])


def read(path):
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def with_half_blanked(key, path):
    """The bundled file itself, with the labels of a random half of its samples left blank."""
    source, *companions = sorted(SAMPLE_FOLDER.glob(f"{key}.*"), key=lambda file: "fasta" in file.name)
    frame = pd.read_csv(source, sep="\t" if companions else ",", dtype=str)
    sample = np.arange(len(frame)) if companions else pd.factorize(frame.iloc[:, 0])[0]
    blank = np.random.default_rng(0).permutation(sample.max() + 1) % 2 == 0
    frame.loc[blank[sample], frame.columns.str.startswith("label")] = ""
    frame.to_csv(path, index=False)
    return [path, *companions]


@pytest.mark.parametrize(
    ("method", "key", "tolerance"),
    [  # about two standard errors of the two accuracies' difference
        ("sml-svm", "wdbc", 0.04),
        ("ssrvm", "simulated-pairs", 0.05),
        ("msemil", "musk1", 0.15),
        ("dawha", "wdbc", 0.04),
        ("wfsam", "yeast", 0.02),
    ],
)
def test_blanked_labels_come_back_about_as_well_as_run_forecast(method, key, tolerance, tmp_path, capsys):
    files, whole = with_half_blanked(key, tmp_path / "half.csv"), load(key)
    assert halflabel("run", *files, "--method", method, "--folds", 3, "--repeats", 1, "--json") == 0
    metrics = json.loads(capsys.readouterr().out)["metrics"]
    assert halflabel("predict", *files, "--method", method, "--folds", 3, "--out", tmp_path / "out.csv") == 0
    table = read(tmp_path / "out.csv")
    assert table["id"].unique().tolist() == list(whole.ids)
    if whole.task == "multilabel":
        truth = whole.Y.ravel().astype(int).astype(str)
        forecast, guessing = (1 - metrics[model]["hamming_loss"]["mean"] for model in ("method", "no-skill"))
    else:
        truth = np.array(whole.label_names)[whole.Y.argmax(axis=1)]
        forecast, guessing = (metrics[model]["accuracy"]["mean"] for model in ("method", "no-skill"))
    blank = table["known"] == ""
    recovered = (table["predicted"] == truth)[blank].mean()
    assert blank.mean() == pytest.approx(0.5, abs=0.01)
    assert recovered == pytest.approx(forecast, abs=tolerance) and recovered > guessing
    if "is the probability" in capsys.readouterr().out:
        assert table["confidence"][blank].astype(float).mean() == pytest.approx(recovered, abs=tolerance)


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    as_table(made_up(signal=4.0)).to_csv("train.csv", index=False)
    return as_table(made_up(n=20, signal=4.0, seed=1))


def test_a_second_file_is_matched_by_name_and_what_it_lacks_is_named(files, capsys):
    new = files.drop(columns="label")
    new.to_csv("straight.csv", index=False)
    new[["id", *new.columns[:0:-1]]].to_csv("reversed.csv", index=False)
    new.drop(columns="f7").to_csv("lacking.csv", index=False)
    for name in ("straight", "reversed", "lacking"):
        assert halflabel("predict", "train.csv", "--method", "sml-svm", "--new", f"{name}.csv", "--out", name) == 0
        assert ("f7" in capsys.readouterr().out) == (name == "lacking")
        assert read(name)["predicted"].tolist() == files["label"].tolist()
    assert read("straight").equals(read("reversed"))
    assert list(read("straight")) == [
        *("id", "known", "predicted", "confidence", "final", "runner_up", "status", "candidates", "unfamiliarity"),
        *("score:a", "score:b"),
    ]


def test_ids_and_labels_stay_text_in_all_three_tables(files):
    files["id"] = ["007", "NA", "nan", "=2+2", "<script>", *files["id"][5:]]
    files["label"] = files["label"].map({"a": "=1+1", "b": "@x"}).where(~files.index.isin([0, 3]), "")
    files.to_csv("odd.csv", index=False)
    flags = ("--out", "all", "--label-next", "next", "--check-labels", "check")
    assert halflabel("predict", "odd.csv", "--method", "sml-svm", *flags) == 0
    assert read("all")["id"][:5].tolist() == ["007", "NA", "nan", "'=2+2", "<script>"]
    assert set(read("next")["id"]) == {"007", "'=2+2"} and len(read("check")) == 18
    for name in flags[1::2]:
        with open(name, newline="") as file:  # noqa: PTH123
            assert not [cell for row in csv.reader(file) for cell in row if cell.startswith(("=", "@"))]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("predict --out ./train.csv", "would overwrite the input train.csv"),
        ("predict --new new.csv --out link.csv", "would overwrite the input new.csv"),
        ("predict --out a.csv --label-next a.csv", "would overwrite the file of --out"),
        ("predict --out nowhere/a.csv", "cannot write in the folder nowhere"),
        ("run --report train.csv", "would overwrite the input"),
        ("run --out .", "is a folder"),
        ("run --out a.zip --report nowhere/a.html", "cannot write in the folder"),
        ("run --with-data", "--out"),
    ],
)
def test_a_bad_output_is_refused_before_the_data_is_read(words, message, files, tmp_path, capsys):
    (tmp_path / "train.csv").write_text("not a table")
    (tmp_path / "new.csv").write_text("nor this")
    (tmp_path / "link.csv").symlink_to("new.csv")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    command, *flags = words.split()
    assert halflabel(command, "train.csv", "--method", "dawha", *flags) == 2
    assert message in capsys.readouterr().err
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_saved_run_predicts_new_samples_as_its_files_and_settings_would(files, tmp_path, capsys):
    files.drop(columns="label").to_csv("new.csv", index=False)
    settings = ("--method", "sml-svm", "--set", "C=0.1", "--seed", 3, "--repeats", 1)
    assert halflabel("predict", "train.csv", *settings, "--new", "new.csv", "--out", "direct.csv") == 0
    assert halflabel("run", "train.csv", *settings, "--labels-per-class", 3, "--out", "run.zip", "--with-data") == 0
    assert halflabel("run", "train.csv", *settings, "--out", "bare.zip") == 0
    (tmp_path / "train.csv").unlink()
    assert halflabel("predict", "run.zip", "--new", "new.csv", "--out", "saved.csv") == 0
    assert halflabel("predict", "run.zip", "--set", "C=100", "--new", "new.csv", "--out", "other.csv") == 0
    assert read("saved.csv").equals(read("direct.csv")) and not read("other.csv").equals(read("direct.csv"))
    for words, message in (("bare.zip", "--with-data"), ("run.zip --id f1", "leave out --id"), ("new.csv", "--method")):
        assert halflabel("predict", *words.split(), "--new", "new.csv", "--out", "x.csv") == 2
        assert message in capsys.readouterr().err


def test_a_second_file_of_logarithms_draws_one_caution_and_nothing_confident(files, capsys):
    values = files.columns[2:]
    train = pd.read_csv("train.csv")
    train[values] = 2 ** (train[values] + 8)
    train.to_csv("train.csv", index=False)
    (files[values] + 8).set_index(files["id"]).to_csv("logged.csv")
    raw = ("train.csv", "--transform", "none", "--method", "sml-svm")
    assert halflabel("predict", *raw, "--new", "logged.csv", "--out", "out.csv") == 0
    printed = " ".join(capsys.readouterr().out.split())
    assert printed.count("seems to be on another scale") == 1 and "Caution: logged seems" in printed
    assert "confident" not in set(read("out.csv")["status"])
