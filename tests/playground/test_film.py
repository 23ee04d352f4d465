"""What is drawn is what the estimator did. Each film is held against a fit made here, or against `run`."""

import base64
import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine import Experiment, load, run
from engine.errors import HalflabelError
from engine.methods import METHODS, estimator
from engine.playground import watching
from engine.playground.film import film
from engine.playground.setup import Setup

from ..made_up import made_up

SCENES = [(method, scene) for method in METHODS for scene in ("helps", "fails")]


def marks(letters):
    return np.array([-1 if letter == "." else int(letter) for letter in letters])


def region(shown, view):
    values = np.frombuffer(base64.b64decode(shown["views"][view]["region"]), np.uint8) / 255
    return values.reshape(shown["grid"][::-1])


def setup_of(method, scene="helps", **words):
    return Setup.of({"method": method, "scene": scene, **words})


def refitted(setup, shown, X):
    """The public estimator, given only the labels that the picture shows as known."""
    values = {name: value for name, value in setup.experiment.values.items() if name != "scaling"}
    return estimator(setup.method.key, **values).fit(X, marks(shown["known"]))


@pytest.mark.parametrize(("method", "scene"), SCENES)
def test_scores_curve_and_answers_are_those_of_run(method, scene):
    setup = setup_of(method, scene)
    shown = json.loads(setup.film())
    result = run(setup.dataset, setup.experiment.changed({"repeats": 1}), only=["labelled-only"])
    metrics = result.tables["metrics"].query("metric == @setup.demo.metric").set_index("model")["value"]
    answers = result.tables["predictions"].query("label == @setup.dataset.label_names[1]")
    rows = [shown["ids"].index(name) for name in answers["id"]]
    assert rows == np.flatnonzero(marks(shown["tested"])).tolist()
    for model, view in (("method", shown["frames"][-1]["view"]), ("labelled-only", shown["plain"])):
        assert shown["views"][view]["score"] == pytest.approx(metrics[model])
        clear = (answers[model] - 0.5).abs().to_numpy() > 0.01
        assert (marks(shown["views"][view]["called"])[rows] == (answers[model] > 0.5))[clear].all()
    curve = result.tables["curve"].set_index("step")[setup.demo.metric]
    for view in shown["views"]:
        assert view["step"] is None or view["score"] == pytest.approx(curve[view["step"]])
    assert f"{int(100 * metrics['method'] + 0.5)}%" in shown["frames"][-1]["says"]


def test_sml_svm_shows_its_own_regions_rounds_and_neighbours():
    setup = setup_of("sml-svm", "fails")
    shown, X = json.loads(setup.film()), setup.dataset.X
    model, truth, held = refitted(setup, shown, X), marks(shown["truth"]), marks(shown["known"])
    corner, size = X.min(axis=0) - 0.06 * np.ptp(X, axis=0), 1.12 * np.ptp(X, axis=0)
    np.testing.assert_allclose(corner + size * np.array(shown["places"]), X, atol=1e-3)
    columns, rows = shown["grid"]
    grid = [[corner + size * (x / (columns - 1), y / (rows - 1)) for x in range(columns)] for y in range(rows)]
    expected = model.predict_proba(np.reshape(grid, (-1, 2)))[:, 1].reshape(rows, columns)
    np.testing.assert_allclose(region(shown, shown["frames"][-1]["view"]), expected, atol=0.01)

    rounds = [frame for frame in shown["frames"] if frame["says"].startswith("Round")]
    assert len(rounds) > 5
    for frame in rounds:
        number = shown["views"][frame["view"]]["step"]
        joined, labels = np.nonzero(model.guesses_.step == number)
        assert sorted(frame["marks"][0]["rows"]) == joined.tolist()
        assert (marks(frame["labels"])[joined] == labels).all()
        wrong = (truth[joined] != labels).sum()
        assert {0: "None is wrong", 1: "One is wrong"}.get(wrong, f" {wrong} are wrong") in frame["says"]
        pairs, known = np.array(frame["links"][0]["pairs"]), np.flatnonzero(held >= 0)
        for row in joined:
            distances = np.linalg.norm(X - X[row], axis=1)
            asked = np.sort(distances[pairs[pairs[:, 0] == row, 1]])
            np.testing.assert_allclose(asked, np.sort(distances[known])[:3], atol=1e-4)
        held[joined] = labels
    assert any(frame["links"][1]["pairs"] for frame in rounds)  # a wrong label bred another


def test_ssrvm_shows_clusters_that_vouch_for_every_new_label():
    setup = setup_of("ssrvm", "fails")
    shown = json.loads(setup.film())
    known, last = marks(shown["known"]), shown["frames"][-1]
    assert sorted(row for group in last["groups"] for row in group["rows"]) == list(range(len(known)))
    for group in last["groups"]:
        labels = known[group["rows"]][known[group["rows"]] >= 0]
        pure = len(labels) and max(labels.mean(), 1 - labels.mean()) >= setup.experiment.values["tau"] - 1e-9
        assert group["label"] == (round(labels.mean()) if pure else -1)
        assert set(marks(last["labels"])[group["rows"]]) <= {-1, group["label"]}
    exemplars, vectors = (set(drawn["rows"]) for drawn in last["marks"])
    assert all(len(exemplars & set(group["rows"])) == 1 for group in last["groups"])
    assert 0 < len(vectors) < 20 and all(max(known[row], marks(last["labels"])[row]) >= 0 for row in vectors)


