"""The same study, laid out as the usual programs and people do. Each must read back whole, with no flag."""

import csv
import gzip
import io

import numpy as np
import openpyxl
import pytest

from .study import (
    COUNTS,
    GENES,
    IDS,
    KNOWN,
    LABELS,
    VALUES,
    check,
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
    zipped,
)

N = len(IDS)
CODES = [{"normal": "0", "tumour": "1"}.get(label) for label in LABELS]
ENTREZ = [str(7157 + 311 * n) for n in range(len(GENES))]
ENSEMBL = [f"ENSG{141510 + 97 * n:011d}.{n % 9 + 1}" for n in range(len(GENES))]
NUMBERS = [str(1001 + 13 * n) for n in range(N)]
PEOPLE = [f"{a}{b}" for a in ("Ka", "Lo", "Mi", "Nu") for b in ("ra", "te", "ni", "so", "lu", "va")]
LAST = with_column(table(labels=None), "label", LABELS)
COMMAS = np.char.replace(VALUES.astype(str), ".", ",")


def case(*files, **expected):
    return files, expected


def r_table(rows, mark):
    cells = [["NA" if c is None else f'"{c}"' if isinstance(c, str) else str(c) for c in row] for row in rows]
    return "".join(mark.join(row) + "\n" for row in [cells[0][1:], *cells[1:]])


def aligned(rows):
    return "".join("".join(f"{'NA' if cell is None else cell:>9}" for cell in row) + "\n" for row in rows)


