from itertools import pairwise

import numpy as np
import pytest

from engine import HalflabelError, load, load_like
from engine.algorithms.proteins.descriptors import DESCRIPTORS, describe

from ..data.study import as_bytes, labels_of, opened, refusal, said, text, workbook
from .planted import fasta, protein

RNG = np.random.default_rng(0)
CLASSES = ["Nucleus", "Cell membrane", "Nucleus", "Golgi"] * 3
ROWS = [(f"P{n * 37:05d}", place, protein(RNG, 40 + n)) for n, place in enumerate(CLASSES)]
NAMES, SEQUENCES = [row[0] for row in ROWS], [row[2] for row in ROWS]
BARE = fasta(ROWS, "{0}")
UNIPROT = fasta(ROWS, "sp|{0}|X{0}_HUMAN Uncharacterized {1} protein OS=Homo sapiens OX=9606 GN=g{0} PE=1 SV=2")
SHEET = [[name, place] for name, place, _ in reversed(ROWS)]

WAYS = {
    "after the name": [fasta(ROWS)],
    "after a tab": [fasta(ROWS, "{0}\t{1}")],
    "after a bar": [fasta(ROWS, "{0}|{1}")],
    "between bars": [fasta(ROWS, "{0} | {1} | training")],
    "before the part": [fasta(ROWS, "{0} {1} test")],
    "with a key": [fasta(ROWS, "{0} a protein length=40 class={1}")],
    "in brackets": [fasta(ROWS, "{0} [gene=g{0}] [location={1}]")],
    "with any key": [fasta(ROWS, "{0} compartment={1}")],
    "after UniProt's name": [fasta(ROWS, "sp|{0}|X{0}_HUMAN {1}")],
    "in a table": [BARE, [["protein", "location"], *SHEET]],
    "in a table that comes first": [[["id", "where"], *SHEET], BARE],
    "in a table with no header": [BARE, text(SHEET, "\t")],
    "in a workbook": [BARE, workbook(proteins=[["protein", "class"], *SHEET])],
    "in a table by accession": [UNIPROT, [["Entry", "Gene", "class"], *([n, f"g{n}", c] for n, c in SHEET)]],
    "in a table with sequences": [[["Entry", "Length", "class", "Sequence"], *([n, len(s), c, s] for n, c, s in ROWS)]],
    "in a table beside a table of sequences": [[["id", "sequence"], *zip(NAMES, SEQUENCES, strict=True)], SHEET],
}


@pytest.mark.parametrize("files", WAYS.values(), ids=WAYS)
def test_classes_of_single_proteins(files):
    data = opened(*files)
    assert (data.task, list(data.ids), labels_of(data)) == ("classes", NAMES, CLASSES)
    assert data.feature_names == DESCRIPTORS and data.groups is None
    np.testing.assert_array_equal(data.X, describe(SEQUENCES))


def test_other_layouts_of_names_and_classes():
    assert labels_of(opened([["sequence", "label"], *([s, c] for _, c, s in ROWS)])) == CLASSES
    words = [(name, place.replace(" ", "_"), s) for name, place, s in ROWS]
    assert labels_of(opened(fasta(words, "{1}|{0}"))) == [row[1] for row in words]
    assert labels_of(opened(fasta(words, "{0} {1} the protein called {0}"))) == [row[1] for row in words]
    deeploc = [(name, f"{place}-{'MSU'[n % 3]}", s) for n, (name, place, s) in enumerate(words)]
    assert labels_of(opened(fasta(deeploc, "{0} {1} test"))) == [row[1] for row in words]
    files = ("toxic.fasta", fasta(ROWS[:5], "{0}")), ("harmless.fasta", fasta(ROWS[5:], "{0}"))
    assert labels_of(opened(*files)) == ["toxic"] * 5 + ["harmless"] * 7
    assert labels_of(opened(fasta(ROWS, "{1}"))) == CLASSES
    assert labels_of(opened(fasta(words, "{1} {0}"))) == [row[1] for row in words]
    assert labels_of(opened("".join(f">{n % 2}\n{s}\n" for n, s in enumerate(SEQUENCES)))) == ["0", "1"] * 6
    numbered = "".join(f">{place}_{n}\n{s}\n" for n, (_, place, s) in enumerate(words))
    assert labels_of(opened(numbered, target="name_prefix")) == [row[1] for row in words]
    lower = [["protein", "class"], *([name.lower(), place] for name, place in SHEET)]
    assert labels_of(opened(BARE, lower)) == CLASSES


def test_a_protein_without_a_class_is_unlabelled():
    expected = [*CLASSES[:-2], None, None]
    assert labels_of(opened(fasta(ROWS[:-2]) + fasta(ROWS[-2:], "{0}"))) == expected
    data = opened(BARE, [["protein", "class"], *SHEET[2:], ["Q99999", "Golgi"]])
    assert labels_of(data) == expected and "left out: Q99999" in said(data)


