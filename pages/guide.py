"""The landing page: the five methods as a talk, the way in for one's own file, and what helps to read the answers."""

from pathlib import Path

import streamlit as st

from pages.session import address
from pages.views.claims import show_papers
from pages.views.guide import talk
from pages.views.guide.glossary import GLOSSARY
from pages.views.guide.own_file import show_own_file
from pages.views.guide.suggester import show_suggester
from pages.views.guide.traps import show_traps
from pages.views.recent import show_recent
from pages.widgets import show, text

TABS = {
    "The five methods": talk.show_methods,
    "Drop your file": show_own_file,
    "Which method for my data?": show_suggester,
    "Do the papers hold?": show_papers,
    "Two traps": show_traps,
    "Glossary": lambda: text.terms(GLOSSARY, columns=True),
}

st.html(Path(talk.__file__).with_name("guide.css"))
if (slide := address.get("slide", "")) in talk.ORDER:
    talk.show_slide(slide)
else:
    show.tabs(TABS, "tab")
    show_recent()
