"""Families of proteins: those that a chain of homologues connects."""

import itertools
import math
import re
from collections.abc import Sequence

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from ... import progress
from ...cache import cached
from ...errors import extra
from . import seeds
from .descriptors import RESIDUES

COVERAGE = 0.8  # the share of the shorter sequence that the alignment of two homologues must span
E_VALUE = 1e-3
SCORE_PER_MATCH = 1.5  # per identical residue asked for. True homologues score 2 or more; less is not aligned.
LONGEST = 4000  # residues that are aligned; the aligner's memory grows with the product of two lengths
LAMBDA, K = 0.267, 0.041  # Karlin and Altschul's constants for BLOSUM62 with BLAST's gap costs


@cached
def families(sequences: Sequence[str], identity: float) -> np.ndarray:
    """A number per sequence, equal within a family. The order of the sequences does not matter."""
    distinct = sorted(set(sequences), key=lambda sequence: (len(sequence), sequence))
    search, joined = Alignments(distinct, identity), DisjointSet(range(len(distinct)))
    with progress.part(0, 2):
        pairs = search.candidates()
    with progress.part(1, 2):
        for shorter, listed in itertools.groupby(pairs.tolist(), key=lambda pair: pair[0]):
            progress.step(shorter / len(distinct))
            apart = [longer for _, longer in listed if not joined.connected(shorter, longer)]
            for longer in search.significant(shorter, apart):
                if not joined.connected(shorter, longer) and search.homologous(shorter, longer):
                    joined.merge(shorter, longer)
    roots = np.unique([joined[number] for number in range(len(distinct))], return_inverse=True)[1]
    family = dict(zip(distinct, roots, strict=True))
    return np.array([family[sequence] for sequence in sequences], dtype=int)


class Alignments:
    """Smith-Waterman alignments among some sequences, which go by their numbers."""

    def __init__(self, sequences: Sequence[str], identity: float) -> None:
        with extra("homology", "Finding homologues"):
            import pyopal
        self.sequences = [re.sub(f"[^{RESIDUES}]", "X", sequence[:LONGEST]) for sequence in sequences]
        self.identity, self.residues = identity, sum(map(len, self.sequences))
        self.aligner = pyopal.Aligner("BLOSUM62", gap_open=12, gap_extend=1)  # BLAST's 11 + 1 per residue
        self.database = pyopal.Database(self.sequences)

    def candidates(self) -> np.ndarray:
        matrix = self.aligner.scoring_matrix
        return seeds.candidates(self.sequences, matrix.alphabet, np.array(matrix))

    def significant(self, shorter: int, others: list[int]) -> list[int]:
        """Those that score too high for chance, best first. Scores alone are much quicker than alignments."""
        query = self.sequences[shorter]
        hits = self.aligner.align(query, self.database.extract(others), algorithm="sw") if others else []
        least = math.log(K * len(query) * self.residues / E_VALUE) / LAMBDA  # from E = K m n exp(-λ S)
        least = max(least, SCORE_PER_MATCH * self.identity * len(query))
        return [others[hit.target_index] for hit in sorted(hits, key=lambda hit: -hit.score) if hit.score >= least]

    def homologous(self, shorter: int, longer: int) -> bool:
        query = self.sequences[shorter]
        (hit,) = self.aligner.align(query, self.database.extract([longer]), mode="full", algorithm="sw")
        spanned, columns = hit.query_end + 1 - hit.query_start, hit.alignment
        return spanned >= COVERAGE * len(query) and columns.count("M") >= self.identity * len(columns)