@pytest.mark.parametrize("file", [BARE, UNIPROT, fasta(ROWS, "{0}.1 {1} protein [Homo sapiens]")])
def test_a_database_header_holds_no_class(file):
    data = opened(file)
    assert data.label_names == () and "Write each protein's class" in " ".join(data.cautions)


TERMS = [["GO:0005634", "GO:0003677"], ["GO:0005886"], ["GO:0005634"], ["GO:0003677", "GO:0005886"]] * 3
LONG = [[name, term] for name, terms in zip(NAMES, TERMS, strict=True) for term in terms]
GAF = [["UniProtKB", name, f"g{name}", "enables", term, "PMID:1", "IDA"] for name, term in LONG]
DENIED = ["UniProtKB", NAMES[1], f"g{NAMES[1]}", "NOT|enables", "GO:0003677", "PMID:1", "IDA"]
TERM_WAYS = {
    "a row per term": [BARE, [["protein", "term"], *LONG]],
    "a list per protein": [BARE, [["id", "GO"], *([n, "; ".join(t)] for n, t in zip(NAMES, TERMS, strict=True))]],
    "a GO annotation file": [UNIPROT, "!gaf-version: 2.2\n" + text([*GAF[:3], DENIED, *GAF[3:]], "\t")],
    **{
        f"in the headers, with '{mark}'": [fasta(zip(NAMES, map(mark.join, TERMS), SEQUENCES, strict=True))]
        for mark in ";, |"
    },
}


@pytest.mark.parametrize("files", TERM_WAYS.values(), ids=TERM_WAYS)
def test_go_terms_make_several_labels(files):
    data = opened(*files)
    assert (data.task, list(data.ids)) == ("multilabel", NAMES)
    assert [{data.label_names[j] for j in np.flatnonzero(row == 1)} for row in data.Y] == list(map(set, TERMS))


def test_a_protein_with_two_classes_is_refused_by_name():
    assert f"{NAMES[0]} is listed with more than one" in refusal(fasta([*ROWS, (NAMES[0], "Golgi", SEQUENCES[0])]))


def test_measurements_stay_the_features_unless_descriptors_are_asked_for():
    rows = [["id", "class", "abundance", "sequence"], *([n, c, len(s) / 7, s] for n, c, s in ROWS)]
    assert opened(rows).feature_names == ("abundance",)
    assert opened(rows, descriptors="composition").feature_names == DESCRIPTORS


def test_new_proteins_are_described_alike_even_under_an_old_name():
    data, others = opened(fasta(ROWS)), [protein(RNG) for _ in range(3)]
    for content in (
        fasta(zip(NAMES, others, strict=False), "{0}"),
        [["x", "y", "seq"], *([n, "q", s] for n, s in zip(NAMES, others, strict=False))],
    ):
        new = load_like(data, ("new", as_bytes(content)))
        assert new.label_names == data.label_names and not new.labelled.any()
        np.testing.assert_array_equal(new.X, describe(others))
    with pytest.raises(HalflabelError, match="gives no sequence"):
        load_like(data, ("new.csv", b"protein,mass\nQ1,3.5\nQ2,4.5\n"))


def test_new_pairs_of_bare_sequences_do_not_take_the_first_file_s_proteins():
    def pairs(sequences):
        return [["a", "b", "label"], *([a, b, n % 2] for n, (a, b) in enumerate(pairwise(sequences)))]

    others = pairs([protein(RNG) for _ in range(8)])
    np.testing.assert_array_equal(
        load_like(opened(pairs(SEQUENCES)), ("new.csv", as_bytes(others))).X, opened(others).X
    )


def test_a_second_fasta_file_can_be_the_test_part():
    data = opened(("train.fasta", fasta(ROWS[:8])), ("test.fasta", fasta(ROWS[8:])))
    assert labels_of(data) == CLASSES and data.test.tolist() == [False] * 8 + [True] * 4
    assert data.proteins.sequences == dict(zip(NAMES, SEQUENCES, strict=True))


@pytest.mark.parametrize(
    ("roles", "message"),
    [
        ({"identity": 30}, "a share from 0.2 to 1"),
        ({"descriptors": "blast"}, "composition or esm or both"),
        ({"descriptors": "composition", "model": "35M"}, "uses no model"),
    ],
)
def test_wrong_choices_are_refused(roles, message):
    assert message in refusal(fasta(ROWS), **roles)


@pytest.mark.parametrize("roles", [{"descriptors": "esm"}, {"identity": 0.3}])
def test_data_without_sequences_refuses_choices_for_proteins(roles):
    with pytest.raises(HalflabelError, match="needs protein sequences"):
        load("wdbc", **roles)


def test_a_transform_that_cannot_apply_is_not_passed_over_in_silence():
    assert "--transform had no effect" in " ".join(opened(fasta(ROWS), transform="log").cautions)


@pytest.mark.public_data
def test_deeploc_has_ten_locations():
    data = load("deeploc")
    assert (data.n_samples, len(data.label_names), int(data.Y[:, data.label_names.index("Nucleus")].sum())) == (
        2768,
        10,
        806,
    )
