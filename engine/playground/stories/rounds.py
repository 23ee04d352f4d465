"""A model that labels samples itself, round by round, and what vets those labels: neighbours, clusters or a blend."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...methods.lessons import Lesson
from ...methods.steps import Step
from ..frames import Columns, Frame, Links, Maps, Marks
from ..watching import Snapshot, Watched, as_marks
from .words import Words, groups_of

NONE = np.zeros(0, int)


def tell(watched: Watched, lesson: Lesson, words: Words) -> Iterator[Frame]:
    steps = [step for step in watched.steps if _concerns(watched, step)]
    rounds = [step for step in steps if step.accepted is not None and len(step.accepted)]
    views = {view.step: view for view in watched.stages}
    story = _Story(watched, lesson, words, rounds)
    yield from story.opening([step for step in steps if step.number == 0], watched.stages[0])
    for step in rounds:
        yield from story.round(step, views.get(step.number, watched.final), in_full=step is rounds[0])
    if not rounds and len(watched.stages) > 1:
        yield replace(story.frame, says=f"No {words.unit} qualifies for a label, so the border stays where it is.")


def _concerns(watched: Watched, step: Step) -> bool:
    """Of two classes only one is learned, and it settles the other."""
    two = not watched.dataset.kind.multilabel and len(watched.classes) == 2
    return step.label is None or two or watched.classes[step.label] == watched.label


class _Story:
    def __init__(self, watched: Watched, lesson: Lesson, words: Words, rounds: list[Step]) -> None:
        self.watched, self.lesson, self.words = watched, lesson, words
        self.labels = np.full(len(watched.truth), -1)
        self.frame = Frame("", 0)  # what stays in view from frame to frame
        self.exemplars: list[Marks] = []
        self.counts: list[list[int]] = []
        self.most = max((len(self._rows(step.accepted)) for step in rounds), default=1)
        self.rounds = len(rounds)
        self._order = "surest" if watched.values.get("order") == "confident" else "most doubtful"

    def _rows(self, rows: np.ndarray | None) -> np.ndarray:
        return NONE if rows is None else self.watched.seen[rows]

    def _yes(self, step: Step, values: np.ndarray) -> np.ndarray:
        """A step's labels, as yes or no to the one that is followed."""
        if step.label is None:
            return self.watched.says_yes(values.astype(int))
        same = self.watched.classes[step.label] == self.watched.label
        return np.where(values < 0, -1, values if same else 1 - values).astype(int)

    def _tally(self) -> Columns:
        title = "Labels that the method gave itself"
        names = ("right", "wrong")
        return Columns(title, "round", ("right", "wrong"), names, np.array(self.counts), self.rounds, self.most)

    def _support(self, step: Step | None) -> list[Marks]:
        name = self.lesson.support
        return [Marks("square", name, self._rows(step.support))] if name and step and step.support is not None else []

    def opening(self, steps: list[Step], view: Snapshot) -> Iterator[Frame]:
        words, known = self.words, (self.watched.known >= 0).sum()
        self.frame = Frame("", 0, insets=[self._tally()])
        for step in steps:
            if step.clusters is not None:
                yield from self._clusters(step, step.clusters)
        if any(step.member for step in steps):
            yield from self._blend(steps, view)
            return
        self.frame = replace(self.frame, view=view, band=bool(self.lesson.band), part=1 if self.exemplars else 0)
        support = self._support(next((step for step in steps if step.support is not None), None))
        rests = f" It rests on {words.count(len(support[0].rows), support[0].name)}." if support else ""
        says = f"From the {words.count(known, f'labelled {words.unit}')} alone, the model draws a first border.{rests}"
        yield replace(self.frame, says=says, marks=[*self.exemplars, *support])

    def _clusters(self, step: Step, clusters: np.ndarray) -> Iterator[Frame]:
        words, exemplars = self.words, np.unique(clusters)
        self.exemplars = [Marks("star", "exemplar: its centre", self._rows(exemplars))]
        says = (
            f"With no label in sight, the {words.unit}s sort themselves into {words.count(len(exemplars), 'cluster')}, "
        )
        says += "each around its most typical member, the exemplar."
        yield replace(self.frame, says=says, groups=groups_of(self.watched, clusters), marks=self.exemplars)
        if step.filled is not None:
            lent = self._yes(step, as_marks(step.filled))
            self.frame = replace(self.frame, groups=groups_of(self.watched, clusters, lent))
            pure = (lent[exemplars] >= 0).sum()
            says = f"{pure} of the {len(exemplars)} clusters hold labels that agree well enough. Only those get a say."
            why = {int(row): "Its cluster has no label, or labels that disagree." for row in self._rows(lent < 0)}
            yield replace(self.frame, says=says, marks=self.exemplars, why=why)

    def _blend(self, steps: list[Step], blend: Snapshot) -> Iterator[Frame]:
        members = [step.member for step in steps if step.member and step.member.scores]
        views = [self.watched.view_of(member.scores) for member in members if member.scores]
        maps = Maps("Its models, each alone", [member.name for member in members], views, -1)
        for step in steps:
            if step.links is not None:
                says = f"Every {self.words.unit}, labelled or not, is linked to those most like it."
                links = [Links("faint", "link", self._rows(step.links))]
                yield Frame(says, 0, links=links, insets=[replace(maps, views=[])])
        for number, (name, view) in enumerate(zip(maps.names, views, strict=True)):
            says = f"Model {number + 1} of {len(views)}: {name}. Alone, it scores {view.score:.0%}."
            yield Frame(says, 1, view, insets=[replace(maps, views=views[: number + 1], shown=number)])
        self.frame = Frame("", 2, blend, insets=[maps])
        says = f"Their answers are averaged. The blend scores {blend.score:.0%}."
        yield replace(self.frame, says=says, borders=views, borders_name="one model's border")

    def round(self, step: Step, view: Snapshot, in_full: bool) -> Iterator[Frame]:
        words, rows, candidates = self.words, self._rows(step.accepted), self._rows(step.candidates)
        given = self._yes(step, NONE if step.given is None else step.given)
        pairs = self._rows(step.links).reshape(-1, 2)
        held = np.where(self.watched.known >= 0, self.watched.known, self.labels)
        size = len(held)
        asked, yes = np.bincount(pairs[:, 0], minlength=size), np.bincount(pairs[:, 0], held[pairs[:, 1]] == 1, size)
        backing = np.where(given == 1, yes[rows], (asked - yes)[rows]).astype(int)
        rings = [Marks("ring", "candidate", candidates)] if len(candidates) else []

        if in_full and len(pairs):
            reach = np.linalg.norm(np.diff(self.watched.places[pairs], axis=1)[:, 0], axis=1)
            room = np.array([reach[pairs[:, 0] == row].min() for row in rows])  # so that its links can be seen
            yield from self._asking(rings, pairs, rows[np.argmax(room * backing)], held)
        elif in_full and rings:
            says = f"On {words.count(len(candidates))}, the model and the cluster agree. Those become candidates."
            yield replace(self.frame, says=says, part=2, marks=[*self.exemplars, *rings])
            says = f"Of those, it takes the {len(rows):,} {self._order} ones."
            yield replace(self.frame, says=says, part=2, marks=[*self.exemplars, Marks("ring", "taken", rows)])

        why = dict.fromkeys(candidates.tolist(), f"Round {step.number}: a candidate, but others were preferred.")
        for row, label, backers in zip(rows.tolist(), given, backing, strict=True):
            reason = f"It lay far from the border, and {backers} of its {asked[row]} nearest labels said so."
            reason = reason if len(pairs) else "Its cluster and the model agreed." if rings else "The blend was sure."
            why[row] = f"Round {step.number}: labelled {words.name(label)}. {reason}"

        wrong = words.wrong(rows, given)
        bred = pairs[np.isin(pairs[:, 0], rows[wrong]) & words.wrong(pairs[:, 1], held[pairs[:, 1]])]
        says = f"{self._choice(len(rows), (2 * backing > asked[rows]).sum(), bool(len(pairs)), bool(rings))} "
        says += words.of_them(wrong.sum())
        if len(bred):
            says += f" {len(np.unique(bred[:, 0]))} followed an earlier wrong label."
        self.labels = self.labels.copy()
        self.labels[rows] = given
        self.counts.append([int((~wrong).sum()), int(wrong.sum())])
        before, blended = self.frame.view, isinstance(self.frame.insets[0], Maps)
        insets = self.frame.insets if blended else [self._tally()]
        self.frame = replace(self.frame, view=view, labels=self.labels, insets=insets, part=3)
        votes = pairs[np.isin(pairs[:, 0], rows)]
        yield replace(
            self.frame,
            says=f"Round {step.number}: {says}",
            marks=[*self.exemplars, Marks("ring", "just labelled", rows), *self._support(step)],
            links=[Links("faint", "neighbour asked", votes), Links("wrong", "wrong label followed", bred)],
            borders=[before] if before else [],
            borders_name="last border",
            why=why,
            quick=not in_full,
        )

    def _asking(self, rings: list[Marks], pairs: np.ndarray, example: int, held: np.ndarray) -> Iterator[Frame]:
        words, own = self.words, pairs[pairs[:, 0] == example]
        count = words.count(len(rings[0].rows), f"unlabelled {words.unit}")
        yield replace(self.frame, says=f"The {count} farthest from the border become candidates.", part=1, marks=rings)
        votes = np.bincount(held[own[:, 1]], minlength=2)
        says = (
            f"Each asks its {words.count(len(own), 'nearest labelled neighbour')}. "
            f"This one hears {votes[1]} for {words.name(1)} and {votes[0]} for {words.name(0)}."
        )
        links = [Links("faint", "neighbours asked", pairs), Links("strong", "this candidate's", own)]
        yield replace(self.frame, says=says, part=2, marks=rings, links=links)

    def _choice(self, accepted: int, backed: int, by_neighbours: bool, by_clusters: bool) -> str:
        count, were = self.words.count(accepted), "was" if accepted == 1 else "were"
        if by_neighbours and backed == accepted:
            return f"{count} far from the border {were} labelled, as the neighbours agreed."
        if by_neighbours:
            return f"{count} far from the border {were} labelled; for {backed}, most neighbours agreed."
        if by_clusters:
            return f"of those on which cluster and model agree, the {self._order} {count} {were} labelled."
        return f"the blend's surest {count} {were} labelled, to teach the first model."
