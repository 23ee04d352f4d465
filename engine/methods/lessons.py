"""How each method is shown: a scene where its idea wins, one where it fails, and real data.

Each was picked over several seeds, and `python -m benchmarks.demos` checks it on others.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from .dawha import harmonic_score
from .parameters import Value


@dataclass(frozen=True)
class Demo:
    data: str  # a key of the catalogue
    settings: Mapping[str, Value]  # named as in an address
    says: str
    metric: str = "balanced_accuracy"
    draw: int = 0  # the playground opens on this one, whose two scores are the most typical of the first 21
    against_one_member: bool = False  # the curve's first step is the yardstick, in place of the plain version


@dataclass(frozen=True)
class Lesson:
    helps: Demo
    fails: Demo
    real: Demo | None = None
    also: tuple[str, Demo] | None = None  # a button's words, and the further real data that it opens
    without: str = "Without the idea"
    with_idea: str = "With the idea"
    sliders: tuple[str, ...] = ()  # by default, the method's main settings
    support: str = ""  # what the samples that a model rests on are called, if they are worth marking
    band: tuple[float, float] | None = None  # scores between these are drawn as a band
    band_name: str = ""
    merit: Callable[[np.ndarray, np.ndarray, Mapping[str, Value]], np.ndarray] | None = None  # of diversity, accuracy


def _few(labels: int, **settings: Value) -> dict[str, Value]:
    return {"labels_per_class": labels, "split": "pool", "representation": "features", **settings}


_SML_SVM = _few(5, preset="paper", gamma=10.0, rounds=15, candidates=0.2, accepted=1.0, source="agree")
_SSRVM = _few(10, preset="paper", gamma=10.0, rounds=8, batch=0.1, tau=0.7, preference=0.25)
_MSEMIL = _few(4, preset="paper", subspaces=10, bootstraps=3, neighbours=4)
_DAWHA = _few(20, gene_share=0.15, members=40, voters=5, epsilon=0.25, slack=1.0)
_WFSAM: dict[str, Value] = {"preset": "paper", "missing": 0.6}

LESSONS = {
    "sml-svm": Lesson(
        helps=Demo(
            "sim-crescents",
            _SML_SVM,
            "Each cell type is one unbroken band, with a gap between the two. So labels creep along the bands, "
            "and pull the border into the gap.",
            draw=1,
        ),
        fails=Demo(
            "sim-clumps",
            _SML_SVM,
            "Here the gaps lie between batches, and the true border runs through each. Labels creep across it, "
            "and each wrong label breeds more.",
            draw=16,
        ),
        real=Demo(
            "yeast-functions",
            {"preset": "paper", "missing": 0.96, "split": "pool", "C": 1.0},
            "Only 4% of the yeast genes keep their functions. The rest are named from their expression.",
            "average_precision",
        ),
        without="Known labels only",
        with_idea="With self-training",
        band=(float(expit(-1)), float(expit(1))),
        band_name="margin",
    ),
    "ssrvm": Lesson(
        helps=Demo(
            "sim-streaks",
            _SSRVM,
            "Each cluster holds one cell type. So a cluster can vouch for the very cells that the model doubts, "
            "and those teach it most.",
            draw=12,
        ),
        fails=Demo(
            "sim-clumps",
            _SSRVM,
            "Here the true border runs through the clusters. They vouch for the wrong type, "
            "just where the model is too unsure to object.",
            draw=2,
        ),
        real=Demo(
            "golub",
            {"preset": "paper", "labels_per_class": 4, "split": "pool"},
            "Four patients with each kind of leukaemia keep their diagnosis. The rest are named from their genes.",
        ),
        also=(
            "Real protein pairs",
            Demo("hpylori", {"missing": 0.8}, "The paper's own kind of data, which is downloaded on first use."),
        ),
        without="Known labels only",
        with_idea="With self-training",
        sliders=("rounds", "tau", "preference"),
        support="relevance vector",
        band=(0.25, 0.75),
        band_name="band of doubt",
    ),
    "msemil": Lesson(
        helps=Demo(
            "sim-patients",
            _MSEMIL,
            "Similar patients share a diagnosis, and form chains. So the undiagnosed ones are stepping stones "
            "that carry a label to the end of its chain.",
            draw=5,
        ),
        fails=Demo(
            "sim-islands",
            _MSEMIL,
            "Here the patients form small clumps, and links stay inside each. A label cannot leave its clump, "
            "so most clumps never get one.",
        ),
        real=Demo(
            "musk1",
            {"labels_per_class": 8, "split": "pool", "head_start": "none", "neighbours": 3},
            "A molecule is a bag of the shapes that it can take. Eight musks and eight others keep their label.",
        ),
        without="Links to labelled bags only",
        with_idea="Links among all bags",
        sliders=("neighbours", "subspaces", "bootstraps"),
    ),
    "dawha": Lesson(
        helps=Demo(
            "sim-few-genes",
            _DAWHA,
            "Only two of twelve genes matter, and each member sees a few. Most members are useless, "
            "so it pays to choose who votes.",
            draw=7,
        ),
        fails=Demo(
            "sim-alike-genes",
            _DAWHA,
            "Here all twelve genes say the same, so all members are alike. Any five vote as well as the chosen five.",
            draw=2,
        ),
        real=Demo(
            "srbct",
            {
                "genes": 200,
                "gene_share": 0.05,
                "members": 30,
                "voters": 10,
                "labels_per_class": 5,
                "split": "pool",
                "representation": "features",
            },
            "Four childhood tumours, five labels of each, and ten genes per member. Choosing the members gained "
            "nothing on any real data that we tried, so this shows what their vote gains over one member.",
            against_one_member=True,
        ),
        without="Voters taken as they come",
        with_idea="Voters chosen",
        sliders=("voters", "epsilon", "gene_share"),
        merit=lambda diversity, accuracy, values: harmonic_score(diversity, accuracy, float(values["epsilon"])),
    ),
    "wfsam": Lesson(
        helps=Demo(
            "sim-modules",
            _WFSAM,
            "Genes that are expressed alike share their functions. So a gene's cluster can fill the gaps "
            "in its annotation.",
            "macro_f1",
            draw=3,
        ),
        fails=Demo(
            "sim-scattered",
            _WFSAM,
            "Here functions have nothing to do with expression. Each cluster fills its gaps with “no”, "
            "and no function is found.",
            "macro_f1",
        ),
        real=Demo(
            "yeast-functions",
            {"missing": 0.6},
            "Six in ten of the yeast genes' annotations are hidden, one by one, as if nobody had checked them.",
            "average_precision",
        ),
        without="Gaps read as “no”",
        with_idea="Gaps filled from clusters",
        sliders=("keep", "neighbours", "preference"),
    ),
    "consensus": Lesson(
        helps=Demo(
            "sim-rings",
            _few(5),
            "The unlabelled cells show the shape of each type. Models that follow it outvote those that cannot.",
            draw=8,
        ),
        fails=Demo(
            "sim-streaks",
            _few(2),
            "Here cells differ far more in size than in type. Most models follow that stronger pattern, "
            "and outvote the one that does not.",
            draw=1,
        ),
        real=Demo(
            "srbct",
            {"labels_per_class": 3, "split": "pool"},
            "Three of each childhood tumour keep their diagnosis. The rest are named from their genes.",
        ),
        without="Labelled cells only",
        with_idea="With the unlabelled cells",
    ),
}
_ANY = Lesson(
    Demo("sim-crescents", _few(3), "Two cell types, with a gap between them."),
    Demo("sim-clumps", _few(3), "Three batches, each with both cell types."),
)


def lesson_of(method: str) -> Lesson:
    """A method that has no lesson of its own yet is shown on two plain scenes."""
    return LESSONS.get(method, _ANY)
