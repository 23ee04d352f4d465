import dataclasses
from math import comb

import numpy as np
import pytest
from scipy import stats

from engine import HalflabelError, load
from engine.findings.enrichment import enrichment
from engine.findings.gene_sets import GeneSets, are_genes, gene_sets, genes_of, read_gmt, suit_go_human
from engine.findings.markers import Classified

from ..made_up import made_up

GMT = "B cells\thttp://example.org\tCD19\tMs4a1\t\nempty\tna\n\nγδ T\t\tTRDC,1.0\n"


def named(*names, **fields):
    return dataclasses.replace(made_up(n=10, features=len(names)), feature_names=names, **fields)


def of(**sets):
    return GeneSets("mine", {name: frozenset(f"F{number}" for number in genes) for name, genes in sets.items()})


@pytest.fixture(scope="module")
def planted():
    """The first 20 of 200 features are raised in the class a."""
    data = made_up(features=200, signal=0)
    data.X[:, :20] += 3 * data.Y[:, :1]
    data.X[:, 20:] -= data.Y[:, :1] * data.X[data.Y[:, 0] == 1, 20:].mean(axis=0)
    return data


@pytest.mark.parametrize("content", [GMT.encode(), GMT.encode("utf-16"), GMT.replace("\n", "\r\n").encode("utf-8-sig")])
def test_a_gmt_file_reads_alike_however_it_was_saved(content):
    assert read_gmt("x.gmt", content).sets == {"B cells": {"CD19", "MS4A1"}, "empty": set(), "γδ T": {"TRDC"}}


@pytest.mark.parametrize(
    ("content", "said"),
    [(b"a,na,CD19\n", "line 1 is no gene set"), (b"", "no gene set"), (b"a\t\tX\na\t\tY", "line 2")],
)
def test_what_is_no_gmt_file_is_refused_with_its_line(content, said):
    with pytest.raises(HalflabelError, match=said):
        read_gmt("x.gmt", content)


def test_p_is_the_hypergeometric_tail_among_the_measured_genes_and_repeats_fold(planted):
    others = {f"other{start}": range(start, start + 10) for start in range(50, 150, 10)}
    sets = of(best=[*range(10), 30, 31, 900], again=[*range(9), *range(40, 46)], part=[18, 19, 20, 21], **others)
    found = enrichment(planted, Classified.of(planted).markers(), sets)
    rows = found.table[found.table["class"] == "a"]
    tails = [
        sum(comb(size, k) * comb(200 - size, 20 - k) for k in range(overlap, size + 1)) / comb(200, 20)
        for overlap, size in ((10, 12), (2, 4), (9, 15))
    ]
    assert rows[["set", "overlap", "size", "similar"]].to_numpy().tolist() == [
        ["best", 10, 12, "again"],
        ["part", 2, 4, ""],
    ]
    assert np.allclose(rows["p"], tails[:2], rtol=1e-9, atol=0)
    assert np.allclose(rows["q"], stats.false_discovery_control([*tails, *[1] * 10])[:2], rtol=1e-9, atol=0)
    assert set(rows["genes"].iloc[1].split(";")) == {"f18", "f19"} and "122 of the 200" in found.sentences[0]


def test_untested_markers_stand_in_only_where_the_labels_prove_too_few(planted):
    few = dataclasses.replace(planted, Y=np.where(np.arange(90)[:, None] < 4, planted.Y, np.nan))
    found = enrichment(few, Classified(few, planted.Y).markers(), of(best=range(10), other=range(50, 60)))
    assert found.passing["set"].tolist() == ["best"] and "untested" in found.sentences[1]
    assert not found.table["markers_tested"].any()
    noise = made_up(features=200, signal=0)
    found = enrichment(noise, Classified.of(noise).markers(), of(all=range(100)))
    assert found.table.empty and found.summary.startswith("No gene set")
    with pytest.raises(HalflabelError, match=r"Only 0 of the 200 features \(f0"):
        enrichment(noise, Classified.of(noise).markers(), of(far=range(300, 310)))


def test_genes_are_known_by_symbol_ensembl_id_and_protein_group():
    names = ("Cd19", "ENSG00000141510.17", "A0A000;P05067-4", "MS4A1|931", "HLA.DRA", "probe", "unknown")
    data = named(*names, symbols=("", "", "", "", "", "CD3E", ""))
    listed = {"CD19", "TP53", "APP", "MS4A1", "HLA-DRA", "CD3E"}
    assert genes_of(data, listed) == ["CD19", "TP53", "APP", "MS4A1", "HLA-DRA", "CD3E", "UNKNOWN"]


def test_only_genes_are_offered_pathways():
    yeast = named(*(f"YAL0{number}W" for number in range(10, 30)))
    assert (are_genes(yeast), suit_go_human(yeast), suit_go_human(load("golub"))) == (True, False, True)
    assert not any(map(are_genes, (load("wdbc"), made_up(), named(*(f"C{number}" for number in range(1, 12))))))


@pytest.mark.public_data
def test_the_top_sets_of_b_cells_are_about_b_cells_or_antigens():
    cells = load("pbmc3k")
    found = enrichment(cells, Classified.of(cells).markers(), gene_sets("go-human")).passing
    top = found["set"][found["class"] == "B"][:3]
    assert top.str.contains("B cell|antigen|immunoglobulin").tolist() == [True] * 3
