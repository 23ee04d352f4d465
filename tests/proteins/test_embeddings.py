import json
import shutil
import sqlite3
import sys
from contextlib import closing

import numpy as np
import pytest

from engine import Cancelled, Experiment, HalflabelError, SavedRun, load_like, open_runs, progress, run
from engine.algorithms.proteins import embedding_cache, embeddings
from engine.algorithms.proteins.descriptors import DESCRIPTORS
from engine.cli import main
from engine.storage.run_file import pack

from ..data.study import as_bytes, opened, refusal, said
from ..data.test_pairs import FASTA, LISTED
from .planted import fasta, planted, protein

ROWS = planted(6, 2)
FILE = fasta(ROWS)


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(embedding_cache, "path", lambda: tmp_path / "cache" / "embeddings.sqlite")


class Counting:
    """Stands in for the network: a residue's vector says whether it is A, and whether it is W."""

    def __init__(self, folder):
        self.folder, self.seen = str(folder), []

    def sums(self, sequences):
        self.seen += sequences
        return np.array([[sequence.count("A"), sequence.count("W")] for sequence in sequences], np.float32)


@pytest.fixture
def network(tmp_path, monkeypatch):
    (folder := tmp_path / "model").mkdir()
    for name in embeddings.FILES:
        (folder / name).write_text(
            json.dumps({"model_type": "esm", "position_embedding_type": "rotary", "hidden_size": 2})
        )
    counting = Counting(folder)
    monkeypatch.setattr(embeddings, "_network", lambda _: counting)
    return counting


def shares(sequences):
    return [[sequence.count(residue) / len(sequence) for residue in "AW"] for sequence in sequences]


def test_opening_the_same_file_again_embeds_nothing(network):
    first = opened(FILE, model=network.folder)
    np.testing.assert_allclose(first.X, shares(row[2] for row in ROWS), rtol=1e-6)
    assert network.seen == sorted((row[2] for row in ROWS), key=len)
    network.seen.clear()
    assert opened(FILE, descriptors="esm", model=network.folder).fingerprint == first.fingerprint
    assert network.seen == []
    stored = embedding_cache.path().read_bytes()
    assert ROWS[0][2][:20].encode() not in stored and ROWS[0][0].encode() not in stored


def test_both_puts_the_embedding_after_the_composition_and_embeds_only_paired_proteins(network):
    data = opened(LISTED, FASTA + FILE, descriptors="both", model=network.folder)
    assert len(network.seen) == 12 and data.feature_names[-1] == "ESM 2 (higher of the two)"
    np.testing.assert_array_equal(data.X[:, : len(DESCRIPTORS)], opened(LISTED, FASTA).X[:, : len(DESCRIPTORS)])


@pytest.mark.parametrize(("length", "sizes"), [(1022, [1022]), (1023, [511, 512]), (3000, [1000] * 3)])
def test_a_long_protein_goes_in_equal_windows_and_every_residue_counts(network, length, sizes):
    long = "A" * (length - 10) + "W" * 10
    data = opened(f"{FILE}>long a\n{long}\n", model=network.folder)
    assert list(map(len, network.seen[len(ROWS) :])) == sizes
    np.testing.assert_allclose(data.X[-1:], shares([long]), rtol=1e-6)
    assert ("equal stretches" in said(data)) == (length > 1022)


def test_a_cancel_keeps_what_is_done(network):
    def stop_midway(done):
        if network.seen and done < 1:
            raise Cancelled

    with pytest.raises(Cancelled), progress.watching(stop_midway):
        opened(FILE, model=network.folder)
    assert 0 < len(network.seen) < len(ROWS)
    opened(FILE, model=network.folder)
    assert len(network.seen) == len(ROWS)