def test_msemil_shows_labels_that_follow_its_links_and_votes_that_add_up():
    shown = json.loads(setup_of("msemil").film())
    assert shown["frames"][0]["instances"] and len(shown["instances"]) == 4 * len(shown["places"])
    wave = next(frame for frame in shown["frames"] if frame["labels"])
    pairs, known = np.array(wave["links"][0]["pairs"]), marks(shown["known"]) >= 0
    reached = np.flatnonzero(marks(wave["labels"]) >= 0)
    assert len(reached) and set(reached) <= set(pairs[known[pairs[:, 0]], 1])
    last = shown["frames"][-1]
    no, yes = np.array(last["insets"][0]["counts"]).T
    assert (no + yes).max() == 30
    assert (yes > no).sum() <= (marks(last["labels"]) == 1).sum() <= (yes >= no).sum()


@pytest.mark.parametrize("epsilon", ["0.1", "3.0"])
def test_dawha_shows_the_chosen_members_beyond_the_contour(epsilon):
    setup = setup_of("dawha", epsilon=epsilon)
    shown = json.loads(setup.film())
    last = shown["frames"][-1]
    inset, (columns, rows) = last["insets"][0], shown["grid"]
    D, A = ((np.array(inset[name]) - min(inset[name])) / np.ptp(inset[name]) for name in ("diversity", "accuracy"))
    merit = (1 + float(epsilon) ** 2) * D * A / np.maximum(float(epsilon) ** 2 * A + D, 1e-12)
    assert sorted(inset["chosen"]) == sorted(np.argsort(-merit, kind="stable")[:5])
    drawn = np.frombuffer(base64.b64decode(inset["merit"]), np.uint8).reshape(rows, columns) / 255
    beyond = drawn[np.round(A * (rows - 1)).astype(int), np.round(D * (columns - 1)).astype(int)] - 0.5
    assert (beyond[:5] > -0.04).all() and (beyond[5:] < 0.04).all()
    votes = sum(marks(shown["views"][voter]["called"]) for voter in last["borders"])
    assert (marks(shown["views"][last["view"]]["called"]) == (votes >= 3)).all()


def test_wfsam_shows_its_gaps_filled_and_the_noise_dropped():
    setup = setup_of("wfsam")
    shown = json.loads(setup.film())
    before, (after, bars) = shown["frames"][0]["insets"][0], shown["frames"][-1]["insets"]
    gaps, cells = "".join(before["columns"]).count("."), "".join(after["columns"])
    assert gaps == pytest.approx(0.6 * len(cells), abs=1) and gaps == sum(map(cells.lower().count, "ny"))
    labels, truth = marks(shown["frames"][-1]["labels"]), marks(shown["truth"])
    assert sum(map(after["columns"][1].count, "NY")) == (labels == 1 - truth).sum()
    assert sorted(np.array(bars["names"])[bars["kept"]]) == ["condition A", "condition B"]


def test_clicks_change_what_the_fit_is_told_and_are_never_scored():
    before = json.loads(setup_of("sml-svm").film())
    known, truth = marks(before["known"]), marks(before["truth"])
    (give, wrong), remove = np.flatnonzero(known < 0)[:2], np.flatnonzero(known >= 0)[0]
    setup = setup_of("sml-svm", give=str(give + 1), wrong=str(wrong + 1), remove=f"{remove + 1}-9999-x")
    after = json.loads(setup.film())
    known[[give, wrong, remove]] = truth[give], 1 - truth[wrong], -1
    assert (marks(after["known"]) == known).all() and (marks(after["tested"]) == (known < 0)).all()
    called = marks(after["views"][after["frames"][-1]["view"]]["called"])
    assert (called == refitted(setup, after, setup.dataset.X).predict(setup.dataset.X)).all()
    with pytest.raises(HalflabelError, match="one label of each"):
        setup_of("sml-svm", remove="-".join(map(str, np.flatnonzero(marks(before["known"]) == 1) + 1))).film()


def test_a_scaled_model_is_shaded_where_its_samples_are():
    setup = setup_of("ssrvm")
    shown = json.loads(setup.film())
    across, up = np.round(np.array(shown["places"]) * (np.array(shown["grid"]) - 1)).astype(int).T
    shade = region(shown, shown["plain"])[up, across]
    assert ((shade > 0.5) == marks(shown["views"][shown["plain"]]["called"])).mean() > 0.95


@settings(max_examples=40)
@given(st.sampled_from(SCENES), st.data())
def test_any_place_of_the_sliders_gives_a_film(scene, data):
    words = {p.name: str(data.draw(st.sampled_from(p.options[:12]))) for p, _ in setup_of(*scene).sliders}
    shown = json.loads(setup_of(*scene, **words).film())
    assert shown["frames"][-1]["view"] is not None and all(frame["says"] for frame in shown["frames"])


@pytest.mark.parametrize(("method", "task"), [(key, task) for key, m in METHODS.items() for task in m.tasks])
@pytest.mark.parametrize("missing", [0.0, 0.6])
def test_any_small_data_can_be_watched(method, task, missing):
    data, experiment = made_up(task), Experiment(method, missing=missing, repeats=1)
    result = run(data, experiment, only=[], detailed=False)
    watched = watching.watch(data, experiment, result.main_metric, 0)
    shown = json.loads(film(watched, METHODS[method], result.main_metric))
    last = shown["views"][shown["frames"][-1]["view"]]
    assert last["region"] is None and last["score"] == pytest.approx(result.per_split("method")[0])


def test_the_first_draw_is_the_catalogues_scene():
    assert setup_of("msemil", draw="0").dataset.fingerprint == load("sim-patients").fingerprint
