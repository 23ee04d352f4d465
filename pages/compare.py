"""Compare settings, runs and methods by eye."""

import streamlit as st

from pages.session import address
from pages.session.state import session
from pages.views import claims
from pages.views.compare import exploring, methods, parts, runs, sweeps
from pages.widgets import controls

VIEWS = {
    "labels": ("How many labels?", sweeps.labels_view),
    "importance": ("Which settings matter?", exploring.view),
    "settings": ("What does a slider do?", sweeps.settings_view),
    "runs": ("Run against run", runs.view),
    "methods": ("Which method?", methods.view),
}

controls.sidebar()
view = address.get("view") if address.get("view") in VIEWS else "labels"


def change_view(chosen: str) -> None:
    """The address holds one sweep, that of the view in sight. The other view's waits in the session."""
    session().choices[f"vary-{view}"] = address.get("vary")
    address.put(view=chosen, vary=session().choices.get(f"vary-{chosen}") or None, claim=None)


st.segmented_control(
    "Question",
    list(VIEWS),
    format_func=lambda key: VIEWS[key][0],
    required=True,
    label_visibility="collapsed",
    width="stretch",
    **controls.mirror("compare-view", view, change_view),
)
claims.start_linked()
head = st.container(key="notices-compare")
VIEWS[view][1]()
with head:
    claims.show_linked(parts.finished(view))
