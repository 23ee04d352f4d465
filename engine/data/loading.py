"""From keys, paths and uploads to a Dataset."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from .. import catalogue
from ..errors import HalflabelError
from . import formats
from .build import checks
from .build.second_file import on_labels, with_test_part
from .cells.levels import level, positive_class
from .dataset import Dataset
from .formats import Recognised, published
from .formats.files import File, Source, Upload, name_of, open_files
from .formats.format import Contents
from .formats.text import sequences
from .proteins.families import with_families_as_groups
from .proteins.tables import with_proteins_taken
from .reading import dataset_from, known_proteins
from .receipt import Receipt, some
from .roles import AmbiguousInput, checked
from .tables import contents_of

__all__ = ["Upload", "load", "load_like", "read"]


def _opened(sources: Sequence[Source], receipt: Receipt, test: str = "") -> Recognised:
    encoding = receipt.roles.get("encoding", "")
    return formats.recognised([replace(file, encoding=encoding) for file in open_files(sources)], test)


def _contents(files: Recognised, receipt: Receipt, first: Dataset | None = None) -> Contents:
    like = first.recipe.transform.kind if first and first.recipe else None
    return with_proteins_taken(contents_of(files, receipt, known_proteins(first), like), receipt, first)


def _test_file(files: Recognised, receipt: Receipt) -> File | None:
    """The file that the user names or, of two whose names differ by train and test, the latter."""
    tables = [file for file, kind in files if kind.read] or [file for file, kind in files if kind is sequences.FORMAT]
    if len(tables) < 2 and not receipt.roles.get("test"):
        return None
    names = [file.name.lower() for file in tables]
    paired = [f.name for f in tables if "test" in f.name.lower() and f.name.lower().replace("test", "train") in names]
    chosen = receipt.choose("test", next(iter(paired), ""), [file.name for file in tables])
    found = [file for file in tables if file.source == chosen] or [file for file in tables if file.name == chosen]
    if chosen and (len(found) != 1 or len(tables) < 2):
        raise HalflabelError(f"The test file {chosen} must be one table, beside the training file. Choose another.")
    return found[0] if chosen else None


def _from_files(files: Recognised, receipt: Receipt) -> Dataset:
    test = _test_file(files, receipt)
    contents = _contents([entry for entry in files if entry[0] is not test], receipt)
    dataset = dataset_from(contents, receipt)
    if test is None:
        return dataset
    shared = receipt.roles.keys() & {"decimal", "separator", "layer", "transform"}
    aside = Receipt({role: receipt.roles[role] for role in shared})
    second = _contents([entry for entry in files if entry[0] is test], aside, dataset)
    sheets = [sheet for sheet in contents.sheets if not sheet.hints.by_order]
    part = dataset_from(replace(second, sheets=sheets), aside, dataset, tested=True)
    checks.check_fit(dataset, part, aside)
    receipt.entries += aside.entries
    return replace(with_test_part(dataset, part, receipt), name=re.sub(r"(?i)[-_. ]train(ing)?$", "", dataset.name))


def _from_catalogue(entry: catalogue.Entry, receipt: Receipt) -> Dataset:
    files = open_files(catalogue.paths(entry))
    said = receipt.roles
    receipt.roles = checked({"transform": "none", **entry.roles}) | said  # a published set stays as it was published
    if entry.reader:
        dataset = dataset_from(published.READERS[entry.reader](files), receipt)
    else:
        dataset = _from_files(formats.recognised(files), receipt)
    receipt.roles = said
    if not said:  # nothing was a guess, so only what was done to the data is worth telling
        receipt.entries = [note for note in receipt.entries if note.kind in ("pairs", "proteins", "split", "transform")]
    receipt.say(f"{entry.title}. Credit: {entry.credit}.", "source")
    if entry.note:
        receipt.warn(entry.note, "labels")
    if entry.test_rows:
        dataset = replace(dataset, test=np.isin(np.arange(dataset.n_samples), range(*entry.test_rows)))
    if entry.symbols and len(symbols := catalogue.symbols_of(entry)) == len(dataset.feature_names):
        dataset = replace(dataset, symbols=symbols)
    names = tuple(entry.classes.get(name, name) for name in dataset.label_names)
    return replace(dataset, name=entry.key, label_names=names)


def _positive(dataset: Dataset, receipt: Receipt) -> int:
    names = dataset.label_names
    two = len(names) == 2 and not dataset.kind.multilabel
    if not two and not receipt.roles.get("positive"):
        return 1
    chosen = receipt.choose("positive", names[positive_class(names)] if two else "", names)
    if not two or level(chosen) not in map(level, names):
        raise HalflabelError(f"--positive must be one of two classes, but the labels are {some(names) or 'none'}.")
    return list(map(level, names)).index(level(chosen))


def _entry(sources: Sequence[Source]) -> catalogue.Entry | None:
    if not sources:
        raise HalflabelError("Give a data set's key, or a file.")
    entry = catalogue.ENTRIES.get(sources[0]) if isinstance(sources[0], str) else None
    if entry and len(sources) > 1:
        raise HalflabelError(f"{entry.key} is a whole data set and takes no other file. Give one or the other.")
    return entry


def _told(dataset: Dataset, sources: Sequence[Source], receipt: Receipt) -> Dataset:
    given = tuple(map(name_of, sources))
    return replace(dataset, notes=receipt.notes, cautions=receipt.cautions, sources=given, roles=receipt.roles)


def read(sources: Sequence[Source], receipt: Receipt) -> Dataset:
    """`load`, for callers that want the receipt's choices as well, even after an error or a question."""
    try:
        return _read(sources, receipt)
    except AmbiguousInput as error:
        receipt.question = error.question
        raise


