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
    true_border: bool = False  # it is drawn, since the scene's shapes do not show it
    against_one_member: bool = False  # the curve's first step is the yardstick, in place of the plain version


@dataclass(frozen=True)
class Lesson:
    helps: Demo
    fails: Demo
    real: Demo | None = None
    nickname: str = ""  # the idea in a few everyday words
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
_SSRVM = _few(8, preset="paper", gamma=10.0, rounds=8, batch=0.1, tau=0.7, preference=0.25)
_MSEMIL = _few(4, preset="paper", subspaces=10, bootstraps=3, neighbours=4)
_DAWHA = _few(20, gene_share=0.15, members=40, voters=5, epsilon=0.25, slack=1.0)
_WFSAM: dict[str, Value] = {"preset": "paper", "missing": 0.6, "preference": 0.1}

LESSONS = {
    "sml-svm": Lesson(
        nickname="Teach yourself",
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
            "Here each of three batches holds both cell types. Labels creep over the true border, "
            "and each wrong one breeds more.",
            true_border=True,
            draw=16,
        ),
        real=Demo(
            "yeast-functions",
            {"preset": "paper", "missing": 0.96, "split": "pool", "C": 1.0},
            "We hid the annotation of 96% of the genes. The method must name their functions from expression.",
            "average_precision",
        ),
        without="Known labels only",
        with_idea="With self-training",
        band=(float(expit(-1)), float(expit(1))),
        band_name="margin",
    ),
    "ssrvm": Lesson(
        nickname="Get a second opinion",
        helps=Demo(
            "sim-rings",
            _SSRVM,
            "Each cluster holds one cell type. So a cluster can vouch for the very cells that the model doubts, "
            "and those teach it most.",
            draw=12,
        ),
        fails=Demo(
            "sim-clumps",
            _SSRVM,
            "Here each cluster holds both cell types. It vouches for the wrong one, "
            "just where the model is too unsure to object.",
            true_border=True,
            draw=18,
        ),
        real=Demo(
            "golub",
            {"preset": "paper", "labels_per_class": 4, "split": "pool", "repeats": 15},
            "The paper is about protein pairs, but the idea shows best on leukaemias. We hid all diagnoses but four "
            "of each kind.",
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
        nickname="Pass it on",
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
            "so some clumps never get one.",
        ),
        real=Demo(
            "musk1",
            {"labels_per_class": 8, "split": "pool", "head_start": "none", "neighbours": 3, "repeats": 15},
            "Here a bag is a molecule, with all the shapes that it can take. "
            "We hid all labels but those of eight musks and eight others.",
        ),
        without="Links to labelled only",
        with_idea="Links among all",
        sliders=("neighbours", "subspaces", "bootstraps"),
    ),
    "dawha": Lesson(
        nickname="Pick a committee",
        helps=Demo(
            "sim-few-genes",
            _DAWHA,
            "Only two of twelve genes matter, and each small model sees a few. Most models are useless, "
            "so it pays to choose who votes.",
            draw=7,
        ),
        fails=Demo(
            "sim-alike-genes",
            _DAWHA,
            "Here all twelve genes say the same, so all models are alike. Any five vote as well as the chosen five.",
            draw=2,
        ),
        real=Demo(
            "srbct",
            {
                "genes": 200,
                "gene_share": 0.05,
                "members": 20,
                "voters": 10,
                "labels_per_class": 5,
                "split": "pool",
                "representation": "features",
            },
            "Choosing the voters gained nothing on any real data that we tried. So this shows what voting gains: ten "
            "models against one, on four childhood tumours with five labels each.",
            against_one_member=True,
        ),
        without="Any voters",
        with_idea="Chosen voters",
        sliders=("voters", "epsilon", "gene_share"),
        merit=lambda diversity, accuracy, values: harmonic_score(diversity, accuracy, float(values["epsilon"])),
    ),
    "wfsam": Lesson(
        nickname="Fill in the blanks",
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
        with_idea="Gaps filled",
        sliders=("keep", "neighbours", "preference"),
    ),
    "consensus": Lesson(
        nickname="Average five views",
        helps=Demo(
            "sim-few-genes",
            _few(3),
            "Six labels cannot tell which two of twelve genes matter. The unlabelled tumours can: those two vary "
            "together.",
            draw=9,
        ),
        fails=Demo(
            "sim-clumps",
            _few(3),
            "Here the data's main pattern is three batches, not two cell types. The models that follow it are misled.",
            true_border=True,
            draw=1,
        ),
        real=Demo(
            "srbct",
            {"labels_per_class": 3, "split": "pool"},
            "We hid all diagnoses but three of each childhood tumour.",
        ),
        without="Known labels only",
        with_idea="With the unlabelled",
    ),
}
_ANY = Lesson(
    Demo("sim-crescents", _few(3), "Two cell types, with a gap between them."),
    Demo("sim-clumps", _few(3), "Three batches, each with both cell types."),
)


def lesson_of(method: str) -> Lesson:
    """A method that has no lesson of its own yet is shown on two plain scenes."""
    return LESSONS.get(method, _ANY)
