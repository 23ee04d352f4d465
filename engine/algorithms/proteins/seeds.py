"""Which pairs of sequences are worth aligning: those that share a word and resemble each other around it.

Aligning all pairs of 3,000 proteins takes minutes. This is the seed-and-extend filter of BLAST and DIAMOND.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ... import progress

ALIKE = ("LVIM", "C", "A", "G", "ST", "P", "FYW", "EDNQ", "KR", "H")  # Murphy, Wallqvist and Levy's ten letters
# A word is the letters at these distances from its start.
PATTERNS = ((0, 1, 3, 4, 7, 8, 10, 11), (0, 2, 3, 5, 6, 9, 11, 12), (0, 1, 2, 4, 5, 8, 9, 10))
NEIGHBOURS = 16  # a word's place is compared with this many others, so that the work grows only linearly
NEAR, FAR = 8, 48  # residues on either side of a word that the first and the second test look at
NEAR_SCORE, FAR_SCORE = 22, 55  # the BLOSUM62 scores that pass them
MIDDLE = 4  # from a word's start
BLOCK = 2**16
_BETWEEN = "*"


def candidates(sequences: Sequence[str], alphabet: str, scores: np.ndarray) -> np.ndarray:
    """Rows of two sequences' numbers, the lower first. `scores` is the substitution matrix over `alphabet`."""
    gap = _BETWEEN * 2 * FAR
    text = np.frombuffer((gap + gap.join(sequences) + gap).encode(), np.uint8)
    owner = np.repeat(np.arange(len(sequences), dtype=np.int32), [len(gap) + len(s) for s in sequences])
    table = np.full((256, 256), -4, np.int8)
    letters = list(alphabet.encode())
    table[np.ix_(letters, letters)] = scores
    table[ord(_BETWEEN)] = table[:, ord(_BETWEEN)] = -1

    found = [np.empty(0, int)]
    for number, pattern in enumerate(PATTERNS):
        with progress.part(number, len(PATTERNS)):
            for first, second in _similar_places(text, pattern, table.ravel()):
                found.append(np.unique(owner[first].astype(int) * len(sequences) + owner[second]))
    pairs = np.column_stack(np.divmod(np.unique(np.concatenate(found)), len(sequences)))
    return pairs[pairs[:, 0] != pairs[:, 1]]


def _words(text: np.ndarray, pattern: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
    """The places in `text` where a word starts, and its number, sorted by word and then by place."""
    reduced = np.full(256, -1, np.int8)
    for number, residues in enumerate(ALIKE):
        reduced[list(residues.encode())] = number
    letters = reduced[text]
    places = np.flatnonzero(letters >= 0)
    # Two random letters are alike about once in 7.5. Words are as long as leaves each about 8 places by chance.
    length = max(round(math.log(max(len(places), 1) / 8, 7.5)), 3)
    words = np.zeros(len(places), np.int32)
    for distance in pattern[:length]:
        following = letters[places + distance]
        places, words = places[following >= 0], (words * len(ALIKE) + following)[following >= 0]
    order = np.argsort(words, kind="stable")
    return places[order], words[order]


def _similar_places(text: np.ndarray, pattern: Sequence[int], table: np.ndarray) -> Iterator[tuple[np.ndarray, ...]]:
    places, words = _words(text, pattern)
    middles = places + MIDDLE
    near, far = (sliding_window_view(text, 2 * reach) for reach in (NEAR, FAR))
    for start in range(0, len(places), BLOCK):
        progress.step(start / len(places))
        block = slice(start, start + BLOCK + NEIGHBOURS)
        word, middle = words[block], middles[block]
        around = near[middle - NEAR]
        for step in range(1, NEIGHBOURS + 1):
            same = np.flatnonzero(word[step:] == word[:-step])
            same = same[_scores(around[same], around[same + step], table).sum(axis=1, dtype=np.int16) >= NEAR_SCORE]
            first, second = far[middle[same] - FAR], far[middle[same + step] - FAR]
            score = _best_stretch(_scores(first, second, table))
            kept = np.flatnonzero(score >= FAR_SCORE)
            # Repeats and runs of one residue score as well against the mirror image, and homologues do not.
            mirrored = _best_stretch(_scores(first[kept], second[kept, ::-1], table))
            same = same[kept[score[kept] >= mirrored + FAR_SCORE // 2]]
            yield middle[same] - MIDDLE, middle[same + step] - MIDDLE


def _scores(first: np.ndarray, second: np.ndarray, table: np.ndarray) -> np.ndarray:
    return table.take(first.astype(np.uint16) << 8 | second)


def _best_stretch(scores: np.ndarray) -> np.ndarray:
    """For each row, the highest sum of a stretch that reaches its middle."""
    left, right = scores[:, FAR - 1 :: -1], scores[:, FAR:]
    return left.cumsum(axis=1, dtype=np.int16).max(axis=1) + right.cumsum(axis=1, dtype=np.int16).max(axis=1)
