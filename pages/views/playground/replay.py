"""Watch it learn: a run's first split, fitted again and drawn as in the playground."""

import numpy as np
import streamlit as st
from scipy.sparse import issparse

from engine.cache import digest
from engine.data.dataset import Dataset
from engine.evaluation.result import Result
from engine.methods import METHODS
from engine.playground.film import film
from engine.playground.watching import watch

from ...session import jobs
from ...widgets import controls, live

MOST_SAMPLES = 1500  # more points would hide each other


def can_draw(result: Result, data: Dataset) -> bool:
    return data.fingerprint == result.data.fingerprint and data.n_samples <= MOST_SAMPLES and not issparse(data.X)


def followed(labels: list[str]) -> str:
    return st.selectbox("Follow the label", labels, width=320, **controls.in_address("follow", labels, labels[0]))


def show_replay(result: Result, data: Dataset) -> None:
    picture, label, names = st.container(), data.positive, data.label_names
    if len(names) > 2 or data.kind.multilabel:
        label = names.index(followed([names[n] for n in np.argsort(-np.nansum(data.Y, axis=0), kind="stable")]))
    chosen, metric = result.experiment, result.main_metric
    key = digest(data.fingerprint, chosen.to_json(), label)

    def work(_: jobs.Publish) -> str:
        return film(watch(data, chosen, metric, label), METHODS[chosen.method], metric)

    job = jobs.start("replay", key, work)
    with picture:
        jobs.show(job, "Watching the first split…")
        if job.done:
            lesson = "The first split. Similar samples lie close together; the method itself sees all the features."
            lesson += f" It shows {names[label]} against the rest: choose another below." * (len(names) > 2)
            shown = {"film": job.value, "key": key, "story": key, "serial": 0, "lesson": lesson}
            live.mount("replay", shown, "playground")
