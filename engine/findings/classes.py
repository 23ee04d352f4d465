"""How sure each class is: its held-out recall, what it is taken for, and whether it follows another column."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ..data.dataset import Dataset

MOST_LEVELS = 50  # a column with more different words names samples, and sorts none
CLOSE, CLOSER, SURE = 0.4, 0.25, 2.5  # a correlation, its lead over the known labels', and that lead's z
MOST_COLUMNS = 3


def with_confusions(recall: pd.DataFrame, confusions: pd.DataFrame) -> pd.DataFrame:
    """The tested classes' recall, with the commonest wrong answer (confused_with) and how often it came (confused)."""
    table = recall.assign(confused_with="", confused=0)
    if len(confusions):
        wrong = confusions.to_numpy() * (1 - np.eye(len(confusions), dtype=int))
        others = np.where(wrong.any(axis=1), confusions.columns[wrong.argmax(axis=1)], "")
        table = recall.assign(confused_with=others, confused=wrong.max(axis=1))
    return table[table["held_out"] > 0].reset_index(drop=True)


def recall_sentence(table: pd.DataFrame, most: int = 12) -> str:
    """The weakest classes first."""
    parts = []
    for row in table.sort_values("recall", kind="stable")[:most].to_dict("records"):
        confused = f" ({row['confused']:,} taken for {row['confused_with']})" if row["confused"] else ""
        parts.append(f"{row['class']} {row['right']:,} of {row['held_out']:,}{confused}")
    more = f"; and {len(table) - most:,} more that did no worse" if len(table) > most else ""
    return f"Held-out labels that came back right: {'; '.join(parts)}{more}." if parts else ""


def followed_columns(known: Dataset, asked: Dataset, predicted: np.ndarray) -> list[str]:
    """A sentence for each column of the file that a predicted class follows more closely than its known labels do.

    `predicted` is the samples of `asked` by the classes of `known`, with NaN where nothing was predicted.
    """
    found = []
    labelled = _columns(known)
    for column, cells in _columns(asked).items():
        leads = [
            (lead, name, words, guessed, given)
            for words, of_asked, of_known in _traits(column, cells, labelled.get(column))
            for name, lead, guessed, given in _leads(known, predicted, of_asked, of_known)
        ]
        found += [max(leads)] if leads else []
    return [
        f"The predicted {name} goes with {words} more closely than your labels do (correlation {guessed:.2f}, "
        f"against {given:.2f}). Check that the predictions show the class, and not that."
        for _, name, words, guessed, given in sorted(found, reverse=True)[:MOST_COLUMNS]
    ]


def _columns(dataset: Dataset) -> dict[str, pd.Series]:
    batch = (dataset.recipe.batch if dataset.recipe else "") or "batch"
    columns = {**({} if dataset.batches is None else {batch: dataset.batches}), **dataset.annotations}
    cells = {name: pd.Series(cells, dtype=object) for name, cells in columns.items() if name not in dataset.map_columns}
    return {name: column.where(column != "").astype("category") for name, column in cells.items()}


def _traits(column: str, asked: pd.Series, known: pd.Series | None) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    """Each word of a column, or its being high or low: in words, and as a number for each asked and known sample."""
    if known is None:
        return
    levels = asked.cat.categories
    if 1 < len(levels) <= min(MOST_LEVELS, len(asked) / 5):
        for level in levels:
            mine, theirs = ((cells == level).where(cells.notna()).to_numpy(float) for cells in (asked, known))
            yield f"{column} = {level}", mine, theirs
    elif len(levels) > 1 and pd.to_numeric(pd.Series(levels[:100]), errors="coerce").notna().all():
        mine, theirs = (
            pd.to_numeric(cells.astype(object), errors="coerce").rank().to_numpy(float) for cells in (asked, known)
        )
        yield f"a high {column}", mine, theirs
        yield f"a low {column}", -mine, -theirs


def _leads(
    known: Dataset, predicted: np.ndarray, of_asked: np.ndarray, of_known: np.ndarray
) -> Iterator[tuple[str, float, float, float]]:
    guessed, n = _correlations(predicted, of_asked)
    if not (guessed >= CLOSE).any():
        return
    given, m = _correlations(known.Y, of_known)
    # Fisher's z for two correlations, so that a handful of labels does not raise the alarm by chance.
    difference = np.arctanh(np.clip(guessed, -0.95, 0.95)) - np.arctanh(np.clip(given, -0.95, 0.95))
    z = difference / np.sqrt(1 / np.maximum(n - 3, 1e-9) + 1 / np.maximum(m - 3, 1e-9))
    for number in np.flatnonzero((guessed >= CLOSE) & (guessed - given >= CLOSER) & (z >= SURE)):
        yield known.label_names[number], guessed[number] - given[number], guessed[number], given[number]


def _correlations(Y: np.ndarray, trait: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Pearson's, of the trait with each column of zeros and ones; and over how many rows. A constant gives 0."""
    present, x = ~np.isnan(trait), np.nan_to_num(trait)
    powers = np.array([present, x, x**2])
    (n, total, squares), (ones, inside, _) = powers @ ~np.isnan(Y), powers @ (Y == 1)
    spread = np.sqrt(np.maximum(n * squares - total**2, 0) * ones * (n - ones))
    return np.divide(n * inside - total * ones, spread, out=np.zeros(len(n)), where=spread > 0), n
