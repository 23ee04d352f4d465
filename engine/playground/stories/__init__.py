"""Steps become frames. Which story is told follows from what the steps hold, never from the method's name."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...methods.lessons import Lesson
from ..frames import Frame, Members
from ..watching import Watched
from . import committee, filling, rounds, spreading
from .words import Words


def _only_stages(watched: Watched, words: Words) -> Iterator[Frame]:
    for view in watched.stages[: watched.stages.index(watched.final) + 1]:
        yield Frame(f"At step {view.step:g}, the model scores {view.score:.0%}.", 0, view, quick=True)


def frames_of(watched: Watched, lesson: Lesson, words: Words) -> list[Frame]:
    members = [step.member for step in watched.steps if step.member]
    if any(member.votes is not None for member in members):
        frames = list(spreading.tell(watched, words))
    elif any(not math.isnan(member.merit) for member in members):
        frames = list(committee.tell(watched, lesson, words))
    elif any(step.kept is not None for step in watched.steps):
        frames = list(filling.tell(watched, words))
    elif watched.steps:
        frames = list(rounds.tell(watched, lesson, words))
    else:
        frames = list(_only_stages(watched, words))
    return [*frames, _ending(watched, frames, words)]


def _ending(watched: Watched, frames: list[Frame], words: Words) -> Frame:
    """The last picture, with the links of the whole story in place of one round's marks."""
    last = frames[-1]
    every = [links for frame in frames for links in frame.links]
    whole = [np.vstack([other.pairs for other in every if other.name == links.name]) for links in last.links]
    return replace(
        last,
        says=_outcome(watched, last, words),
        part=-1,
        marks=[marks for marks in last.marks if marks.kind != "ring"],
        links=[replace(links, pairs=np.unique(pairs, axis=0)) for links, pairs in zip(last.links, whole, strict=True)],
        borders=last.borders if len(last.borders) > 1 else (),
        insets=[replace(inset, shown=-1) if isinstance(inset, Members) else inset for inset in last.insets],
        why={},
        quick=False,
    )


def _outcome(watched: Watched, last: Frame, words: Words) -> str:
    final, plain = (int(100 * view.score + 0.5) for view in (watched.final, watched.plain))  # as the page rounds
    if abs(final - plain) <= 2:
        result = f"the idea changes little: {final}% with it, {plain}% without."
    else:
        result = f"the idea {'lifts' if final > plain else 'lowers'} the score from {plain}% to {final}%."
    if last.labels is None or not (given := last.labels >= 0).any():
        return f"In this draw, {result}"
    wrong = words.wrong(given.nonzero()[0], last.labels[given]).sum()
    return f"In this draw, {result} Of the {given.sum():,} labels it gave itself, {words.of_them(wrong).lower()}"
