"""h5ad, AnnData and 10x Genomics, dense and sparse."""

import bz2
import io
import itertools
import lzma
import sys
import tarfile
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from engine import HalflabelError, load, load_like
from engine.data.formats import files

from ..study import COUNTS, GENES, IDS, VALUES, check, opened, refusal, said, sheet, table, text, zipped
from .saved import ENSEMBL, SPARSE, cells, h5ad, hdf5, tenx_folder, tenx_h5, written

SHEET = ("samples.csv", text(sheet()).encode())


def layered():
    data = cells(layers={"counts": sparse.csr_matrix(COUNTS)}, obsm={"X_pca": VALUES[:, :3] * 2})
    data.raw = cells(VALUES + 1)
    return data[:, :10].copy()


@pytest.fixture(params=["file", "memory"])
def given(request):
    return lambda data: data if request.param == "memory" else ("cells.h5ad", written(data.write_h5ad))


@pytest.mark.parametrize(
    ("layer", "genes", "values"),
    [
        (None, GENES[:10], VALUES[:, :10]),
        ("counts", GENES[:10], COUNTS[:, :10]),
        ("raw", GENES, VALUES + 1),
        ("X_pca", ["X_pca 1", "X_pca 2", "X_pca 3"], VALUES[:, :3] * 2),
    ],
)
def test_each_matrix_can_be_chosen_and_holds_for_a_second_file(given, layer, genes, values):
    data = load(given(layered()), layer=layer)
    check(data, genes=genes, values=values)
    check(load_like(data, given(layered())), genes=genes, values=values)
    assert any("computed beforehand" in note for note in data.cautions) == (layer == "X_pca")


def test_a_wrong_layer_lists_the_right_ones(given):
    with pytest.raises(HalflabelError, match="X, counts, raw, X_pca"):
        load(given(layered()), layer="count")


def test_without_x_the_first_layer_is_read(given):
    check(load(given(cells(None, layers={"logged": VALUES}))))


def test_symbols_and_facts_on_cells_are_kept(given):
    data = cells(var=pd.DataFrame({"gene_symbols": GENES}, ENSEMBL))
    data.obs["depth"] = np.float32([0.1, np.nan] * 12)
    read = load(given(data))
    check(read, genes=ENSEMBL)
    assert read.symbols == tuple(GENES) and read.annotations["depth"][:2] == ("0.1", "")


def test_a_backed_anndata_and_a_view(tmp_path):
    whole = cells(sparse.csr_matrix(VALUES))
    whole.write_h5ad(tmp_path / "cells.h5ad")
    check(load(pytest.importorskip("anndata").read_h5ad(tmp_path / "cells.h5ad", backed="r")))
    check(load(whole[:, :5]), genes=GENES[:5], values=VALUES[:, :5])


def test_the_layout_before_anndata_0_7():
    obs = np.array([(name, "ab"[row % 2]) for row, name in enumerate(IDS)], [("index", "S3"), ("label", "S1")])
    old = hdf5(X=VALUES, obs=obs, var=np.array([(gene,) for gene in GENES], [("index", "S9")]))
    check(opened(old), labels=["a", "b"] * 12)


def test_other_hdf5_files_get_no_h5ad_advice():
    message = refusal(("scan.h5", hdf5(images=VALUES)))
    assert "HDF5" in message and "images" in message and "h5ad" not in message and "layer" not in message


def test_an_upload_cannot_take_its_values_from_a_file_on_this_machine(tmp_path):
    (tmp_path / "values").write_bytes(VALUES.tobytes())
    content = io.BytesIO(h5ad())
    with pytest.importorskip("h5py").File(content, "r+") as store:
        del store["X"]
        store.create_dataset("X", VALUES.shape, float, external=str(tmp_path / "values"))
    assert "in other files" in refusal(content.getvalue())


def test_a_missing_extra_is_named(monkeypatch):
    content = h5ad()
    monkeypatch.setitem(sys.modules, "h5py", None)
    assert 'pip install ".[h5ad]"' in refusal(content)


