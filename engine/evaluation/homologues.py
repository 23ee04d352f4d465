"""What a split does about homologues: a close one across it is the leak that reviewers look for."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from ..data.dataset import Dataset
from ..data.proteins import families
from ..errors import Message
from .splits import given, unseen
from .splits.split import Split
from .trial import Trial

MOST_RESIDUES = 3_000_000  # that are aligned only for a note on pairs, which takes about a minute
WORRYING = 0.1  # of the test proteins
FLATTERED = Message("Many test proteins have a homologue in training, which flatters every model.", key="homologues")
UNALIGNED = 'Homologues were not looked for. Add the aligner in Halflabel\'s folder with: pip install ".[homology]"'


def notes(dataset: Dataset, split: Split, trials: Sequence[Trial]) -> Iterator[str]:
    if split is unseen.SPLIT and dataset.pairs is not None:
        yield "Test pairs share no protein with training pairs; pairs with one protein on each side are left out."
    if not families.has_sequences(dataset):
        return
    if not families.can_align(dataset):
        yield UNALIGNED
    elif split is unseen.SPLIT or (dataset.pairs is None and split is not given.SPLIT):
        yield f"Homologues were kept on one side of every split, at {families.criterion(dataset)}."
    elif dataset.pairs is not None and "identity" not in dataset.roles and _residues(dataset) > MOST_RESIDUES:
        yield "Homologues were not looked for among so many sequences. A test on unseen proteins keeps them apart."
    else:
        names, family = families.protein_names(dataset), families.family_numbers(dataset)
        share = np.mean([share_with_homologue(names, family, trial) for trial in trials])
        yield f"{share:.0%} of the test proteins have a homologue in training, at {families.criterion(dataset)}."
        if share >= WORRYING and dataset.pairs is None:  # pairs are told that they share the proteins themselves
            yield FLATTERED


def _residues(dataset: Dataset) -> int:
    return sum(map(len, families.sequences_of(dataset).values()))


def share_with_homologue(names: np.ndarray, family: np.ndarray, trial: Trial) -> float:
    """Of the test proteins, those whose family has another member among the labelled training samples."""
    taught = trial.train[~np.isnan(trial.Y).all(axis=1)]
    family_of = dict(zip(names.ravel().tolist(), family.ravel().tolist(), strict=True))
    known, tested = (set(names[rows].ravel().tolist()) for rows in (taught, trial.test))
    members = Counter(family_of[name] for name in known)
    related = [name for name in tested if members[family_of[name]] > (1 if name in known else 0)]
    return len(related) / max(len(tested), 1)
