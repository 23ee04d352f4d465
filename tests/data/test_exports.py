"""The study as instruments, pipelines and journals export it."""

import numpy as np
import pandas as pd
import pytest

from engine import Experiment, HalflabelError, load_like, run

from .study import (
    COUNTS,
    GENES,
    IDS,
    KNOWN,
    LABELS,
    VALUES,
    as_bytes,
    check,
    labels_of,
    matrix,
    opened,
    refusal,
    said,
    sheet,
    table,
    text,
    transposed,
    with_column,
    workbook,
)
from .test_formats import DENSE, cls, gct

INTENSITIES = np.round(2 ** (VALUES + 16))
PATIENTS = [f"TCGA-A{n % 9}-{1000 + n}" for n in range(len(IDS))]


def wide(quantities, corner="Protein", ids=IDS, **annotation):
    """Genes in rows, with a set of columns for each pattern of heading."""
    columns = [[corner, *GENES], *([name, *(cells * 12)[:12]] for name, cells in annotation.items())]
    for pattern, values in quantities.items():
        columns += [
            [pattern.format(name, n=n + 1), *row] for n, (name, row) in enumerate(zip(ids, values, strict=True))
        ]
    return transposed(columns)


WITH_A_SHEET = {
    "raw-file paths": wide({"D:\\ms\\2024\\{}.raw": VALUES}, "Protein.Group", Genes=GENES, **{"N.Sequences": [3, 9]}),
    "peak areas": wide({"{}.mzML Peak area": VALUES}, "name", **{"row m/z": [301.2], "row retention time": [4.4]}),
    "heights and areas": wide({"{}.mzML Peak height": COUNTS, "{}.mzML Peak area": VALUES}),
    "FragPipe": wide(
        {"{} Spectral Count": COUNTS, "{} Intensity": COUNTS * 7, "{} MaxLFQ Intensity": VALUES},
        **{"Protein Length": [300, 512], "Protein Probability": [0.99, 1]},
    ),
    "Spectronaut": wide({"[{n}] 20240301_{}.raw.PG.Quantity": VALUES}, "PG.ProteinGroups"),
    "Spectronaut, two quantities": wide(
        {"[{n}] {}.raw.PG.NrOfPrecursorsIdentified": COUNTS, "[{n}] {}.raw.PG.Quantity": VALUES}, "PG.ProteinGroups"
    ),
    "Proteome Discoverer": wide(
        {"Abundance: F{n}: Sample, {}": VALUES, "Abundances (Normalized): F{n}: Sample, {}": COUNTS},
        "Accession",
        **{"# AAs": [300, 512], "calc. pI": [5.5]},
    ),
    "sequencer's endings": wide({"{}_L00{n}_R1": VALUES}, "gene"),
    "normalised copies": wide({"{}": VALUES, "{}_norm": COUNTS}, "gene", log2FC=[0.4], t=[2.2], FDR=[0.01]),
    "copies by any name": wide({"adj.{}": COUNTS, "{}": VALUES}, "gene"),
    "group means and tests": wide({"{}": VALUES}, "gene", mean_day0=[1.5], day7_vs_day0=[0.3], padj_day7=[0.2]),
}


@pytest.mark.parametrize("rows", WITH_A_SHEET.values(), ids=WITH_A_SHEET)
@pytest.mark.parametrize("listed", [sheet(), [row for row in sheet() if row[1]]], ids=["all", "the labelled"])
def test_the_sheet_finds_its_samples_among_the_headings(rows, listed):
    check(opened(rows, listed), ids=None)


def test_patient_barcodes_are_found_inside_aliquots_and_the_other_way_round():
    aliquots = [f"{name}-01A-{n % 3}1R-A{80 + n}-07" for n, name in enumerate(PATIENTS)]
    check(opened(matrix(aliquots), sheet(PATIENTS)), aliquots)
    check(opened(matrix(PATIENTS), sheet(aliquots)), PATIENTS)


