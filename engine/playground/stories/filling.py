"""Clusters fill the gaps among the labels, and the filled labels rank the features."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from ..frames import Frame, LabelGrid, Marks
from ..watching import Watched, as_marks
from .words import Words, groups_of

MOST_LABELS, MOST_ROWS, WAVES = 4, 240, 4  # of the grid that is drawn, and the frames in which it fills


def _fact(watched: Watched, name: str) -> Any:
    return next((value for step in watched.steps if (value := getattr(step, name)) is not None), None)


def tell(watched: Watched, words: Words) -> Iterator[Frame]:
    clusters, filled, ranking = (_fact(watched, name) for name in ("clusters", "filled", "ranking"))
    known, truth = watched.visible[watched.seen], watched.dataset.Y[watched.seen]
    whole = known.copy()
    if filled is not None:
        whole[:, watched.classes] = filled
    gaps = np.isnan(known)
    columns = [watched.label, *(c for c in range(known.shape[1]) if c != watched.label)][:MOST_LABELS]
    columns.sort()

    def grid(done: np.ndarray, order: np.ndarray, by_cluster: bool) -> LabelGrid:
        yes = whole > 0.5
        guessed = np.where(truth == 1 - yes, np.where(yes, "Y", "N"), np.where(yes, "y", "n"))
        cells = np.where(gaps, np.where(done[:, None] & ~np.isnan(whole), guessed, "."), np.where(yes, "1", "0"))
        rows = order[:MOST_ROWS]
        breaks = (np.flatnonzero(np.diff(clusters[rows])) + 1).tolist() if by_cluster else []
        names = [watched.dataset.label_names[column] for column in columns]
        return LabelGrid(f"Labels, a row per {words.unit}", names, ["".join(cells[rows, c]) for c in columns], breaks)

    done, order = np.zeros(len(known), bool), np.arange(len(known))
    says = f"Each {words.unit} can have several labels, but {gaps.mean():.0%} of the entries were never checked."
    frame = Frame(says, 0, insets=[grid(done, order, False)])
    yield frame
    if clusters is not None:
        exemplars = np.unique(clusters)
        exemplars = exemplars[np.lexsort(watched.places[watched.seen[exemplars]].round(1).T)]
        order = np.concatenate([np.flatnonzero(clusters == exemplar) for exemplar in exemplars])
        says = f"By their measurements alone, the {words.unit}s fall into {words.count(len(exemplars), 'cluster')}."
        frame = Frame(says, 0, groups=groups_of(watched, clusters), insets=[grid(done, order, True)])
        yield frame
        for number, wave in enumerate(np.array_split(exemplars, min(WAVES, len(exemplars)))):
            now = np.isin(clusters, wave)
            done = done | now
            labels = np.full(len(watched.truth), -1)
            labels[watched.seen] = np.where(done & gaps[:, watched.label], as_marks(whole[:, watched.label]), -1)
            new = gaps & now[:, None]
            says = f"{words.count(new.sum(), 'gap')} in {words.count(len(wave), 'cluster')} are filled from the mates "
            says += f"that were checked. {words.of_them((new & (truth == 1 - (whole > 0.5))).sum())}"
            rows = np.flatnonzero(new[:, watched.label])
            why = {int(watched.seen[row]): _why(known[clusters == clusters[row], watched.label], words) for row in rows}
            frame = Frame(says, 1, labels=labels, groups=frame.groups, insets=[grid(done, order, True)], why=why)
            yield replace(frame, marks=[Marks("ring", "just filled", watched.seen[rows])], quick=number > 0)

    title, label_grid, count = "What each says of the labels", frame.insets[0], len(ranking)
    says = f"Each {words.feature} is scored by how much it says about the filled labels."
    yield replace(frame, says=says, part=2, insets=[label_grid, words.bars(title, ranking, count, False)], why={})
    before = 0
    for view in sorted((v for v in watched.stages if v.step >= watched.final.step), key=lambda view: -view.step):
        kept = len(_fact(watched, "kept")) if view is watched.final else max(1, round(view.step * count))
        dropped = f"The weakest {words.feature}s fall away" if before else f"The {words.feature}s are sorted"
        says = f"{dropped}. From the best {kept:,} of {count:,}, the prediction scores {view.score:.0%}."
        insets = [label_grid, words.bars(title, ranking, kept)]
        yield replace(frame, says=says, part=3, view=view, insets=insets, why={}, quick=bool(before))
        before = kept


def _why(mates: np.ndarray, words: Words) -> str:
    checked = (~np.isnan(mates)).sum()
    if not checked:
        return f"Filled in blind: none of its cluster was checked for {words.name(1)}."
    return f"Filled from its cluster, where {np.nansum(mates):.0f} of {checked} checked mates have {words.name(1)}."