ONE_TABLE = {
    "plain": case(table()),
    "label last": case(LAST),
    "label before the ID": case(with_column(table(labels=None), "Class", LABELS, 0)),
    "ID last": case(with_column(table(ids=None), "sample_id", IDS)),
    "label in the middle, by any name": case(with_column(table(labels=None), "Befund", LABELS, 6)),
    "no IDs": case(table(ids=None), ids=None),
    "names without digits": case(table(PEOPLE, id="Name"), ids=PEOPLE),
    "numbers as IDs": case(table(NUMBERS, id="Patient"), ids=NUMBERS),
    "numbers as IDs, last": case(with_column(table(ids=None), "record_id", NUMBERS), ids=NUMBERS),
    "numbers as IDs, PatID": case(table(NUMBERS, id="PatID"), ids=NUMBERS),
    "numbers as IDs, sampleid": case(table(NUMBERS, id="sampleid"), ids=NUMBERS),
    "numbers as IDs, Sample #": case(table(NUMBERS, id="Sample #"), ids=NUMBERS),
    "numbers as IDs, Proben-Nr.": case(table(NUMBERS, id="Proben-Nr."), ids=NUMBERS),
    "numbers as IDs, SUBJID": case(table(NUMBERS, id="SUBJID"), ids=NUMBERS),
    "genes as samples": case(table(id="gene")),
    "Entrez IDs as names": case(table(genes=ENTREZ), genes=ENTREZ),
    "Entrez IDs over counts": case(table(genes=ENTREZ, values=COUNTS), genes=ENTREZ, values=COUNTS),
    "wavelengths as names": case(
        table(genes=[400.5 + n for n in range(12)]), genes=[str(400.5 + n) for n in range(12)]
    ),
    "0 and 1 last": case(with_column(table(labels=None), "relapse", CODES), labels=CODES),
    "1.0 from pandas": case(table(labels=[code and code + ".0" for code in CODES]), labels=CODES),
    "pandas' index": case(with_column(table(), "", range(N), 0)),
    "pandas' index twice": case(with_column(with_column(table(), "Unnamed: 0", range(N), 0), "", range(N), 0)),
    "pandas' index after a shuffle, twice": case(
        with_column(
            with_column(table(), "Unnamed: 0", [n * 7 % 31 for n in range(N)], 0),
            "Unnamed: 0.1",
            [n * 5 % 29 for n in range(N)],
            0,
        )
    ),
    "R's write.csv": case(text(table(id=""), quoting=csv.QUOTE_NONNUMERIC)),
    "R's write.table": case(r_table(table(), " ")),
    "R's write.table with tabs": case(r_table(table(), "\t")),
    "R's write.table with row numbers": case(r_table(with_column(table(), "", list(map(str, range(1, 25))), 0), "\t")),
    "R's write.csv2": case(text(table(id="", values=COMMAS), ";")),
    "decimal commas in quotes": case(table(values=COMMAS)),
    "decimal commas and tabs": case(text(table(values=COMMAS), "\t")),
    "aligned with spaces": case(aligned(table())),
    "space after each comma": case(text(table()).replace(",", ", ")),
    "bars": case(text(table(), "|")),
    "Markdown": case(
        "".join(f"| {' | '.join(str(c or '') for c in row)} |\n" for row in [table()[0], ["---"] * 14, *table()[1:]])
    ),
    "old Mac line ends": case(text(table(), lineterminator="\r")),
    "doubled line ends": case(text(table(), lineterminator="\r\r\n")),
    "Excel's Unicode text": case(text(table(), "\t", lineterminator="\r\n").encode("utf-16")),
    "Excel's sep hint": case("sep=;\n" + text(table(), ";")),
    "DOS end-of-file mark": case(text(table()) + "\x1a"),
    "separator ends each line": case(text(table(), lineterminator=",\n")),
    "separator ends the rows only": case(text(table()[:1]) + text(table()[1:], lineterminator=",\n")),
    "separator ends the header only": case(text(table()[:1], lineterminator=",\n") + text(table()[1:])),
    "blank last labels lose their tab": case("\n".join(line.rstrip() for line in text(LAST, "\t").split("\n"))),
    "title": case([["Table S1. Expression, log2, of 12 genes"], [], *table()]),
    "padded title": case([["Table S1", *[""] * 13], [""] * 14, *table()]),
    "instrument's preamble": case(
        [["Instrument", "QuantStudio 5"], ["Date", "2024-03-01"], ["Cycles", 40], [], *table()]
    ),
    "long preamble": case([*([f"Setting {n}", n] for n in range(45)), [], *table()]),
    "comments": case("# made by limma, v3.5\n# it's \"final\n" + text(table())),
    "commented header": case("#" + text(table(), "\t")),
    "footnotes": case([*table(), [], ["* measured twice"], ["n.d., not determined"]]),
    "mean and SD at the foot": case([*table(), ["Mean", "", *VALUES.mean(axis=0)], ["SD", "", *VALUES.std(axis=0)]]),
    "statistics at the foot": case(
        [*table(), [], *([name, "", *VALUES[0] / 7] for name in ("Median", "Min", "Max", "Std. Dev.", "CV %", "SEM"))]
    ),
    "unnamed totals at the foot": case([*table(), ["", "", *VALUES.sum(axis=0).round(2)]]),
    "units under the header": case([table()[0], ["", "", *["ng/ml"] * 12], *table()[1:]]),
    "panels over the header": case([["", "", "Panel A", *[""] * 5, "Panel B", *[""] * 5], *table()]),
    "two files pasted together": case([*table()[:13], *table()[:1], *table()[13:]]),
    "empty columns": case(with_column(with_column(table(), "", [""], 5), "", [""], 0)),
    "notes column": case(with_column(table(), "Notes", ["", "", "haemolysed, redo", "", "two\nlines"])),
    "date column": case(with_column(table(), "collected", [f"2023-01-{day:02d}" for day in range(1, 25)], 2)),
    "second ID": case(with_column(table(), "Biobank ID", NUMBERS, 1)),
    "inch mark in a note": case(text(with_column(table(), "Notes", ["", "5@ dish", ""], 2)).replace("@", '"')),
    "every line in quotes": case("".join(f'"{line}"\n' for line in text(table()).splitlines())),
    "single quotes": case(text(table(), quotechar="'", quoting=csv.QUOTE_NONNUMERIC)),
    "IDs guarded from Excel": case(
        text(table([f"=@{n:03d}@" for n in range(N)])).replace("@", '"'), ids=[f"{n:03d}" for n in range(N)]
    ),
    "no header": case(table()[1:], genes=None),
    "no header, label last": case([row[1:] for row in LAST[1:]], ids=None, genes=None),
    "no header, label first": case(table(ids=None)[1:], ids=None, genes=None),
    "no header, codes last": case(with_column(table(None, None), "", CODES)[1:], ids=None, genes=None, labels=CODES),
    "no header, names without digits": case(table(PEOPLE)[1:], ids=PEOPLE, genes=None),
    "no header, first label unknown": case(
        table(labels=[None, *LABELS[1:]])[1:], genes=None, labels=[None, *LABELS[1:]]
    ),
    "no header, first label ?": case(
        table(None, ["?", *LABELS[1:]])[1:], ids=None, genes=None, labels=[None, *LABELS[1:]]
    ),
    "no header, first class alone": case(
        table(None, ["odd", *LABELS[1:]])[1:], ids=None, genes=None, labels=["odd", *LABELS[1:]]
    ),
    "label row": case(transposed(table(id="gene"))),
    "label row last": case(transposed(LAST)),
    "label row of codes": case(transposed(table(labels=CODES, id="gene", label="Group")), labels=CODES),
    "label row of codes, any name": case(transposed(table(labels=CODES, id="gene", label="relapse")), labels=CODES),
    "label row without a name": case(transposed(table(id="", label=""))),
    "label row above the names": case(transposed(with_column(table(labels=None, id="gene"), "group", LABELS, 0))),
    "unnamed label row above the names": case(
        transposed(with_column(table(labels=None, id="gene"), "", KNOWN, 0)), labels=KNOWN
    ),
    "MetaboAnalyst": case(transposed(table(id="Sample", label="Label"))),
    "label row and annotation": case(with_column(transposed(table(id="gene")), "Entrez", ["", *ENTREZ], 1)),
    "classes as the header": case(matrix(KNOWN), ids=None, labels=KNOWN),
    "workbook": case(workbook(data=table())),
    "workbook, off the corner": case(workbook(data=[[], [None, "Study 7"], [], *([None, *row] for row in table())])),
    "workbook, behind a legend": case(workbook(legend=[["Made in May"], ["label", "what it is"]], data=table())),
    "workbook, numbers as text": case(workbook(data=table(values=VALUES.astype(str)))),
    "workbook with a sample sheet": case(workbook(samples=sheet(), expression=matrix())),
    "text called .xls": case(("export.xls", text(table(), "\t"))),
    "gzip": case(("data.csv.gz", gzip.compress(text(table()).encode()))),
    "zip from a Mac": case(
        zipped({"d/data.csv": table(), "__MACOSX/d/._data.csv": b"\0\5\26\7", "d/.DS_Store": b"\0"})
    ),
    "zip from Windows": case(
        zipped(
            {"data.csv": table(), "Thumbs.db": b"\xd0\xcf\x11\xe0", "~$data.xlsx": b"\5a\0", "paper.pdf": b"%PDF-1.4\0"}
        )
    ),
}

