"""Many members, of which those with the most merit vote."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...methods.lessons import Lesson
from ..frames import Frame, Members
from ..watching import COLUMNS, ROWS, Watched
from .words import Words

MOST_BORDERS, MOST_VOTES = 30, 10


def tell(watched: Watched, lesson: Lesson, words: Words) -> Iterator[Frame]:
    members = [step.member for step in watched.steps if step.member]
    accuracy, diversity = (np.array([getattr(m, name) for m in members]) for name in ("accuracy", "diversity"))
    chosen = [number for number, member in enumerate(members) if member.chosen]
    worst, best = int(accuracy.argmin()), int(accuracy.argmax())
    drawn = {*range(min(len(members), max(len(chosen), MOST_BORDERS))), worst, best}
    views = {n: watched.view_of(scores) for n in sorted(drawn) if (scores := members[n].scores)}
    chart = Members("The small models", accuracy.tolist(), diversity.tolist(), [])

    names: list[str] = []
    for step in watched.steps:
        if step.ranking is not None and step.kept is not None:
            names, all_of = words.features(len(step.ranking)), len(step.ranking)
            stay = "Here all stay." if len(step.kept) == all_of else f"The best {len(step.kept):,} of {all_of:,} stay."
            bars = words.bars("How well each tells the classes apart", step.ranking, len(step.kept))
            yield Frame(f"The {words.feature}s are ranked on the labelled {words.unit}s. {stay}", 0, insets=[bars])

    for number, which in ((best, f"{len(members)} small models learn. The best"), (worst, "The worst")):
        member, columns = members[number], members[number].features
        sees = "" if columns is None else words.count(len(columns), words.feature)
        if columns is not None and names and len(columns) <= 3:
            sees = " and ".join(names[column] for column in sorted(columns))
        says = f"{which} sees {sees or 'everything'}, and gets {member.accuracy:.0%} of unseen labels right."
        yield Frame(says, 1, views.get(number), insets=[replace(chart, shown=number)])

    frame = Frame("", 1, borders=list(views.values()), borders_name="one model's border", insets=[chart])
    yield replace(frame, says="Each model has its own border. It is diverse if its mistakes differ from the others'.")

    chart = replace(chart, chosen=chosen, merit=_merit(watched, lesson, accuracy, diversity, len(chosen)))
    frame = replace(frame, part=2, borders=[views[n] for n in chosen if n in views], insets=[chart])
    says = f"The {len(chosen)} that are best in both accuracy and diversity are chosen."
    says += "" if chart.merit is None else " They lie beyond the curve, which ε bends."
    yield replace(frame, says=says)

    stages = watched.stages[: watched.stages.index(watched.final) + 1]
    for place in np.unique(np.linspace(0, len(stages) - 1, MOST_VOTES).round().astype(int)):
        view, voters = stages[place], [views[n] for n in chosen[: place + 1] if n in views]
        yes = np.sum([voter.called for voter in voters], axis=0)
        why = {row: f"{votes} of {len(voters)} voters say {words.name(1)}." for row, votes in enumerate(yes.tolist())}
        says = f"With {words.count(len(voters), 'chosen model')} voting, the score is {view.score:.0%}."
        insets = [replace(chart, shown=chosen[place])]
        yield replace(frame, says=says, part=3, view=view, borders=voters, insets=insets, why=why, quick=bool(place))


def _merit(
    watched: Watched, lesson: Lesson, accuracy: np.ndarray, diversity: np.ndarray, chosen: int
) -> np.ndarray | None:
    """The method's own formula over the members' range, shifted so that one half lies just past the last one chosen."""
    if not lesson.merit or chosen == len(accuracy) or min(np.ptp(accuracy), np.ptp(diversity)) < 1e-9:
        return None
    across, up = (np.linspace(v.min(), v.max(), size) for v, size in ((diversity, COLUMNS), (accuracy, ROWS)))
    D, A = (axis.ravel() for axis in np.meshgrid(across, up))
    merits = lesson.merit(diversity, accuracy, watched.values)
    if merits[:chosen].min() < merits[chosen:].max() - 1e-9:  # something else had a say, so no curve parts them
        return None
    cut = merits[chosen - 1 : chosen + 1].mean()
    return np.clip(0.5 + lesson.merit(D, A, watched.values) - cut, 0, 1)
