"""The workspace on the page: work is saved as it changes, and earlier work is listed to be reopened."""

from pathlib import Path

import streamlit as st

from engine.data.receipt import count
from engine.errors import HalflabelError, plain
from engine.evaluation.links import is_setting
from engine.storage.work_folder import FolderIndex, listing

from ..session import address
from ..session.state import session
from ..session.workspace import Workspace
from ..widgets import navigation, text


def resume() -> None:
    """A browser that the server has forgotten, by a restart or with time, goes on with its newest work."""
    if isinstance(store := session().store, Workspace):
        store.resume()


def save() -> None:
    """Save the work if there is a workspace, and say what has gone wrong with that."""
    if not isinstance(store := session().store, Workspace):
        return
    try:
        store.save(session().key, {} if session().page in address.WITHOUT_DATA else address.words())
    except (HalflabelError, OSError, ValueError) as error:
        text.notice(f"Your work is still open, but could not be saved in {store.root}. {plain(error)}", "warning")
    if store.unread:
        session().failed, store.unread = store.unread, None
    for problem in dict.fromkeys(store.problems):
        text.notice(problem, "warning")
    if store.problems:
        st.button("Dismiss", key="dismiss-workspace", on_click=store.problems.clear, icon=":material/close:")


def _holds(index: FolderIndex) -> str:
    counts = {"file": len(index.files), "pinned run": len(index.runs), "label": index.labels}
    return ", ".join(count(number, word) for word, number in counts.items() if number)


def _reopen(store: Workspace, folder: Path, index: FolderIndex) -> None:
    with st.spinner("Opening…"):
        words = store.reopen(folder, index)
        page = "data" if store.unread else "predict" if index.labels else "run" if index.runs else "data"
        shared = {name: value for name, value in words.items() if name == "data" or is_setting(name)}
        address.follow(shared, page)
    navigation.go(page)


def show_recent() -> None:
    store = session().store
    if not isinstance(store, Workspace) or not (recent := [pair for pair in listing(store.root) if _holds(pair[1])]):
        return
    with st.popover("Recent work", icon=":material/history:"):
        for folder, index in recent:
            with st.container(horizontal=True, vertical_alignment="center", wrap=False, width=520):
                with st.container(gap=None):
                    state = " · damaged" if index.damaged else ""
                    text.heading(index.title)
                    text.caption(f"{index.saved:%d %b %Y, %H:%M} · {_holds(index)}{state}")
                if st.button("Reopen", key=f"reopen-{folder.name}"):
                    _reopen(store, folder, index)
