import numpy as np

from engine.algorithms.proteins.descriptors import RESIDUES

LETTERS = np.array(list(RESIDUES))


def protein(rng, length=150):
    return "".join(rng.choice(LETTERS, length))


def mutated(rng, sequence, kept):
    """Exactly the share `kept` of its residues stays."""
    numbers = np.array([RESIDUES.index(residue) for residue in sequence])
    places = rng.permutation(len(numbers))[round(kept * len(numbers)) :]
    numbers[places] = (numbers[places] + rng.integers(1, 20, len(places))) % 20
    return "".join(LETTERS[numbers])


def planted(families=60, members=6, kept=0.7, seed=0):
    """Name, class and sequence. Two members share about kept² of their residues; a family's class is random."""
    rng = np.random.default_rng(seed)
    classes = rng.permutation(families) % 2
    founders = [protein(rng, rng.integers(120, 260)) for _ in range(families)]
    return [
        (f"F{family}M{member}x", "ab"[classes[family]], mutated(rng, founder, kept))
        for family, founder in enumerate(founders)
        for member in range(members)
    ]


def fasta(rows, header="{0} {1}"):
    return "".join(f">{header.format(*row)}\n{row[-1]}\n" for row in rows)
