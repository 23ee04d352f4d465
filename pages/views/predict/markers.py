"""What sets each class apart, and how sure that is."""

from functools import partial

import streamlit as st

from engine.findings.cards import titled
from engine.findings.instances import Drivers, drivers
from engine.findings.markers import Contrast, Markers, shown_names, strongest
from engine.prediction.predict import Prediction
from engine.prediction.sample_map import instance_map
from engine.reporting.charts.findings.classes import drivers_map_chart, drivers_marker_chart
from engine.reporting.charts.findings.markers import marker_chart, volcano_chart

from ...session import address, jobs
from ...widgets import controls, show, text
from .. import cards
from .pathways import show_pathways

LISTED = 100  # each way
REST = "all others"
FEATURE = cards.Click("feature")


def _classes(found: Prediction) -> list[str]:
    return [
        name
        for name, has in zip(found.training.labels, (found.classified.answers == 1).any(axis=0), strict=True)
        if has
    ]


def _usual_class(found: Prediction) -> str:
    data, names = found.training.dataset, _classes(found)
    return data.label_names[data.positive] if len(names) == len(data.label_names) == 2 else names[0]


def chosen(found: Prediction) -> tuple[str, Contrast | None]:
    """The class in view, and the contrast if it is set against just one other."""
    names = _classes(found)
    name = address.get("class") if address.get("class") in names else _usual_class(found)
    other = address.get("against")
    return name, (name, other) if other in names and other != name else None


def show_markers(found: Prediction) -> None:
    name, contrast = chosen(found)
    with st.spinner("Finding the markers…"):
        overall, markers = found.classified.markers(), found.classified.markers(contrast)
    if found.training.new:
        text.caption(f"These are the markers in {found.training.dataset.name}, which has the labels.")
    if found.training.instance_scores is not None:
        _show_drivers(found, name)
    else:
        show.chart(marker_chart(overall), on_click=FEATURE)
    _choices(found, name)
    rows = markers.table[markers.table["class"] == name]
    left, right = st.columns(2, gap="medium")
    with left:
        if tested := rows["q"].notna().any():
            show.chart(volcano_chart(markers, name), on_click=FEATURE)
        else:
            text.notice(markers.why_not or "No feature has enough values to be tested.")
    with right:
        _table(markers, name, tested)
    text.caption(" ".join(sentence for sentence in markers.sentences if tested or sentence != markers.why_not))
    show_pathways(found.classified.dataset, markers, name)
    if (feature := FEATURE.take()) is not None:
        cards.open_marker(found, str(feature), name, contrast)


def _choices(found: Prediction, name: str) -> None:
    data, names = found.training.dataset, _classes(found)

    def search() -> None:
        if (number := st.session_state["find-feature"]) is not None:
            FEATURE(data.feature_names[number])
        st.session_state["find-feature"] = None

    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.selectbox("Markers of", names, width=240, **controls.in_address("class", names, _usual_class(found)))
        if len(names) > 2 or (data.kind.multilabel and len(names) > 1):
            others = [REST, *(other for other in names if other != name)]
            st.selectbox("Against", others, width=240, **controls.in_address("against", others, REST))
        st.selectbox(
            "Find a feature",
            range(len(data.feature_names)),
            index=None,
            format_func=lambda number: titled(data, number),
            placeholder="Type its name",
            key="find-feature",
            on_change=search,
            width=240,
        )


def _table(markers: Markers, name: str, tested: bool) -> None:
    rows = strongest(markers.table[markers.table["class"] == name], LISTED, LISTED)
    number = partial(st.column_config.NumberColumn, width=70)
    columns = {
        "feature": FEATURE.column("Feature", "markers", rows["feature"].tolist(), width=230),
        "effect": number("Effect", format="%+.2f", help="The difference, in standard deviations."),
    }
    if tested:
        columns["log2_fold_change"] = number("log₂ fold", format="%+.2f")
        columns["q"] = number(
            "q", format="%.2g", help="Of the features with a q this small, the share that may be false."
        )
    else:
        columns |= {"mean": number("Mean", format="%.3g"), "mean_rest": number("In others", format="%.3g")}
    shown = rows.assign(feature=shown_names(rows))[list(columns)]
    show.table(shown, "markers", save=False, column_config=columns, height=388, placeholder="")
    text.caption("The most raised come first, and the most lowered last. Click one to see its values.")


def _show_drivers(found: Prediction, name: str) -> None:
    data, scores = found.training.dataset, found.training.instance_scores

    def work(_: object) -> tuple[Drivers, object]:
        assert scores is not None
        driving = drivers(found.classified, scores, name)
        return driving, drivers_map_chart(driving, data, *instance_map(data, driving.driving))

    job = jobs.start("drivers", (found, name), work)
    jobs.show(job, "Finding what drives the class…")
    if job.done:
        driving, on_map = job.value
        text.notice(driving.sentence)
        if driving.driving.any():
            for column, chart in zip(st.columns(2, gap="medium"), (on_map, drivers_marker_chart(driving)), strict=True):
                with column:
                    show.chart(chart, on_click=FEATURE)
        text.heading("Markers of whole bags, by their means")
