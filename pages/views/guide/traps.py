"""The Guide's two traps, computed while the user watches."""

import re

import streamlit as st

from engine.comparison.traps import choosing_genes_first, sharing_proteins
from engine.methods.parameters import Parameter
from engine.reporting.charts.traps import genes_chart, proteins_chart

from ...session import address, jobs
from ...session.state import fitting_methods, sample, title_of
from ...widgets import show
from ...widgets.slider import number_in_address

GENES = Parameter("genes", "Genes kept", "How many genes the model may use.", 20, 20, (5, 10, 20, 50, 100, 300))


def show_traps() -> None:
    genes, proteins = st.columns(2, gap="large")
    with genes:
        _genes()
    with proteins:
        _proteins()


def _seed(word: str, label: str) -> int:
    """A button, and how often it has been pressed, which the address holds as `word`."""
    pressed = int(address.get(word)) if re.fullmatch("[0-9]{1,6}", address.get(word)) else 0
    st.button(label, icon=":material/shuffle:", on_click=address.put, kwargs={word: pressed + 1})
    return pressed


def _genes() -> None:
    st.subheader("Trap 1: choosing genes before the split", anchor=False)
    st.markdown(
        "We shuffle the diagnoses of the leukaemia patients, so no gene can predict them. Among thousands of genes, "
        "some still match by luck. Pick those while looking at *all* patients, and the test is spoiled."
    )
    picture, data = st.container(), sample("golub")
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        with st.container():
            genes = number_in_address(GENES)
        seed = _seed("shuffles", "Shuffle again")
    job = jobs.start("trap-genes", (genes, seed), lambda _: choosing_genes_first(data, genes, seed))
    with picture:
        jobs.show(job, "Shuffling and testing…")
        if job.done:
            show.chart(genes_chart(job.value), about=title_of(data))


def _proteins() -> None:
    st.subheader("Trap 2: testing on familiar proteins", anchor=False)
    st.markdown(
        "Some proteins bind many partners. Split pairs at random, and a model can score well just by counting how "
        "often it has seen each protein bind. That says nothing about new proteins. These pairs are simulated."
    )
    picture, data = st.container(), sample("simulated-pairs")
    method, seed = fitting_methods(data)[0].key, _seed("splits", "Split again")
    job = jobs.start("trap-proteins", seed, lambda _: sharing_proteins(data, method, seed))
    with picture:
        jobs.show(job, "Testing both ways…")
        if job.done:
            show.chart(proteins_chart(job.value, method), about=title_of(data))
