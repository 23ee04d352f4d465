"""The papers' claims: their list, and one of them at the head of the page that its link opens."""

from collections.abc import Sequence
from html import escape

import pandas as pd
import streamlit as st

from engine.comparison.claims import Claim, fit_seconds
from engine.comparison.papers import PAPERS, claim_named, ruling_on
from engine.evaluation.metrics import METRICS
from engine.evaluation.result import Result
from engine.methods import METHODS
from engine.reporting.tables import mean_and_sd

from ..session import address, jobs
from ..session.state import sample_key, session, title_of
from ..widgets import controls, navigation, show, text
from .compare import parts

NOT_MEASURED = "We have not measured it with this release."


def show_papers() -> None:
    method = st.segmented_control(
        "Paper",
        list(PAPERS),
        format_func=lambda key: METHODS[key].name,
        required=True,
        label_visibility="collapsed",
        **controls.in_address("paper", PAPERS, next(iter(PAPERS))),
    )
    show_claims(method)


def show_claims(method: str) -> None:
    paper = PAPERS[method]
    text.caption(
        f"{paper.about} Our copies of the papers lack most formulas and result tables, so a claim that fails "
        "here may rest on a detail that we do not know. “Within noise” means that the difference is too small to be "
        "sure of."
    )
    for heading, ours in (("What the paper claims", False), ("Our own questions", True)):
        text.heading(heading)
        with st.container(border=True, gap="small"):
            for claim in paper.claims:
                if claim.ours == ours:
                    _listed(claim)
            for sentence, reason in () if ours else paper.not_tried:
                words, verdict, _ = _columns()
                words.html(_sentence(sentence, reason))
                verdict.badge("Not tried", icon=":material/remove:", color="gray")


def _columns() -> Sequence[st.delta_generator.DeltaGenerator]:
    return st.columns([10, 4, 3], vertical_alignment="center")


def _sentence(sentence: str, figure: str) -> str:
    return f'<b>{escape(sentence)}</b><p class="hl-caption">{escape(figure[0].upper() + figure[1:])}</p>'


def _badge(claim: Claim) -> None:
    if not (ruling := ruling_on(claim)):
        st.badge("Not measured", icon=":material/remove:", color="gray")
    else:
        icon = ":material/check:" if ruling.holds else ":material/close:"
        st.badge(ruling.words, icon=icon, color="orange" if ruling.within_noise else "green" if ruling.holds else "red")


def _listed(claim: Claim) -> None:
    words, verdict, link = _columns()
    ruling, page = ruling_on(claim), claim.setup.page
    words.html(_sentence(claim.sentence, ruling.figure if ruling else f"{NOT_MEASURED} The button runs it."))
    with verdict:
        _badge(claim)
    if link.button(f"Open in {page.capitalize()}", key=f"claim-{claim.key}", width="stretch"):
        navigation.go(page, claim.words)


def linked_claim() -> Claim | None:
    """The claim that the address names, while the page still holds exactly its experiment."""
    claim = claim_named(session().method.key, address.get("claim"))
    if claim is None or (sample_key(session().dataset), session().experiment) != (
        claim.setup.data,
        claim.setup.experiment,
    ):
        return None
    own = {name: word for name, word in claim.setup.words.items() if name in ("view", "vary", "methods", "also")}
    return claim if own.items() <= address.own().items() and session().page == claim.setup.page else None


def start_linked() -> None:
    """A claim's link to Compare asks for its figure, so the work starts without a click."""
    if (claim := linked_claim()) and session().choices.get("started-claim") != claim.setup.words:
        session().choices["started-claim"] = claim.setup.words
        parts.ask(claim.setup.words["view"])


def show_linked(results: Sequence[Result]) -> None:
    """Name the claim that led here. `results` are the page's finished runs, from which its figure is drawn anew."""
    if not (claim := linked_claim()):
        return
    with st.container(border=True, key="linked-claim", gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            ruling, whose = ruling_on(claim), "Our question" if claim.ours else "The paper's claim"
            listed = f"Listed in the Guide: {ruling.figure}" if ruling else NOT_MEASURED
            st.html(_sentence(f"{whose}: {claim.sentence}", listed))
            _badge(claim)
        if results and not claim.setup.vary and (figure := _figure(claim, results)) is not None:
            show.reading(figure, "claim")


def _figure(claim: Claim, results: Sequence[Result]) -> pd.DataFrame | None:
    """None where the page's own chart is the figure."""
    metric, keys, first = claim.setup.metric, ("method", *claim.rule.models), results[0]
    if claim.rule.kind == "is-quicker":
        data = session().dataset
        job = jobs.start("claim", claim.address, lambda _: fit_seconds(data, claim.setup.experiment, keys))
        jobs.show(job, "Timing the fits")
        times = {first.models[key]: f"{1000 * seconds:.0f} ms" for key, seconds in (job.value or {}).items()}
        return pd.DataFrame([{"": "Time per fit on this machine", **times}]) if times else None
    if claim.rule.kind == "levels-off":
        curve = first.tables["curve"].groupby("step")[metric].mean()
        return pd.DataFrame([{"Round": METRICS[metric].name, **{f"{s:g}": f"{v:.3f}" for s, v in curve.items()}}])
    if claim.setup.also and not claim.rule.models:
        return None
    rows = [
        {
            METRICS[metric].name: title_of(result.data),
            **{result.models[key]: mean_and_sd(result, key, metric) for key in keys},
        }
        for result in results
    ]
    return pd.DataFrame(rows)
