"""Each method at work on a simulated scene, beside its plain version."""

import streamlit as st

from engine.evaluation.links import words_of
from pages.session import address
from pages.views.playground.scene import show_scene
from pages.widgets import navigation, text


def _go_to(words: dict[str, str]) -> None:
    address.put(**dict.fromkeys(address.own()) | words)


@st.fragment
def _playground() -> None:
    setup = show_scene(address.own(), _go_to)
    with st.container(horizontal=True, vertical_alignment="center"):
        text.caption(
            "This is one draw, and another may differ. Run repeats these settings on the scene's first draw, "
            "without your clicks, and sets them beside plain baselines."
        )
        if st.button("Test it on Run", icon=":material/play_circle:"):
            navigation.go("run", {"data": setup.demo.data, **words_of(setup.experiment)})
    address.write()


_playground()
