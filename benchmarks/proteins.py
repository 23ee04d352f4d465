"""The figures in docs/proteins.md: `python -m benchmarks.proteins [speed] [scores] [families]`.

The first `scores` embeds two million residues, which takes about ten minutes on one core.
"""

import os
import time
from collections.abc import Callable
from typing import Any

import numpy as np

from engine import Experiment, load, run
from engine.algorithms.proteins import embeddings, homology
from engine.data.proteins.families import sequences_of
from engine.data.proteins.protein_set import IDENTITY

from .measuring import hardware, names_asked, table, write_section

CASES = {
    "`hpylori`, SSRVM, `--split unseen`": ("hpylori", Experiment("ssrvm", split="unseen", repeats=10), "auc"),
    "`deeploc`, consensus, 10 labels per class, `--split unseen`": (
        "deeploc",
        Experiment("consensus", split="unseen", labels_per_class=10, repeats=10),
        "macro_f1",
    ),
}


def _sequences(key: str) -> list[str]:
    return sorted(set(sequences_of(load(key)).values()), key=lambda sequence: (len(sequence), sequence))


def _seconds(work: Callable[[], Any]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def speed() -> str:
    import torch
    from transformers import AutoTokenizer, EsmModel

    tokenizer, model = AutoTokenizer.from_pretrained(embeddings.DEFAULT), EsmModel.from_pretrained(embeddings.DEFAULT)
    found = embeddings.find_model()
    sequences = [sequence for sequence in _sequences("hpylori")[::70] if len(sequence) <= embeddings.WINDOW]

    @torch.inference_mode()
    def loop() -> list[np.ndarray]:
        states = (model(**tokenizer(sequence, return_tensors="pt")).last_hidden_state for sequence in sequences)
        return [state[0, 1:-1].mean(dim=0).numpy() for state in states]

    def ours() -> list[np.ndarray]:
        return [row for batch in embeddings.compute(sequences, found) for row in batch.values()]

    difference, residues, rows = np.abs(np.subtract(loop(), ours())).max(), sum(map(len, sequences)), []
    for threads in sorted({1, os.cpu_count() or 1}):
        torch.set_num_threads(threads)
        plain, batched = np.min([[_seconds(loop), _seconds(ours)] for _ in range(3)], axis=0)
        rows.append([threads, f"{residues / plain:,.0f}", f"{residues / batched:,.0f}", f"{plain / batched:.2f}"])
    return (
        table(["threads", "a plain loop, residues/s", "Halflabel, residues/s", "ratio"], rows)
        + f"\n\nEvery 70th protein of `hpylori` by length, {residues:,} residues, best of three. The largest gap "
        f"between the two embeddings is {difference:.0e}. {hardware('torch', 'transformers')}"
    )


def scores() -> str:
    rows = []
    for title, (key, experiment, metric) in CASES.items():
        cells = [title, {"auc": "AUC", "macro_f1": "macro-F1"}[metric]]
        for descriptors in ("composition", "esm"):
            result = run(load(key, descriptors=descriptors), experiment, detailed=False, only=[])
            values = result.per_split("method", metric)
            cells.append(f"{values.mean():.3f} ± {values.std():.3f}")
        rows.append(cells)
    return table(["mean ± sd over ten draws", "metric", "composition", "esm"], rows)


def families() -> str:
    """Against every alignment of a sample of the proteins with all longer ones."""
    rows = []
    for key, every in (("hpylori", 2), ("deeploc", 16)):
        sequences, start = _sequences(key), time.process_time()
        family = homology.families(sequences, IDENTITY)
        seconds, search = time.process_time() - start, homology.Alignments(sequences, IDENTITY)
        joined = [
            family[shorter] == family[longer]
            for shorter in range(0, len(sequences), every)
            for longer in search.significant(shorter, list(range(shorter + 1, len(sequences))))
            if search.homologous(shorter, longer)
        ]
        counts = [f"{number:,}" for number in (len(sequences), search.residues, family.max() + 1)]
        rows.append([f"`{key}`", *counts, f"{seconds:.0f}", f"{sum(joined)} of {len(joined)}"])
    return table(["data", "sequences", "residues", "families", "seconds on one core", "homologous pairs joined"], rows)


SECTIONS = {"speed": speed, "scores": scores, "families": families}

if __name__ == "__main__":
    for name in names_asked(__doc__, SECTIONS, "section") or SECTIONS:
        print(text := SECTIONS[name]())
        if name != "scores":  # those change with the methods, so they are only printed
            write_section("proteins.md", name, text)
