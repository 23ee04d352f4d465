"""Labels that flow along each member's links, and the members' votes adding up."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import dijkstra

from ..frames import Columns, Frame, Links, Marks
from ..watching import Watched
from .words import Words

MOST_WAVES, MOST_COUNTS = 6, 10  # frames


def tell(watched: Watched, words: Words) -> Iterator[Frame]:
    steps = [step for step in watched.steps if step.member and step.member.votes is not None]
    unknown = np.flatnonzero(watched.known < 0)
    votes = np.full((len(steps), len(watched.truth)), -1)
    votes[:, watched.seen] = [
        watched.says_yes(s.member.votes) for s in steps if s.member and s.member.votes is not None
    ]
    votes[:, watched.known >= 0] = -1
    shown = unknown[np.isin(unknown, watched.seen)]
    shown = shown[np.argsort(((votes == 1).sum(axis=0) - (votes == 0).sum(axis=0))[shown], kind="stable")]

    def tally(cast: np.ndarray) -> Columns:
        counts = np.column_stack([(cast == label).sum(axis=0) for label in (0, 1)])[shown]
        title, axis = "The models' votes", f"one column per unlabelled {words.unit}"
        return Columns(title, axis, ("no", "yes"), watched.names, counts, len(shown), len(votes))

    frame = Frame("", 0, insets=[tally(votes[:0])])
    known = (watched.known >= 0).sum()
    if watched.instances is not None:
        says = f"Each {words.unit} is a bag of cells. No cell has a label, and only {words.count(known)} do."
        yield replace(frame, says=says, instances=True)
    if watched.dataset.bags is not None:
        yield replace(frame, says=f"Each bag becomes one point: a list of how like the labelled {words.unit}s it is.")

    first = steps[0]
    if first.links is not None and first.support is not None:
        frame = replace(frame, links=[Links("faint", "the first model's links", watched.seen[first.links])], part=1)
        says = (
            f"The first of {len(steps)} small models reads a random part of that list, and links similar {words.unit}s."
        )
        yield replace(frame, says=says)
        for number, (says, labels) in enumerate(_waves(watched, first.links, first.support, votes[0], words)):
            yield replace(frame, says=says, part=2, labels=labels, insets=[tally(labels[None])], quick=number > 0)

    picked = np.unique(np.linspace(0, len(watched.stages) - 1, MOST_COUNTS).round().astype(int))
    for view in (watched.stages[place] for place in picked):
        cast = votes[: int(view.step)]
        yes, no = (cast == 1).sum(axis=0), (cast == 0).sum(axis=0)
        why = {
            int(row): f"{yes[row]} models say {words.name(1)}, {no[row]} say {words.name(0)}, "
            f"and for {len(cast) - yes[row] - no[row]} no label reached it."
            for row in shown
        }
        says = f"{words.count(len(cast), 'model')}, each with links of its own, have voted. "
        says += f"They disagree on {words.count(((yes > 0) & (no > 0)).sum())}."
        labels, quick = np.where(yes + no > 0, view.called, -1), view is not watched.stages[0]
        marks = [Marks("square", "no label arrived: a blind guess", shown[(yes + no)[shown] == 0])]
        frame = replace(frame, marks=marks)
        yield replace(frame, says=says, part=3, view=view, labels=labels, insets=[tally(cast)], why=why, quick=quick)


def _waves(
    watched: Watched, links: np.ndarray, sources: np.ndarray, votes: np.ndarray, words: Words
) -> Iterator[tuple[str, np.ndarray]]:
    """The member solves for all its votes at once. They are uncovered by their distance in links from a label."""
    size = len(watched.seen)
    graph = coo_array((np.ones(len(links)), links.T.astype(np.int32)), (size, size)).tocsr()
    hops = np.full(len(votes), np.inf)
    hops[watched.seen] = dijkstra(graph, directed=False, indices=sources, unweighted=True, min_only=True)
    farthest = int(hops[np.isfinite(hops)].max(initial=1))
    for reach in np.unique(np.linspace(1, farthest, MOST_WAVES).round().astype(int)):
        labels = np.where(hops <= reach, votes, -1)
        reached = np.flatnonzero(labels >= 0)
        says = (
            f"Labels flow along the links. Within {words.count(reach, 'link')} they reach {words.count(len(reached))}."
        )
        yield f"{says} {words.of_them(words.wrong(reached, labels[reached]).sum())}", labels
