"""The address holds the data's key, the experiment and the page's own words, and so repeats a result and its view.

    /compare?data=yeast&method=sml-svm&missing=0.9&view=settings

It is read on arrival and after Back or Forward. In between the tab holds it, parsed, and writes it to the browser:
what the browser sends with a click may be a change behind.
"""

import time
from collections.abc import Mapping

import streamlit as st

from engine.errors import HalflabelError, plain
from engine.evaluation import links
from engine.storage.work_folder import UPLOAD

from ..widgets import text
from . import private
from .open_data import sample
from .state import session

WITHOUT_DATA = ("playground",)  # all words of these pages are their own
NO_UPLOAD = (
    "A link holds no uploaded files, so an example stands in. "
    "Open the files on the Data page; the link's settings will apply to them."
)


def own() -> dict[str, str]:
    """This page's own words."""
    return session().words.setdefault(session().page, {})


def get(name: str, default: str = "") -> str:
    return own().get(name, default)


def put(**words: object) -> None:
    """Set some of this page's own words. None removes one."""
    kept = {name: str(value) for name, value in {**own(), **words}.items() if value is not None}
    session().words[session().page] = kept


def words() -> dict[str, str]:
    """All that the address holds."""
    tab = session()
    if tab.page in WITHOUT_DATA or not tab.key:
        return dict(own())
    key, experiment = tab.awaited or (tab.key, tab.experiment)
    return {"data": key, **links.words_of(experiment), **own()}


def read(page: str) -> None:
    """Call it first in every redraw."""
    tab, asked = session(), dict(st.query_params)
    arrived, tab.page = not tab.page, page
    tab.choices["script-has-run"] = not arrived
    if arrived or private.came_by_back_or_forward():
        tab.choices["link"] = (asked, page)  # kept until it has been followed, since a click can cut this redraw short
    if link := tab.choices.get("link"):
        try:
            follow(*link)
        except Exception:  # Streamlit's own stop is no Exception, and a link that fails must not fail every page
            tab.choices.pop("link", None)
            raise
        tab.choices.pop("link", None)
        tab.choices.pop("address", None)
    elif tab.key and not tab.opened:  # it had to make room while the tab was cut off
        follow(words(), page)


def follow(link: Mapping[str, str], page: str) -> None:
    """Set the tab as a link to `page` with these words would. A bad value is left out, and the rest holds."""
    tab, problems = session(), list[str]()
    shared = {name for name in link if page not in WITHOUT_DATA and (name == "data" or links.is_setting(name))}
    if shared:
        tab.awaited, data = None, link.get("data", "")
        try:
            found = _open(data)
        except HalflabelError as error:
            found, problems = False, [plain(error)]
        chosen, dropped = links.experiment_from(link, tab.method.key)
        if not found:
            tab.use_example(chosen.method)
        if not data and not any(name.replace("-", "_") in ("missing", "labels_per_class") for name in link):
            chosen = chosen.changed({"missing": tab.experiment.missing})  # a link to a method alone opens its example
        tab.use_experiment(chosen)
        problems = ["Part of this link could not be used.", *problems, *dropped] if problems or dropped else []
        if data.startswith(UPLOAD) and not found:
            tab.awaited, problems = (data, chosen), [NO_UPLOAD, *problems]
    tab.words[page] = {name: value for name, value in link.items() if name not in shared}
    tab.choices["link-problem"] = problems and ((tab.key, tab.experiment), " ".join(problems))


def _open(data: str) -> bool:
    tab = session()
    if opened := tab.store.get(tab.store.last_upload if data == UPLOAD else data):
        tab.use_data(opened)
    elif data and not data.startswith(UPLOAD):
        tab.use_dataset(sample(data))
    else:
        return False
    return True


def show_problem() -> None:
    """Say what was wrong with the link, until the user moves on to other data or settings."""
    tab = session()
    if said := tab.choices.get("link-problem"):
        if said[0] == (tab.key, tab.experiment):
            text.notice(said[1], "warning")
        else:
            del tab.choices["link-problem"]


def write() -> None:
    """Put the words into the browser's address bar. A fragment that changes them ends with this."""
    tab = session()
    now = (tab.page, words())
    if tab.choices.get("address", [None])[0] != now:  # a script runs again only when its text changes
        tab.choices["address"] = (now, time.time_ns() // 1000)
        if tab.choices.get("script-has-run"):
            st.query_params.clear()  # Streamlit's own copy, which it would send in place of ours on reconnecting
    private.replace_address(links.query(now[1]), tab.choices["address"][1])
