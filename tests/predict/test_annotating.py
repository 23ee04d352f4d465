"""The copy of an h5ad file with the predictions in it."""

import io
import os
import signal
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from engine import Experiment, load, load_like, predict
from engine.storage.annotating import write_annotated

from ..made_up import made_up
from .test_command import halflabel

anndata, h5py = pytest.importorskip("anndata"), pytest.importorskip("h5py")
pytestmark = pytest.mark.filterwarnings("ignore")
CONSENSUS = ("--method", "consensus", "--target", "type")


@pytest.fixture
def cells(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    data = made_up(n=60, signal=6.0)
    truth = np.array(["CD4+/CD25 T", "B"])[data.Y.argmax(axis=1)]
    obs = pd.DataFrame({"type": pd.Categorical(truth), "note": truth[::-1]}, index=pd.Index(data.ids, dtype=object))
    obs.loc[obs.index[20:], "type"] = np.nan
    made = anndata.AnnData(sparse.csr_matrix(data.X), obs, obsm={"X_umap": data.X[:, :2]}, uns={"by": {"version": 3}})
    made.layers["counts"], made.raw = made.X * 2, made
    made.write_h5ad("cells.h5ad")
    return made, truth.tolist()


def contents(path):
    found = {}
    with h5py.File(path) as file:
        file.visititems(
            lambda name, item: found.update({name: repr(np.ravel(item).tolist())} if hasattr(item, "dtype") else {})
        )
    return found


def test_all_that_the_file_held_is_unchanged_and_scanpy_reads_the_new_columns(cells):
    scanpy, (made, truth) = pytest.importorskip("scanpy"), cells
    assert halflabel("predict", "cells.h5ad", *CONSENSUS, "--out", "named.h5ad") == 0
    assert contents("cells.h5ad").items() < contents("named.h5ad").items()
    obs = scanpy.read_h5ad("named.h5ad").obs
    pd.testing.assert_frame_equal(obs[["type", "note"]], made.obs)
    assert obs["final"].tolist() == truth and obs["known"].isna().sum() == 40
    assert obs["score:CD4+_CD25 T"].dtype == float and obs["status"].dtype == "category"


def test_columns_of_an_earlier_prediction_are_kept(cells):
    assert halflabel("predict", "cells.h5ad", *CONSENSUS, "--out", "1.h5ad") == 0
    for number in (1, 2):
        assert halflabel("predict", f"{number}.h5ad", *CONSENSUS, "--seed", number, "--out", f"{number + 1}.h5ad") == 0
    assert contents("1.h5ad").items() < contents("3.h5ad").items()
    assert {"final", "halflabel_final", "halflabel2_final"} < set(anndata.read_h5ad("3.h5ad").obs)


def test_a_second_file_is_the_one_that_is_copied_even_with_repeated_names(cells):
    made, truth = cells
    new = made[:19:-1].copy()
    new.obs_names = pd.Index([f"cell{number // 2}" for number in range(40)], dtype=object)
    new.obs = new.obs[[]]
    new.write_h5ad("new.h5ad")
    assert halflabel("predict", "cells.h5ad", *CONSENSUS, "--new", "new.h5ad", "--out", "named.h5ad") == 0
    assert anndata.read_h5ad("named.h5ad").obs["final"].tolist() == truth[:19:-1]


def test_answers_go_back_by_row_when_the_ids_are_the_row_names_in_another_order(cells):
    made, truth = cells
    made.obs_names = pd.Index(map(str, range(60)), dtype=object)
    made.obs["cell_id"] = np.random.default_rng(0).permutation(60)
    made.write_h5ad("cells.h5ad")
    assert halflabel("predict", "cells.h5ad", *CONSENSUS, "--id", "cell_id", "--out", "named.h5ad") == 0
    assert anndata.read_h5ad("named.h5ad").obs["final"].tolist() == truth


def test_each_cell_gets_the_answer_for_its_bag(cells):
    made, truth = cells
    made.obs = made.obs[["type"]].assign(patient=[f"{name[0]}{row // 6}" for row, name in enumerate(truth)])
    made.write_h5ad("cells.h5ad")
    bags = ("--method", "msemil", "--target", "type", "--bag", "patient", "--folds", 2)
    assert [halflabel("predict", "cells.h5ad", *bags, "--out", name) for name in ("named.h5ad", "bags.csv")] == [0, 0]
    obs, by_bag = anndata.read_h5ad("named.h5ad").obs, pd.read_csv("bags.csv", index_col="id")
    assert obs["final"].tolist()[:20] == truth[:20]
    assert obs["score:B"].tolist() == pytest.approx(by_bag["score:B"][obs["patient"].astype(str)].tolist())


class Troubled(io.BytesIO):
    """A file whose `when`-th write goes wrong. The first is the plain copy, and the others are HDF5's."""

    def __init__(self, when, trouble):
        self.writes, self.when, self.trouble = 0, when, trouble

    def write(self, data):
        self.writes += 1
        if self.writes >= self.when:
            self.trouble()
        return super().write(data)


def no_space():
    raise OSError(28, "No space left on device")


@pytest.mark.parametrize(
    ("trouble", "error"), [(lambda: signal.raise_signal(signal.SIGINT), KeyboardInterrupt), (no_space, OSError)]
)
def test_ctrl_c_or_a_full_disk_is_heard_as_such_at_any_point_of_the_copy(cells, trouble, error, request):
    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts with Ctrl-C ignored
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, before))
    data = load("cells.h5ad", target="type")
    table = pd.DataFrame({"id": data.ids, "final": cells[1], "confidence": 0.5})
    write_annotated(Path("cells.h5ad"), counted := Troubled(10**6, trouble), table, data)
    for when in range(1, counted.writes + 1):
        with pytest.raises(error) as raised:
            write_annotated(Path("cells.h5ad"), Troubled(when, trouble), table, data)
        assert error is KeyboardInterrupt or raised.value.errno == 28