def _read(sources: Sequence[Source], receipt: Receipt) -> Dataset:
    test = receipt.roles.get("test")
    if not isinstance(test, str | os.PathLike | None):  # an upload, or an object in memory
        test = test if isinstance(test, tuple) else (f"test {name_of(test)}", test)
        sources, receipt.roles["test"] = [*sources, test], name_of(test)
    receipt.roles = checked(receipt.roles)
    if entry := _entry(sources):
        if test:
            raise HalflabelError(f"{entry.key} is a whole data set and takes no test file. Leave out --test.")
        dataset = _from_catalogue(entry, receipt)
    else:
        test = receipt.roles.get("test", "")
        files = _opened(sources, receipt, test)
        if test and not any(test in (file.name, file.source) for file, _ in files):
            if all(isinstance(source, tuple) for source in sources):  # uploads never lead to this machine's files
                raise HalflabelError(f"The test file {test} is not among the uploaded files. Add it.")
            files = [*files, *_opened([test], receipt)]
        dataset = _from_files(files, receipt)
    dataset = with_families_as_groups(dataset, receipt)
    checks.check(dataset, receipt)
    return _told(replace(dataset, positive=_positive(dataset, receipt)), sources, receipt)


def load(*sources: Source, **roles: Any) -> Dataset:
    """Reads a data set's key, or a file with its companions, each a path, `(name, bytes)`, DataFrame or AnnData.

    The roles are named like the command line's flags, and listed in `roles.ROLES`.
    """
    return read(sources, Receipt(roles))


def load_like(dataset: Dataset, *sources: Source, **roles: Any) -> Dataset:
    """Reads new samples by the recipe of `dataset`, onto its features and labels. They need no labels of their own."""
    said = {role: dataset.roles.get(role) for role in ("layer", "transform", "encoding")}
    receipt, entry = Receipt(checked(said | roles)), _entry(sources)
    files = _opened(catalogue.paths(entry) if entry else sources, receipt)
    new = dataset_from(_contents(files, receipt, dataset), receipt, dataset)
    checks.check_fit(dataset, new, receipt)
    new = on_labels(new, dataset.label_names, dataset.kind.multilabel, receipt)
    return _told(replace(new, task=dataset.task, test=None, positive=dataset.positive), sources, receipt)
