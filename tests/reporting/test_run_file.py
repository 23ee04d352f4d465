import csv
import dataclasses
import hashlib
import io
import json
import struct
import zipfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from engine import Dataset, Experiment, HalflabelError, SavedRun, load_like, open_runs, run, save_runs, sweep
from engine.errors import plain
from engine.evaluation.result import Result
from engine.methods import METHODS
from engine.prediction.labelling import PAGE_LABELS, LabelEdit, with_edits
from engine.reporting.prose.repeating import caveats, command_line, python_code
from engine.reporting.prose.report import run_report
from engine.storage import archive
from engine.storage.exact_csv import from_csv, to_csv
from engine.storage.index import RunEntry
from engine.storage.migrations import WORKSPACE_VERSION, in_words, migrated_workspace
from engine.storage.run_file import is_run_file, pack

from ..data.study import as_bytes, opened
from ..data.test_pairs import FASTA, LISTED, NAMES, SEQUENCES
from ..made_up import made_up
from ..predict.test_predict import blanked
from . import make_version_2
from .awkward import IDS, awkward
from .make_version_1 import EXPECTED, FILE, facts

QUICK = Experiment("sml-svm", missing=0.4, repeats=2)


@pytest.fixture(scope="module")
def content():
    data = awkward()
    return pack([SavedRun(run(data, QUICK), "mine", data)])


def members(content):
    with zipfile.ZipFile(io.BytesIO(content)) as file:
        return {name: file.read(name) for name in file.namelist()}


