"""A result's ranking of the features, held against shuffled labels."""

import pandas as pd
import streamlit as st

from engine.data.dataset import Dataset
from engine.evaluation.result import Result
from engine.evaluation.shuffling import SHUFFLES, shuffled_level
from engine.reporting.charts.learning import feature_names, ranking_chart

from ..session import jobs
from ..widgets import show, text
from .cards import Click, open_feature, q_values
from .drawn import Drawn
from .keep import data_of
from .stability import show_stability

FEATURE = Click("ranking")
SLOT = "shuffles"
UNASKED_SECONDS = 60  # shuffles that would take longer wait for a click


def show_features(view: Drawn) -> None:
    result, data = view.result, data_of(view.result)
    if result.tables["ranking"].empty:
        text.caption("This result holds no feature ranking.")
        return
    with st.container(key="notices-shuffles"):
        level = _level(result, data) if data and result.complete else None
    chart, table = st.columns([5, 4], gap="medium")
    with chart:
        features = result.tables["ranking"]["feature"]
        clicked = (lambda row: FEATURE(features.iloc[row])) if data else None
        show.chart(ranking_chart(result, data, level), on_click=clicked, about=show.about(result))
    with table:
        _table(result, data)
    if result.complete:
        show_stability(result)
    if (feature := FEATURE.take()) is not None and data:
        open_feature(data, feature)


def _level(result: Result, data: Dataset) -> float | None:
    """The level that shuffled labels reach, in words too; until it is known, the work's progress."""
    key, times = (data.fingerprint, result.experiment), result.tables["times"]
    started = (job := jobs.current(SLOT)) is not None and job.key == key
    seconds = SHUFFLES * times["seconds"][times["model"] == "method"].median()
    if not (started or seconds <= UNASKED_SECONDS):
        place = st.empty()
        if not place.button(f"Check against shuffled labels (about {seconds / 60:.0f} min)"):
            return None
        place.empty()
    job = jobs.start(SLOT, key, lambda _: shuffled_level(data, result.experiment))
    jobs.show(job, "Ranking again with shuffled labels…")
    if not job.done:
        return None
    above = int((result.tables["ranking"]["score"] > job.value).sum())
    chance = f"every score from {SHUFFLES} fits to shuffled labels"
    if above:
        first = "The first feature stands" if above == 1 else f"The first {above:,} features stand"
        rest = " Any one below could be chance." if above < result.data.features else ""
        text.notice(f"{first} above {chance}.{rest}", "success")
    else:
        strict = "That is a strict check where labels are few: the table's q tests each feature by itself."
        text.notice(f"No feature stands above {chance}, so this ranking could be chance. {strict}", "warning")
    return job.value


def _table(result: Result, data: Dataset | None) -> None:
    ranking = result.tables["ranking"]
    names = feature_names(ranking["feature"], data)
    table = pd.DataFrame({"Rank": range(1, len(ranking) + 1), "Feature": names, "Score": ranking["score"]})
    if data and (q := ranking["feature"].map(q_values(data))).notna().any():
        table["q"] = q
    wanted = st.text_input("Find a feature", placeholder="Find a feature", label_visibility="collapsed").strip()
    found = names.str.contains(wanted, case=False, regex=False)
    about_q = "From a test of the feature between the classes, on all labels. Under 0.05 is unlikely to be chance."
    columns = {
        "Rank": st.column_config.NumberColumn(width=45),
        "Feature": FEATURE.column("Feature", "ranking", ranking["feature"][found].tolist(), width=160),
        "Score": st.column_config.NumberColumn(format="%.3g", width=55),
        "q": st.column_config.NumberColumn(format="%.2g", help=about_q, width=75),
    }
    show.table(table[found], "ranking", save=False, height=340, column_config=columns)
    text.caption("Click a feature, here or in the figure, to see its values.")