def check_tenx(data):
    check(data, genes=ENSEMBL, values=SPARSE)
    assert data.symbols == tuple(GENES)


def tarred(members):
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w:gz") as archive:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return out.getvalue()


def test_a_10x_folder_opens_however_it_arrives(tmp_path):
    parts = tenx_folder()
    for name, content in {**parts, "web_summary.txt": b"not data"}.items():
        (tmp_path / name).write_bytes(content)
    nested = {f"outs/filtered/{name}": content for name, content in parts.items()}
    check_tenx(load(tmp_path, SHEET))
    check_tenx(load(*(tmp_path / name for name in reversed(parts)), SHEET))
    check_tenx(load(SHEET, *((f"GSM1_{name}", content) for name, content in parts.items())))
    check_tenx(load(("run.zip", zipped(nested)), SHEET))
    check_tenx(load(("run.tar.gz", tarred(nested)), SHEET))


@pytest.mark.parametrize("compress", [bz2.compress, lzma.compress])
def test_any_file_may_be_compressed(compress):
    content = compress(text(table()).encode())
    check(opened(content))
    assert "cut off" in refusal(content[:-30])


def test_a_folder_above_the_matrix_points_to_it(tmp_path):
    (tmp_path / "filtered").mkdir()
    (tmp_path / "filtered/matrix.mtx.gz").touch()
    with pytest.raises(HalflabelError, match=r"such as .*filtered"):
        load(tmp_path)


@pytest.mark.parametrize("version", [2, 3])
def test_10x_h5(version):
    check_tenx(opened(tenx_h5(version), sheet()))


def test_antibodies_are_not_mixed_with_genes():
    parts = tenx_folder(["Antibody Capture"] * 2 + ["Gene Expression"] * 10).items()
    check(load(*parts, SHEET), genes=ENSEMBL[2:], values=SPARSE[:, 2:])
    check(load(*parts, SHEET, layer="Antibody Capture"), genes=ENSEMBL[:2], values=SPARSE[:, :2])


@pytest.mark.parametrize("line", ["{}\t{}\tchr{}\r\n", '"{}","{}","{}"\n', "{};{}\n\n"])
def test_a_list_of_features_that_another_tool_wrote(line):
    features = "".join(line.format(*names, j % 2) for j, names in enumerate(zip(ENSEMBL, GENES, strict=True)))
    check_tenx(load(*(tenx_folder() | {"features.tsv.gz": features.encode()}).items(), SHEET))


@pytest.mark.parametrize("order", list(itertools.permutations(range(3))), ids=str)
@pytest.mark.parametrize("first_number", [None, 0, 1])
def test_the_lists_columns_may_be_in_any_order_and_their_rows_numbered(order, first_number):
    def saved(*columns):
        numbers = [] if first_number is None else [map(str, range(first_number, first_number + len(columns[0])))]
        return "\n".join(map("\t".join, zip(*numbers, *columns, strict=True))).encode()

    columns = ENSEMBL, GENES, ["Antibody Capture"] * 2 + ["Gene Expression"] * 10
    lists = {"features.tsv.gz": saved(*(columns[place] for place in order)), "barcodes.tsv.gz": saved(IDS)}
    data = load(*(tenx_folder() | lists).items(), SHEET)
    check(data, genes=ENSEMBL[2:], values=SPARSE[:, 2:])
    assert data.symbols == tuple(GENES[2:])


