"""A user's classifier gets the scores that it gets by hand, on the splits that a result lists."""

import dataclasses

import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score, hamming_loss, roc_auc_score
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.semi_supervised import LabelSpreading
from sklearn.svm import LinearSVC

from engine import Experiment, HalflabelError, cache, open_runs, run, save_runs, verdict
from engine.reporting.prose.report import run_report

from ..made_up import made_up

QUICK = Experiment("sml-svm", settings={"rounds": 0}, missing=0.5, repeats=2)
PIPELINE = make_pipeline(StandardScaler(), LogisticRegression())


def scored(data, models, experiment=QUICK):
    return run(data, experiment, models=models, detailed=False, only=["no-skill"])


def rows(data, result, split, *roles):
    listed = result.tables["assignments"].query("split == @split and role in @roles")["id"]
    return [data.ids.index(name) for name in listed]


def with_gaps(data):
    return dataclasses.replace(data, X=np.where(np.random.default_rng(0).random(data.X.shape) < 0.1, np.nan, data.X))


@pytest.mark.parametrize(
    ("model", "data"),
    [
        (PIPELINE, made_up(signal=1)),
        (PIPELINE, made_up(signal=1, classes=3)),
        (LinearSVC(), made_up(signal=1)),
        (FixedThresholdClassifier(LogisticRegression(), threshold=0.9), made_up(signal=1)),
        (make_pipeline(SimpleImputer(strategy="constant", fill_value=9), LogisticRegression()), with_gaps(made_up())),
        (LabelSpreading("knn"), made_up(signal=1)),
    ],
)
def test_scores_are_those_by_hand(model, data):
    result, y = scored(data, {"mine": model}), data.Y.argmax(axis=1)
    for split in range(2):
        known, test = rows(data, result, split, "known"), rows(data, result, split, "test")
        train = rows(data, result, split, "known", "hidden") if isinstance(model, LabelSpreading) else known
        model.fit(data.X[train], np.where(np.isin(train, known), y[train], -1))
        expected = balanced_accuracy_score(y[test], model.predict(data.X[test]))
        assert result.per_split("mine")[split] == pytest.approx(expected)
        if data.Y.shape[1] == 2 and hasattr(model, "decision_function"):
            expected = roc_auc_score(y[test], model.decision_function(data.X[test]))
            assert result.per_split("mine", "auc")[split] == pytest.approx(expected)


@pytest.mark.parametrize("model", [LogisticRegression(), RandomForestClassifier(5, random_state=1)])
def test_several_labels_by_hand(model):
    data = made_up("multilabel")
    result = scored(data, {"mine": model})
    known, test = rows(data, result, 0, "known"), rows(data, result, 0, "test")
    by_hand = OneVsRestClassifier(model) if isinstance(model, LogisticRegression) else model
    expected = hamming_loss(data.Y[test], by_hand.fit(data.X[known], data.Y[known]).predict(data.X[test]))
    assert result.per_split("mine", "hamming_loss")[0] == pytest.approx(expected)


def test_every_sample_has_one_role_and_only_a_model_that_asks_sees_the_unlabelled():
    data, seen = made_up(), []
    data.Y[:10] = np.nan

    class Spy(LogisticRegression):
        def fit(self, X, y):
            seen.append((int((y >= 0).sum()), int((y < 0).sum())))
            return super().fit(X[y >= 0], y[y >= 0])

    asking = make_pipeline(StandardScaler(), Spy())
    asking.takes_unlabelled = True
    table = scored(data, {"plain": Spy(), "asking": asking}, QUICK.changed({"repeats": 1})).tables["assignments"]
    assert list(table["id"]) == list(data.ids)
    assert table["role"].value_counts().to_dict() == {"known": 28, "hidden": 28, "test": 24, "unlabelled": 10}
    assert seen == [(28, 0), (28, 38)]


def test_one_that_raises_in_a_later_split_is_named_and_the_rest_go_on(tmp_path):
    fits = []

    class Fragile(LogisticRegression):
        def fit(self, X, y):
            fits.append(1)
            return super().fit(X, y) if len(fits) == 1 else 1 / 0

    result = run(made_up(), QUICK, models={"frail": Fragile(), "<b>Logistic</b>, 2": PIPELINE, "No skill": PIPELINE})
    assert result.own_models == ["<b>Logistic</b>, 2", "No skill"] and result.models["No skill"] == "No skill (yours)"
    assert "“frail” failed and is left out. ZeroDivisionError" in verdict(result).caution
    save_runs(tmp_path / "run.zip", result)
    (saved,) = open_runs(tmp_path / "run.zip")
    assert verdict(saved.result).differences == verdict(result).differences and "frail" not in saved.result.models
    assert saved.result.tables["assignments"].astype(str).equals(result.tables["assignments"].astype(str))
    report = run_report(saved.result)
    assert "&lt;b&gt;Logistic&lt;/b&gt;, 2" in report and "<b>Logistic</b>" not in report


def test_gaps_are_filled_for_a_model_that_refuses_them_and_no_seed_is_left_to_chance():
    models = {"mine": PIPELINE, "trees": RandomForestClassifier(5)}
    first, again = (scored(with_gaps(made_up(signal=4)), models) for _ in range(2))
    assert first.per_split("mine").mean() > 0.8 and np.array_equal(first.matrix("trees"), again.matrix("trees"))
    assert [note for note in first.notes if "does not take" in note] == [
        "“mine” does not take missing values, so they were filled for it."
    ]


@pytest.mark.parametrize("task", ["classes", "bags"])
def test_a_model_that_refuses_a_sparse_table_gets_components(task):
    data = made_up(task, signal=4)
    data = dataclasses.replace(data, X=csr_array(np.maximum(data.X, 0), dtype=np.float32))
    result = scored(data, {"dense": GaussianNB(), "any": LogisticRegression()}, Experiment("msemil", repeats=1))
    assert min(result.per_split(model).mean() for model in ("dense", "any")) > 0.8


@pytest.mark.parametrize(("task", "hide"), [("classes", "samples"), ("bags", "samples"), ("multilabel", "entries")])
def test_the_tree_ensembles_learn_from_few_labels(task, hide):
    cache.clear()
    experiment = Experiment("msemil" if task == "bags" else "wfsam", forest=True, boosting=True, repeats=1)
    data = made_up(task, n=60, features=6, signal=4)
    result = run(data, experiment.changed({"missing": 0.6, "hide": hide}), detailed=False)
    assert result.own_models == ["random-forest", "gradient-boosting"]
    assert all(result.per_split(model).mean() > 0.85 for model in result.own_models)


@pytest.mark.parametrize(
    ("models", "message"),
    [
        ([PIPELINE], "takes a dictionary"),
        ({"linear": PIPELINE}, "uses the name “linear” itself"),
        ({"truth": PIPELINE}, "uses the name “truth” itself"),
        ({"mlsvm": PIPELINE}, "has a model “mlsvm” already"),
        ({"mine": LogisticRegression}, r"Give an instance: LogisticRegression\(\)"),
        ({"mine": StandardScaler()}, "is no classifier"),
        ({3: PIPELINE}, "must be some text"),
    ],
)
def test_what_is_no_model_is_refused(models, message):
    with pytest.raises(HalflabelError, match=message):
        run(made_up(), QUICK.changed({"rivals": True}), models=models)


def test_a_classifier_given_as_a_rival_is_pointed_to_models():
    with pytest.raises(HalflabelError, match="models="):
        Experiment("dawha", rivals=[RandomForestClassifier()])
