from concurrent.futures import ThreadPoolExecutor

import joblib
import pytest

import engine
from engine import Cancelled, Experiment, HalflabelError, cache, load, progress, run
from engine.comparison import points
from engine.comparison.papers import PAPERS
from engine.comparison.sweep import count_fits, sweep
from engine.evaluation import trial, tuning
from engine.execution import workers
from engine.methods import METHODS

from .helpers import Fatal, Held, blobs, cancel_once_started, numbers, wait_for

QUICK = Experiment("sml-svm", repeats=2, seed=3, missing=0.5)
two_cores = pytest.mark.skipif(joblib.cpu_count() < 2, reason="needs two cores")


def test_sweep_is_public():
    assert engine.sweep is sweep


@pytest.mark.parametrize("method", METHODS)
def test_a_sweep_has_the_numbers_of_single_runs_on_one_core_and_on_two(method):
    data, experiment = blobs(), Experiment(method, repeats=2, seed=7)
    name, parameter = next(item for item in METHODS[method].parameters.items() if item[1].main and item[1].stops)
    vary = {"missing": [0, 0.6], name: parameter.options[1:3]}
    parallel = sweep(data, experiment, vary, jobs=2)
    cache.clear()
    serial = sweep(data, experiment, vary, jobs=1)
    assert len(serial.results) == 4
    assert numbers(serial) == numbers(parallel)
    for setting, metrics in numbers(serial):
        cache.clear()
        single = Experiment(method, settings={name: setting[name]}, missing=setting["missing"], repeats=2, seed=7)
        assert run(data, single).tables["metrics"].to_dict("list") == metrics


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_failing_point_holds_its_reason_and_the_rest_go_on(jobs):
    found = sweep(blobs(40), QUICK, {"missing": [0, 0.99, 0.5]}, jobs=jobs)
    assert [bool(point.result) for point in found.points] == [True, False, True]
    assert "No training label is left" in found.failed[0].error
    assert set(found.summary()["missing"]) == {0, 0.5}


def test_an_unforeseen_error_also_costs_one_point(monkeypatch):
    def fragile(dataset, experiment, **rest):
        return run(dataset, experiment, **rest) if experiment.missing else 1 / 0

    monkeypatch.setattr(points, "run", fragile)
    found = sweep(blobs(), QUICK, {"missing": [0, 0.5]}, jobs=1)
    assert [point.error for point in found.points] == [points.FAULT, ""]


@pytest.mark.parametrize("jobs", [1, 2])
def test_points_come_as_they_finish_and_outlast_a_cancel(jobs):
    seen = []

    def stop_after_two(_):
        if len(seen) == 2:
            raise Cancelled

    with pytest.raises(Cancelled):
        sweep(blobs(), QUICK, {"rounds": range(20)}, jobs=jobs, on_point=seen.append, on_progress=stop_after_two)
    assert [(len(so_far.results), so_far.size) for so_far in seen] == [(1, 20), (2, 20)]


@two_cores
def test_a_cancel_stops_its_own_work_and_leaves_another_sweep_running(tmp_path):
    ours, theirs = tmp_path / "ours", tmp_path / "theirs"
    ours.mkdir(), theirs.mkdir()
    data, answers = blobs(), {}
    with ThreadPoolExecutor(1) as other_session:
        tasks = [Held(data, QUICK, folder=theirs), points.RunCall(data, QUICK)]
        other = other_session.submit(workers.run_all, tasks, answers.__setitem__)
        wait_for(lambda: answers and any(theirs.glob("started-*")))
        with pytest.raises(Cancelled), progress.watching(cancel_once_started(ours)):
            workers.run_all([Held(data, QUICK, folder=ours)] * 6, answers.__setitem__)
        wait_for((ours / "cancelled").exists)
        (theirs / "go").touch()
        other.result()
    assert len(list(theirs.glob("started-*"))) == 1  # it was never restarted in a new process
    assert answers[0].summary().equals(run(data, QUICK).summary())


@two_cores
def test_a_task_that_kills_its_worker_is_the_only_one_to_fail():
    data, answers = blobs(), {}
    workers.run_all([Fatal(data, QUICK), points.RunCall(data, QUICK)], answers.__setitem__)
    assert answers[0] == workers.DIED
    assert answers[1].summary().equals(run(data, QUICK).summary())


@pytest.mark.parametrize("preset", ["recommended", "tuned"])
def test_the_count_of_fits_is_known_beforehand(monkeypatch, preset):
    data, experiment = blobs(), Experiment("sml-svm", preset, repeats=1, rivals=True)
    vary, fits, fit = {"missing": [0, 0.3]}, [], trial.fit
    for module in (trial, tuning):
        monkeypatch.setattr(module, "fit", lambda *arguments: fits.append(1) or fit(*arguments))
    cache.clear()
    sweep(data, experiment, vary, jobs=1)
    assert 0.75 * count_fits(data, experiment, vary) <= len(fits) <= count_fits(data, experiment, vary)


@pytest.mark.parametrize(
    ("vary", "message"),
    [
        ({}, "Name a setting"),
        ({"colour": [1]}, "no setting 'colour'"),
        ({"missing": []}, "at least one value"),
        ({"missing": [0, 90]}, "missing cannot be 90"),
        ({"seed": [2, 3]}, "no setting 'seed' to vary"),
        ({"C": range(1, 101), "gamma": range(1, 100)}, "9,900 points"),
    ],
)
def test_a_sweep_that_cannot_be_meant_is_refused_before_it_starts(vary, message):
    with pytest.raises(HalflabelError, match=message):
        sweep(blobs(), QUICK, vary)


def test_a_setting_that_the_split_ignores_is_not_varied():
    with pytest.raises(HalflabelError, match="unless the split is random or unseen"):
        sweep(blobs(), QUICK.changed({"split": "folds"}), {"test_size": [0.2, 0.4]})


@pytest.mark.parametrize("method", [METHODS[key] for key in PAPERS], ids=PAPERS)
def test_every_paper_sweep_is_a_valid_sweep(method):
    data = load(method.guide.sample)
    assert method.paper_sweeps
    for name, values in method.paper_sweeps.values():
        assert count_fits(data, Experiment(method.key), {name: values}) >= len(values)