def test_a_name_is_not_found_inside_a_longer_one():
    names = [f"S{n}" for n in range(1, 25)]
    check(opened(wide({"{} area": VALUES}, ids=names), [row for row in sheet(names) if row[1]]), ids=None)


def test_replicates_under_one_row_of_the_sheet_are_all_kept_and_grouped():
    names, classes = [f"M{n // 2 + 10}_rep{n % 2 + 1}" for n in range(24)], ["a"] * 12 + ["b"] * 12
    data = opened(matrix(names), sheet([f"M{n + 10}" for n in range(12)], classes[::2]))
    check(data, names, classes)
    assert data.groups.tolist() == [n // 2 for n in range(24)] and "Several samples" in data.cautions[0]


@pytest.mark.parametrize("patterns", [("{}", "{}_norm"), ("{}_count", "{}_TPM"), ("Raw {}", "Normalised {}")])
def test_derived_columns_are_no_samples_without_a_sheet_either(patterns):
    rows = wide(dict(zip(patterns, (COUNTS, VALUES), strict=True)), "gene")
    data = opened(rows)
    check(data, None, [None] * 24, values=COUNTS)
    assert "Each sample has several columns" in " ".join(data.cautions)
    check(opened(rows, sheet(), features=patterns[1].format("*")), ids=None)


HEADED = [
    ["Accession", "Note", "Replicate 1", *[""] * 5, "Replicate 2", *[""] * 5, "Result", ""],
    ["", "", *[126, 127, 128, 129, 130, 131] * 2, "class", "SVM score"],
    *(
        [name, "seen", *row, label, 0.1 * (n % 7)]
        for n, (name, row, label) in enumerate(zip(IDS, VALUES, LABELS, strict=True))
    ),
]
JOINED = [f"Replicate {n // 6 + 1} {126 + n % 6}" for n in range(12)]


@pytest.mark.parametrize("save", [text, lambda rows: workbook(data=rows)], ids=["CSV", "Excel"])
def test_two_header_rows_are_joined(save):
    check(opened(save(HEADED)), genes=JOINED)
    repeated = [["Accession", "Note", *(name[:11] for name in JOINED), "class", "SVM score"], [*HEADED[1][:14], "", ""]]
    check(opened(save(repeated + HEADED[2:])), genes=JOINED)


def test_a_second_header_row_of_numbers_is_no_sample():
    rows = [
        ["sample", "label", *(cell for gene in GENES[:6] for cell in (gene, ""))],
        ["", "", *[0, 24] * 6],
        *table()[1:],
    ]
    check(opened(rows), genes=[f"{gene} {hour}" for gene in GENES[:6] for hour in (0, 24)])


@pytest.mark.parametrize(
    ("patterns", "columns"),
    [
        (["Replicate 2*"], range(6, 12)),
        (["replicate 2"], range(6, 12)),
        (["Replicate 1 127:Replicate 2 126"], range(1, 7)),
        (["126:131"], range(12)),
        (["3:5"], range(3)),
        (["*126", "Replicate ? 131"], [0, 5, 6, 11]),
    ],
)
def test_a_block_of_features_by_pattern_prefix_or_range(patterns, columns):
    check(opened(HEADED, features=patterns), genes=[JOINED[j] for j in columns], values=VALUES[:, columns])


def test_a_block_that_matches_nothing_is_refused_and_genes_in_rows_can_be_chosen_too():
    assert "such as Replicate*" in refusal(HEADED, features="TMT*")
    assert opened(matrix(), sheet(), features="CD*").feature_names == ("CD4", "CD8A")


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("predicted", ["x", "y", "z"]),
        ("smoker", ["yes", "no"]),
        ("run_order", [n * 7 % 31 for n in range(24)]),
        ("Reihenfolge", [100 + n * 7 % 24 for n in range(24)]),
        ("seurat_clusters", [0, 1, 2]),
        ("percent.mt", [2.5, 3.1]),
        ("RIN", [8.5, 7.1]),
    ],
)
def test_text_and_bookkeeping_are_annotation_unless_kept(name, cells):
    rows = with_column(table(), name, cells)
    data = opened(rows)
    check(data)
    assert data.annotations[name][:2] == (str(cells[0]), str(cells[1]))
    assert len(opened(rows, keep=name).feature_names) > len(GENES)


