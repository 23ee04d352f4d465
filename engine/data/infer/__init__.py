"""From tables and the user's choices to a Recipe. These functions change nothing and write no notes."""

from dataclasses import replace

from ..formats.table import Table
from ..recipe import Recipe
from ..roles import Roles
from .coding import guess_blanks, label_coding
from .evidence import STRONG
from .features import choose_features
from .groups import choose_batch, choose_group
from .shape.layout import chosen_block
from .targets import choose_targets
from .transforms import choose_transform


def completed(recipe: Recipe, table: Table, roles: Roles, from_proteins: bool) -> Recipe:
    """Adds the labels, groups and features, once the table has its samples in rows and its sheets joined."""
    keys = recipe.keys
    if recipe.layout.block:  # those patterns chose the samples
        roles = replace(roles, features=())
    measured = chosen_block(table, roles.features).difference(table.text_columns)
    targets = choose_targets(table, keys, roles, from_proteins, measured)
    labels = replace(label_coding(table, targets.value, roles), reason=targets.reason)
    group, batch = choose_group(table, keys, labels, roles), choose_batch(table, keys, labels, roles)
    recipe = replace(
        recipe,
        labels=labels,
        batch=batch,
        group=group.value,
        group_reason=group.reason,
        group_is_sure=not 0 < group.strength < STRONG,
    )
    if from_proteins:
        return recipe
    features = choose_features(
        table, {*keys.columns, *labels.columns, group.value, batch}, labels.columns, roles, group.value
    )
    blanks = () if roles.keep_blanks or keys.bag else guess_blanks(table, table.sample_names(keys.id), labels)
    return replace(recipe, blanks=blanks, features=features, transform=choose_transform(table, features, roles.steps))