def zipped(files, packing=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", packing) as file:
        for name, content in files.items():
            file.writestr(name, content)
    return buffer.getvalue()


def with_index(content, edit):
    files = members(content)
    index = json.loads(files["halflabel.json"])
    edit(index)
    return zipped({**files, "halflabel.json": json.dumps(index)})


@pytest.mark.parametrize(
    ("task", "method", "preset"),
    [
        ("classes", "dawha", "paper"),
        ("multilabel", "sml-svm", "tuned"),
        ("multilabel", "wfsam", "recommended"),
        ("bags", "msemil", "recommended"),
        ("pairs", "ssrvm", "recommended"),
    ],
)
def test_a_run_and_its_data_come_back_exactly(task, method, preset, tmp_path):
    data = awkward(task, groups=np.arange(45) // 2)
    data.X[0, :3], data.Y[20] = [np.nan, -0.0, 5e-324], np.nan
    result = run(data, Experiment(method, preset, missing=0.3, repeats=1))
    save_runs(tmp_path / "runs.zip", SavedRun(result, "=mine", data), result)
    first, second = open_runs(tmp_path / "runs.zip")
    assert (first.name, first.dataset.fingerprint, second.dataset) == ("=mine", data.fingerprint, None)
    assert dataclasses.replace(first.result.data) == result.data and first.result.experiment == result.experiment
    assert list(first.result.models.items()) == list(result.models.items())
    assert (first.result.values, first.result.notes) == (result.values, result.notes)
    for name, table in result.tables.items():
        pd.testing.assert_frame_equal(
            first.result.tables[name], table, check_exact=True, check_categorical=False, check_dtype=False
        )
    assert run(first.dataset, first.result.experiment).summary().equals(result.summary())


@given(st.lists(st.tuples(st.text() | st.sampled_from(IDS), st.floats()), min_size=1), st.text(min_size=1))
def test_any_text_and_any_float_survive(rows, name):
    frame = pd.DataFrame(rows, columns=["id", f"{name}!"])
    back = from_csv(to_csv(frame), {"id": str})
    assert list(back) == list(frame) and back["id"].tolist() == frame["id"].tolist()
    assert list(map(repr, back.iloc[:, 1])) == list(map(repr, frame.iloc[:, 1]))


def test_a_single_column_keeps_its_empty_rows():
    assert np.isnan(from_csv(to_csv(pd.DataFrame({"x": [np.nan, 1, np.nan]})), {})["x"]).tolist() == [1, 0, 1]


def test_the_file_is_json_and_csv_that_a_spreadsheet_leaves_alone(content):
    files = members(content)
    assert {name.rsplit(".")[-1] for name in files} == {"json", "csv"}
    tables = {name: list(csv.reader(io.StringIO(text.decode()))) for name, text in files.items() if "csv" in name}
    assert not [cell for rows in tables.values() for row in rows for cell in row if cell.startswith(("=", "@", "+"))]
    ids = [row[0] for row in tables["data/1/samples.csv"][1:]]
    assert {"'007", "'NA", "'nan", "'=2+2", "'-5", "'SEPT2", "'1e5", "s20"} <= set(ids)
    assert min(float(cell) for row in tables["data/1/features.csv"][1:] for cell in row) < -1


def test_data_is_stored_only_when_given_and_only_once():
    data = awkward()
    result = run(data, QUICK)
    assert not [name for name in members(pack([SavedRun(result)])) if name.startswith("data/")]
    assert len([name for name in members(pack([SavedRun(result, "", data)] * 2)) if name.startswith("data/")]) == 3
    with pytest.raises(HalflabelError, match="not the data that the run used"):
        pack([SavedRun(result, "", awkward(seed=1))])


def test_version_1_opens_whole_for_ever():
    runs = open_runs(FILE)
    assert [facts(saved) for saved in runs] == json.loads(EXPECTED.read_text())
    assert runs[0].dataset.ids[: len(IDS)] == IDS
    for saved in runs:
        assert "halflabel run" in run_report(saved.result, saved.dataset)


def test_version_1_keeps_its_models_and_repeats_on_plain_features():
    for saved in open_runs(FILE):
        assert "linear" not in saved.result.models and saved.result.complete
        assert saved.result.experiment.representation == "features"
        assert "--representation features" in command_line(saved.result)
        assert "representation='features'" in python_code(saved.result)
    again = open_runs(pack(open_runs(FILE)))
    assert [facts(saved) for saved in again] == json.loads(EXPECTED.read_text())
    assert again[0].result.experiment == open_runs(FILE)[0].result.experiment


def test_version_2_opens_whole_for_ever():
    runs, expected = open_runs(make_version_2.FILE), json.loads(make_version_2.EXPECTED.read_text())
    assert list(map(make_version_2.facts, runs)) == expected["runs"]
    assert make_version_2.second_files(runs) == expected["new"]
    assert "halflabel run" in run_report(runs[0].result, runs[0].dataset)


def test_a_retired_setting_is_told_in_its_old_words_and_repeats_as_its_successor():
    result = open_runs(FILE)[0].result
    assert result.values["metric"] == "learned" and result.experiment.values["head_start"] == "ridge"
    assert in_words(METHODS["msemil"], "metric", ["plain"]) == ("Bags count as near", ["by plain distance"])
    older = with_index(FILE.read_bytes(), lambda index: index["runs"][0]["values"].update(metric="plain"))
    assert open_runs(older)[0].result.experiment.values["head_start"] == "none"


@pytest.mark.parametrize(
    ("sources", "roles", "today"),
    [
        (["counts.csv"], {}, {"transform": "none"}),
        (["counts.csv"], {"log_cpm": True, "id": "x"}, {"transform": "log-cpm", "id": "x"}),
        (["counts.csv"], {"transform": "clr"}, {"transform": "clr"}),
        (["wdbc"], {}, {}),
    ],
)
def test_old_runs_and_workspaces_read_their_files_on_the_scale_that_they_did(sources, roles, today):
    def age(index):
        index["runs"][0]["data"] |= {"sources": sources, "roles": roles, "notes": ["Choose another (--target)."]}

    data = open_runs(with_index(make_version_2.FILE.read_bytes(), age))[0].result.data
    assert data.roles == today and plain(data.notes[0]) == "Choose another."
    work = {"roles": roles, "files": {f"0a-{name}": name for name in sources if "." in name}}
    assert migrated_workspace(dict(work))["roles"] == today
    assert migrated_workspace(work | {"version": WORKSPACE_VERSION})["roles"] == roles


@pytest.mark.parametrize("steps_run", [0, 1, 2])
def test_the_page_s_labels_and_the_coverage_come_back_and_decide_the_same_predictions(steps_run):
    data = blanked(made_up(), slice(25, None))
    edits = [LabelEdit(1 + row // 60, f"s{row}", "ab="[row % 3], 1, "typed") for row in range(25, 90)]
    result = run(with_edits(data, [edit for edit in edits if edit.step <= steps_run]), Experiment("dawha", repeats=1))
    (saved,) = open_runs(pack([SavedRun.of(result, "", data, edits, 0.8)]))
    assert (saved.as_read.fingerprint, saved.edits, saved.coverage) == (data.fingerprint, tuple(edits), 0.8)
    assert saved.dataset.labelled.sum() == 90
    assert saved.dataset.fingerprint == with_edits(data, edits).fingerprint
    told = [note for note in saved.result.data.notes if note.key == PAGE_LABELS]
    assert len(told) == bool(steps_run) and all(note in run_report(saved.result) for note in told)


def packed_with(data):
    """Any result will do, since only the data is looked at."""
    result = run(made_up(), Experiment("dawha", repeats=1), detailed=False, only=["no-skill"])
    result = dataclasses.replace(result, data=dataclasses.replace(result.data, fingerprint=data.fingerprint))
    return pack([SavedRun(result, dataset=data)])


def reopened(data):
    return open_runs(packed_with(data))[0].dataset


def assert_same(first, second):
    """Field by field, so that a new field that is not stored is noticed."""
    if dataclasses.is_dataclass(first):
        for field in dataclasses.fields(first):
            assert_same(getattr(first, field.name), getattr(second, field.name))
    elif sparse.issparse(first):
        assert (second.format, second.dtype, (first != second).nnz) == ("csr", np.float32, 0)
    else:
        np.testing.assert_equal(first, second)


@pytest.mark.parametrize("thin", [False, True], ids=["dense", "sparse"])
def test_every_field_of_a_data_set_comes_back(thin):
    data = awkward()
    n, width = data.X.shape
    data = dataclasses.replace(
        data,
        X=sparse.csr_array(np.where(data.X > 0, data.X, 0), dtype=np.float32) if thin else data.X,
        annotations={"=note": ("", "007", *["NA"] * (n - 2)), "blank": ("",) * n},
        batches=np.array(["1", "=b", "é"] * (n // 3)),
        symbols=("", "SEPT2", *["TP53"] * (width - 2)),
        imputation="median" if thin else "low",
        max_missing=0.5,
        notes=("Check this.", "A file called caf\udce9."),
        cautions=("Check this.",),
        recipe=opened(
            [["id", "sex", "x", "label"], *([f"s{i}", "fm"[i % 2], i / 7, "ab"[i > 5]] for i in range(12))]
        ).recipe,
    )
    assert_same(data, reopened(data))


def test_every_field_of_a_result_is_in_the_index():
    assert {field.name for field in dataclasses.fields(Result)} <= set(RunEntry.model_fields)
    result = dataclasses.replace(run(made_up(), Experiment("dawha", labels_per_class=3, repeats=1)), planned=1)
    (saved,) = open_runs(pack([SavedRun(result)]))
    assert (saved.result.planned, saved.result.experiment) == (1, result.experiment)


@pytest.mark.parametrize(
    "proteins",
    [FASTA, [["protein", "pI", "abundance"], *([name, n / 4, 7 - n * n / 8] for n, name in enumerate(NAMES))]],
    ids=["sequences", "given features"],
)
def test_saved_pairs_keep_their_descriptors_for_a_second_list(proteins):
    data, new = opened(LISTED, proteins), ("new.csv", b"protein_a,protein_b\nP00000,P00006\nP00003,P00009\n")
    saved = reopened(data)
    np.testing.assert_array_equal(load_like(saved, new).X, load_like(data, new).X)
    assert_same(data, saved)


def test_saved_single_proteins_keep_their_sequences():
    data = opened("".join(f">{name} {'ab'[n % 2]}\n{SEQUENCES[name]}\n" for n, name in enumerate(NAMES)), identity=0.5)
    saved = reopened(data)
    assert_same(data, saved)
    np.testing.assert_array_equal(load_like(saved, ("new.fa", as_bytes(FASTA))).X, data.X)


def test_pairs_without_a_record_as_in_version_1_ask_for_their_sequences():
    data = opened(LISTED, FASTA)
    old, new = dataclasses.replace(data, proteins=None, recipe=None), ("new.csv", as_bytes(LISTED))
    with pytest.raises(HalflabelError, match="Add a FASTA file"):
        load_like(old, new)
    np.testing.assert_array_equal(load_like(old, new, ("all.fa", as_bytes(FASTA))).X, data.X)


def test_sparse_features_that_point_outside_their_table_are_refused():
    data = dataclasses.replace(made_up(), X=sparse.csr_array(made_up().X, dtype=np.float32))
    files = members(packed_with(data))
    outside = np.full(data.X.nnz, 10**6, "<i4").tobytes()
    for name, content in [("indices", outside), ("data", b"abc"), ("indptr", b"")]:
        with pytest.raises(HalflabelError, match="damaged"):
            open_runs(zipped({**files, f"data/1/features.{name}": content}))


def test_a_run_made_under_other_defaults_repeats_with_its_own_values(content):
    (saved,) = open_runs(with_index(content, lambda index: index["runs"][0]["values"].update(C=7.0)))
    assert saved.result.experiment.values["C"] == 7.0 and not caveats(saved.result)
    assert command_line(saved.result).count("--set") == 1 and "--set C=7.0" in command_line(saved.result)
    assert "settings={'C': 7.0}" in python_code(saved.result)


def test_a_run_whose_settings_are_gone_or_out_of_range_still_opens_and_says_so():
    def age(index):
        tuned = index["runs"][1]
        tuned["values"] |= {"neighbours": 999, "retired": "yes"}
        tuned["experiment"]["settings"] |= {"neighbours": 999, "retired": "yes"}
        tuned["versions"]["halflabel"] = "0.0.1"
        del tuned["values"]["source"]

    result = open_runs(with_index(FILE.read_bytes(), age))[1].result
    assert (
        result.values["retired"] == "yes" and result.per_split("method").tolist() == facts(open_runs(FILE)[1])["scores"]
    )
    said = " ".join(caveats(result))
    assert "neighbours=999" in said and "retired=yes" in said and "0.0.1" in said
    assert "defaults: threshold, source" in said
    assert "neighbours: 999" in run_report(result)


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda index: index.update(version=4, runs="anything"), "format version 4.*Update Halflabel"),
        (lambda index: index.update(version="one"), "damaged"),
        (lambda index: index.update(format="other"), "not a Halflabel run file"),
        (lambda index: index.update(runs=[]), "holds no run"),
        (lambda index: index["runs"][0]["experiment"].update(method="sixth"), "'sixth'.*Update Halflabel"),
        (lambda index: index["runs"][0]["data"].update(labels=3), "wrong at runs.0.data.labels"),
        (lambda index: index["runs"][0].update(dataset=5), "damaged"),
        (lambda index: index["runs"][0].update(tables=[]), "damaged"),
        (lambda index: index["runs"][0]["data"].update(fingerprint="0"), "not the data that its runs used"),
    ],
)
def test_a_newer_or_wrong_index_gets_a_clear_message(content, edit, message):
    with pytest.raises(HalflabelError, match=message):
        open_runs(with_index(content, edit))


def test_other_files_get_a_clear_message(content):
    files = members(content)
    for other, message in [
        (b"", "not a run file"),
        (content[: len(content) // 2], "cut off"),
        (zipped({"table.csv": "a,b"}), "not a Halflabel run file"),
        (zipped({name: text for name, text in files.items() if "metrics" not in name}), "metrics.csv is missing"),
        (zipped({**files, "runs/1/metrics.csv": "split,model,metric,value\n0,method,auc,high\n"}), "damaged"),
        (zipped(files, zipfile.ZIP_BZIP2), "unusual"),
    ]:
        with pytest.raises(HalflabelError, match=message):
            open_runs(other)


def test_a_run_file_is_told_from_a_zip_of_data(content, tmp_path):
    assert is_run_file(content) and is_run_file(FILE)
    assert not any(map(is_run_file, [zipped({"matrix.mtx": ""}), b"a,b", EXPECTED, tmp_path, "wdbc"]))


@given(st.data())
def test_a_changed_byte_is_noticed_or_harmless(content, data):
    changed = bytearray(content)
    changed[data.draw(st.integers(0, len(content) - 1))] ^= data.draw(st.integers(1, 255))
    try:
        (saved,) = open_runs(bytes(changed))
    except HalflabelError:
        return
    assert facts(saved) == facts(open_runs(content)[0])


@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_CELLS"])
def test_a_file_past_the_limits_is_neither_opened_nor_written(content, limit, monkeypatch):
    runs = open_runs(content)
    monkeypatch.setattr(archive, limit, 500)
    for attempt in (lambda: open_runs(content), lambda: pack(runs)):
        with pytest.raises(HalflabelError, match="holds at most"):
            attempt()


def test_a_failed_save_leaves_the_older_file(content, tmp_path, monkeypatch):
    def full(_):
        raise OSError("No space left on device")

    (path := tmp_path / "runs.zip").write_bytes(b"older")
    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(OSError, match="No space"):
        save_runs(path, *open_runs(content))
    assert path.read_bytes() == b"older" and list(tmp_path.iterdir()) == [path]


def test_any_nan_and_single_precision_data_open_again():
    data = made_up()
    X = data.X.astype(np.float32)
    X[3, 2] = -np.nan  # as MATLAB writes it
    data = dataclasses.replace(data, X=X)
    (saved,) = open_runs(pack([SavedRun(run(data, Experiment("dawha", repeats=1)), dataset=data)]))
    np.testing.assert_array_equal(saved.dataset.X, X)


def test_the_fingerprint_is_as_documented():
    data = Dataset("d", "classes", np.array([[1.5], [-0.0]]), np.eye(2), ("a", "é"), ("f",), ("x", "y"))
    facts = b'["classes",["a","\\u00e9"],["f"],["x","y"],1,null,null,null,null]'
    assert data.fingerprint == hashlib.sha256(facts + struct.pack("<6d", 1.5, 0, 1, 0, 0, 1)).hexdigest()


def test_a_point_without_predictions_is_not_saved_as_a_file_that_would_not_open():
    (result,) = sweep(made_up(), Experiment("dawha", repeats=1), {"genes": [5], "voters": [3]}, jobs=1).results
    with pytest.raises(HalflabelError, match="keeps no predictions"):
        pack([SavedRun(result)])
