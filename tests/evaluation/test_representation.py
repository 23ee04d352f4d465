from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse

from engine import Experiment, predict, run
from engine.evaluation.inputs.representation import COMPONENTS_NOTE, REPRESENTATIONS, SPARSE_NOTE, TEST_SEEN_NOTE
from engine.evaluation.run import make_trials
from engine.evaluation.splits import SPLITS
from engine.methods import METHODS

from ..cells import MARKERS, cells, with_labels
from ..made_up import made_up

pytestmark = pytest.mark.filterwarnings("error")
every_method = pytest.mark.parametrize("key", METHODS)
FEW = {"labels_per_class": 3, "split": "pool", "repeats": 1}


def method_alone(data, experiment):
    return run(data, experiment, detailed=False, only=[])


def markers_on_top(result):
    return np.mean([int(name[1:]) < 3 * MARKERS for name in result.tables["ranking"]["feature"][:20]])


@pytest.mark.parametrize("key", list(METHODS)[:5])
def test_components_lift_each_papers_method_and_the_ranking_names_genes(key):
    data = cells()
    result, plain = (run(data, Experiment(key, representation=name, **FEW)) for name in ("auto", "features"))
    assert result.per_split("method").mean() > max(0.9, plain.per_split("method").mean() + 0.03)
    assert COMPONENTS_NOTE in result.notes and COMPONENTS_NOTE not in plain.notes
    assert np.array_equal(result.matrix("labelled-only"), plain.matrix("labelled-only"))
    assert len(result.tables["ranking"]) == 400 and markers_on_top(result) >= 0.8


def faint_signal_under_strong_patterns():
    """Thirty features tell the classes apart, and sixty stronger patterns fill the components."""
    data, rng = made_up(n=400, features=300, signal=0), np.random.default_rng(1)
    data.X[:, 6:] += 0.5 * rng.normal(size=(400, 60)) @ rng.normal(size=(60, 294))
    data.X[:, :3] += 12 * data.Y[:, :1]
    return data


@pytest.mark.parametrize(
    ("data", "changes", "expected"),
    [
        (cells(), {}, True),
        (cells(), {"preset": "paper"}, False),
        (cells(), {"method": "consensus"}, False),
        (cells(), {"labels_per_class": 60}, False),
        (made_up(n=300), {}, True),
        (made_up(n=300), {"labels_per_class": 20}, False),
        (made_up("pairs"), {}, False),
        (made_up("multilabel"), {"method": "sml-svm"}, False),
        (faint_signal_under_strong_patterns(), {"labels_per_class": 80}, False),
    ],
    ids=["few", "paper", "ours", "mostly known", "narrow", "narrow, many", "pairs", "multilabel", "labels disagree"],
)
def test_what_auto_chooses(data, changes, expected):
    result = method_alone(data, Experiment(**{"method": "dawha", **FEW, **changes}))
    assert (COMPONENTS_NOTE in result.notes) == expected


@pytest.mark.parametrize("task", ["bags", "multilabel", "pairs"])
def test_components_can_be_asked_for_on_any_kind_of_data(task):
    key = next(key for key, method in METHODS.items() if method.tasks[0] == task)
    result = run(made_up(task, n=150, signal=3), Experiment(key, missing=0.5, repeats=1, representation="components"))
    assert result.per_split("method").mean() > result.per_split("no-skill").mean() + 0.15
    assert result.tables["ranking"]["feature"][0] in {"f0", "f1", "f2", "f3"}


@every_method
def test_test_features_shape_the_components_only_where_the_result_says_so(key):
    data = made_up(features=80, n=120)
    experiment = Experiment(key, labels_per_class=3, split="given", repeats=1, representation="components")
    X = data.X.copy()
    X[-10:] = 5 * X[-10:] + 10
    first, moved = method_alone(data, experiment), method_alone(replace(data, X=X), experiment)
    unmoved = np.allclose(first.matrix("method")[:-10], moved.matrix("method")[:-10], atol=1e-6)
    assert (TEST_SEEN_NOTE in first.notes) == METHODS[key].sees_test == (not unmoved)


@every_method
def test_hidden_labels_reach_neither_the_choice_nor_the_fit_nor_the_ranking(key):
    data, experiment = cells((40, 40, 40)), Experiment(key, missing=0.85, split="pool", repeats=1)
    (trial,) = make_trials(data, data.Y, experiment)
    changed = np.where(np.isnan(trial.Y), np.roll(data.Y, 1, axis=1), data.Y)
    first, second = run(data, experiment, only=[]), run(replace(data, Y=changed), experiment, only=[])
    assert np.array_equal(first.matrix("method"), second.matrix("method"))
    assert first.tables["ranking"].equals(second.tables["ranking"])


@every_method
@pytest.mark.parametrize("representation", REPRESENTATIONS)
def test_shuffled_labels_score_at_chance_under_every_split(key, representation):
    """The rows have strong clusters, so a label that leaked into the graph would spread."""
    task = "pairs" if "pairs" in METHODS[key].tasks else "classes"
    quick = {name: 1 for name in ("rounds", "subspaces") if name in METHODS[key].parameters}
    tested = set()
    for number, (name, split) in enumerate(SPLITS.items()):
        data = made_up(task if name == "unseen" else "classes", n=400, features=64, signal=4)
        Y = np.random.default_rng(number).permutation(data.Y)
        data = replace(data, Y=Y, batches=np.array(["x", "y"])[np.arange(400) % 2])
        if not split.why_not(data):
            options = {"split": name, "repeats": 1, "folds": 2, "test_size": 0.5, "representation": representation}
            result = method_alone(data, Experiment(key, settings=quick, labels_per_class=4, **options))
            error = 0.5 / np.sqrt(result.tables["splits"]["test"].sum())
            assert abs(result.per_split("method").mean() - 0.5) < 3.5 * error, name
            tested.add(name)
    assert tested >= SPLITS.keys() - {"unseen"}


@every_method
def test_a_sparse_table_is_run_and_predicted_without_ever_being_dense(key, monkeypatch):
    data = cells(genes=2200, fold=6)
    truth, y = with_labels(data, 4)
    X = sparse.csr_array(data.X, dtype=np.float32)
    X.data[0] = np.nan
    toarray = sparse.csr_array.toarray

    def only_variable_genes(part, *args, **kwargs):
        assert part.shape[0] * part.shape[1] < 300 * 2200
        return toarray(part, *args, **kwargs)

    monkeypatch.setattr(sparse.csr_array, "toarray", only_variable_genes)
    result = run(replace(data, X=X), Experiment(key, **FEW))
    assert result.per_split("method").mean() > 0.9
    assert SPARSE_NOTE in result.notes
    assert len(result.tables["ranking"]) == 2200 and markers_on_top(result) >= 0.8
    prediction = predict(replace(data, X=X, Y=np.where(y[:, None] < 0, np.nan, data.Y)), Experiment(key))
    assert (prediction.table["predicted"] == np.array(data.label_names)[truth]).mean() > 0.9