def test_declared_categories_stay_features():
    content = DENSE.replace("@attribute TP53", "@attribute site {a,b}\n@attribute TP53").split("@data\n")
    rows = "".join(f"{'ab'[n % 2]},{line}\n" for n, line in enumerate(content[1].splitlines()))
    assert opened(f"{content[0]}@data\n{rows}").feature_names[:2] == ("site=a", "site=b")


@pytest.mark.parametrize("name", ["batch", "Plate", "site", "run", "seq_batch", "BATCH"])
@pytest.mark.parametrize("cells", [["A", "B", "C"], [1, 2, 3]])
def test_the_batch_is_guessed_and_is_no_feature(name, cells):
    rows = with_column(table(), name, cells, 2)
    for files in ([rows], [transposed(with_column(table(id="gene"), name, cells, 2))]):
        data = opened(*files)
        check(data)
        assert data.batches.tolist() == list(map(str, cells)) * 8
    off = opened(rows, batch="")
    check(off)
    assert off.batches is None and off.fingerprint == opened(table()).fingerprint


def test_a_batch_may_be_named_and_come_from_a_sheet():
    listed = [["sample", "label", "day"], *([name, LABELS[n], n // 12] for n, name in enumerate(IDS))]
    assert opened(matrix(), listed, batch="day").batches.tolist() == ["0"] * 12 + ["1"] * 12
    assert "both the batch and the label" in refusal(table(), target="label", batch="label")


def test_gene_symbols_beside_ids_are_kept():
    rows = with_column(matrix(genes=[f"ENSG{n:011d}" for n in range(12)]), "gene_name", GENES, 1)
    data = opened(rows, sheet())
    assert list(data.symbols) == GENES
    np.testing.assert_array_equal(load_like(data, ("new.csv", as_bytes(matrix()))).X, VALUES)
    np.testing.assert_array_equal(load_like(opened(table()), ("new.csv", as_bytes(rows))).X, VALUES)


def test_weak_evidence_of_the_way_round_is_a_question_until_it_is_settled():
    names = [f"{a}{b}" for a in ("Ka", "Lo", "Mi", "Nu") for b in ("ra", "te", "ni", "so", "lu", "va")]
    kinds = [f"kinase {n}" for n in range(12)]
    descriptions = [f"Protein {n}; Isoform 2 of protein {n}; Fragment; OS=Homo sapiens" for n in range(12)]
    rows = with_column(matrix(names, kinds, corner="Protein"), "Fasta headers", descriptions, 1)
    assert "(--samples-in rows or --samples-in columns)" in refusal(rows)
    check(opened(rows, samples_in="columns"), names, [None] * 24, kinds)
    check(opened(rows, sheet(names)), names, genes=kinds)


@pytest.mark.parametrize(
    "top",
    [
        [["#SampleID", "group", "age"], ["#q2:types", "categorical", "numeric"]],
        [["NAME", "group", "age"], ["TYPE", "group", "numeric"]],
        [
            ["#Sample", "Group", "Age"],
            ["#Its ID", "Its group", "Years"],
            ["#STRING", "STRING", "NUMBER"],
            ["#1", 1, 1],
            ["ID", "group", "age"],
        ],
    ],
    ids=["QIIME", "Single Cell Portal", "cBioPortal"],
)
def test_metadata_with_a_row_of_types(top):
    listed = text([*top, *([name, LABELS[n], 30 + 2 * n] for n, name in enumerate(IDS))], "\t")
    check(opened(matrix(), listed, target="group"))
    assert opened(listed).ids == tuple(IDS)


def test_missing_value_codes_among_measurements_are_gaps_only_if_they_stand_far_apart():
    coded, gaps = VALUES.copy(), VALUES.copy()
    coded[[1, 5], [2, 3]], gaps[[1, 5], [2, 3]] = [-999, -9999], np.nan
    data = opened(table(values=coded))
    check(data, values=gaps)
    assert "-999 stands for" in " ".join(data.cautions)
    coded[7, 7] = -800
    check(opened(table(values=coded)), values=coded)


def test_blanks_and_pools_are_left_out_unless_kept():
    rows = table(labels=[*KNOWN[:20], "blank", "Blank", "pooled QC", "QC"])
    check(opened(rows), IDS[:20], KNOWN[:20], values=VALUES[:20])
    assert opened(rows, keep_blanks=True).n_samples == 24
    assert opened(table(labels=["blank", "sample"] * 12)).n_samples == 24


def protein_groups(quantity):
    values = np.where(COUNTS % 5, INTENSITIES, 0)
    rows = wide({"Peptides {}": COUNTS, "iBAQ {}": COUNTS, quantity: values}, "Protein IDs", Intensity=[5e9])
    for row, flag in enumerate(["Only identified by site", "Reverse", "Potential contaminant"]):
        rows = with_column(rows, flag, ["+" if n == row else "" for n in range(12)])
    rows[3][0], rows[4][0] = "P04264;CON__P04264", "CON__P00761"
    return rows, np.where(values, values, np.nan)[:, 4:]


@pytest.mark.parametrize("quantity", ["LFQ intensity {}", "Intensity {}", "Reporter intensity corrected {n} {}"])
def test_maxquants_flags_zeros_and_quantities(quantity):
    rows, values = protein_groups(quantity)
    check(opened(text(rows, "\t"), sheet()), None, genes=GENES[4:], values=values)
    trimmed = "\n".join(line.rstrip("\t") for line in text(rows, "\t").split("\n"))
    check(opened(trimmed, sheet()), None, genes=GENES[4:], values=values)
    check(
        opened(text([[name.upper() for name in rows[0]], *rows[1:]], "\t"), sheet()),
        None,
        genes=GENES[4:],
        values=values,
    )
    assert opened(rows, sheet(), features="iBAQ *").ids[0] == "iBAQ S01"


def test_an_arff_comment_needs_no_space_and_an_undeclared_class_is_named():
    check(opened(DENSE.replace("tumour\n", "tumour%note\n")), ids=None)
    assert "tumor, which its header does not declare" in said(opened(DENSE.replace("tumour\n", "tumor\n", 1)))


def test_cls_names_may_hold_spaces_between_tabs_and_its_counts_are_checked():
    named = cls().replace("# normal tumour", "#\tWild type\tKnock out")
    assert set(labels_of(opened(gct(), named))) == {"Wild type", "Knock out"}
    assert "announces 24 samples and 2 classes" in refusal(gct(), cls("Wild type mutant"))
    assert "announces 25 samples" in refusal(gct(), cls().replace("24", "25", 1))


@pytest.mark.parametrize("header", ["", "gate\n"])
@pytest.mark.parametrize("quote", ["", '"'])
def test_labels_are_joined_by_order_only_when_the_user_says_so(header, quote):
    labels = [f"{label} cell" for label in KNOWN]
    files = table(None, None), header + "".join(f"{quote}{label}{quote}\n" for label in labels)
    assert ("--join order" if quote else "file2.csv") in refusal(*files)
    check(opened(*files, join="order"), None, labels)
    assert "23 labels for 24 samples" in refusal(files[0], files[1][: -len(labels[-1] + quote * 2) - 1], join="order")


@pytest.mark.parametrize(
    ("step", "formula"),
    [
        ("none", lambda x: x),
        ("log", lambda x: np.log2(x + 1)),
        ("log-cpm", lambda x: np.log2(x / x.sum(axis=1, keepdims=True) * 1e6 + 1)),
        ("arcsinh", lambda x: np.log(x / 5 + np.sqrt((x / 5) ** 2 + 1))),
        ("clr", lambda x: np.log((x + 0.5) / np.prod(x + 0.5, axis=1, keepdims=True) ** (1 / 12))),
    ],
)
def test_a_transform_follows_its_formula_in_the_second_file_too(step, formula):
    data = opened(table(values=COUNTS), transform=step)
    np.testing.assert_allclose(data.X, formula(COUNTS), atol=1e-9)
    new = load_like(data, ("new.csv", as_bytes(matrix(IDS[:3], GENES[::-1], COUNTS[:3, ::-1]))))
    np.testing.assert_allclose(new.X, data.X[:3], atol=1e-9)
    assert not data.cautions and not new.cautions


def test_proteomics_steps_reach_the_split():
    values = np.where(COUNTS % 4, INTENSITIES, 0)
    assert opened(table(values=values)).recipe.transform.steps == ("log", "impute-low")
    data = opened(table(values=values), transform="impute-low, log, drop-missing")
    assert (data.imputation, data.max_missing, data.roles["transform"]) == ("low", 0.5, "log,drop-missing,impute-low")
    np.testing.assert_array_equal(np.isnan(data.X), values == 0)
    assert np.isfinite(run(data, Experiment("sml-svm", repeats=1)).tables["metrics"]["value"]).all()
    for roles in ({"transform": "log,clr"}, {"transform": "sqrt"}):
        assert "--transform" in refusal(table(), **roles)


def second(first, rows):
    return load_like(first, ("new.csv", as_bytes(rows)))


def test_a_second_file_with_too_few_of_the_features_is_refused():
    first = opened(table())
    assert "lacks 3 features" in second(first, table(genes=GENES[:9], values=VALUES[:, :9])).cautions[0]
    with pytest.raises(HalflabelError, match="only 5 of the 12 features"):
        second(first, table(genes=GENES[:5], values=VALUES[:, :5]))


@pytest.mark.parametrize("change", [np.exp2, lambda x: (x - 20) / 3, lambda x: x * np.log(2), lambda x: x * 1000])
def test_a_second_file_on_another_scale_is_cautioned(change):
    first = opened(table(values=VALUES[:12] + 14, ids=IDS[:12], labels=LABELS[:12]))
    assert "another scale" in second(first, table(IDS[12:], None, values=change(VALUES[12:] + 14))).cautions[0]
    for rows in (slice(12, 24), slice(12, 13)):
        assert not second(first, table(IDS[rows], None, values=VALUES[rows] + 14)).cautions


def test_only_the_first_files_label_column_is_read_as_labels_in_the_second():
    first = opened(table())
    assert labels_of(second(first, table())) == LABELS
    assert not second(first, table(label="predicted class")).labelled.any()


def test_rows_of_facts_over_the_header_as_from_ms_dial():
    facts = {"Class": KNOWN, "File type": ["Sample"] * 24, "Injection order": range(24), "Batch ID": [1, 2] * 12}
    rows = with_column(matrix(corner="Alignment ID"), "Average Mz", [301.2, 88.1], 1)
    data = opened([*(["", name, *cells] for name, cells in facts.items()), *rows])
    check(data, labels=KNOWN)
    assert data.batches.tolist() == ["1", "2"] * 12


def test_pandas_two_levels_of_columns():
    columns = pd.MultiIndex.from_arrays([KNOWN, IDS], names=["group", "sample"])
    check(opened(pd.DataFrame(VALUES.T, pd.Index(GENES, name="gene"), columns).to_csv()), labels=KNOWN)


def test_limmas_statistics_are_no_samples_without_a_sheet():
    rows = with_column(with_column(with_column(matrix(), "logFC", [0.5]), "t", [2.5]), "B", [1.5])
    check(opened(rows), labels=[None] * 24)


def test_a_feature_that_follows_the_order_of_sorted_rows_is_named():
    times = [1000.5 + 7 * n for n in range(24)]
    assert (
        "the rows' order: acquired" in opened(with_column(table(labels=sorted(KNOWN)), "acquired", times)).cautions[0]
    )
    assert not opened(with_column(table(), "acquired", times)).cautions
