"""Figures and tables, each with a way to take it home."""

from collections.abc import Callable, Mapping
from html import escape
from typing import Any

import pandas as pd
import streamlit as st

from engine.reporting.charts.style import Chart, toolbar
from engine.storage.export import safe_csv, safe_frame

from . import text


def download(frame: pd.DataFrame, name: str, key: str, label: str = "CSV") -> None:
    """A button that saves `frame` as `name`.csv, safe to open in a spreadsheet. It is written only on a click."""
    st.download_button(
        label,
        lambda: safe_csv(frame),
        f"{name}.csv",
        "text/csv",
        key=f"csv-{key}",
        on_click="ignore",
        type="tertiary",
        icon=":material/download:",
    )


def tabs(views: Mapping[str, Callable[[], None]], key: str) -> None:
    """Tabs of which only the open one is drawn."""
    for tab, draw in zip(st.tabs(list(views), key=key, on_change="rerun"), views.values(), strict=True):
        if tab.open:
            with tab:
                draw()


def figure(chart: Chart, key: str = "") -> None:
    """Without Streamlit's theme our colours stay. style.css makes text and background follow light or dark."""
    key = f"figure-{key or chart.key}"
    st.plotly_chart(chart.figure, theme=None, key=key, config=toolbar(chart.key), alt=chart.title)


def chart(chart: Chart, key: str = "") -> None:
    """Title, figure and caption. The figure's toolbar saves SVG, and a button its numbers.

    In a browser test it is `.st-key-chart-KEY`, where KEY is `key` or else the chart's own.
    """
    key = key or chart.key
    with st.container(key=f"chart-{key}", gap="xxsmall"):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            text.heading(chart.title)
            download(chart.numbers, chart.key, key)
        figure(chart, key)
        height = chart.figure.layout.height
        st.html(f'<p class="hl-caption under" style="--height: {height}px">{escape(chart.caption)}</p>')


def table(frame: pd.DataFrame, name: str, **options: Any) -> None:
    """A sortable table with a button that saves `name`.csv. `options` go to `st.dataframe`.

    Streamlit's own download and copy take the cells as shown, so text that a spreadsheet would run is shown
    with an apostrophe before it. Keep signed numbers as numbers, and format them with `column_config`.
    """
    with st.container(key=f"table-{name}", gap="xxsmall"):
        st.dataframe(safe_frame(frame), **{"hide_index": True, **options})
        download(frame, name, f"table-{name}", "Save these rows")


def reading(frame: pd.DataFrame, name: str) -> None:
    """A small table of sentences, which wrap. It cannot be sorted or saved."""
    st.html(f'<div class="hl-table {name}">{frame.to_html(index=False, border=0, justify="left")}</div>')
