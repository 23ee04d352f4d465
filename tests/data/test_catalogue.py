"""The bundled samples and the templates."""

import re

import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer

from engine import Experiment, load, run
from engine.catalogue import ENTRIES, SAMPLE_FOLDER
from engine.catalogue.templates import TEMPLATES
from engine.reporting import summary

from .study import labels_of


@pytest.mark.parametrize("key", [key for key, entry in ENTRIES.items() if entry.bundled])
def test_a_bundled_sample_has_its_stated_size(key):
    entry, data = ENTRIES[key], load(key)
    stated = [int(number.replace(",", "")) for number in re.findall(r"\d[\d,]*", entry.size)]
    if entry.task == "pairs":
        found = [data.n_samples, len(np.unique(data.pairs))]
    else:
        found = [*[data.n_samples] * (entry.task == "bags"), *data.X.shape, len(data.label_names)][: len(stated)]
    assert (data.task, found) == (entry.task, stated)
    assert data.labelled.all() and np.isfinite(data.X).all() and entry.credit in data.notes[0]
    assert entry.scene or f"`{key}`" in (SAMPLE_FOLDER / "README.md").read_text(encoding="utf-8")


def test_the_samples_are_small_and_true_to_their_sources():
    assert sum(path.stat().st_size for path in SAMPLE_FOLDER.glob("*.gz")) < 8e6
    wdbc, source = load("wdbc"), load_breast_cancer()
    np.testing.assert_array_equal(wdbc.X, source.data)
    assert labels_of(wdbc) == list(source.target_names[source.target])
    yeast = load("yeast")
    assert yeast.test.tolist() == [True] * 917 + [False] * 1500
    facts = {fact.name: fact.value for fact in summary.facts(yeast)}
    assert (facts["Cardinality"], facts["Density"]) == ("4.24", "0.303")  # as Mulan lists them


@pytest.mark.parametrize(
    ("title", "task"), list(zip(TEMPLATES, ["classes", "classes", "multilabel", "bags", "pairs"], strict=True))
)
def test_a_template_opens_and_beats_guessing(title, task):
    data = load(TEMPLATES[title]())
    assert data.task == task and np.isnan(data.Y).any()
    method = {"multilabel": "wfsam", "bags": "msemil"}.get(task, "ssrvm")
    scores = run(data, Experiment(method, repeats=2)).tables["metrics"]
    means = scores[scores["metric"] == scores["metric"].iloc[0]].groupby("model")["value"].mean()
    assert means["method"] > means["no-skill"]
