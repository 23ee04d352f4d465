"""FCS and BIOM, and damage to any binary format."""

import random
import sys

import numpy as np
import pytest

from engine import HalflabelError

from ..study import COUNTS, GENES, IDS, KNOWN, check, labels_of, opened, refusal, said, sheet, zipped
from .saved import ENSEMBL, SPARSE, biom, fcs, frame, h5ad, r_frame, rds, tenx_h5

GATES = ("gates.csv", "".join(f'"{label}"\n' for label in KNOWN))


def test_events_take_their_labels_by_order_only_when_asked():
    assert "--join order" in refusal(fcs(), GATES)
    data = opened(fcs(), GATES, join="order")
    check(data, None, KNOWN, values=COUNTS)
    assert "Time" in data.annotations and "arcsinh" in said(data)
    assert opened(fcs(), keep="Time").feature_names == ("Time", *GENES)
    assert "23" in refusal(fcs(COUNTS[1:]), GATES, join="order")


def test_channels_are_named_by_their_markers():
    assert opened(fcs(COUNTS[:, :4], ["CD4", " ", "dump", "dump"])).feature_names == (
        "CD4",
        "FL2",
        "dump (FL3)",
        "dump (FL4)",
    )


def test_spillover_is_undone_unless_the_values_are_to_be_kept():
    true = COUNTS[:, :2].astype(float)
    measured = np.column_stack([true[:, 0] + 0.5 * true[:, 1], true[:, 1] + 0.25 * true[:, 0]])
    content = fcs(measured, GENES[:2], spillover="2,FL2,FL1,1,0.5,0.25,1")
    stored = opened(content, transform="none")
    np.testing.assert_array_equal(stored.X, measured)
    assert any("--layer compensated" in note for note in stored.cautions)
    np.testing.assert_allclose(opened(content, layer="compensated", transform="none").X, true, atol=1e-9)
    np.testing.assert_allclose(opened(content).X, np.arcsinh(true / 5), atol=1e-6)


def test_several_fcs_files_follow_each_other():
    files = ("t.fcs", fcs(COUNTS[:10])), ("b.fcs", fcs(COUNTS[10:, ::-1], GENES[::-1]))
    check(opened(*files, target="file"), None, ["t.fcs"] * 10 + ["b.fcs"] * 14, values=COUNTS)
    bags = opened(*files, [["file", "label"], ["b.fcs", "ill"], ["t.fcs", "well"]], bag="file")
    assert (bags.ids, labels_of(bags)) == (("t.fcs", "b.fcs"), ["well", "ill"])
    assert "differ in their channels: ESR1" in refusal(fcs(), fcs(COUNTS[:, :-1], GENES[:-1]))


@pytest.mark.parametrize("version", [1, 2])
def test_biom_with_its_own_labels_or_a_sheet(version):
    data = opened(biom(version))
    check(data, genes=ENSEMBL, values=SPARSE)
    assert data.symbols == tuple(f"g__{gene}" for gene in GENES) and "centred log-ratios" in said(data)
    check(opened(biom(version), sheet(labels=KNOWN), target="condition"), IDS, KNOWN, ENSEMBL, SPARSE)


def test_a_qiime_artifact():
    members = {"1f/metadata.yaml": "uuid: 1f", "1f/provenance/VERSION": "2", "1f/data/feature-table.biom": biom()}
    check(opened(("table.qza", zipped(members))), genes=ENSEMBL, values=SPARSE)


@pytest.mark.parametrize(("make", "module", "extra"), [(fcs, "flowio", "fcs"), (biom, "biom", "biom")])
def test_a_missing_extra_is_named(make, module, extra, monkeypatch):
    content = make()
    monkeypatch.setitem(sys.modules, module, None)
    assert f'pip install ".[{extra}]"' in refusal(content)


WHOLE = {
    "fcs": fcs,
    "biom": biom,
    "json.biom": lambda: biom(1),
    "h5ad": h5ad,
    "h5": tenx_h5,
    "rds": lambda: rds(r_frame(frame())),
    "parquet": lambda: frame().to_parquet(),
}


@pytest.mark.parametrize("ending", WHOLE)
def test_a_cut_file_is_refused(ending):
    whole = WHOLE[ending]()
    for share in (0.01, 0.3, 0.7, 0.99):
        assert "cut off" in refusal((f"cut.{ending}", whole[: int(share * len(whole))]))


@pytest.mark.parametrize("ending", ["fcs", "json.biom", "rds", "parquet"])
def test_changed_bytes_give_only_our_error(ending):
    whole, rng, refused = WHOLE[ending](), random.Random(0), 0
    for _ in range(40):
        damaged = bytearray(whole)
        damaged[rng.randrange(len(whole))] = rng.randrange(256)
        try:
            opened((f"file.{ending}", bytes(damaged)))
        except HalflabelError:
            refused += 1
    assert refused
