"""A second file follows the first one's Recipe. Only its layout and its spelling are looked at afresh."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from ...algorithms.proteins.descriptors import PAIR_FEATURES
from ...errors import HalflabelError
from ..cells.levels import without_unit
from ..cells.names import match
from ..dataset import Dataset
from ..formats.table import Table
from ..receipt import count, some
from ..recipe import FeatureColumns, Keys, Labels, Names, Recipe, Transform
from ..roles import Roles
from .coding import flag_coding, label_coding
from .evidence import STRONG, resolve
from .features import missing_codes
from .groups import people
from .keys import choose_keys, settled
from .targets import choose_targets, label_evidence
from .transforms import transform_like


def implied_recipe(dataset: Dataset) -> Recipe:
    """What a data set without a recipe, such as one from an early run file, shows of how it was read."""
    columns: dict[str, Names] = {}
    for j, name in enumerate(dataset.feature_names):
        column, _, category = name.partition("=")
        if category and np.isin(np.nan_to_num(dataset.X[:, j]), (0, 1)).all():
            columns[column] = (*columns.get(column, ()), category)
        else:
            columns[name] = ()
    features = FeatureColumns(tuple(columns), {column: found for column, found in columns.items() if found})
    said = Roles.of(dataset.roles)
    return Recipe(
        keys=Keys(said.id or "", said.bag or "", tuple(said.pair or ())),
        labels=Labels(
            columns=tuple(said.target or ()),
            form="terms" if said.terms else "classes",
            marks=None if said.terms is None else ";|,",
            minus_one=said.minus_one,
            absent=said.absent,
            unlabelled=tuple(said.unlabelled or ()),
        ),
        group=said.group or "",
        features=None if dataset.proteins or dataset.feature_names == PAIR_FEATURES else features,
        transform=Transform(said.steps or ()),
    )


def _held(table: Table, said: str | None, earlier: str) -> str | None:
    """The user's column, or else the first file's if this one has it too."""
    return table.find(earlier) if said is None and earlier else said


def keys_like(first: Dataset, recipe: Recipe, table: Table, roles: Roles, proteins: Collection[str]) -> Keys:
    pair = recipe.keys.pair if roles.pair is None and len(table.find_all(recipe.keys.pair)) == 2 else roles.pair
    said = replace(
        roles,
        id=_held(table, roles.id, recipe.keys.id),
        bag=_held(table, roles.bag, recipe.keys.bag) if first.kind.bags else "",
        pair=pair if first.kind.pairs else (),
        target=roles.target or recipe.labels.columns,
    )
    keys = choose_keys(table, said, proteins, first.feature_names)
    if first.kind.bags and not keys.bag:
        keys = Keys(bag=keys.id)
    if not (keys.bag or keys.pair) and (first.kind.bags or first.kind.pairs):
        raise HalflabelError(f"{table.file} has no columns that name its {first.task}. Lay it out like {first.name}.")
    return keys


def _spelled(columns: Names, symbols: Sequence[str] | None, table: Table) -> dict[str, str]:
    """Their name for each of our columns: by name or, if that finds few, by the gene symbols of either side."""
    found = [match(columns, table.names)]
    if 2 * len(found[0]) < len(columns) and table.hints.symbols:
        column_of = dict(zip(table.hints.symbols, table.names, strict=True))
        once = [symbol for symbol, times in Counter(table.hints.symbols).items() if times == 1]
        found.append({ours: column_of[symbol] for ours, symbol in match(columns, once).items()})
    if 2 * len(found[0]) < len(columns) and symbols and len(symbols) == len(columns):
        column_of = dict(zip(symbols, columns, strict=True))
        once = [symbol for symbol, times in Counter(symbols).items() if times == 1]
        found.append({column_of[symbol]: theirs for symbol, theirs in match(once, table.names).items()})
    return max(found, key=len)


def features_like(features: FeatureColumns, table: Table, symbols: Sequence[str] | None = None) -> FeatureColumns:
    if features.categories and all(name in table.positions for name in features.names):  # encoded already
        features = FeatureColumns(tuple(features.names))
    spelled = _spelled(features.columns, symbols, table)
    lacking = [name for name in features.columns if name not in spelled]
    if len(lacking) > len(spelled) or (lacking and not table.has_header):
        raise HalflabelError(
            f"{table.file} lacks the features of the training data: it has only {len(spelled):,} of the "
            f"{count(len(features.columns), 'feature')}. It lacks {some(lacking, 3)}; it has {some(table.names, 3)}. "
            "Features are matched by name: give them the same names, or train on the features that both files have."
        )
    worded = [n for n in spelled if table.stray[table.positions[spelled[n]]] and n not in features.categories]
    with_unit = [name for name in worded if without_unit(table.cells(spelled[name]), table.decimal) is not None]
    codes = dict.fromkeys([*features.missing_codes, *missing_codes(table, list(spelled.values()))])
    return FeatureColumns(features.columns, features.categories, tuple(with_unit), tuple(codes), spelled=spelled)


def _labels_like(first: Labels, table: Table, keys: Keys, roles: Roles, taken: set[str], tested: bool) -> Labels:
    """The first file's label columns. Others may hold earlier predictions, so only a test part may have others."""
    said = replace(
        roles,
        terms=first.form == "terms" if roles.terms is None and first.marks else roles.terms,
        minus_one=roles.minus_one or first.minus_one,
        absent=roles.absent or first.absent,
        unlabelled=roles.unlabelled or first.unlabelled or None,
        keep_class=roles.keep_class or first.kept,
    )
    held = tuple(filter(None, map(table.find, first.columns)))
    if held and roles.target is None:
        return flag_coding(table, held, said) if first.form == "flags" else label_coding(table, held, said)
    if tested or roles.target is not None or table.hints.target is not None:
        return label_coding(table, choose_targets(table, keys, said, bool(keys.pair), taken).value, said)
    return label_coding(table, () if first.columns else resolve(label_evidence(table, taken), (), STRONG).value, said)


def completed_like(
    recipe: Recipe, first: Recipe, symbols: Names | None, table: Table, roles: Roles, tested: bool
) -> Recipe:
    """The first file's labels, groups, features and transform, as far as this one has those columns."""
    features = first.features and features_like(first.features, table, symbols)
    theirs = tuple((features.spelled or {}).values()) if features else ()
    labels = _labels_like(first.labels, table, recipe.keys, roles, {*theirs, *recipe.keys.columns}, tested)
    if (group := settled(table, "group", _held(table, roles.group, first.group))) is None:
        group = resolve(people(table, {*labels.columns, recipe.keys.bag, *recipe.keys.pair}), "").value
    batch = settled(table, "batch", _held(table, roles.batch, first.batch)) or ""
    transform = transform_like(first.transform, table, features, roles.steps) if features else Transform()
    return replace(recipe, labels=labels, group=group, batch=batch, features=features, transform=transform)
