"""Users' text stays text. Streamlit reads Markdown in labels, captions, alerts and tabs, so anything that may
hold a name from a file goes through here. Select boxes' options and `st.text` are safe as they are; for text
in figures see `engine.reporting.charts.style.literal`.
"""

import re
from collections.abc import Iterable
from html import escape
from typing import Literal

import streamlit as st

from engine.errors import plain

UNEXPECTED = "Something went wrong inside Halflabel. Your data is unharmed; the server's terminal has the details."


def code(text: object) -> str:
    """`text` as a Markdown code span, for use inside a widget's label, a tooltip or `st.markdown`."""
    line = " ".join(str(text).split())
    fence = "`" * (1 + max(map(len, re.findall("`+", line)), default=0))
    return f"{fence} {line} {fence}"


def notice(text: str, kind: Literal["info", "success", "warning", "error"] = "info") -> None:
    """In place of `st.info`, `st.error` and their like: for a HalflabelError's message, say."""
    role = "alert" if kind == "error" else "status"
    st.html(f'<div class="hl-notice {kind}" role="{role}">{escape(text)}</div>')


def caption(text: str) -> None:
    st.html(f'<p class="hl-caption">{escape(text)}</p>')


def heading(text: str, level: int = 3) -> None:
    st.html(f'<h{level} class="hl-heading">{escape(text)}</h{level}>')


def bullets(lines: Iterable[str]) -> None:
    st.html('<ul class="hl-list">' + "".join(f"<li>{escape(line)}</li>" for line in lines) + "</ul>")


def terms(pairs: Iterable[tuple[str, str]], columns: bool = False) -> None:
    """Words in bold, each with its meaning."""
    items = "".join(f"<p><b>{escape(term)}.</b> {escape(meaning)}</p>" for term, meaning in pairs)
    st.html(f'<div class="hl-terms{" columns" if columns else ""}">{items}</div>')


def cautions(sentences: Iterable[str]) -> None:
    """What to check about a data set's reading, folded so that the answer stays in view."""
    if lines := [plain(sentence) for sentence in sentences]:
        count = "One thing" if len(lines) == 1 else f"{len(lines)} things"
        with st.expander(f"{count} to check about this data", icon=":material/warning:"):
            bullets(lines)