FEATURECOUNTS = matrix([f"/data/bam/{name}.sorted.bam" for name in IDS], values=COUNTS, corner="Geneid")
for name, cells in {
    "Length": [1735, 902],
    "Strand": ["+;+", "-"],
    "End": ["90;95", 70],
    "Start": ["1;5", 7],
    "Chr": ["1;1", 2],
}.items():
    FEATURECOUNTS = with_column(FEATURECOUNTS, name, cells, 1)
BARCODES = [f"TCGA-A{n % 9}-{1000 + n}" for n in range(N)]


def annotated(rows, at=1, **columns):
    for name, cells in columns.items():
        rows = with_column(rows, name, cells, at)
    return rows


TWO_FILES = {
    "plain": case(matrix(), sheet()),
    "sheet first": case(sheet(), matrix()),
    "in one zip": case(zipped({"a_samples.csv": sheet(), "b_matrix.csv": matrix()})),
    "samples in rows": case(table(labels=None), sheet()),
    "sheet as a workbook": case(matrix(), workbook(samples=sheet())),
    "sheet without a header": case(matrix(), sheet(header=None)),
    "sheet of codes without a header": case(matrix(), sheet(labels=CODES, header=None), labels=CODES),
    "sheet from R": case(r_table(matrix(), "\t"), r_table(sheet(), "\t")),
    "sheet from R, with spaces": case(r_table(matrix(), " "), r_table(sheet(), " ")),
    "sheet typed with spaces": case(matrix(), text(sheet(labels=KNOWN), " "), labels=KNOWN),
    "sheet with row numbers": case(matrix(), with_column(sheet(), "", range(1, 25), 0)),
    "sheet with names last": case(matrix(), [row[::-1] for row in sheet()]),
    "sheet on its side": case(matrix(), transposed(sheet())),
    "sheet with a title": case(matrix(), [["Samples of May"], [], *sheet()]),
    "sheet with more facts": case(
        matrix(), annotated(sheet(), batch=[1, 2, 3], sex="MF", age=range(40, 64), RIN=[7.5, 8.1, 9])
    ),
    "sheet with more samples": case(matrix(), [*sheet(), ["S98", "other"], ["S99", "tumour"]]),
    "sheet of the labelled only": case(matrix(), [row for row in sheet() if row[1]]),
    "sheet of a few": case(matrix(), sheet(IDS[:4], LABELS[:4]), labels=LABELS[:4] + [None] * 20),
    "sheet with a row twice": case(matrix(), [*sheet(), sheet()[1]]),
    "sheet in lower case, with spaces": case(matrix(), sheet([f" {name.lower()} " for name in IDS])),
    "sheet with invisible marks": case(
        matrix(),
        sheet(
            [f"{name}\u200b" for name in IDS], [label and "\ufeff" * (n % 2) + label for n, label in enumerate(LABELS)]
        ),
    ),
    "Illumina's sheet": case(
        matrix(),
        [
            ["[Header]"],
            ["Date", "1/3/2024"],
            ["[Reads]"],
            [151],
            ["[Data]"],
            *annotated(sheet(header=("Sample_ID", "Group")), Lane=[1], Project=["p"]),
        ],
    ),
    "QIIME": case(
        "# Constructed from biom file\n"
        + text(with_column(matrix(corner="#OTU ID"), "taxonomy", ["k__Bacteria; p__Firmicutes"]), "\t"),
        text([["#SampleID", "group"], ["#q2:types", "categorical"], *sheet(header=None)], "\t"),
    ),
    "cBioPortal": case(
        text(annotated(matrix(corner="Hugo_Symbol"), Entrez_Gene_Id=ENTREZ), "\t"),
        text(
            [
                ["#Sample Identifier", "Subtype"],
                ["#STRING", "STRING"],
                ["#1", "1"],
                *sheet(header=("SAMPLE_ID", "SUBTYPE")),
            ],
            "\t",
        ),
    ),
    "two sheets": case(matrix(), sheet(labels=range(N), header=("sample", "age")), sheet()),
    "numbers as sample names": case(matrix(NUMBERS), sheet(NUMBERS), ids=NUMBERS),
    "numbers as sample names, counts": case(
        matrix(NUMBERS, values=COUNTS, corner=""), sheet(NUMBERS), ids=NUMBERS, values=COUNTS
    ),
    "numbers everywhere": case(
        matrix(NUMBERS, ENTREZ, COUNTS, "GeneID"), sheet(NUMBERS), ids=NUMBERS, values=COUNTS, genes=ENTREZ
    ),
    "numbers as names, any corner": case(
        matrix(NUMBERS, values=COUNTS, corner="Merkmal"), sheet(NUMBERS), ids=NUMBERS, values=COUNTS
    ),
    "zeros lost by Excel": case(
        matrix([f"{n:03d}" for n in range(1, 25)]),
        workbook(s=sheet(range(1, 25))),
        ids=[f"{n:03d}" for n in range(1, 25)],
    ),
    "names without digits": case(matrix(PEOPLE), sheet(PEOPLE), ids=PEOPLE),
    "dots from R": case(matrix([name.replace("-", ".") for name in BARCODES]), sheet(BARCODES), ids=None),
    "TCGA's longer barcodes": case(matrix([f"{name}-01" for name in BARCODES]), sheet(BARCODES), ids=None),
    "a prefix on each column": case(matrix([f"LFQ intensity {name}" for name in IDS]), sheet(), ids=None),
    "featureCounts": case(
        '# Program:featureCounts v2.0.1; Command:"featureCounts" "-a" "g.gtf"\n' + text(FEATURECOUNTS, "\t"),
        sheet(),
        ids=None,
        values=COUNTS,
    ),
    "HTSeq's tallies": case(
        [
            *matrix(values=COUNTS),
            *(
                [f"__{name}", *COUNTS[:, 0]]
                for name in ("no_feature", "ambiguous", "too_low_aQual", "not_aligned", "alignment_not_unique")
            ),
        ],
        sheet(),
        values=COUNTS,
    ),
    "nf-core": case(annotated(matrix(genes=ENSEMBL, corner="gene_id"), gene_name=GENES), sheet(), genes=ENSEMBL),
    "annotation first": case(annotated(matrix(), 0, chr=[1, 2, "X"], biotype=["protein_coding"]), sheet()),
    "numeric annotation": case(
        annotated(matrix(), EntrezID=ENTREZ, gene_length=range(900, 912), GC=[0.4, 0.5]), sheet()
    ),
    "DESeq2's statistics": case(
        annotated(
            matrix(), None, baseMean=[3.3], log2FoldChange=[1.2], lfcSE=[0.2], stat=[4.0], pvalue=[0.01], padj=[0.2]
        ),
        sheet(),
    ),
    "annotation with digits": case(
        annotated(matrix(), None, start_hg38=range(12), log10P=[1.5], t_test_2=[0.3]), sheet()
    ),
    "annotation beside names without digits": case(
        annotated(matrix(PEOPLE), None, logFC=[1.5], AveExpr=[2.0], Peptides=[3], Score=[7.7]),
        sheet(PEOPLE),
        ids=PEOPLE,
    ),
    "genes with a class column": case(annotated(matrix(), **{"class": ["kinase", "receptor"]}), sheet()),
}


