"""Protein pairs: A-B and B-A are one pair, negatives can be drawn, and features come from sequences."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...algorithms.proteins import descriptors
from ...errors import HalflabelError, Message
from ..cells.levels import positive_class
from ..cells.names import match, unique
from ..dataset import Dataset
from ..formats.files import check_cells
from ..formats.format import Proteins
from ..receipt import Receipt, count, respellings, some
from ..recipe import Names
from . import features
from .protein_set import Description, ProteinSet


def _ids(pairs: np.ndarray) -> tuple[str, ...]:
    return tuple(unique([f"{a} / {b}" for a, b in pairs]))


def merged(dataset: Dataset, named: bool, receipt: Receipt) -> Dataset:
    """Each pair once, in whichever order it was listed."""
    assert dataset.pairs is not None
    pairs, listings = dataset.pairs, defaultdict(list)
    for row, pair in enumerate(pairs.tolist()):
        listings[frozenset(pair)].append(row)
    Y, conflicts = dataset.Y.copy(), []
    for rows in (rows for rows in listings.values() if len(rows) > 1):
        low, high = np.fmin.reduce(Y[rows]), np.fmax.reduce(Y[rows])
        Y[rows[0]] = np.nan if (low < high).any() else high
        conflicts += [" / ".join(pairs[rows[0]])] if (low < high).any() else []
    if len(listings) < len(pairs):
        kept = ", keeping the first one's features" if dataset.feature_names else ""
        receipt.say(
            f"A-B and B-A are one pair: merged {count(len(pairs) - len(listings), 'repeated listing')}{kept}.", "pairs"
        )
    if conflicts:
        receipt.warn(
            f"Listed more than once with opposite labels, and so counted as unlabelled: {some(conflicts)}.", "pairs"
        )
    dataset = replace(dataset, Y=Y)
    first = [rows[0] for rows in listings.values()]
    return dataset.rows(first) if named else replace(dataset.rows(first), ids=_ids(pairs[first]))


def _with_negatives(dataset: Dataset, receipt: Receipt) -> Dataset:
    """If every labelled pair interacts, adds random pairs of the same proteins as non-interacting."""
    assert dataset.pairs is not None
    positives = dataset.labelled if dataset.label_names else np.ones(dataset.n_samples, dtype=bool)
    if not dataset.label_names and dataset.recipe and dataset.recipe.labels.columns:  # a column that is still blank
        return dataset
    if len(dataset.label_names) > 1 or positive_class(["", *dataset.label_names]) == 0:
        return dataset
    if not (ratio := receipt.choose("negatives", 1)):
        return dataset
    names, codes = np.unique(dataset.pairs, return_inverse=True)
    listed = {(min(a, b), max(a, b)) for a, b in codes.reshape(-1, 2).tolist() if a != b}
    wanted, free = ratio * int(positives.sum()), len(names) * (len(names) - 1) // 2 - len(listed)
    if wanted > free:
        raise HalflabelError(
            f"{dataset.name} lists only interacting pairs, and its proteins form just {free:,} other pairs, too "
            f"few for {wanted:,} random negatives. List negatives yourself, or ask for fewer.",
            flag="--negatives",
        )
    check_cells(f"With its negatives, {dataset.name}", wanted * len(descriptors.PAIR_FEATURES))
    random, drawn = np.random.default_rng(0), dict[tuple[int, int], None]()
    while len(drawn) < wanted:
        candidates = np.sort(random.integers(len(names), size=(2 * wanted, 2))).tolist()
        drawn.update(((a, b), None) for a, b in candidates if a != b and (a, b) not in listed)
    extra = names[np.array(list(drawn)[:wanted])]
    receipt.warn(
        Message(
            f"The list has only interacting pairs, so {wanted:,} random pairs of the same proteins were added as "
            "negatives, with seed 0. Nobody tested them: some may interact, and scores flatter. Ask for 0 to add none.",
            flag="--negatives 0",
        ),
        "labels",
        "negatives",
    )
    Y = np.vstack([np.where(positives[:, None], [1.0, 0.0], np.nan), np.tile([0.0, 1.0], (wanted, 1))])
    groups, batches = dataset.groups, dataset.batches  # a batch of their own would give the negatives away
    return replace(
        dataset,
        Y=Y,
        label_names=("interacts", "random pair"),
        ids=tuple(unique(dataset.ids + _ids(extra))),
        pairs=np.vstack([dataset.pairs, extra]),
        groups=None if groups is None else np.append(groups, groups.max() + 1 + np.arange(wanted)),
        batches=None if batches is None else np.append(batches, random.choice(batches[positives], wanted)),
        annotations={name: cells + ("",) * wanted for name, cells in dataset.annotations.items()},
    )


def _feature_names(dataset: Dataset, given: Proteins, description: Description, first: Dataset | None) -> Names:
    ready = description.descriptors == "given"
    if not first:
        return descriptors.pair_names(given.ready_names if ready else features.names_of(description))
    if given.ready:
        alike = descriptors.pair_names(given.ready_names) == first.feature_names
    else:
        alike = not (ready and given.sequences)
    if not alike:
        raise HalflabelError(f"{dataset.name} describes its proteins otherwise than {first.name}. Give both the same.")
    return first.feature_names


def _describable(
    dataset: Dataset, known: Sequence[str], wanted: str, receipt: Receipt
) -> tuple[Dataset, dict[str, str]]:
    """The pairs of two known proteins, and how the files of proteins spell each name."""
    assert dataset.pairs is not None
    listed = list(dict.fromkeys(dataset.pairs.ravel().tolist()))
    spelled = match(listed, known)
    usable = [row for row, (a, b) in enumerate(dataset.pairs.tolist()) if a in spelled and b in spelled]
    lacking = [name for name in listed if name not in spelled]
    if not usable:
        raise HalflabelError(
            f"No pair in {dataset.name} has both its sequences: it names {some(lacking, 3)}, while there are "
            f"sequences for {some(known, 3) or 'none'}. Add a FASTA file or PSSMs under the same names."
        )
    if lacking:
        left_out = count(dataset.n_samples - len(usable), "pair")
        receipt.say(f"Left out {left_out}, for want of {wanted}: {some(lacking)}.")
    if repairs := respellings(spelled):
        receipt.say(f"Proteins spelled differently were matched one to one: {repairs}.")
    return dataset.rows(usable), spelled


def with_pair_features(dataset: Dataset, given: Proteins, first: Dataset | None, receipt: Receipt) -> Dataset:
    """A second list needs no sequences for the proteins that came with the `first`."""
    description = features.chosen(given, first, receipt)
    names = _feature_names(dataset, given, description, first)
    earlier = first.proteins if first and first.proteins else ProteinSet(description, {})
    changed = {name for name, sequence in given.sequences.items() if earlier.sequences.get(name, sequence) != sequence}
    rows = {name: row for name, row in earlier.rows.items() if name not in changed} | given.ready
    given = replace(given, sequences={**earlier.sequences, **given.sequences})

    wanted = "features" if description.descriptors == "given" else "a sequence"
    dataset, spelled = _describable(dataset, list(given.sequences | rows), wanted, receipt)
    if first is None:
        dataset = _with_negatives(dataset, receipt)
    assert dataset.pairs is not None
    check_cells(f"With its features, {dataset.name}", dataset.n_samples * len(names))
    # A profile is not kept, so it is described now even if no pair needs it yet.
    needed = [*spelled.values(), *given.pssms] if description.from_pssms else spelled.values()
    if new := [name for name in dict.fromkeys(needed) if name not in rows]:
        rows |= dict(zip(new, features.described(new, given, description, receipt), strict=True))
    features.say_how(description, len(spelled), receipt)

    sides = (np.array([rows[spelled[name]] for name in side]) for side in dataset.pairs.T.tolist())
    respelled = {name: given.sequences[theirs] for name, theirs in spelled.items() if theirs in given.sequences}
    rows |= {name: rows[theirs] for name, theirs in spelled.items()}
    proteins = ProteinSet(description, given.sequences | respelled, rows)
    return replace(dataset, X=descriptors.pair_features(*sides), feature_names=names, proteins=proteins)