def test_the_revision_is_recorded_and_new_proteins_get_the_same_model(network, tmp_path):
    data, new = opened(FILE, model=network.folder), ("new.fa", as_bytes(FASTA))
    (saved,) = open_runs(pack([SavedRun(run(data, Experiment("dawha", repeats=1), detailed=False), dataset=data)]))
    revision = embeddings.find_model(network.folder).revision
    assert revision in saved.result.versions["esm"] and revision in said(saved.dataset)
    np.testing.assert_array_equal(load_like(saved.dataset, new).X, opened(FASTA, model=network.folder).X)
    (tmp_path / "model" / "model.safetensors").write_text("other weights")
    with pytest.raises(HalflabelError, match="has changed"):
        load_like(saved.dataset, new)
    network.seen.clear()
    opened(FILE, model=network.folder)
    assert len(network.seen) == len(ROWS)


def test_a_damaged_cache_is_named_and_can_be_cleared(network, capsys):
    expected = opened(FILE, model=network.folder).fingerprint
    with closing(sqlite3.connect(embedding_cache.path())) as database, database:
        database.execute("UPDATE embeddings SET vector = zeroblob(8)")
    assert opened(FILE, model=network.folder).fingerprint == expected
    embedding_cache.path().write_bytes(b"damaged" * 100_000)
    assert "halflabel cache --clear" in refusal(FILE, model=network.folder)
    assert opened(FILE).feature_names == DESCRIPTORS
    assert main(["cache"]) == 0 and "0.7 MB" in capsys.readouterr().out
    assert main(["cache", "--clear"]) == 0 and embedding_cache.size() == 0
    assert opened(FILE, model=network.folder).fingerprint == expected


def test_without_the_extra_the_message_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "huggingface_hub", None)
    assert 'pip install ".[esm]"' in refusal(FILE, descriptors="esm")
    assert opened(FILE).feature_names == DESCRIPTORS


def test_without_a_network_the_message_says_what_to_do(monkeypatch, tmp_path):
    constants = pytest.importorskip("huggingface_hub.constants")
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    message = refusal(FILE, descriptors="esm")
    assert "could not be downloaded" in message and "Composition, the default, needs no model" in message
    assert "no model or folder called" in refusal(FILE, model=str(tmp_path / "nowhere"))


def test_a_folder_of_something_else_is_refused(network, tmp_path):
    assert "should hold an ESM-2 model's" in refusal(FILE, model=str(tmp_path))
    (tmp_path / "model" / "config.json").write_text('{"model_type": "bert", "hidden_size": 8}')
    assert "not an ESM-2 model" in refusal(FILE, model=network.folder)


@pytest.mark.esm_model
@pytest.mark.parametrize("batch", [1, 100, 1024])
def test_embeddings_equal_those_of_transformers_whatever_the_batch(batch, monkeypatch, rng):
    import torch
    from transformers import AutoTokenizer, EsmModel

    sequences = [*(protein(rng, length) for length in (90, 12, 31, 200, 12)), "M", "MXBZJUOA"]
    tokenizer = AutoTokenizer.from_pretrained(embeddings.DEFAULT)
    model = EsmModel.from_pretrained(embeddings.DEFAULT).eval()
    with torch.no_grad():
        expected = [model(**tokenizer(s, return_tensors="pt")).last_hidden_state[0, 1:-1].mean(0) for s in sequences]
    monkeypatch.setattr(embeddings, "BATCH", batch)
    found = embeddings.embed(sequences, embeddings.find_model("8m"))
    np.testing.assert_allclose(found, torch.stack(expected).numpy(), atol=1e-4, rtol=0)


@pytest.mark.esm_model
def test_a_local_copy_gives_the_same_and_a_cut_one_a_message(tmp_path):
    folder = shutil.copytree(embeddings.find_model().folder, tmp_path / "copy")
    np.testing.assert_array_equal(opened(FASTA, model=str(folder)).X, opened(FASTA, descriptors="esm").X)
    (folder / "model.safetensors").write_bytes((folder / "model.safetensors").read_bytes()[:100_000])
    assert "is damaged" in refusal(FASTA, model=str(folder))
