"""The cards that a click opens: one feature's values, and why one sample got its answer."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import pandas as pd
import streamlit as st

from engine.data.dataset import Dataset
from engine.findings.cards import SampleCard, feature_card, titled
from engine.findings.markers import Classified, Contrast
from engine.prediction.labelling import spelled_like
from engine.prediction.predict import Prediction
from engine.prediction.sample_card import sample_card
from engine.prediction.sample_map import Map, map_of
from engine.reporting.charts.findings.cards import feature_map_chart, telling_chart, values_chart

from ..session.state import session
from ..widgets import show, text


@dataclass(frozen=True)
class Click:
    """A listener that keeps what was clicked until the redraw asks, since a callback cannot open a dialog."""

    name: str

    def __call__(self, value: Any) -> None:
        session().choices[f"clicked-{self.name}"] = value

    def take(self) -> Any:
        return session().choices.pop(f"clicked-{self.name}", None)

    def column(self, title: str, key: str, values: list[Any], **options: Any) -> Any:
        """A table's column whose cells are buttons. A click gives that row's entry of `values`."""
        return st.column_config.ButtonColumn(
            title,
            type="tertiary",
            alignment="left",
            key=f"click-{key}",
            on_click=lambda: self(values[st.session_state[f"click-{key}"]["row"]]),
            **options,
        )


@st.cache_resource(show_spinner=False, max_entries=2, scope="session")
def _prepared(key: str, _data: Dataset) -> tuple[Classified, Callable[[], Map]]:
    return Classified(_data, _data.Y), cache(lambda: map_of(_data))


def q_values(data: Dataset) -> pd.Series:
    """Each feature's smallest q over the classes; NaN where it was not tested."""
    return _prepared(data.key, data)[0].markers().table.groupby("feature", sort=False)["q"].min()


def open_feature(data: Dataset, feature: str) -> None:
    """By the data's own labels. Call it once, in the redraw after the click."""
    classified, where = _prepared(data.key, data)
    _open(titled(data, data.feature_names.index(feature)), _feature, classified, where, feature, "", None)


def open_marker(found: Prediction, feature: str, name: str, contrast: Contrast | None) -> None:
    """With the predicted samples too. `name` is the class or label in view."""
    data = found.classified.dataset
    where = partial(map_of, data, found.training.embedding.points)
    _open(titled(data, data.feature_names.index(feature)), _feature, found.classified, where, feature, name, contrast)


def open_sample(found: Prediction, sample: str, label: str = "") -> None:
    """Call it once, in the redraw after the click. With several labels per sample, `label` is the one to explain."""
    _open(sample, _sample, found, sample_card(found, sample, label))


def _open(title: str, draw: Callable[..., None], *arguments: Any) -> None:
    st.dialog(text.code(title), width="large")(draw)(*arguments)


def _feature(
    classified: Classified, where: Callable[[], Map], feature: str, label: str, contrast: Contrast | None
) -> None:
    data = classified.dataset
    if data.kind.multilabel and not label:
        rows = classified.markers().table.query("feature == @feature")
        label = rows["class"].iloc[rows["effect"].abs().fillna(0).argmax()]
    card = feature_card(classified, feature, label)
    verdict = st.container()
    left, right = st.columns([6, 5], gap="medium")
    about = f"{card.title} in {data.name}"
    with left:
        show.chart(values_chart(card), about=about)
    with verdict, st.spinner("Testing…"):
        markers = classified.markers(contrast)
        passes, sentence = markers.about(feature)
        text.notice(sentence, "success" if passes else "warning")
    text.caption(markers.how)
    with right, st.spinner("Drawing the map…"):
        show.chart(feature_map_chart(card, where()), about=about)


def _sample(found: Prediction, card: SampleCard) -> None:
    yours = f" Your label is {card.known}." if card.known else ""
    status = f"{card.status}, confidence {card.confidence:.2f}"
    text.notice(f"Predicted: {card.sides[0]} ({status}).{yours} {card.instances}")
    left, right = st.columns([2, 3], gap="medium")
    with left:
        _ask(found, card)
        text.heading("Candidates")
        scores = card.candidates.assign(
            candidate=card.candidates["candidate"].map({True: "possible", False: "ruled out"})
        )
        _small_table(scores, ["Class", "Score", ""])
        text.caption(found.confidence_means.partition(". ")[0].rstrip(".") + ".")
        text.heading("The nearest labelled samples")
        _small_table(card.nearest[["id", "class", "distance"]], ["ID", "Label", "Distance"])
    with right:
        if len(card.features):
            show.chart(telling_chart(card), about=card.id)
        else:
            text.caption(f"Too few samples are {card.sides[0]} or {card.sides[1]} to tell their usual values.")


def _small_table(table: pd.DataFrame, columns: list[str]) -> None:
    html = table.set_axis(columns, axis=1).to_html(index=False, border=0, justify="left", float_format="{:.2f}".format)
    st.html(f'<div class="hl-table card">{html}</div>')


def _ask(found: Prediction, card: SampleCard) -> None:
    """A label from the file is never replaced, and a second file takes none."""
    given_here = any(edit.id == card.id and card.label in ("", edit.label) for edit in session().edits)
    if found.training.new or (card.known and not given_here):
        return
    names = found.training.labels
    with st.container(horizontal=True, vertical_alignment="bottom"):
        typed = st.selectbox(
            "Your label",
            [card.label, f"not {card.label}"] if card.label else names,
            index=None,
            placeholder="Choose" if card.label else "Choose, or type + Enter",
            accept_new_options=not card.label,
            key=f"your-label-{card.id}-{card.label}",
        )
        if st.button("Label it", type="primary", disabled=not (typed or "").strip()):
            label, value = (
                (card.label, int(typed == card.label)) if card.label else (spelled_like(typed or "", names), 1)
            )
            session().edit_labels([(card.id, label, value)], "typed")
            st.rerun()