@pytest.mark.parametrize(("files", "expected"), ONE_TABLE.values(), ids=ONE_TABLE)
def test_one_table(files, expected):
    check(opened(*files), **expected)


@pytest.mark.parametrize(("files", "expected"), TWO_FILES.values(), ids=TWO_FILES)
def test_a_table_with_its_sample_sheet(files, expected):
    check(opened(*files), **expected)


def test_merged_cells_over_the_samples_are_their_classes():
    above = [None, "Control", *[None] * 9, "Treated", *[None] * 13]
    check(opened(workbook(data=[above, *matrix()])), labels=["Control"] * 10 + ["Treated"] * 14)


def test_genes_called_like_statistics_are_kept():
    genes = [*GENES[:9], "sd", "MAX", "CV"]
    check(opened(matrix(genes=genes), sheet()), genes=genes)
    genes = [*GENES[:11], "MAX"]
    check(opened([*matrix(genes=genes), ["Total", *VALUES.sum(axis=1)]], sheet()), genes=genes)


@pytest.mark.parametrize("first", [0, 1], ids=["pandas", "R"])
def test_a_sheet_saved_with_row_numbers_keeps_its_header(first):
    data = opened(matrix(), with_column(sheet(), "", range(first, first + N), 0), target="condition")
    check(data)