def test_empty_droplets_are_pointed_out():
    counts = SPARSE.copy()
    counts[4:] = 0
    assert "empty droplets" in said(load(*tenx_folder(counts=counts).items()))
    assert "empty droplets" not in said(load(*tenx_folder().items()))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("barcodes.tsv.gz", None, "needs one barcodes.tsv"),
        ("features.tsv.gz", None, "needs one features.tsv"),
        ("barcodes.tsv.gz", "\n".join(IDS[1:]), "23 lines where matrix.mtx calls for 24"),
        ("matrix.mtx.gz", "%%MatrixMarket matrix coordinate integer general\n12 24 2\n1 1 5\n", "cut off"),
        ("matrix.mtx.gz", "%%MatrixMarket matrix coordinate integer general\n12 24 1\n1 1 5", "cut off"),
        ("matrix.mtx.gz", "%%MatrixMarket matrix coordinate integer general\n13 24 300000000\n", "the limit is"),
    ],
)
def test_a_10x_folder_that_does_not_add_up(name, content, message):
    parts = tenx_folder() | {name: content}
    assert message in refusal(*(part for part in parts.items() if part[1]))


def test_two_10x_runs_are_not_mixed_up():
    both = {f"{run}/{name}": content for run in ("raw", "filtered") for name, content in tenx_folder().items()}
    assert "both data sets" in refusal(zipped(both))


def test_an_index_outside_the_matrix_is_damage():
    assert "damaged" in refusal(tenx_h5(indices=np.full(np.count_nonzero(SPARSE), 2**40)))


@pytest.fixture
def past_the_limit(monkeypatch):
    monkeypatch.setattr(files, "MAX_CELLS", SPARSE.size - 1)


SPARSE_SOURCES = {
    "h5ad by rows": lambda: [("cells.h5ad", h5ad(sparse.csr_matrix(SPARSE)))],
    "h5ad by columns": lambda: [("cells.h5ad", h5ad(sparse.csc_matrix(SPARSE)))],
    "AnnData": lambda: [cells(sparse.csr_matrix(SPARSE, dtype=np.float32))],
    "10x .h5": lambda: [("run.h5", tenx_h5()), SHEET],
    "10x folder": lambda: [*tenx_folder().items(), SHEET],
}


@pytest.mark.parametrize("transform", ["none", "log-cpm"])
@pytest.mark.parametrize("sources", SPARSE_SOURCES.values(), ids=SPARSE_SOURCES)
def test_past_the_limit_of_cells_a_matrix_stays_sparse(sources, transform, request):
    given = sources()
    expected = load(*given, transform=transform)
    assert isinstance(expected.X, np.ndarray) and expected.X.dtype == np.float64
    request.getfixturevalue("past_the_limit")
    for _ in range(2):  # the first reading must not change the caller's matrix
        data = load(*given, transform=transform)
        assert isinstance(data.X, sparse.csr_array) and data.X.dtype == np.float32
        np.testing.assert_allclose(data.X.toarray(), expected.X, rtol=1e-6)
        np.testing.assert_array_equal(data.Y, expected.Y)


def test_the_limit_counts_stored_values(past_the_limit):
    assert "stores 288 values; the limit is 287" in refusal(h5ad(sparse.csr_matrix(VALUES)))
    assert "288 cells; the limit is 287" in refusal(h5ad())


def test_a_sparse_file_is_held_about_once(tmp_path, monkeypatch):
    n, width, stored = 2000, 20_000, 4000
    columns = np.tile(np.arange(stored, dtype=np.int32) * 5, n)
    counts = np.random.default_rng(0).integers(1, 9, n * stored).astype(np.float32)
    X = sparse.csr_matrix((counts, columns, np.arange(n + 1) * stored), (n, width))
    obs = pd.DataFrame({"label": ["a", "b"] * (n // 2)}, list(map(str, range(n))))
    pytest.importorskip("anndata").AnnData(X, obs).write_h5ad(tmp_path / "cells.h5ad")
    monkeypatch.setattr(files, "MAX_CELLS", 10**7)
    monkeypatch.setattr(files, "MAX_BYTES", 10**6)  # it is read in place, so its size on disk is no limit
    load(tmp_path / "cells.h5ad")  # so that imports are not counted
    tracemalloc.start()
    data = load(tmp_path / "cells.h5ad", transform="log-cpm")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert data.X.nnz == X.nnz and peak < 1.8 * 8 * X.nnz
