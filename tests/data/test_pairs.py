import numpy as np
import pytest

from engine.algorithms.proteins import descriptors as proteins
from engine.algorithms.proteins.descriptors import DESCRIPTORS, RESIDUES

from .study import labels_of, opened, refusal, said, text, with_column, workbook, zipped

RANDOM = np.random.default_rng(0)
SEQUENCES = {f"P{n:05d}": "".join(RANDOM.choice(list(RESIDUES), 40 + n)) for n in range(12)}
NAMES = list(SEQUENCES)
PAIRS = [[NAMES[a], NAMES[(a + step) % 12]] for step in (1, 2) for a in range(12)]
TRUTH = ["1"] * 12 + ["0"] * 12
LISTED = with_column([["protein_a", "protein_b"], *PAIRS], "label", TRUTH)
FASTA = "".join(f">{name}\n{sequence}\n" for name, sequence in SEQUENCES.items())


def features(described):
    return proteins.pair_features(
        *(proteins.describe([described[name] for name in side]) for side in zip(*PAIRS, strict=True))
    )


def pssm(sequence, scores, width=4):
    rows = "".join(
        f"{n:5} {residue}  {''.join(f'{score:{width}}' for score in row)} {'   5' * 20}  0.50 0.10\n"
        for n, (residue, row) in enumerate(zip(sequence, scores.tolist(), strict=True), 1)
    )
    head = f"\nLast position-specific scoring matrix computed\n         {'   '.join(RESIDUES * 2)}"
    return f"{head}\n{rows}\n   K   Lambda\nStandard Ungapped    0.1337     0.3113\n"


def test_descriptors_of_a_short_protein_worked_by_hand():
    found = dict(zip(DESCRIPTORS, proteins.describe(["KKADDC"])[0], strict=True))
    unit = 1 / (4 / 20)  # two residues of 20 have the charge 1 and two -1, so charges have a variance of 4 / 20
    by_hand = {
        "share of K": 2 / 6,
        "share of C in last 30 residues": 1 / 6,
        "share of W": 0,
        "share of RK in first third": 1,
        "share of AGV in middle third": 1 / 2,
        "share of DE in last third": 1 / 2,
        "RK just before AGV": 1 / 6,
        "AGV just before RK": 0,
        "RK two before DE": 1 / 6,
        "charge covariance 1 apart": 2 * unit / 6,  # KK and DD
        "charge covariance 3 apart": -2 * unit / 6,  # K..D twice
        "charge covariance 10 apart": 0,
        "log length": np.log(6),
    }
    assert {name: found[name] for name in by_hand} == pytest.approx(by_hand)


def test_ends_unknown_residues_and_sharp_pssms():
    ends, unknown = (dict(zip(DESCRIPTORS, row, strict=True)) for row in proteins.describe(["M" * 30 + "W" * 60, "X"]))
    assert (ends["share of M in first 30 residues"], ends["share of M in last 30 residues"]) == (1, 0)
    assert unknown["share of A"] == pytest.approx(1 / 20)
    sharp = np.array([[40.0 if residue == own else -40.0 for residue in RESIDUES] for own in "KKADDC"])
    np.testing.assert_allclose(*proteins.describe([sharp, "KKADDC"]), atol=1e-9)


def test_a_pair_has_the_lower_and_the_higher_of_each_descriptor():
    a, b = np.array([[1.0, 5.0]]), np.array([[2.0, 3.0]])
    assert proteins.pair_features(a, b).tolist() == proteins.pair_features(b, a).tolist() == [[1, 3, 2, 5]]


WAYS = {
    "plain": [LISTED, FASTA],
    "FASTA first, in a zip": [zipped({"a.fa": FASTA, "b.tsv": text(LISTED, "\t")})],
    "no header": [text(LISTED[1:], "\t"), FASTA],
    "no header, spaces": [text(LISTED[1:], " "), FASTA],
    "label first, no header": [[[row[2], *row[:2]] for row in LISTED[1:]], FASTA],
    "workbook": [workbook(pairs=LISTED), FASTA],
    "any names": [[["Bait", "Prey", "Y2H"], *LISTED[1:]], FASTA],
    "with a score": [with_column(LISTED, "score", [0.3, 0.9, 0.75], 2), FASTA],
    "UniProt's headers": [
        LISTED,
        "".join(
            f">sp|{name}|X{name}_HUMAN A protein OS=Homo sapiens\n{s[:30]}\n{s[30:]}\n" for name, s in SEQUENCES.items()
        ),
    ],
    "UniProt's headers, no header": [
        LISTED[1:],
        "".join(f">sp|{name}|X{name}_HUMAN\n{s}\n" for name, s in SEQUENCES.items()),
    ],
    "gene names in UniProt's headers": [
        LISTED,
        "".join(f">sp|Q{name}|X{name}_HUMAN A protein GN={name} PE=1\n{s}\n" for name, s in SEQUENCES.items()),
    ],
    "versions in the headers": [LISTED, "".join(f">{name}.2 protein\n{s}\n" for name, s in SEQUENCES.items())],
    "lower case, stops and CRLF": [
        LISTED,
        "".join(f">{name}\r\n{s.lower()}*\r\n\r\n" for name, s in SEQUENCES.items()),
    ],
    "sequences as a table": [LISTED, [["id", "sequence"], *SEQUENCES.items()]],
    "sequences as UniProt's table": [
        LISTED,
        text(
            [["Entry", "Protein names", "Sequence"], *([name, "A protein", s] for name, s in SEQUENCES.items())], "\t"
        ),
    ],
    "sequences beside the names": [
        with_column(
            with_column(LISTED, "seq_a", [SEQUENCES[a] for a, _ in PAIRS]), "seq_b", [SEQUENCES[b] for _, b in PAIRS]
        )
    ],
}


