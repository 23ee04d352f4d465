"""The gene sets that hold a class's markers."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from weakref import WeakKeyDictionary

import streamlit as st

from engine.data.dataset import Dataset
from engine.errors import HalflabelError, plain
from engine.findings.enrichment import Enrichment, enrichment, matched_genes
from engine.findings.gene_sets import GO_HUMAN, MOST_BYTES, GeneSets, are_genes, gene_sets, read_gmt, suit_go_human
from engine.findings.markers import Markers
from engine.findings.significance import SIGNIFICANT
from engine.reporting.charts.findings.markers import enrichment_chart

from ...session.state import session
from ...widgets import show, text

_found: WeakKeyDictionary[Markers, tuple[GeneSets, Enrichment]] = WeakKeyDictionary()


@st.cache_resource(show_spinner=False, max_entries=4, scope="session")
def _kind(key: str, _data: Dataset) -> tuple[bool, bool]:
    return are_genes(_data), suit_go_human(_data)


def has_genes() -> bool:
    return _kind(session().dataset.key, session().dataset)[0]


def _own_sets() -> GeneSets | None:
    return opened.gene_sets if (opened := session().opened) else None


def chosen_sets() -> Callable[[], GeneSets] | None:
    """Those that were dropped for the open data, or else the bundled ones if they suit it, which are read on a call."""
    if own := _own_sets():
        return lambda: own
    return partial(gene_sets, GO_HUMAN) if _kind(session().dataset.key, session().dataset)[1] else None


def enriched(data: Dataset, markers: Markers, sets: GeneSets) -> Enrichment:
    if markers not in _found or _found[markers][0] is not sets:
        _found[markers] = sets, enrichment(data, markers, sets)
    return _found[markers][1]


def show_pathways(data: Dataset, markers: Markers, name: str) -> None:
    if not has_genes():
        return
    left, right = st.columns([3, 2], gap="medium")
    with left, st.spinner("Looking for gene sets…"):
        found = enriched(data, markers, sets()) if (sets := chosen_sets()) else None
        if found and (found.passing["class"] == name).any():
            show.chart(enrichment_chart(found, name))
        else:
            text.heading(f"Gene sets among the markers of {name}")
            none = "The bundled sets are of human genes, which these names do not match. Add your own as a GMT file."
            text.caption(f"No set has q below {SIGNIFICANT}." if found else none)
    with right:
        st.file_uploader("Your own gene sets (GMT)", key="gmt", on_change=_receive, max_upload_size=MOST_BYTES // 2**20)
        if problem := session().choices.pop("gene-sets-problem", ""):
            text.notice(problem, "error")
        if (own := _own_sets()) and not st.session_state["gmt"]:  # the box empties when its tab is left
            st.button(f"Stop using {text.code(own.source)}", on_click=_receive, type="tertiary", icon=":material/undo:")
        for sentence in found.sentences if found else ():
            text.caption(sentence)


def _receive() -> None:
    """An emptied box brings back the bundled sets, and a bad file changes nothing."""
    file, data = st.session_state["gmt"], session().dataset
    try:
        if sets := file and read_gmt(file.name, file.getvalue()):
            matched_genes(data, sets)
        session().act(lambda opened: replace(opened, gene_sets=sets or None))
    except HalflabelError as error:
        session().choices["gene-sets-problem"] = plain(error)
