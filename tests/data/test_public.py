"""Real files of each format, against the shapes that their folder's sources.tsv gives."""

import csv
import re

import numpy as np
import pandas as pd
import pytest

from engine import HalflabelError, load
from engine.catalogue import ENTRIES
from engine.data.formats.files import open_files
from engine.data.formats.text import sequences

pytestmark = pytest.mark.public_data

ROWS = (
    r"(?P<samples>\d+) rows x (?P<features>\d+) features .*?"
    r"(?P<labels>\d+) labels(, cardinality (?P<cardinality>[\d.]+))?"
)
GENES = r"(?P<features>\d+)( \w+)? x (?P<samples>\d+)"
BAGS = r"(?P<samples>\d+) bags .*?(?P<instances>\d+) instances x (?P<features>\d+)"
# The files that open together, how to read the first one's shape, and the samples in each class.
FORMATS = {
    "10x_pbmc68k_reduced.h5ad": (r"(?P<samples>\d+) cells x (?P<features>\d+)", None),
    "GSE19161_series_matrix.txt.gz": (GENES, None),
    "Leukemia_hgu95av2.gct Leukemia.cls": (GENES, {"ALL": 24, "AML": 24}),
    "Music.arff": (ROWS, None),
    "Music_missing_classes.arff": (ROWS, None),
    "TCGA_breast_cancer_LumA_vs_Basal_PAM50.tsv": (GENES, {"Basal-like": 97, "Luminal A": 231}),
    "birds-train.arff birds.xml": (ROWS, None),
    "birds-test.arff birds.xml": (ROWS, None),
    "clean1.data": (BAGS, {"0": 45, "1": 47}),
    "mmc3.xlsx": (GENES, {}),
    "musk1.arff": (BAGS, {"0": 45, "1": 47}),
    "pasilla_gene_counts.tsv pasilla_sample_annotation.csv": (GENES, {"treated": 3, "untreated": 4}),
}
EMPTY = "GSE99709_series_matrix.txt.gz"


@pytest.fixture(scope="module")
def sources(public_data):
    with (public_data / "sources.tsv").open(encoding="utf-8") as file:
        return {row["file"]: row for row in csv.DictReader(file, delimiter="\t")}


def sizes(data):
    return dict(zip(data.label_names, (data.Y == 1).sum(axis=0).tolist(), strict=True))


def test_no_file_is_left_out(public_data):
    assert {path.name for path in (public_data / "formats").glob("*.*")} == {*" ".join(FORMATS).split(), EMPTY}


@pytest.mark.parametrize("files", FORMATS)
def test_a_real_file_has_its_shape(files, public_data, sources):
    if files.endswith("h5ad"):
        pytest.importorskip("anndata")
    pattern, classes = FORMATS[files]
    data = load(*(public_data / "formats" / name for name in files.split()))
    stated = re.match(pattern, sources[f"formats/{files.split()[0]}"]["shape"]).groupdict()
    found = {
        "samples": data.n_samples,
        "instances": len(data.X),
        "features": data.X.shape[1],
        "labels": len(data.label_names),
        "cardinality": round((data.Y == 1).sum() / data.n_samples, 3),
    }
    assert {fact: found[fact] for fact in stated if stated[fact]} == {k: float(v) for k, v in stated.items() if v}
    assert classes is None or sizes(data) == classes


@pytest.mark.parametrize(
    ("file", "shape", "classes", "labelled"),
    [
        ("lopit/Dunkley2006.csv.gz", (689, 16), 9, 181),
        ("lopit/hyperLOPIT-SIData-ms3-rep12-intersect.csv.gz", (5032, 20), 14, 922),
        ("formats/mice-protein/Data_Cortex_Nuclear.csv", (1080, 77), 8, 1080),
        ("formats/orange/brown-selected.tab", (186, 79), 3, 186),
        ("formats/lefse/LEfSe_crc_zeller_msb_mocat_specI.tsv", (141, 1754), 2, 141),
        ("formats/alzheimer/Alzheimer.xlsx", (210, 1542), 2, 137),
    ],
)
def test_a_journals_table_opens_with_no_flag(file, shape, classes, labelled, public_data):
    data = load(public_data / file)
    assert (data.X.shape, len(data.label_names), data.labelled.sum()) == (shape, classes, labelled)
    assert "alzheimer" in file or not any(name.startswith("row ") or " #" in name for name in data.ids)