def test_several_labels_become_a_column_each(cells):
    made, truth = cells
    made.obs = pd.DataFrame({"B": np.equal(truth, "B"), "odd": np.arange(60) % 2}, made.obs.index).astype(float)
    made.obs.iloc[40:] = np.nan
    made.write_h5ad("cells.h5ad")
    assert (
        halflabel("predict", "cells.h5ad", "--method", "sml-svm", "--target", "B", "--target", "odd", "--out", "x.h5ad")
        == 0
    )
    assert anndata.read_h5ad("x.h5ad").obs["final:B"].tolist() == np.equal(truth, "B").tolist()


@pytest.mark.public_data
def test_a_file_in_an_old_layout_keeps_its_contents(tmp_path):
    source = Path(os.environ["HALFLABEL_DATA"]) / "formats" / "10x_pbmc68k_reduced.h5ad"
    settings = ("--target", "bulk_labels", "--method", "consensus", "--labels-per-class", 5)
    assert halflabel("predict", source, *settings, "--out", tmp_path / "named.h5ad") == 0
    before, after = anndata.read_h5ad(source), anndata.read_h5ad(tmp_path / "named.h5ad")
    pd.testing.assert_frame_equal(after.obs[before.obs.columns], before.obs)
    pd.testing.assert_frame_equal(after.var, before.var)
    assert (after.X == before.X).all() and (after.raw.X != before.raw.X).nnz == 0
    assert all(set(getattr(after, part)) == set(getattr(before, part)) for part in ("obsm", "obsp", "varm", "uns"))
    assert (after.obs["final"].astype(str) == before.obs["bulk_labels"].astype(str)).mean() > 0.5


def test_features_that_a_sparse_second_file_lacks_are_counted(cells, monkeypatch):
    monkeypatch.setattr("engine.data.formats.files.MAX_CELLS", 500)
    made = anndata.AnnData(sparse.csr_matrix(np.where(cells[0].X.toarray() > 1, 1.5, 0)), cells[0].obs[["type"]])
    data = load(made, target="type")
    new = load_like(data, made[:, :10].copy())
    assert sparse.issparse(new.X)
    assert "lack 2 of the features" in predict(data, Experiment("consensus", folds=2), new=new).candidates_mean
