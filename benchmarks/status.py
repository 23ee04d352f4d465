"""Whether a prediction's status holds: how often `confident` is wrong, and how well unfamiliarity finds a class.

Writes its tables into docs/predicting.md.
"""

import numpy as np
from sklearn.metrics import roc_auc_score

from engine import Dataset, Experiment, load, predict
from engine.evaluation.hiding import keep_per_class
from engine.evaluation.inputs.features import Features
from engine.evaluation.run import one_thread
from engine.methods.base import class_numbers
from engine.prediction.unfamiliarity import unfamiliar_clusters, unfamiliarity

from .measuring import hardware, names_asked, table, write_section

JUDGED, DRAWS = ("golub", "wdbc", "srbct", "pbmc-sorted", "colon", "crc", "breast"), 20
SINGLE_CELLS, LEAVING_DRAWS, LABELS = ("pbmc3k", "pbmc-sorted", "pbmc-chemistries", "tcells"), 10, 5


def judged(data: Dataset, per_class: int, seed: int) -> list[float]:
    """Shares of the samples whose label was set aside: right, confident, confident and wrong, covered."""
    found = predict(data, Experiment("consensus", labels_per_class=per_class, seed=seed))
    assert found.set_aside is not None
    rows = found.table.assign(truth=found.set_aside)[found.set_aside.notna()]
    right, confident = rows["predicted"] == rows["truth"], rows["status"] == "confident"
    covered = [truth in listed.split(";") for truth, listed in zip(rows["truth"], rows["candidates"], strict=True)]
    warned = any(getattr(caution, "key", "") == "unreliable" for caution in found.cautions)
    return [right.mean(), confident.mean(), (confident & ~right).mean(), float(np.mean(covered)), warned]


def confident() -> str:
    rows = []
    for key in JUDGED:
        data = load(key)
        means = np.array([np.mean([judged(data, count, seed) for seed in range(DRAWS)], axis=0) for count in (3, 5)])
        rows.append([f"`{key}`", *(f"{100 * three:.1f} / {100 * five:.1f}" for three, five in means.T)])
        print(*rows[-1], flush=True)
    header = [
        "data",
        "right",
        "confident",
        "confident and wrong",
        "truth among the candidates",
        "draws with “do not rely”",
    ]
    return (
        f"{table(header, rows)}\n\n"
        f"Percent of the unlabelled samples at 3 / 5 labels per class: means over {DRAWS} draws with `consensus`. "
        f"The thresholds were chosen on these and seven more data sets, with other draws. {hardware()}"
    )


def left_out(key: str) -> np.ndarray:
    """AUC, the share of the class flagged, that of the others, a cluster of that class, and one with none left out."""
    data = load(key)
    embedding, truth = Features.of(data).embedding, class_numbers(data.Y)
    graph = embedding.graph.weights
    classes = np.flatnonzero(np.bincount(truth[truth >= 0]) >= LABELS + 3)
    found, needless = [], []
    for seed in range(LEAVING_DRAWS):
        drawn = class_numbers(keep_per_class(data.Y, LABELS, np.random.default_rng(seed)))
        needless.append(bool(unfamiliar_clusters(unfamiliarity(embedding.points, graph, drawn), graph, drawn >= 0)))
        for absent in classes:
            known = np.where(drawn == absent, -1, drawn)
            scores, tested = unfamiliarity(embedding.points, graph, known), (known < 0) & (truth >= 0)
            inside, clusters = truth == absent, unfamiliar_clusters(scores, graph, known >= 0)
            auc = roc_auc_score(inside[tested], scores[tested])
            named = any(inside[members[:2]].any() for members in clusters[:3])
            found.append([auc, (scores[inside] > 1).mean(), (scores[tested & ~inside] > 1).mean(), named])
    return np.append(np.mean(found, axis=0), np.mean(needless))


def leaving_out() -> str:
    rows = {f"`{key}`": left_out(key) for key in SINGLE_CELLS}
    header = ["data", "AUC", "of the class, flagged", "of the others, flagged", "class suggested", "needless caution"]
    cells = [[name, f"{row[0]:.3f}", *(f"{share:.0%}" for share in row[1:])] for name, row in rows.items()]
    return (
        f"{table(header, cells)}\n\n"
        f"Each class of at least {LABELS + 3} cells is left out in turn, and the others have {LABELS} labels each; "
        f"{LEAVING_DRAWS} draws. A *needless caution* is one with no class left out. The score's form was chosen on "
        "these data sets, with other draws."
    )


def main() -> None:
    parts = {"confident": confident, "unfamiliarity": leaving_out}
    for name in names_asked(__doc__, parts, "table") or parts:
        with one_thread():
            text = parts[name]()
        print(text)
        write_section("predicting.md", name, text)


if __name__ == "__main__":
    main()