def test_the_mices_replicates_are_groups_unless_the_user_says_no(public_data):
    file = public_data / "formats/mice-protein/Data_Cortex_Nuclear.csv"
    data = load(file, target="Genotype")
    assert np.bincount(data.groups).tolist() == [15] * 72 and load(file, group="").groups is None


def test_real_protein_groups_lose_exactly_their_flagged_rows(public_data):
    file = public_data / "formats/maxquant/proteinGroups.txt"
    data, plain = load(file, target="name_prefix", transform="none"), pd.read_csv(file, sep="\t", index_col=0)
    real = plain[plain[["Reverse", "Potential contaminant", "Only identified by site"]].isna().all(axis=1)]
    assert len(plain) == 882 and sizes(data) == {"LFQ intensity AC": 5, "LFQ intensity UT": 5}
    np.testing.assert_array_equal(data.X, real.filter(like="LFQ intensity").replace(0, np.nan).T)


def test_the_empty_series_says_why(public_data):
    with pytest.raises(HalflabelError, match=r"holds no expression values.*counts\.csv\.gz"):
        load(public_data / "formats" / EMPTY)


def test_real_pssms_have_a_row_per_residue(public_data, sources):
    paths = sorted((public_data / "formats/pssm").iterdir())
    shapes = [scores.shape for scores in sequences.read([], open_files(paths)).pssms.values()]
    assert shapes == [(int(sources[f"formats/pssm/{path.name}"]["shape"].split()[0]), 20) for path in paths] != []


@pytest.mark.parametrize("key", [key for key, entry in ENTRIES.items() if not entry.bundled])
def test_a_catalogue_key_opens_with_its_size_and_pinned_address(key, sources):
    entry, data = ENTRIES[key], load(key)
    for file in entry.files:
        row = sources[file["name"]]
        assert entry.source == f"https://github.com/{row['repository']}"
        assert (entry.commit, file["path"], file["sha256"]) == (row["commit"], row["path"], row["sha256"])
    stated = [int(number.replace(",", "")) for number in re.findall(r"\d[\d,]*", entry.size)]
    if entry.task == "pairs":
        merged = re.search(r"merged (\d+)", " ".join(data.notes))
        found = [data.n_samples + int(merged[1] if merged else 0), len(np.unique(data.pairs))][: len(stated)]
    else:
        found = [*data.X.shape, len(data.label_names)]
    assert (data.task, found) == (entry.task, stated) and not data.recipe.group
    assert data.labelled.all() != key.startswith("lopit")  # most proteins have no known location


def test_the_catalogues_awkward_sets(public_data):
    genbase, breast, arts = load("genbase"), load("breast"), load("arts")
    assert genbase.X.mean() < 0.01  # motifs are rare, and declared {YES,NO}
    assert sizes(breast) == {"metastasis": 46, "no metastasis": 51} and breast.test.sum() == 19
    assert np.isnan(breast.X).all(axis=0).sum() == 293
    assert arts.Y.sum(axis=1).mean() == pytest.approx(1.636, abs=0.001) and arts.test.sum() == 3000
    assert sizes(load("mouse")) == {"no interaction": 910, "interacts": 90}


def test_the_bundled_yeast_is_the_original(public_data):
    original, ours = load(*sorted((public_data / "yeast").iterdir())), load("yeast")
    for part in (True, False):
        np.testing.assert_allclose(ours.X[ours.test == part], original.X[original.test == part], atol=1e-6)
        np.testing.assert_array_equal(ours.Y[ours.test == part], original.Y[original.test == part])
