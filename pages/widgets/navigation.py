"""The pages and their addresses. Others name a page by its address, which is its key in ICONS."""

from collections.abc import Mapping
from pathlib import Path

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from ..session import address

FOLDER = Path(__file__).parents[1]
ICONS = {
    "guide": "explore",
    "playground": "animation",
    "data": "table",
    "run": "play_circle",
    "compare": "compare_arrows",
    "predict": "label",
}


def _page(name: str) -> StreamlitPage:
    landing = name == "guide"
    return st.Page(
        FOLDER / f"{name}.py",
        title=name.capitalize(),
        icon=f":material/{ICONS[name]}:",
        url_path="home" if landing else name,
        default=landing,
    )


def pages() -> list[StreamlitPage]:
    # Streamlit serves the default page at / alone, so /guide is a second, unlisted entry.
    alias = st.Page(FOLDER / "guide.py", title="Guide", url_path="guide", visibility="hidden")
    return [*map(_page, ICONS), alias]


def go(name: str, words: Mapping[str, str] | None = None) -> None:
    """Switch to a page, as a link with `words` would. Call it in the script, and not in a callback."""
    if words is not None:
        address.follow(words, name)
    st.switch_page(_page(name))


def link(name: str, label: str) -> None:
    st.page_link(_page(name), label=label)
