"""The workspace on the page: work is saved as it changes, and earlier work is listed to be reopened."""

from pathlib import Path

import streamlit as st

from engine.data.receipt import count
from engine.errors import HalflabelError

from ..session import address, workspace
from ..session.state import session, title_of
from ..widgets import navigation, text

MOST = 8


def resume() -> None:
    """A browser that the server has forgotten, by a restart or with time, goes on with its newest work."""
    work, root = session().work, workspace.root()
    with work.lock:
        if root and not work.resumed:
            mine = (pair for pair in workspace.listing(root) if pair[1].browser == work.browser)
            if newest := next(mine, None):
                session().workspace_problems = workspace.reopen(work, *newest)
            work.resumed = True


def save() -> None:
    """Save the work if there is a workspace, and say what has gone wrong with that."""
    problems, data = list(session().workspace_problems), session().opened
    if data and (root := workspace.root()):
        try:
            workspace.save(session().work, root, title_of(session().work.data or data), address.words())
        except (HalflabelError, OSError, ValueError) as error:
            problems.append(f"Your work is still open, but could not be saved in {root}. {error}")
    for problem in problems:
        text.notice(problem, "warning")


def _holds(index: workspace.Index) -> str:
    counts = {"file": len(index.files), "pinned run": len(index.runs), "label": index.labels}
    return ", ".join(count(number, word) for word, number in counts.items() if number)


def _reopen(folder: Path, index: workspace.Index) -> None:
    with st.spinner("Opening…"):
        session().workspace_problems = workspace.reopen(session().work, folder, index)
        address.follow(index.words)
    if session().work.folder:
        session().work.saved = ()  # saved again, it is the newest, and so the one that a restart goes on with
    navigation.go("predict" if index.labels else "run" if index.runs else "data")


def show_recent() -> None:
    root = workspace.root()
    recent = [pair for pair in workspace.listing(root) if _holds(pair[1])] if root else []
    if not recent:
        return
    with st.popover("Recent work", icon=":material/history:"):
        if session().work.contents != session().work.saved:
            text.notice("Reopening replaces your present work, which could not be saved.", "warning")
        for folder, index in recent[:MOST]:
            with st.container(horizontal=True, vertical_alignment="center", wrap=False, width=520):
                with st.container(gap=None):
                    text.heading(index.title)
                    text.caption(f"{index.saved:%d %b %Y, %H:%M} · {_holds(index)}")
                if st.button("Reopen", key=f"reopen-{folder.name}"):
                    _reopen(folder, index)
