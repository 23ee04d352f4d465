"""Kinds of file that look plain, and that a careless reader gets wrong without a word."""

import io
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy import sparse

from engine import HalflabelError, load, load_like
from engine.cli import main

from .study import (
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

N = 120
RANDOM = np.random.default_rng(3)
NAMES = [f"c{n}" for n in range(N)]
WIDE = [f"f{n}" for n in range(48)]
NOISE = RANDOM.normal(8, 1, (N, len(WIDE))).round(2)
FEW = [("T", "B", "NK")[n // 10 % 3] if n % 10 == 3 else None for n in range(N)]
FULL = RANDOM.choice(["drug", "vehicle"], N).tolist()
PATIENT = np.arange(N) // 4
ALIKE = (NOISE + RANDOM.normal(0, 1, (30, len(WIDE)))[PATIENT]).round(2)


def study(labels=FULL, label="diagnosis", ids=NAMES, values=NOISE, **columns):
    rows = table(ids, labels, WIDE, values, label=label)
    for name, cells in columns.items():
        rows = with_column(rows, name, list(cells), 1)
    return rows


@pytest.mark.parametrize("full", ["treatment", "condition", "group", "status", "Kohorte"])
@pytest.mark.parametrize("begun", ["cell_type", "Zelltyp"])
def test_a_partly_filled_column_of_classes_wins(full, begun):
    check(opened(study(FULL, full, **{begun: FEW})), NAMES, FEW, WIDE, NOISE)


def test_codes_that_are_mostly_blank_are_labels_and_a_blank_column_is_no_feature():
    grades = [label and str(len(label) + (label == "B") * 2) for label in FEW]
    for name in ("grade", "Gleason"):
        check(opened(study(FULL, "treatment", **{name: grades})), NAMES, grades, WIDE, NOISE)
        check(opened(study(**{name: grades}), target="diagnosis"), NAMES, FULL, WIDE, NOISE)
    for name in ("cell type", "Zelltyp"):
        check(opened(study(**{name: [""]})), NAMES, FULL, WIDE, NOISE)
    assert opened(study(None, **{"cell type": [""]})).recipe.labels.columns == ("cell type",)


def test_a_few_words_that_hardly_recur_may_be_labels_or_remarks():
    begun = ["T", "B", "NK", "DC", "Mono", "T", "B", *[None] * (N - 7)]
    assert "--target lineage or --target condition" in refusal(study(FULL, "condition", lineage=begun))
    assert labels_of(opened(study(None, lineage=begun))) == begun
    assert labels_of(opened(study(FULL, "diagnosis", Bemerkung=begun))) == FULL


def test_unassigned_cells_are_waiting_for_a_label():
    rows = study(FULL, "treatment", lineage=[label or "Unassigned" for label in FEW])
    assert labels_of(opened(rows)) == FEW
    assert "Unassigned" in opened(rows, keep_class="Unassigned").label_names


def test_mostly_blank_codes_stand_out_among_shallow_counts():
    counts = np.random.default_rng(0).poisson(np.geomspace(0.2, 30, len(WIDE)), NOISE.shape)
    stages = [label and str(len(label) + (label == "B") * 2) for label in FEW]
    check(opened(study(FULL, "group", values=counts, braak=stages)), NAMES, stages, WIDE, counts)


def test_rs_dots_join_a_class_only_if_they_can_mean_no_other():
    assert len(opened(study(None, label_=["CD4+ T", "CD4..T", "CD8+ T", "CD8..T"])).label_names) == 2
    assert len(opened(study(None, label_=["CD4+ T", "CD4..T", "CD4- T"])).label_names) == 3


def test_numbers_under_the_name_of_a_row_of_classes_name_the_features():
    genes, counts = [str(gene) for gene in range(7, 7 + 3 * len(WIDE), 3)], (2**NOISE).round()
    check(opened(transposed(table(NAMES, FULL, genes, counts, id="Sonde"))), NAMES, FULL, genes, counts)


def test_a_patients_second_number_is_no_feature():
    data = opened(study(values=ALIKE, PID=PATIENT + 1, MRN=PATIENT * 977 + 100_003))
    assert data.groups.tolist() == PATIENT.tolist() and list(data.feature_names) == WIDE


def test_barcodes_that_recur_with_no_library_are_refused_even_if_the_sheet_lists_only_some():
    barcodes = NAMES[:60] * 2
    listed = [["barcode", "library", "type"], *([barcodes[n], n // 60, "TB"[n // 60]] for n in range(90))]
    assert "nothing tells which row is whose" in refusal(study(None, ids=barcodes), listed)
    data = opened(study(None, ids=barcodes, pool=np.arange(N) // 60), listed)
    assert labels_of(data) == ["T"] * 60 + ["B"] * 30 + [None] * 30
    assert "without labels from it: c30, c31" in said(data) and not data.cautions


def test_a_small_data_set_that_joins_like_a_sample_sheet_draws_a_caution():
    (caution,) = opened(study(None), table(NAMES, FULL, GENES[:4], NOISE[:, :4])).cautions
    assert "its 4 columns of measurements are no features" in caution
    assert not opened(study(None), table(NAMES, FULL, ["BMI", "RIN"], NOISE[:, :2])).cautions


def test_raw_counts_beside_a_logged_training_file_draw_a_caution():
    counts = np.random.default_rng(0).negative_binomial(1, 0.3, (N, 60))
    genes = [f"g{n}" for n in range(60)]
    first = opened(table(NAMES, FULL, genes, np.log2(1 + 3 * counts).round(2)))
    assert "raw counts" in load_like(first, ("new.csv", as_bytes(table(NAMES, None, genes, counts)))).cautions[0]


@pytest.mark.parametrize("label", ["diagnosis", "Befund"])
def test_a_coordinate_is_no_label(label):
    assert labels_of(opened(study(FULL, label, x=np.arange(N) // 10, y=np.arange(N) % 10))) == FULL


@pytest.mark.parametrize("prefix", ["", "halflabel2_"])
def test_our_own_answers_are_neither_labels_nor_features(prefix):
    ours = {"final": FULL, "status": ["confident", "ambiguous", ""], "known": FEW[::-1], "confidence": [0.5, 0.7, 0.9]}
    check(opened(study(FEW, "Typ", **{prefix + name: cells for name, cells in ours.items()})), NAMES, FEW, WIDE, NOISE)


def test_two_equal_columns_of_classes_are_a_question_with_a_flag_each(tmp_path, capsys):
    (tmp_path / "t.csv").write_text(text(study(FULL, "Befund", **{"Ort der Probe": "abc"})))
    assert main(["inspect", str(tmp_path / "t.csv")]) == 2
    assert "(--target 'Ort der Probe' or --target Befund)" in capsys.readouterr().err


@pytest.mark.parametrize("name", ["case_id", "ID", "PID", "MRN", "Tier", "group_id", "slide"])
@pytest.mark.parametrize("values", [ALIKE, (2**ALIKE).round()], ids=["decimals", "counts"])
def test_numbers_that_mark_near_samples_are_the_group_and_no_feature(name, values):
    data = opened(study(values=values, **{name: PATIENT * 7 + 3}))
    assert data.groups.tolist() == PATIENT.tolist() and list(data.feature_names) == WIDE


@pytest.mark.parametrize(
    "pattern",
    [
        "P{p}_visit{v}",
        "TCGA-A{s}-{p:04d}-0{v}A-11R-{n}",
        "day{v}.{p}.liver",
        "P{p}v{v}",
        "T{v}P{p}",
        "M{p}_t{h}_rep{n}",
    ],
)
def test_a_part_of_the_names_that_marks_near_samples_is_the_group(pattern):
    ids = [pattern.format(p=p, v=n % 4, s=p % 7, h=n % 4 // 2, n=n) for n, p in enumerate(PATIENT)]
    values = ALIKE + RANDOM.normal(0, 1, (N // 2, len(WIDE)))[np.arange(N) // 2].round(2)
    assert opened(study(ids=ids, values=values)).groups.tolist() == PATIENT.tolist()


def test_a_whole_measurement_that_follows_the_others_is_no_group():
    dose = RANDOM.integers(20, size=N)
    data = opened(table(NAMES, FULL, ["dose", *WIDE[:9]], np.c_[dose, NOISE[:, :9] / 4 + dose[:, None]]))
    assert data.groups is None and "dose" in data.feature_names


def test_readings_beyond_a_detection_limit_count_as_low_or_high_in_the_second_file_too():
    cells, values = np.abs(VALUES).astype(str), np.abs(VALUES)
    cells[:20, 0], cells[0, 1], cells[1, 1] = "<LOD", "<0.5", ">20"
    values[:20, 0], values[:2, 1] = values[20:, 0].min() / 2, (0.25, 20)
    data = opened(table(values=cells))
    check(data, values=values)
    np.testing.assert_array_equal(load_like(data, ("new.csv", as_bytes(table(values=cells)[:4]))).X, values[:3])


def test_files_that_were_scaled_apart_are_compared_by_their_unscaled_values():
    anndata = pytest.importorskip("anndata")

    def cells(rows, **layers):
        values, obs = NOISE[rows], pd.DataFrame({"label": FULL[rows]}, NAMES[rows])
        scaled = (values - values.mean(axis=0)) / values.std(axis=0)
        found = anndata.AnnData(scaled, obs, pd.DataFrame(index=WIDE))
        found.layers.update({name: function(values) for name, function in layers.items()})
        return found

    first = load(cells(slice(60), logged=np.copy))
    second = load_like(first, cells(slice(60, N), umi=np.round, data=np.copy))
    np.testing.assert_array_equal(np.vstack([first.X, second.X]), NOISE)
    assert "z-scored on its own" in load_like(load(cells(slice(60))), cells(slice(60, N))).cautions[0]


@pytest.mark.parametrize(
    ("cells", "roles", "meant"),
    [
        (["-", "1+", "2+"], {}, ["-", "1+", "2+"]),
        (["null", "missense", "splice site"], {}, ["null", "missense", "splice site"]),
        (["null", "lung", ""], {}, ["null", "lung", None]),
        (["null", "lung", "liver"], {}, [None, "lung", "liver"]),
        (["null", "lung", "liver"], {"keep_class": "null"}, ["null", "lung", "liver"]),
        (["-", "1+", "2+"], {"unlabelled": "-"}, [None, "1+", "2+"]),
        (["T cell", "T cell", "T.cell", "t_cells", "CD4+", "CD4-"], {}, ["T cell"] * 4 + ["CD4+", "CD4-"]),
        (["T cell", "T.cell"], {"keep_class": "T.cell"}, ["T cell", "T.cell"]),
        (["1-2", "12", "1.2"], {}, ["1-2", "12", "1.2"]),
        ([1, 2, -2147483648], {}, ["1", "2", None]),
    ],
)
def test_a_label_is_judged_by_its_company_and_that_can_be_overruled(cells, roles, meant):
    data = opened(with_column(table(labels=None), "label", cells), target="label", **roles)
    assert labels_of(data) == meant * (len(IDS) // len(meant))


@pytest.mark.parametrize("types", [["s", "d", *"c" * 12], ["string", "discrete", *["continuous"] * 12]])
def test_rows_of_types_and_flags_under_the_header_are_no_samples(types):
    rows = table()
    check(opened([rows[0], types, ["meta", "class", *[""] * 12], *rows[1:]]))


@pytest.mark.parametrize("order", [("label", "age"), ("age", "label")])
def test_facts_over_the_samples_names_are_neither_names_nor_features(order):
    facts = {"label": KNOWN, "age": [40 + n * 7 % 23 for n in range(24)]}
    check(opened([*([name, *facts[name]] for name in order), *matrix(corner="sample_id")]), labels=KNOWN)
    numbers = [str(1023 + n) for n in range(24)]
    check(opened([["label", *KNOWN], ["age", *facts["age"]], *matrix(numbers, corner="id")]), numbers, KNOWN)


def test_clinical_scores_beside_an_assay_are_no_features():
    rows = study(**{"tau [ng/L]": (NOISE[:, 0] * 90).round(1), "Alter": RANDOM.integers(50, 90, N)})
    rows = with_column(with_column(rows, "sex", "mf"), "MMSE", (NOISE[:, 1] * 3).round(1))
    check(opened(rows), NAMES, FULL, WIDE, NOISE)
    assert "Alter" in opened(rows, keep="Alter").feature_names


ON_GENES = [["gene", "pathway"], *([gene, "abc"[n % 3]] for n, gene in enumerate(GENES))]


@pytest.mark.parametrize(
    "files",
    [
        [table(), ON_GENES],
        [matrix(), ON_GENES, sheet()],
        [workbook(genes=ON_GENES, data=table(label="Befund"))],
        [workbook(genes=ON_GENES, data=matrix(), samples=sheet())],
        [table(labels=None), transposed(sheet())],
        [matrix(), transposed(sheet())[::-1]],
        [matrix(), transposed(sheet(header=None))],
    ],
)
def test_a_sheet_on_the_features_is_not_joined_and_one_on_its_side_is(files):
    check(opened(*files))


def saved(book):
    book.save(out := io.BytesIO())
    return out.getvalue()


def test_a_hidden_sheet_and_stray_cells_are_not_the_data():
    book = openpyxl.load_workbook(io.BytesIO(workbook(old=study(), data=table())))
    book["old"].sheet_state, book["data"]["Z40"] = "hidden", 7
    check(opened(saved(book)))
    book["data"]["CV900000"] = 1
    assert "reaches to CV900000" in refusal(saved(book))


@pytest.mark.parametrize("pattern", ["S100A{}", "Intensity_{}", "S{}"])
def test_features_that_are_named_like_samples_do_not_turn_the_table(pattern):
    grades, genes = ["1", "2", "3"] * 8, [pattern.format(n) for n in range(1, 13)]
    for ids in (None, IDS):
        check(opened(table(ids, grades, genes, id="name", label="grade")), ids, grades, genes)


def test_barcodes_that_recur_in_two_libraries_are_joined_with_their_library():
    codes, libraries = [f"AC{'ACGT'[n % 4]}{'ACGT'[n // 4 % 4]}-1" for n in range(24)], ["A"] * 16 + ["B"] * 8
    listed = [["barcode", "lib", "type"], *reversed(list(zip(codes, libraries, LABELS, strict=True)))]
    check(opened(with_column(table(codes, None, id="cell"), "origin", libraries), listed), None)
    check(opened(matrix([f"{lib}_{code}" for lib, code in zip(libraries, codes, strict=True)]), listed), None)
    assert "nothing tells which row is whose" in refusal(table(codes, None, id="cell"), listed)


def test_another_encoding_is_named_and_can_be_overruled():
    labels = [label and {"normal": "正常", "tumour": "肿瘤"}[label] for label in LABELS]
    content = text(table(labels=labels))
    for data, encoding in ((content.encode("gbk"), "gbk"), (content.encode().replace(b"S24", b"S\xe9"), "utf-8")):
        assert "was read as" in opened(data).cautions[0]
        check(opened(data, encoding=encoding), None, labels)
    assert "was read as" not in said(opened(content)) and "--encoding takes" in refusal(content, encoding="zip")


def test_a_column_with_the_other_decimal_mark_is_named():
    rows = with_column(table(), "ESR2", [f"{n},5" for n in range(24)])
    assert "mixes decimal points and commas, so ESR2" in opened(text(rows, ";")).cautions[0]


def test_too_many_classes_are_refused():
    rows = [["label", "x"], *([f"k{n % 501}", n / 7] for n in range(1503))]
    assert "501 classes; the limit is 500" in refusal(rows)


def test_a_large_sparse_file_forms_bags_and_keeps_its_map_while_it_is_open_elsewhere(tmp_path, monkeypatch):
    anndata = pytest.importorskip("anndata")
    counts, obs = np.where(NOISE > 9, 1.0, 0), {"who": np.arange(N) % 30, "label": ["a", "b"] * 60}
    cells = anndata.AnnData(sparse.csr_matrix(counts), pd.DataFrame(obs, NAMES), obsm={"X_umap": NOISE[:, :2]})
    cells.write_h5ad(tmp_path / "cells.h5ad")
    backed = anndata.read_h5ad(tmp_path / "cells.h5ad", backed="r+")
    np.testing.assert_array_equal(load(tmp_path / "cells.h5ad").rows([5, 2]).maps["UMAP"], NOISE[[5, 2], :2])
    monkeypatch.setattr("engine.data.formats.files.MAX_CELLS", counts.size - 1)
    data = load(tmp_path / "cells.h5ad", bag="who")
    backed.file.close()
    assert sparse.issparse(data.X) and labels_of(data) == ["a", "b"] * 15
    np.testing.assert_allclose(data.sample_features, counts.reshape(4, 30, -1).mean(axis=0))
    with pytest.raises(HalflabelError, match="different labels"):
        load(tmp_path / "cells.h5ad", bag="X_umap 1")


def test_nd_among_numbers_draws_a_caution_unless_gaps_are_filled_low():
    frame = pd.DataFrame(NOISE[:40, :5], columns=WIDE[:5]).astype(object).assign(label=["a", "b"] * 20)
    frame.iloc[3:9, 1] = "ND"
    file = ("assay.csv", frame.to_csv(index=False).encode())
    assert "If it means not detected" in " ".join(load(file).cautions)
    assert not load(file, transform="impute-low").cautions


def test_a_libreoffice_workbook_opens_like_its_csv():
    frame = pd.DataFrame(NOISE[:20, :3], columns=WIDE[:3]).assign(label=["a", "b"] * 10)
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    rows = [frame.columns, *frame.to_numpy()]
    cells = "".join(f"<table:table-row>{''.join(map(cell.format, row))}</table:table-row>" for row in rows)
    with zipfile.ZipFile(saved := io.BytesIO(), "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        book.writestr("content.xml", f'<table:table table:name="Sheet1">{cells}</table:table>')
    assert load(("assay.ods", saved.getvalue())).fingerprint == load(frame).fingerprint
