"""Everything that the playground shows follows from the words of its address."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self, get_args

from ..cache import cached, digest, remember
from ..catalogue import ENTRIES
from ..data.dataset import Dataset
from ..data.loading import load
from ..errors import HalflabelError
from ..evaluation.experiment import OPTIONS, Experiment
from ..methods import METHODS
from ..methods.lessons import Demo, lesson_of
from ..methods.method import Method
from ..methods.parameters import Parameter, Value
from .demos import demos_of, experiment_of
from .film import film
from .watching import Click, watch

SCENE_KINDS = {"helps": "Where it helps", "fails": "Where it fails"}
FOLLOWED = 1  # the second class or label, which is drawn as "yes"
NOISES = (0.25, 0.5, 0.75, 1.0, 1.25, 1.5, 2.0, 2.5, 3.0)
NOISE = Parameter(
    "noise", "Noise", "How far the points scatter. 100% is the scene's own.", 1.0, 1.0, NOISES, percent=True
)
DRAW = replace(OPTIONS["seed"], name="draw")
HIDING = {
    "labels_per_class": replace(OPTIONS["labels_per_class"], stops=(1, 2, 3, 4, 5, 7, 10, 15, 20, 30)),
    "missing": replace(OPTIONS["missing"], stops=(0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)),
}


@cached
def simulated(key: str, noise: float, draw: int) -> Dataset:
    """A scene, read as any file is. With a noise of 1 and draw 0 it is the catalogue's."""
    scene = ENTRIES[key].scene
    assert scene
    return replace(load((f"{key}.csv", scene.table(noise, draw).to_csv(index=False).encode()), **scene.roles), name=key)


@dataclass(frozen=True)
class Setup:
    method: Method
    kind: str  # of SCENE_KINDS
    demo: Demo
    changes: Mapping[str, Value]  # the sliders that are not where the demo has them
    clicks: Mapping[int, Click]

    @classmethod
    def of(cls, words: Mapping[str, str]) -> Self:
        """A word that cannot be used is left out, and the others hold."""
        method = METHODS.get(words.get("method", ""), next(iter(METHODS.values())))
        kind = words["scene"] if words.get("scene") in SCENE_KINDS else "helps"
        demo = demos_of(method.key)[kind]
        changes: dict[str, Value] = {"draw": demo.draw}
        for name, parameter in {**method.parameters, **_own_sliders(demo), "draw": DRAW}.items():
            try:
                changes[name] = parameter.check(words.get(name))
            except HalflabelError:
                continue
        rows = {str(row + 1): row for row in range(simulated(demo.data, 1.0, 0).n_samples)}  # as samples are named
        clicks = {rows[n]: click for click in get_args(Click) for n in words.get(click, "").split("-") if n in rows}
        return cls(method, kind, demo, changes, clicks)

    @property
    def dataset(self) -> Dataset:
        return simulated(self.demo.data, float(self.changes.get("noise", 1)), int(self.changes["draw"]))

    @property
    def experiment(self) -> Experiment:
        changes = {("seed" if name == "draw" else name): v for name, v in self.changes.items() if name != "noise"}
        return experiment_of(self.method.key, self.demo).changed(changes)

    @property
    def sliders(self) -> list[tuple[Parameter, Value]]:
        chosen, (hiding, noise) = self.experiment, _own_sliders(self.demo).values()
        names = lesson_of(self.method.key).sliders or [name for name, p in self.method.parameters.items() if p.main]
        settings = [(self.method.parameters[name], chosen.values[name]) for name in names]
        return [(hiding, getattr(chosen, hiding.name)), *settings, (noise, self.changes.get("noise", 1.0))]

    def film(self) -> str:
        data, chosen, metric = self.dataset, self.experiment, self.demo.metric

        def make() -> str:
            return film(watch(data, chosen, metric, FOLLOWED, self.clicks), self.method, metric, self.demo.true_border)

        return remember(digest("film", data.fingerprint, chosen.to_json(), metric, sorted(self.clicks.items())), make)


def _own_sliders(demo: Demo) -> dict[str, Parameter]:
    hiding = next(name for name in HIDING if name in demo.settings)
    return {hiding: HIDING[hiding], "noise": NOISE}