@pytest.mark.parametrize(
    "files",
    [
        [matrix(), sheet(PEOPLE)],
        [matrix([f"sample_{n}" for n in range(N)]), sheet([f"patient_{n}" for n in range(N)])],
        [matrix([f"X{n}" for n in range(1, 25)]), with_column(sheet(), "", range(1, 25), 0)],
        [table(range(N), None, id=""), with_column(sheet(), "", range(N), 0)],
        [table(None, None), sheet()],
        [matrix(), [["label"], *([label] for label in KNOWN)]],
    ],
    ids=["other names", "other prefix", "R's row numbers", "pandas' row numbers", "no names", "labels alone"],
)
def test_labels_are_never_joined_by_position(files):
    assert "file2.csv" in refusal(*files)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("S04,", "S04,x,", "line 5 (S04) has 15 fields where the header has 14"),
        ("S04,tumour,", "S04,", "line 5 (S04) has 13 fields where the header has 14"),
        ("S04,", '"S04,', "line 5: a quote is never closed"),
        ("S04,", "S04\0,", "line 5 holds a NUL byte"),
    ],
)
def test_a_broken_row_is_located_and_never_shifted(old, new, message):
    assert message in refusal(text(table()).replace(old, new))


def test_each_guess_can_be_overruled():
    check(opened(workbook(big=[[1] * 30] * 30, mine=table()), sheet="mine"))
    check(opened([table()[5], *table()], header_line=2, separator="comma", decimal="point"))
    check(opened(table(), samples_in="rows", id="sample", target="label"))
    assert opened(matrix(), samples_in="rows").ids == tuple(GENES)
    assert opened(table()[1:], target="2", id="").n_samples == N


