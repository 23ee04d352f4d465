"""What every method in the registry must do, under every preset."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from engine import Cancelled, Experiment, HalflabelError, cache, estimator, run
from engine.evaluation.experiment import PRESETS
from engine.evaluation.run import make_trials
from engine.methods import METHODS

from ..made_up import made_up

pytestmark = pytest.mark.filterwarnings("error")
every_method = pytest.mark.parametrize("method", METHODS.values(), ids=METHODS)
every_preset = pytest.mark.parametrize("preset", PRESETS)
every_task = pytest.mark.parametrize(
    ("method", "task"),
    [pytest.param(m, task, id=f"{m.key}-{task}") for m in METHODS.values() for task in m.tasks],
)


def mean(result, model, metric=None):
    return result.per_split(model, metric).mean()


def assert_finite(result):
    assert len(result.tables["metrics"])
    assert np.isfinite(result.tables["metrics"]["value"]).all()
    assert np.isfinite(result.tables["ranking"]["score"]).all()
    for model in result.models:
        assert np.isfinite(result.matrix(model)).all()


@every_task
def test_learns_a_planted_signal_and_ranks_it_first(method, task):
    result = run(made_up(task, n=150, signal=3), Experiment(method.key, missing=0.3, repeats=2, rivals=True))
    assert mean(result, "method") > mean(result, "no-skill") + 0.15
    assert result.tables["ranking"]["feature"][0] in {"f0", "f1", "f2", "f3"}
    assert result.tables["curve"]["step"].nunique() > 1
    assert {rival.key for rival in method.rivals} < set(result.models)
    assert_finite(result)


@every_method
@every_preset
def test_hidden_and_test_labels_do_not_reach_the_fit(method, preset):
    data = made_up(method.tasks[0], signal=1)
    experiment = Experiment(method.key, preset, missing=0.5, split="given", repeats=1, rivals=True)
    (trial,) = make_trials(data, data.Y, experiment)
    visible = np.zeros(data.Y.shape, bool)
    visible[trial.train] = ~np.isnan(trial.Y)
    assert 0.2 < visible.mean() < 0.4
    first = run(data, experiment)
    cache.clear()
    flipped = run(replace(data, Y=np.where(visible, data.Y, 1 - data.Y)), experiment)
    assert np.array_equal(first.matrix("truth"), 1 - flipped.matrix("truth"))
    for model in first.models:
        assert np.array_equal(first.matrix(model), flipped.matrix(model)), model
    for name in ("ranking", "tuning", "members"):
        pd.testing.assert_frame_equal(first.tables[name], flipped.tables[name], check_exact=True)


@pytest.mark.parametrize("method", [m for m in METHODS.values() if not m.sees_test], ids=lambda m: m.key)
def test_test_features_do_not_reach_a_method_that_does_not_declare_it(method):
    data = made_up(method.tasks[0])
    experiment = Experiment(method.key, missing=0.5, split="given", repeats=1)
    X = data.X.copy()
    X[-10:] = 50 * X[-10:] + 100
    first, moved = run(data, experiment), run(replace(data, X=X), experiment)
    np.testing.assert_allclose(first.matrix("method")[:-10], moved.matrix("method")[:-10], atol=1e-3)
    pd.testing.assert_frame_equal(first.tables["ranking"], moved.tables["ranking"])


@every_method
@pytest.mark.parametrize("preset", ["recommended", "tuned"])
@pytest.mark.parametrize("noise", [0, 5000])
def test_shuffled_labels_score_at_chance(method, preset, noise):
    scores = []
    for seed in range(4):  # a new shuffle each time, since splits of one shuffle share its luck
        data = made_up(method.tasks[0], n=80, features=12 + noise, seed=seed)
        shuffled = replace(data, Y=np.random.default_rng(100 + seed).permutation(data.Y))
        experiment = Experiment(method.key, preset, missing=0.3, test_size=0.5, repeats=1)
        result = run(shuffled, experiment, detailed=False, only=["no-skill"])
        scores.append(mean(result, "method") - mean(result, "no-skill"))
    assert abs(np.mean(scores)) < 0.1  # 160 test samples: 2.5 standard errors


@every_method
def test_both_ends_of_every_slider_run(method):
    data = made_up(method.tasks[0], n=45)
    ends = [
        {name: value}
        for name, parameter in method.parameters.items()
        for value in (*parameter.words, *parameter.stops[:1], *parameter.stops[-1:])
    ]
    for change in [*ends, {"missing": 0}, {"missing": 0.95}, {"test_size": 0.05}, {"test_size": 0.9}]:
        assert_finite(run(data, Experiment(method.key, missing=0.4, repeats=1).changed(change)))


@every_task
@settings(max_examples=12, deadline=None, derandomize=True)
@given(draws=st.data())
def test_any_slider_stops_give_a_result_or_a_plain_message(method, task, draws):
    cheap = {"subspaces": 5, "bootstraps": 5, "members": 4}  # their first stops; later ones repeat the same steps
    values = {
        name: draws.draw(st.sampled_from(parameter.options[: cheap.get(name)]), label=name)
        for name, parameter in method.parameters.items()
    }
    n, missing = draws.draw(st.sampled_from([(12, 0.5), (40, 0.0), (40, 0.9), (400, 0.2), (400, 0.95)]), label="size")
    try:
        result = run(
            made_up(task, n=n, features=6), Experiment(method.key, settings=values, missing=missing, repeats=1)
        )
    except HalflabelError:
        return
    assert_finite(result)


@every_method
def test_every_setting_is_explained_and_its_presets_are_slider_positions(method):
    assert 2 <= sum(parameter.main for parameter in method.parameters.values()) <= 3
    for name, parameter in method.parameters.items():
        assert len(parameter.help) > 20
        for preset in PRESETS:
            assert method.preset(preset)[name] in parameter.options, name
    for search in method.searches:
        for name, candidates in search.grid.items():
            assert set(candidates) <= set(method.parameters[name].options)


@every_method
@every_preset
def test_cancel_stops_a_run_and_the_same_seed_then_gives_the_same_result(method, preset):
    data, experiment = made_up(method.tasks[0], seed=5), Experiment(method.key, preset, missing=0.5, repeats=1)
    cache.clear()
    heard = []
    whole = run(data, experiment, on_progress=heard.append)
    assert heard[-1] == pytest.approx(1)
    assert (np.diff(heard) > -1e-9).all()

    cache.clear()
    calls = []

    def cancel_early(done):
        calls.append(done)
        if len(calls) == len(heard) // 4:
            raise Cancelled

    with pytest.raises(Cancelled):
        run(data, experiment, on_progress=cancel_early)
    assert len(calls) == len(heard) // 4
    again = run(data, experiment)
    for name in whole.tables.keys() - {"times"}:
        pd.testing.assert_frame_equal(again.tables[name], whole.tables[name], check_exact=True)


@every_method
def test_the_curve_passes_through_the_result_and_the_seed_moves_it(method):
    data = made_up(method.tasks[0], signal=1)
    result, other = (run(data, Experiment(method.key, missing=0.5, repeats=1, seed=seed)) for seed in (0, 1))
    assert not np.array_equal(result.matrix("method"), other.matrix("method"))
    curve = result.tables["curve"].set_index("step")[result.main_metric]
    step = result.values[method.step_setting] if method.step_setting else curve.index[-1]
    assert curve[step] == pytest.approx(mean(result, "method"))


@every_method
def test_is_a_scikit_learn_estimator(method):
    data = made_up(n=120, signal=3, classes=3)
    names = np.array(["x", "y", "z"], dtype=object)[data.Y.argmax(axis=1)]
    partly = np.where(np.arange(80) % 2, names[:80], -1)
    pipeline = clone(make_pipeline(StandardScaler(), estimator(method.key)))
    pipeline.fit(data.X[:80], partly)
    assert list(pipeline.classes_) == ["x", "y", "z"]
    assert pipeline.score(data.X[80:], names[80:]) > 0.8
    assert pipeline.decision_function(data.X[80:]).shape == (40, 3)


@every_method
def test_an_estimator_can_be_cancelled_and_refuses_a_mistyped_word(method):
    def cancel(done):
        raise Cancelled

    data = made_up()
    with pytest.raises(Cancelled):
        estimator(method.key).fit(data.X, data.Y.argmax(axis=1), on_step=cancel)
    with pytest.raises(HalflabelError, match="cannot be 'typo'"):
        estimator(method.key).set_params(**{next(iter(method.parameters)): "typo"}).fit(data.X, data.Y.argmax(axis=1))


def one_known_class(data):
    Y = data.Y.copy()
    Y[~data.test & (Y[:, 0] == 0)] = np.nan
    return replace(data, Y=Y)


def with_features(change):
    return lambda data: replace(data, X=change(data.X.copy()))


DEGENERATE = {
    "one known class": one_known_class,
    "all features constant": with_features(np.ones_like),
    "few distinct rows": with_features(lambda X: X[np.arange(len(X)) % 3]),
    "huge values": with_features(lambda X: X * 1e300),
    "tiny values": with_features(lambda X: X * 1e-300),
    "gaps and infinities": with_features(lambda X: np.where(X > 1, np.nan, np.where(X < -2, np.inf, X))),
    "an empty feature": with_features(lambda X: X * np.append(np.nan, np.ones(X.shape[1] - 1))),
    "one feature": lambda data: replace(data, X=data.X[:, :1], feature_names=("f0",)),
}


@every_task
@pytest.mark.parametrize("case", DEGENERATE)
def test_degenerate_data_gives_finite_scores(method, task, case):
    data = DEGENERATE[case](made_up(task, n=36))
    for preset in ("paper", "tuned"):
        few = {"subspaces": 2} if "subspaces" in method.parameters else {}
        experiment = Experiment(method.key, preset, few, 0.3, split="given", repeats=1, rivals=preset == "paper")
        assert_finite(run(data, experiment))


@every_method
def test_hiding_everything_is_a_clear_error(method):
    with pytest.raises(HalflabelError, match="No training label is left"):
        run(made_up(method.tasks[0], n=12), Experiment(method.key, missing=0.99))
