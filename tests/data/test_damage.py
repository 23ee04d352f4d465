"""Damaged, foreign and oversized files give the product's own error, and nothing else."""

import gzip
import io
import random
import struct
from contextlib import suppress

import numpy as np
import openpyxl
import pytest
from scipy import sparse

from engine import HalflabelError, load
from engine.catalogue.templates import TEMPLATES
from engine.data.cells import numbers
from engine.data.formats import files

from .study import VALUES, as_bytes, matrix, opened, refusal, sheet, table, text, transposed, workbook, zipped
from .test_formats import DENSE, FLAGS, arff, cls, gct, geo, h5ad, mat
from .test_labels import GAPPY, LONG, flags
from .test_pairs import FASTA, LISTED, NAMES, SEQUENCES, WAYS, pssm

WHOLE = {
    "table": [table()],
    "tiny table": [[row[:4] for row in table()[:4]]],
    "label row": [text(transposed(table()), ";").replace(".", ",")],
    "matrix and sheet": [matrix(), sheet()],
    "label columns": [flags(GAPPY)],
    "long list": [table(labels=None), LONG],
    "bags": [TEMPLATES["Bags of instances"]()[1]],
    "GEO": [geo()],
    "GEO as a sheet": [geo(empty=True), matrix()],
    "GCT": [gct(), cls()],
    "ARFF": [DENSE],
    "sparse ARFF": [
        arff(["a real", "b {0,1}", "c {0,1}"], ["{0 2,1 1}", "{2 1}", "{0 1.5}"], "'x: -C -2'"),
        '<labels><label name="b"/><label name="c"/></labels>',
    ],
    "relational ARFF": [
        arff(["id {a,b}", "bag relational\n@attribute x real\n@end bag", "class {0,1}"], [r'a,"1\n3",1', 'b,"5",0'])
    ],
    "pairs": [LISTED, FASTA],
    "pairs with sequences": WAYS["sequences beside the names"],
    "PSSM": [LISTED, FASTA, (f"{NAMES[0]}.pssm", pssm(SEQUENCES[NAMES[0]], np.ones((40, 20), int)))],
    "workbook": [workbook(data=table())],
    "MATLAB": [mat(X=VALUES, Y=FLAGS)],
    "gzip": [gzip.compress(as_bytes(table()), mtime=0)],
    "zip": [zipped({"a.csv": matrix(), "b.csv": sheet()})],
}
NOISE = [
    b"",
    b",",
    b"\t",
    b";",
    b"\n",
    b'"',
    b"'",
    b"#",
    b"{",
    b"}",
    b" ",
    b"\0",
    b"\xff",
    b"\x1f",
    b"-",
    b"1e999",
    b"9" * 30,
    "²".encode(),
    b"\n\n",
    b"?",
]


def damaged(data, chance):
    at, lines = chance.randrange(chance.choice([len(data), min(len(data), 80)])), data.split(b"\n")
    line = chance.randrange(len(lines))
    return chance.choice(
        [
            data[:at],
            data[at:],
            data[:at] + chance.choice(NOISE) + data[at + chance.choice([0, 1, 1, 9, 200]) :],
            data.replace(data[at : at + 1], chance.choice(NOISE)),
            b"\n".join(lines[:line] + lines[line + 1 :]),
            b"\n".join(lines[: chance.randrange(5)]),
        ]
    )


def read_damaged(whole, rounds, seed=0):
    """How many of the damaged copies were refused. The others must be consistent."""
    chance, read = random.Random(seed), 0
    for _ in range(rounds):
        given = [file if isinstance(file, tuple) else (f"file{n}", file) for n, file in enumerate(whole)]
        name, content = given.pop(chance.randrange(len(given)))
        with suppress(HalflabelError):
            data = opened((name, damaged(as_bytes(content), chance)), *given)
            assert data.Y.shape == (len(set(data.ids)), len(data.label_names))
            assert data.X.shape[1] == len(set(data.feature_names)) and not np.isinf(data.X).any()
            read += 1
    return rounds - read


@pytest.mark.parametrize("whole", WHOLE.values(), ids=WHOLE)
def test_damage_gives_only_our_error(whole):
    assert opened(*whole).labelled.any()
    assert read_damaged(whole, 60) > 0


def test_a_cut_off_h5ad_is_refused(tmp_path):
    whole = h5ad(tmp_path)
    for size in (5, 500, len(whole) - 9):
        assert "cut off" in refusal(whole[:size])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (" \n\n", "is empty"),
        (table()[:1], "no rows of data"),
        (gzip.compress(b"X\n\0\0\0\3"), "cut off"),
        (b"7z\xbc\xaf\x27\x1c", "Unpack it first"),
        (b"%PDF-1.7", "a document or a picture"),
        ("<!DOCTYPE html><p>1,2", "a web page"),
        ("%%MatrixMarket matrix coordinate\n2 2 1\n1 1 5\n", "Matrix Market"),
        (b"MATLAB 7.3 MAT-file", "-v7"),
        (zipped({"README": "x"}), "holds no table"),
    ],
    ids=lambda value: value if isinstance(value, str) and value.isprintable() else "",
)
def test_what_is_no_table_is_called_by_its_name(content, message):
    assert message in refusal(content)


@pytest.fixture
def no_parsing(monkeypatch):
    monkeypatch.setattr(numbers, "parse", lambda *_: pytest.fail("cells were parsed"))


def test_a_file_past_1_gb_is_refused_unread(tmp_path, monkeypatch):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(10**9 + 1)
    monkeypatch.setattr("pathlib.Path.read_bytes", lambda _: pytest.fail("it was read"))
    with pytest.raises(HalflabelError, match="limit of 1 GB"):
        load(tmp_path / "huge.csv")


def test_a_zip_that_announces_more_than_2_gb_is_refused_unpacked(no_parsing):
    archive = bytearray(zipped({"a.csv": table()}))
    struct.pack_into("<I", archive, archive.index(b"PK\1\2") + 24, 2 * 10**9 + 1)
    assert "limit of 2 GB" in refusal(bytes(archive))


def test_gzip_stops_at_the_limit(monkeypatch):
    monkeypatch.setattr(files, "MAX_UNPACKED", 10**6)
    endless = gzip.compress(b"1,2\n" * 10**6) * 9 + b"damage that is never reached"
    assert "unpacks to more than the limit" in refusal(endless)


def test_sparse_files_past_200_million_cells_are_refused_unparsed(no_parsing):
    wide = arff([f"a{n} real" for n in range(20_000)], ["{}"] * 10_001)
    for content in (wide, mat(X=sparse.csc_array((20_000, 10_001)))):
        assert "200,020,000 cells; the limit is 200,000,000" in refusal(content)


@pytest.mark.parametrize(
    "content",
    [table(), text(table(labels=None), " "), workbook(data=table()), geo(), gct()],
    ids=["CSV", "spaces", "workbook", "GEO", "GCT"],
)
def test_tables_past_the_cell_limit_are_refused_unparsed(content, monkeypatch, no_parsing):
    monkeypatch.setattr(files, "MAX_CELLS", 200)
    assert "cells; the limit is 200." in refusal(content)


def test_a_stray_cell_in_a_sheets_far_corner_is_explained():
    book, out = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"] = book.active["XFD1048576"] = "x"
    book.save(out)
    assert "Delete any stray cell" in refusal(out.getvalue())


def test_a_saved_run_is_sent_to_the_page_that_opens_it():
    assert "is a saved run" in refusal(zipped({"halflabel.json": "{}", "runs/1/members.csv": "split"}))
