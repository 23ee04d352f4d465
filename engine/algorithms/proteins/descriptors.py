"""Numbers that describe a protein, and a pair of proteins, from sequences or PSI-BLAST PSSMs."""

from collections.abc import Sequence

import numpy as np

from ... import progress
from ...cache import cached

RESIDUES = "ARNDCQEGHILKMFPSTWYV"  # PSI-BLAST's column order
GROUPS = ("AGV", "ILFP", "YMTS", "HNQW", "RK", "DE", "C")  # by dipole and side-chain volume
SEGMENTS = ("first third", "middle third", "last third")
END = 30  # residues at either end, where targeting signals lie
LAGS = range(1, 11)

Protein = str | np.ndarray  # a sequence, or a PSSM of residues by 20 log-odds scores

_IN_GROUP = np.array([[residue in group for group in GROUPS] for residue in RESIDUES], dtype=float)
_ONE_HOT = np.full((256, 20), 1 / 20)  # X and other unusual letters could be any residue
_ONE_HOT[list(RESIDUES.encode())] = np.eye(20)

_PROPERTIES = {
    "hydropathy": "1.8 -4.5 -3.5 -3.5 2.5 -3.5 -3.5 -0.4 -3.2 4.5 3.8 -3.9 1.9 2.8 -1.6 -0.8 -0.7 -0.9 -1.3 4.2",
    "mass": "71 156 114 115 103 128 129 57 137 113 113 128 131 147 97 87 101 186 163 99",
    "charge": "0 1 0 -1 0 0 -1 0 0 0 0 1 0 0 0 0 0 0 0 0",
}  # hydropathy is Kyte and Doolittle's
_SCALES = np.array([values.split() for values in _PROPERTIES.values()], dtype=float).T
_SCALES /= _SCALES.std(axis=0)

DESCRIPTORS = (
    *(f"share of {residue}" for residue in RESIDUES),
    *(f"share of {residue} in {end} {END} residues" for end in ("first", "last") for residue in RESIDUES),
    *(f"share of {group} in {segment}" for segment in SEGMENTS for group in GROUPS),
    *(f"{first} {where} {second}" for where in ("just before", "two before") for first in GROUPS for second in GROUPS),
    *(f"{name} covariance {lag} apart" for lag in LAGS for name in _PROPERTIES),
    "log length",
)


def pair_names(descriptors: Sequence[str]) -> tuple[str, ...]:
    return tuple(f"{name} ({end} of the two)" for end in ("lower", "higher") for name in descriptors)


PAIR_FEATURES = pair_names(DESCRIPTORS)


def _describe(protein: Protein) -> np.ndarray:
    if isinstance(protein, str):
        profile = _ONE_HOT[np.frombuffer(protein.encode("ascii", "replace"), np.uint8)]
    else:
        profile = 1 / (1 + np.exp(-protein))
        profile /= profile.sum(axis=1, keepdims=True)  # rows sum to 1, as one-hot rows do
    groups = profile @ _IN_GROUP
    properties = profile @ _SCALES
    properties -= properties.mean(axis=0)
    length = len(profile)
    return np.concatenate(
        [
            *(part.mean(axis=0) for part in (profile, profile[:END], profile[-END:])),
            *(part.sum(axis=0) / max(len(part), 1) for part in np.array_split(groups, len(SEGMENTS))),
            *((groups[:-lag].T @ groups[lag:]).ravel() / length for lag in (1, 2)),
            *(np.einsum("ij,ij->j", properties[:-lag], properties[lag:]) / length for lag in LAGS),
            [np.log(length)],
        ]
    )


@cached
def describe(proteins: Sequence[Protein]) -> np.ndarray:
    """One row of `DESCRIPTORS` per protein."""
    rows = np.empty((len(proteins), len(DESCRIPTORS)))
    for index, protein in enumerate(proteins):
        progress.step()
        rows[index] = _describe(protein)
    return rows


def pair_features(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """`PAIR_FEATURES` from the two proteins' descriptors. Swapping the two changes nothing."""
    return np.hstack([np.minimum(first, second), np.maximum(first, second)])
