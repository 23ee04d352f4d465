"""Tables -> Recipe -> Dataset. Each step of the Recipe is inferred from the table that the step before has built."""

from collections.abc import Container
from dataclasses import replace

from .build.joins import joined
from .build.layout import arranged
from .build.samples import dataset_of
from .cells.headings import NAME_PREFIX
from .dataset import Dataset
from .formats.format import Contents
from .formats.table import Table
from .infer import second_file
from .infer.coding import guess_blanks, label_coding
from .infer.columns import chosen_block
from .infer.evidence import STRONG
from .infer.features import choose_features
from .infer.groups import FEWEST_PEOPLE, choose_batch, choose_group
from .infer.keys import choose_keys
from .infer.shape.joins import choose_joins, listed_column
from .infer.shape.layout import choose_layout
from .infer.targets import choose_targets
from .infer.transforms import choose_transform
from .proteins import pairs
from .proteins.features import with_protein_features
from .receipt import Corner, Receipt
from .recipe import Recipe
from .roles import Roles
from .tables import SHOWN_ROWS


def known_proteins(first: Dataset | None) -> set[str]:
    return {*first.proteins.sequences, *first.proteins.rows} if first and first.proteins else set()


def _facts(table: Table, shown: Container[str], key: str) -> Corner | None:
    """What is known of the first samples, beside what the file's own corner shows."""
    parts = [name for name, cells in table.derived.items() if name == NAME_PREFIX or len(set(cells)) >= FEWEST_PEOPLE]
    names = [name for name in (*table.about, *parts) if name not in shown]
    if names and key not in names and (ids := table.sample_names(key)):
        table, names = replace(table, derived={**table.derived, "": ids}), ["", *names]
    rows = [names, *map(list, zip(*(table.cells(name)[:SHOWN_ROWS] for name in names), strict=True))]
    return Corner("", dict(enumerate(rows, 1)), dict(enumerate(names)), 1) if names else None


def _completed(recipe: Recipe, table: Table, roles: Roles, from_proteins: bool) -> Recipe:
    """Adds the labels, groups and features, once the table has its samples in rows and its sheets joined."""
    keys = recipe.keys
    if recipe.layout.block:  # those patterns chose the samples
        roles = replace(roles, features=())
    measured = chosen_block(table, roles.features).difference(table.text_columns)
    targets = choose_targets(table, keys, roles, from_proteins, measured)
    labels = replace(label_coding(table, targets.value, roles), reason=targets.reason)
    group, batch = choose_group(table, keys, labels, roles), choose_batch(table, keys, labels, roles)
    recipe = replace(recipe, labels=labels, batch=batch, group=group.value, group_reason=group.reason)
    recipe = replace(recipe, group_is_sure=not 0 < group.strength < STRONG)
    if from_proteins:
        return recipe
    features = choose_features(table, recipe, roles)
    blanks = () if roles.keep_blanks or keys.bag else guess_blanks(table, table.sample_names(keys.id), labels)
    return replace(recipe, blanks=blanks, features=features, transform=choose_transform(table, features, roles.steps))


def dataset_from(contents: Contents, receipt: Receipt, first: Dataset | None = None, tested: bool = False) -> Dataset:
    """The data set in these tables: with its own features or, as a second file, with those of `first`.

    A `tested` second file is the test part of the first.
    """
    roles, earlier = Roles.of(receipt.roles), first and (first.recipe or second_file.implied_recipe(first))
    proteins = contents.proteins.names | known_proteins(first)
    from_proteins = earlier.features is None if earlier else bool(proteins)
    table = contents.table.hinted(samples_in="rows") if from_proteins else contents.table
    spare = table.sheets
    sheets = [*contents.sheets, *spare]

    if earlier and not roles.features:
        roles = replace(roles, features=earlier.layout.block)
    layout = choose_layout(table, sheets, roles, (*first.feature_names, *(first.symbols or ())) if first else ())
    table = arranged(table, layout, receipt)

    if first and earlier:
        keys = second_file.keys_like(first, earlier, table, roles, proteins)
    else:
        keys = choose_keys(table, roles, proteins)
        if not keys.columns and roles.id is None:
            keys = replace(keys, id=listed_column(table, contents.sheets))
    recipe = Recipe(layout, keys, choose_joins(table, keys, contents.sheets, spare, roles))
    table = joined(table, keys, sheets, recipe.joins, receipt)
    for number in sorted({*range(len(contents.sheets))} - {join.sheet for join in recipe.joins}):
        receipt.say(f"{sheets[number].file} describes the features, not the samples, so it was not joined.", "join")
    receipt.facts = _facts(table, contents.table.above, keys.id)

    if first and earlier:
        recipe = second_file.completed_like(recipe, earlier, first.symbols, table, roles, tested)
    else:
        recipe = _completed(recipe, table, roles, from_proteins)
    dataset = dataset_of(table, recipe, receipt)

    if keys.pair:
        dataset = pairs.merged(dataset, bool(keys.id), receipt)
    if not from_proteins:
        return dataset
    with_features = pairs.with_pair_features if keys.pair else with_protein_features
    return with_features(dataset, contents.proteins, first, receipt)
