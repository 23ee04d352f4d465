"""The labels given in the page, as run files and workspaces keep them."""

import dataclasses
from collections.abc import Iterable

import pandas as pd

from ..prediction.labelling import LabelEdit

COLUMNS = {"step": int, "id": str, "label": str, "value": float, "origin": str}


def edits_table(edits: Iterable[LabelEdit]) -> pd.DataFrame:
    return pd.DataFrame(map(dataclasses.astuple, edits), columns=list(COLUMNS)).astype(COLUMNS)


def edits_in(table: pd.DataFrame) -> tuple[LabelEdit, ...]:
    return tuple(
        LabelEdit(step, sample, label, None if pd.isna(value) else int(value), origin)
        for step, sample, label, value, origin in table[list(COLUMNS)].itertuples(index=False)
    )
