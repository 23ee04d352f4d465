"""Small made-up files that show how to lay out each kind of data. Each opens and runs as it is."""

import io
import zipfile
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from ..algorithms.proteins.descriptors import RESIDUES

Template = tuple[str, bytes]  # a file's name and content

_GENES = ("geneA", "geneB", "geneC", "geneD", "geneE", "geneF")
_SAMPLES = tuple(f"S{number:02d}" for number in range(1, 41))
_SICK = np.arange(len(_SAMPLES)) % 2
_LABELS = tuple("" if row % 5 == 4 else ("healthy", "tumour")[sick] for row, sick in enumerate(_SICK))


def _csv(header: Sequence[str], rows: Iterable[Iterable[object]]) -> bytes:
    return "".join(",".join(map(str, row)) + "\n" for row in (header, *rows)).encode()


def _zip(name: str, files: dict[str, bytes]) -> Template:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for member, data in files.items():
            archive.writestr(zipfile.ZipInfo(member), data)
    return name, packed.getvalue()


def _values(raised: np.ndarray) -> np.ndarray:
    """A row of measurements for each row of `raised`, whose columns say which of the first genes are high."""
    values = np.random.default_rng(0).normal(6, 1, (len(raised), len(_GENES)))
    values[:, : raised.shape[1]] += 3 * raised
    return values.round(2)


def _classes() -> Template:
    rows = zip(_SAMPLES, _LABELS, *_values(_SICK[:, None]).T, strict=True)
    return "classes.csv", _csv(["sample", "label", *_GENES], rows)


def _matrix() -> Template:
    matrix = _csv(["gene", *_SAMPLES], zip(_GENES, *_values(_SICK[:, None]), strict=True))
    sheet = _csv(["sample", "label"], zip(_SAMPLES, _LABELS, strict=True))
    return _zip("matrix-and-sample-sheet.zip", {"expression.csv": matrix, "samples.csv": sheet})


def _multilabel() -> Template:
    random = np.random.default_rng(1)
    has = random.integers(2, size=(len(_SAMPLES), 3))
    cells = np.where(random.random(has.shape) < 0.15, "", has.astype(str))
    header = ["sample", "label:growth", "label:repair", "label:transport", *_GENES]
    return "multi-label.csv", _csv(header, zip(_SAMPLES, *cells.T, *_values(has).T, strict=True))


def _bags() -> Template:
    bag = np.repeat(np.arange(len(_SAMPLES)), 3)
    values = _values((_SICK[bag] * (np.arange(len(bag)) % 3 == 0))[:, None])  # one instance gives a bag away
    rows = ((_SAMPLES[number], _LABELS[number], *row) for number, row in zip(bag, values, strict=True))
    return "bags.csv", _csv(["bag", "label", *_GENES], rows)


def _pairs() -> Template:
    random = np.random.default_rng(0)
    letters = (list(RESIDUES + "DE" * 6), list(RESIDUES + "KR" * 6))  # acidic proteins bind basic ones
    fasta = "".join(f">P{n:02d}\n{''.join(random.choice(letters[n % 2], 60))}\n" for n in range(20))
    pairs = [(a, (a + step) % 20, step % 2) for a in range(20) for step in (1, 2, 3, 4)]
    rows = ((f"P{a:02d}", f"P{b:02d}", "" if (a + b) % 7 == 0 else binds) for a, b, binds in pairs)
    listed = _csv(["protein_a", "protein_b", "interacts"], rows)
    return _zip("pairs-and-sequences.zip", {"pairs.csv": listed, "proteins.fasta": fasta.encode()})


TEMPLATES: dict[str, Callable[[], Template]] = {
    "One class per sample": _classes,
    "Gene matrix and sample sheet": _matrix,
    "Several labels per sample": _multilabel,
    "Bags of instances": _bags,
    "Protein pairs and FASTA": _pairs,
}