def test_rs_second_column_of_row_numbers_is_no_feature():
    check(opened(with_column(with_column(table(), "X", range(1, N + 1), 0), "", range(1, N + 1), 0)))


def test_maxquants_samples_are_its_lfq_columns_and_its_decoys_are_dropped():
    rows = matrix([f"LFQ intensity {name}" for name in IDS], corner="Protein IDs")
    rows.append(["REV__P1", *range(N)])
    for name in IDS:
        rows = with_column(with_column(rows, f"Intensity {name}", [3.5, 1], 1), f"Peptides {name}", [2, 7], 1)
    check(opened(rows, sheet()), ids=None)


def test_time_points_in_a_long_table_are_not_averaged_and_unread_cells_are_named():
    rows = [["Sample", "Time", "Target", "Ct"]]
    for name in IDS:
        for time, base in (("0h", 20), ("24h", 30)):
            rows += [[name, time, gene, base + repeat] for gene in GENES[:2] for repeat in (0, 1)]
    rows[2][3] = "Undetermined"
    data = opened(rows, sheet())
    assert data.feature_names == ("TP53 (0h)", "BRCA1 (0h)", "TP53 (24h)", "BRCA1 (24h)")
    assert data.X[:2].tolist() == [[20, 20.5, 30.5, 30.5], [20.5, 20.5, 30.5, 30.5]]
    assert "“Undetermined” (line 3)" in said(data)


def test_a_label_merged_down_its_rows_holds_for_all_of_them():
    labels, out = ["normal"] * 12 + ["tumour"] * 12, io.BytesIO()
    book = openpyxl.load_workbook(io.BytesIO(workbook(data=table(labels=labels))))
    book.active.insert_rows(1, 2)
    book.active.insert_cols(1)
    for cells in ("C4:C15", "C16:C27"):
        book.active.merge_cells(cells)
    book.save(out)
    check(opened(out.getvalue()), labels=labels)


@pytest.mark.parametrize("id_place", [0, 1])
def test_a_sample_sheet_keeps_a_header_that_shares_headings_with_the_table(id_place):
    main = with_column(table(labels=None), "Sex", ["F", "M"], at=1 - id_place)
    check(opened(main, with_column(sheet(), "Sex", ["F", "M"], at=1)))
