"""The page's address carries the data's key and the experiment, so a reload or a shared link gives the same result.

    /run?data=yeast&method=sml-svm&preset=paper&missing=0.9&rounds=5

Names and values are those of the command line. What is left out has its default.
"""

import json
from collections.abc import Mapping
from urllib.parse import urlencode

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from engine.data import catalogue
from engine.errors import HalflabelError
from engine.evaluation.experiment import OPTIONS, Experiment
from engine.methods import METHODS, method_named

from ..widgets import text
from . import workspace
from .state import sample, sample_key, session

UPLOAD = "upload"
COMPARE_NAMES = ("view", "vary", "also", "methods", "pooled", "level", "measure")
NAMES = {"data", "method", "preset", "rivals", *OPTIONS, *(name for m in METHODS.values() for name in m.parameters)}


def read() -> None:
    """Take over what the address asks for, once, when the session begins."""
    if session().redraws:
        return
    follow(dict(st.query_params))


def follow(link: Mapping[str, str]) -> None:
    """Set the session as an address with these words would."""
    session().compare_words = {name: value for name, value in link.items() if name in COMPARE_NAMES}
    session().link_problem, session().link_words = "", None
    asked = {name.replace("-", "_"): value for name, value in link.items() if name.replace("-", "_") in NAMES}
    try:
        if asked:
            _apply(asked)
    except HalflabelError as error:
        session().link_problem = f"Part of this link could not be used. {error}"


def _apply(asked: dict[str, str]) -> None:
    data, preset, rivals = asked.pop("data", None), asked.pop("preset", "recommended"), asked.pop("rivals", "")
    entry = catalogue.ENTRIES.get(data or "")
    if entry:  # a public set is downloaded if need be
        session().use_dataset(sample(entry.key))
    elif data == UPLOAD and (kept := session().work.data):
        session().use_dataset(kept)
    key = method_named(asked.pop("method", session().method.key)).key
    # A link to a method alone opens its example; one that names the data says all that it means.
    missing = 0.0 if data else METHODS[key].guide.missing
    session().use_experiment(Experiment(key, missing=missing))
    session().use_experiment(Experiment(key, preset, missing=missing, rivals=rivals == "yes").changed(asked))
    if data == UPLOAD and not session().work.data:
        session().awaited_split = session().experiment.split  # the data that stands in may not allow it
        session().link_problem = (
            "A link holds no uploaded files, so an example stands in. "
            "Open the files on the Data page; the link's settings will apply to them."
        )
        if workspace.root():
            session().link_problem += " Saved work is under Recent work, on the Guide."
    elif data and data != UPLOAD and not entry:
        raise HalflabelError(f"There is no data set {data!r}. Choose one on the Data page.")
    session().use_dataset(session().dataset)
    session().use_experiment(session().experiment)


def show_problem() -> None:
    """Say what was wrong with the link, until the user moves on to other data or settings."""
    if session().link_problem:
        session().link_words = session().link_words or words()
        if session().link_words == words():
            text.notice(session().link_problem, "warning")
        else:
            session().link_problem = ""


def words() -> dict[str, str]:
    if not session().opened:
        return {}
    chosen = session().experiment
    default = Experiment(chosen.method)
    options = {name: getattr(chosen, name) for name in ("preset", *OPTIONS)}
    words = {
        "data": sample_key(session().dataset) or UPLOAD,
        "method": chosen.method,
        **{name: value for name, value in options.items() if value != getattr(default, name)},
        **({"rivals": "yes"} if chosen.rivals else {}),
        **chosen.settings,
        **session().compare_words,
    }
    return {name: str(value) for name, value in words.items()}


def write(place: DeltaGenerator) -> None:
    """Not through `st.query_params`, which would make each slider move a step for the browser's Back button."""
    # A script runs only when its text changes, and Streamlit clears the address on a click in the menu.
    session().redraws += 1
    count = session().redraws
    query = json.dumps(urlencode(words()))
    script = f"if (location.search.slice(1) != {query}) history.replaceState(null, '', '?' + {query}) // {count}"
    place.html(f"<script>{script}\n</script>", unsafe_allow_javascript=True)