@pytest.mark.parametrize("files", WAYS.values(), ids=WAYS)
def test_pairs_with_sequences(files):
    data = opened(*files)
    assert (data.task, data.pairs.tolist(), labels_of(data)) == ("pairs", PAIRS, TRUTH)
    np.testing.assert_allclose(data.X, features(SEQUENCES))


@pytest.mark.parametrize("width", [3, 4])
def test_pairs_with_a_zip_of_pssms(width):
    random = np.random.default_rng(1)
    scores = {name: random.integers(-11, 12, (len(sequence), 20)) for name, sequence in SEQUENCES.items()}
    data = opened(
        LISTED, zipped({f"out/{name}.fasta.pssm": pssm(SEQUENCES[name], scores[name], width) for name in NAMES})
    )
    np.testing.assert_allclose(data.X, features({name: values.astype(float) for name, values in scores.items()}))


@pytest.mark.parametrize(
    "header", [("protein_a", "protein_b"), ("Protein1", "Protein2"), ("Bait", "Prey"), ("Interactor A", "Interactor B")]
)
def test_pairs_with_ready_features(header):
    data = opened(with_column([[*header, "label"], *LISTED[1:]], "coexpression", np.arange(24) / 10))
    assert (data.task, data.pairs.tolist(), data.feature_names) == ("pairs", PAIRS, ("coexpression",))


def test_a_pair_in_both_orders_is_one_pair_and_a_conflict_is_unlabelled():
    data = opened([*LISTED, [*PAIRS[0][::-1], 1], [*PAIRS[1][::-1], 0]], FASTA)
    assert labels_of(data) == ["1", None, *TRUTH[2:]]
    assert "merged 2 repeated listings" in said(data) and "unlabelled: P00001 / P00002" in said(data)


@pytest.mark.parametrize(
    "rows",
    [
        [["a", "b"], *PAIRS[:12]],
        PAIRS[:12],
        LISTED[:13],
        with_column([["protein1", "protein2"], *PAIRS[:12]], "combined_score", range(900, 912)),
        with_column(
            [["protein1", "protein2"], *PAIRS[:12]], "Experimental System", ["Two-hybrid", "Affinity Capture-MS"]
        ),
        text([[a, "pp", b] for a, b in PAIRS[:12]], "\t"),
    ],
    ids=["header", "no header", "all 1", "STRING", "BioGRID", "SIF"],
)
def test_positives_alone_get_seeded_negatives_and_a_note(rows):
    data = opened(rows, FASTA)
    assert labels_of(data) == ["interacts"] * 12 + ["random pair"] * 12
    assert data.label_names[data.positive] == "interacts"
    assert len({frozenset(pair) for pair in data.pairs.tolist() if pair[0] != pair[1]}) == 24
    assert data.fingerprint == opened(rows, FASTA).fingerprint and "12 random pairs" in said(data)
    assert [opened(rows, FASTA, negatives=n).n_samples for n in (0, 2)] == [12, 36]


def test_random_negatives_fall_into_the_batches_of_the_listed_pairs():
    data = opened(with_column([["a", "b"], *PAIRS[:12]], "screen", ["one", "two"]), FASTA, batch="screen")
    assert len(data.batches) == 24 and set(data.batches[12:]) == {"one", "two"}


def test_what_is_lacking_is_named():
    data = opened(LISTED, FASTA[FASTA.index(">P00001") :])
    assert data.n_samples == 20 and "Left out 4 pairs, for want of a sequence: P00000" in said(data)
    assert "under the same names" in refusal(LISTED, FASTA.replace(">P", ">Q"))
    assert "FASTA" in refusal(LISTED)
    assert "or a list of pairs" in said(opened(FASTA))
    assert "two different sequences called P00000" in refusal(LISTED, FASTA + ">P00000\nMKV\n")
    assert "too few" in refusal(PAIRS, FASTA, negatives=5)


def test_dna_is_not_taken_for_protein():
    assert "DNA or RNA" in refusal(LISTED, "".join(f">{name}\n{'ATGGCCN' * (9 + n)}\n" for n, name in enumerate(NAMES)))


@pytest.mark.parametrize("order", [1, -1])
def test_pairs_with_a_table_of_features_per_protein(order):
    own = {name: [n / 4, 7 - n * n / 8] for n, name in enumerate(NAMES)}
    data = opened(*[LISTED, [["protein", "pI", "abundance"], *([name, *row] for name, row in own.items())]][::order])
    assert (data.task, data.pairs.tolist(), labels_of(data)) == ("pairs", PAIRS, TRUTH)
    assert data.feature_names[1] == "abundance (lower of the two)"
    assert data.X.tolist() == [[*map(min, own[a], own[b]), *map(max, own[a], own[b])] for a, b in PAIRS]


def test_pairs_of_bare_sequences():
    data = opened(with_column([["seq1", "seq2"], *([SEQUENCES[a], SEQUENCES[b]] for a, b in PAIRS)], "y", TRUTH))
    assert labels_of(data) == TRUTH and data.ids[0] == "protein 1 / protein 2"
    np.testing.assert_allclose(data.X, features(SEQUENCES))
