"""How far a result's feature ranking can be trusted, and the ranking to take home."""

import streamlit as st

from engine.evaluation.result import Result
from engine.findings.gene_sets import are_genes
from engine.methods.parameters import Parameter
from engine.prediction.stability import largest_k, stability, symbols_of, usual_k
from engine.reporting.charts.trust import MOST_ROWS, frequency_chart, profile_chart
from engine.reporting.gsea import rnk

from ..session import address
from ..widgets import show, text
from ..widgets.slider import number_in_address
from .cards import Click, open_feature
from .keep import data_of

TOP_SIZES = (1, 3, 5, 10, 20, 30, 50, 100, 200)
FEATURE = Click("top-feature")


@st.fragment
def show_stability(result: Result) -> None:
    if result.tables["ranking"].empty:
        text.caption("This result holds no feature ranking.")
        return
    k, data = usual_k(result), data_of(result)
    sizes = sorted({k, *(size for size in TOP_SIZES if size <= largest_k(result))})
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        if len(sizes) > 1:
            about = f"How many of the best features to look at. The figures draw up to {MOST_ROWS}."
            with st.container(width=320):
                k = number_in_address(Parameter("top", "Length of the top list", about, k, k, tuple(sizes)))
            address.write()
        found = stability(result, k)
        ranking = found.table.rename(columns={"in_top": f"share_in_top_{k}"})
        if symbols := symbols_of(data):
            ranking.insert(2, "symbol", ranking["feature"].map(symbols))
        show.download(ranking, "ranking", "whole-ranking", "Whole ranking (CSV)")
        if data and are_genes(data):
            st.download_button(
                "For GSEA (.rnk)",
                lambda: rnk(result),
                show.file_name("ranking", "rnk"),
                "text/plain",
                help="For GSEAPreranked. Scores say how informative a gene is, not whether it goes up or down, "
                "so read only the enrichment at the top of the list. The Predict page has signed markers.",
                key="csv-ranking-rnk",
                on_click="ignore",
                type="tertiary",
                icon=":material/download:",
            )
    text.notice(found.sentence, "success" if found.finding == "stable" else "warning")
    left, right = st.columns(2, gap="medium")
    if found.finding != "untested":
        with left:
            show.chart(frequency_chart(found, data), on_click=FEATURE if data else None, about=show.about(result))
    with left if found.finding == "untested" else right:
        if data:
            show.chart(profile_chart(result, data, k), on_click=FEATURE, about=show.about(result))
        else:
            text.caption("The heat map of these features needs the run's data. Open it on the Data page.")
    if (feature := FEATURE.take()) is not None and data:
        open_feature(data, str(feature))
