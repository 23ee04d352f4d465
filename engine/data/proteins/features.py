"""From proteins to features, in the way that the user chose or that the first file was read."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...algorithms.proteins import descriptors, embeddings
from ...errors import HalflabelError
from ..dataset import Dataset
from ..formats.files import check_cells
from ..formats.format import Proteins
from ..receipt import Receipt, count, some
from ..roles import flag
from .protein_set import Description, ProteinSet


def chosen(given: Proteins, first: Dataset | None, receipt: Receipt) -> Description:
    asked, model = receipt.roles.get("descriptors"), receipt.roles.get("model")
    if first and first.proteins:
        return first.proteins.description
    if unused := [flag(role) for role in ("features", "transform") if receipt.roles.get(role, "none") != "none"]:
        receipt.warn(f"The features are computed from proteins, so {' and '.join(unused)} had no effect.", "proteins")
    if given.ready:
        return Description("given")
    if first:  # from a run file of version 1, which kept no record and knew no model
        return Description("composition", bool(given.pssms))
    kind = receipt.choose("descriptors", "esm" if model else "composition")
    if asked == "composition" and model:
        raise HalflabelError("Composition uses no model. Leave out --model, or give --descriptors esm or both.")
    from_pssms = bool(given.pssms) and kind != "esm"
    if kind == "composition":
        return Description(kind, from_pssms)
    found = embeddings.find_model(model or embeddings.DEFAULT)
    return Description(kind, from_pssms, found.name, found.revision)


def names_of(description: Description) -> tuple[str, ...]:
    """The names of the numbers that `described` gives."""
    names = () if description.descriptors == "esm" else descriptors.DESCRIPTORS
    if description.model:
        width = embeddings.find_model(description.model, description.revision).width
        names += tuple(f"ESM {number + 1}" for number in range(width))
    return names


def described(names: Sequence[str], given: Proteins, description: Description, receipt: Receipt) -> np.ndarray:
    """A row for each of these proteins."""
    if description.descriptors == "given":
        return np.array([given.ready[name] for name in names])
    sequences, blocks = [given.sequences[name] for name in names], []
    if description.descriptors != "esm":
        pssms = given.pssms if description.from_pssms else {}
        blocks.append(descriptors.describe([pssms.get(name, given.sequences[name]) for name in names]))
        if description.from_pssms and (plain := [name for name in names if name not in pssms]):
            receipt.say(f"Without a PSSM, so described by sequence alone, which gives other values: {some(plain)}.")
    if description.model:
        blocks.append(embeddings.embed(sequences, embeddings.find_model(description.model, description.revision)))
        if long := sum(len(sequence) > embeddings.WINDOW for sequence in sequences):
            receipt.say(
                f"The model takes {embeddings.WINDOW:,} residues at once, so {count(long, 'longer protein')} "
                "went through it in equal stretches. Every residue counts in the mean.",
                "proteins",
            )
    return np.hstack(blocks)


def say_how(description: Description, proteins: int, receipt: Receipt) -> None:
    source = "given features" if description.descriptors == "given" else "sequences"
    text = f"Features were computed from the {'PSSMs' if description.from_pssms else source} of "
    text += count(proteins, "protein")
    if description.model:
        text += ": their composition and " if description.descriptors == "both" else ": "
        text += f"the mean over residues of the ESM-2 model {description.model}, revision {description.revision}"
    receipt.say(f"{text}.", "proteins")


def with_protein_features(dataset: Dataset, given: Proteins, first: Dataset | None, receipt: Receipt) -> Dataset:
    """For a data set whose samples are single proteins."""
    if lacking := [name for name in dataset.ids if name not in given.sequences]:
        raise HalflabelError(
            f"{dataset.name} gives no sequence for {some(lacking, 3)}. The features come from sequences: give a "
            "FASTA file, and leave the proteins' names as they are in it.",
            flag="--id",
        )
    if not first and not dataset.label_names:
        receipt.warn(
            "No labels were found. Write each protein's class after its name in the header, or add a table of names "
            "with classes or GO terms, or a list of pairs. For names like toxin_1, choose the labels name_prefix.",
            "labels",
        )
    description = chosen(given, first, receipt)
    names = names_of(description)
    check_cells(f"With its features, {dataset.name}", dataset.n_samples * len(names))
    X = described(dataset.ids, given, description, receipt)
    say_how(description, dataset.n_samples, receipt)
    proteins = ProteinSet(description, {name: given.sequences[name] for name in dataset.ids})
    return replace(dataset, X=X, feature_names=names, proteins=proteins)
