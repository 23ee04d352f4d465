"""Figures and tables, each with a way to take it home."""

import re
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from engine.evaluation.result import Result
from engine.reporting.charts.style import Chart
from engine.storage.export import safe_csv, safe_frame

from ..session import address
from ..session.state import session, title_of
from . import live, text

Listener = Callable[[Any], None]
FILE_ENDING = re.compile(r"(\.[a-z][a-z0-9]{1,4})+\b")  # as in a title such as counts.csv.gz
LONGEST_PART = 60  # characters; a few such parts stay within what file systems allow for a name


def file_name(content: str, ending: str, about: str = "") -> str:
    """A download's name: what it is `about`, by default the open data, and then what it holds."""
    return f"{_slug(about or _data_title(), content)}.{ending.lstrip('.')}"


def about(result: Result) -> str:
    """A result's method and data, as the `about` of its figures and downloads."""
    return f"{result.models['method']} on {title_of(result.data)}"


def _slug(*parts: str) -> str:
    words = (re.sub(r"\W+", "-", FILE_ENDING.sub("", part))[:LONGEST_PART].strip("-") for part in parts)
    return "-".join(filter(None, words))


def _data_title() -> str:
    return title_of(session().dataset)


def download(frame: pd.DataFrame, name: str, key: str, label: str = "CSV", about: str = "") -> None:
    """A button that saves `frame` as a CSV that is safe to open in a spreadsheet. `name` says what it holds."""
    st.download_button(
        label,
        lambda: safe_csv(frame),
        file_name(name, "csv", about),
        "text/csv",
        key=f"csv-{key}",
        on_click="ignore",
        type="tertiary",
        icon=":material/download:",
    )


def tabs(views: Mapping[str, Callable[[], None]], key: str) -> None:
    """Tabs of which only the open one is drawn. The address holds it under `key`, unless it is the first."""
    words = {name: _slug(name).lower() if number else "" for number, name in enumerate(views)}
    written = f"{key} in the address"
    if key not in st.session_state or st.session_state.get(written) != address.get(key):  # by a link, or by Back
        st.session_state[key] = next((name for name in views if words[name] == address.get(key)), next(iter(views)))
    for tab, name in zip(st.tabs(list(views), key=key, on_change="rerun"), views, strict=True):
        if tab.open:
            st.session_state[written] = words[name]
            address.put(**{key: words[name] or None})
            with tab:
                views[name]()


def figure(
    chart: Chart, key: str = "", on_click: Listener | None = None, about: str = "", on_select: Listener | None = None
) -> None:
    """The figure alone, with its Save menu. While `key` and its place stay the same, it is updated in place.

    `on_click` gets the clicked point's `customdata`, and `on_select` a list of those that a lasso took.
    `about` names the data and method in saved figures; by default it is the open data's title.
    """
    key = key or chart.key
    with st.container(key=f"plot-{key}"):
        _figure(chart, key, figure_data(chart, about), click=on_click, select=on_select)


def chart(
    chart: Chart,
    key: str = "",
    on_click: Listener | None = None,
    about: str = "",
    on_select: Listener | None = None,
    stamp: int = 0,
) -> None:
    """Title, `figure` and caption. In a browser test it is `.st-key-chart-KEY`, with `key` or else the chart's own."""
    key = key or chart.key
    with st.container(key=f"chart-{key}", gap="xxsmall"):
        text.heading(chart.title)
        _figure(chart, key, figure_data(chart, about, stamp), click=on_click, select=on_select)
        text.caption(chart.caption)


def figure_data(chart: Chart, about: str, stamp: int = 0) -> dict[str, Any]:
    """What chart.js draws. With a `stamp` it is one of the parts that follow a slider: see parts.js."""
    about = about or _data_title()
    name = _slug(chart.title) if about.endswith(".") else _slug(about, chart.key)  # a sentence makes no name
    data = {"figure": chart.json, "title": chart.title, "name": name, "about": about}
    return {**data, "part": chart.key, "stamp": stamp} if stamp else data


def _figure(chart: Chart, key: str, data: dict[str, Any], **listeners: Listener | None) -> None:
    live.mount(f"figure-{key}", {**data, "height": chart.drawing["layout"]["height"] or 450}, "chart", **listeners)
    numbers = partial(safe_csv, chart.numbers)
    st.download_button("Numbers", numbers, f"{data['name']}.csv", "text/csv", key=f"numbers-{key}", on_click="ignore")


def table(frame: pd.DataFrame, name: str, about: str = "", save: bool = True, **options: Any) -> None:
    """A sortable table with a button that saves it, as `download` does. `options` go to `st.dataframe`.

    Streamlit's own download and copy take the cells as shown, so text that a spreadsheet would run is shown
    with an apostrophe before it. Keep signed numbers as numbers, and format them with `column_config`.
    """
    with st.container(key=f"table-{name}", gap="xxsmall"):
        st.dataframe(safe_frame(frame), **{"hide_index": True, **options})
        if save:
            download(frame, name, f"table-{name}", "Save these rows", about)


def reading(frame: pd.DataFrame, name: str) -> None:
    """A small table of sentences, which wrap. It cannot be sorted or saved."""
    st.html(f'<div class="hl-table {name}">{frame.to_html(index=False, border=0, justify="left")}</div>')
