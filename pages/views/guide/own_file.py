"""The shortest way from one's own file to a table of answers."""

import streamlit as st

from engine.evaluation.experiment import Experiment

from ...session.state import OURS, session
from ...widgets import navigation, text
from .. import upload_box
from .suggester import gaps_of, suggest


def _on_to_the_answers() -> None:
    """Unless the reading needs a look."""
    opened = session().opened
    reading = session().failed or (opened and opened.reading)
    if reading and (data := reading.dataset) and data.labelled.any() and not reading.questions:
        best = suggest(data.task, gaps_of(data))[0] if OURS.why_not(data.task) else OURS
        session().use_experiment(Experiment(best.key))
        navigation.go("predict")
    navigation.go("data")


def show_own_file() -> None:
    box, about = st.columns(2, gap="large")
    with about:
        text.heading("From a file to a table of answers")
        text.bullets(
            [
                "Give a table with a column of labels, left blank where you do not know.",
                "Halflabel picks the method and its settings, and says which.",
                "Each answer says how sure it is.",
            ]
        )
        if st.button("No file at hand? Try an example", type="tertiary", icon=":material/play_circle:"):
            session().use_example(OURS.key)
            navigation.go("predict", {"trial": "yes"})
    with box:
        upload_box.show()
        upload_box.catch_up(then=_on_to_the_answers)
