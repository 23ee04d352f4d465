"""Everything that can be saved from a prediction, in one menu. Each file is written only on a click."""

import io
from collections.abc import Callable

import streamlit as st

from engine.findings.enrichment import Enrichment
from engine.prediction.labelling import label_table
from engine.prediction.predict import Prediction
from engine.reporting.gsea import rnk_archive
from engine.reporting.predictions import prediction_report
from engine.storage.annotating import write_annotated
from engine.storage.export import EXCEL_ROWS, changes, safe_csv, workbook

from ...session.state import session, title_of
from ...widgets import show, text
from . import markers, pathways


def save_menu(found: Prediction) -> None:
    about = title_of(found.training.new or session().dataset)

    def offer(label: str, name: str, content: Callable[[], str | bytes], main: bool = False) -> None:
        stem, ending = name.split(".")
        st.download_button(
            label,
            content,
            show.file_name(stem, ending, about),
            key=f"save-{stem}-{ending}",
            on_click="ignore",
            type="secondary" if main else "tertiary",
            icon=":material/download:",
        )

    with (
        st.popover("Save", icon=":material/download:", type="primary", key="save-menu"),
        st.container(gap="xxsmall", width=390),
    ):
        _predictions(found, offer)
        _findings(found, offer)
        _labels(found, offer)


def _predictions(found: Prediction, offer: Callable[..., None]) -> None:
    files = session().second.files if found.training.new else session().files
    cells = [file.data for file in files if file.name.lower().endswith(".h5ad")]
    text.heading("Every sample's prediction")
    with st.container(horizontal=True, gap="xsmall"):
        offer("CSV", "predictions.csv", lambda: safe_csv(found.table), main=True)
        if len(found.table) <= EXCEL_ROWS:
            offer("Excel", "predictions.xlsx", lambda: workbook(found.table), main=True)
        if len(cells) == 1:
            offer("Annotated h5ad", "predictions.h5ad", lambda: _annotated(cells[0], found), main=True)
    names = found.table[["id", "final"]].drop_duplicates("id" if "label" not in found.table else None)
    text.caption(f"The column final is your label where you gave one, and else the prediction. {changes(names)}")


def _annotated(cells: bytes, found: Prediction) -> bytes:
    file = io.BytesIO()
    write_annotated(cells, file, found.table, found.training.asked)
    return file.getvalue()


def _findings(found: Prediction, offer: Callable[..., None]) -> None:
    contrast, sets = markers.chosen(found)[1], pathways.chosen_sets()

    def enriched() -> Enrichment:
        assert sets
        return pathways.enriched(found.classified.dataset, found.classified.markers(contrast), sets())

    text.heading("Findings")
    offer(
        "Report, with figures and methods",
        "report.html",
        lambda: prediction_report(found, contrast, enriched() if sets else None),
    )
    offer("Markers", "markers.csv", lambda: safe_csv(found.classified.markers(contrast).table))
    if sets:
        offer("Gene sets", "enrichment.csv", lambda: safe_csv(enriched().table))
    if pathways.has_genes():
        offer("Ranked lists for GSEA", "markers.zip", lambda: rnk_archive(found.classified.markers(contrast).table))
    if len(found.instances):
        offer("Every instance's support", "instances.csv", lambda: safe_csv(found.instances))
    if contrast:
        text.caption(f"These are of {contrast[0]} against {contrast[1]}, as under Markers.")


def _labels(found: Prediction, offer: Callable[..., None]) -> None:
    data, edits = session().dataset, session().edits
    text.heading("Labels")
    if edits:
        offer("Your labels, with those given here", "labels.csv", lambda: safe_csv(label_table(data, edits)))
    if len(found.label_next):
        offer("Samples to label next", "label-next.csv", lambda: safe_csv(found.label_next))
    offer("Known labels, by doubt", "labels-by-doubt.csv", lambda: safe_csv(found.check_labels))
