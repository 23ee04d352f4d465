"""What the views of the Compare page share."""

from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from typing import Any

import pandas as pd
import streamlit as st

from engine.errors import plain
from engine.evaluation.metrics import METRICS
from engine.evaluation.result import Result
from engine.methods.parameters import Value
from engine.reporting.charts.style import Chart
from engine.reporting.prose.report import report
from engine.storage.export import table_file

from ...session import address, jobs
from ...session.state import session
from ...widgets import controls, navigation, show, text

STALE = "The data or settings have changed since this was drawn. Start it again to bring it up to date."
MOST_POINTS = 500  # of a sweep in a page: anyone can write a link, and its work is done by a shared server


def pick(label: str, word: str, options: Mapping[str, str], default: str, width: int) -> str:
    """A select box whose value is a word of the address."""
    shown: dict[str, Any] = {"format_func": options.__getitem__, "label_visibility": "collapsed", "width": width}
    return st.selectbox(label, list(options), **shown, **controls.in_address(word, options, default))


def pick_metric(results: Sequence[Result]) -> str:
    present = {metric for result in results for metric in result.tables["metrics"]["metric"].unique()}
    names = {key: metric.name for key, metric in METRICS.items() if key in present}
    return pick("Measure", "measure", names, results[0].main_metric, 200)


def linked(word: str, options: Container[str]) -> list[str]:
    """Those of `options` that the address lists under `word`."""
    return [value for value in address.get(word).split(",") if value in options]


def several(word: str, values: Sequence[str]) -> dict[str, Any]:
    """Arguments that make a widget show `values`, and list what the user chooses in the address."""
    return controls.mirror(f"address-{word}", values, lambda chosen: address.put(**{word: ",".join(chosen)}))


def switch(word: str) -> dict[str, Any]:
    """Arguments for a toggle that is on where the address says yes."""
    on = address.get(word) == "yes"
    return controls.mirror(f"address-{word}", on, lambda on: address.put(**{word: "yes" if on else None}))


def unfit() -> bool:
    if reason := session().method.why_not(session().dataset.task):
        text.notice(f"{reason} Choose another method in the sidebar, or other data on the Data page.", "warning")
    return bool(reason)


def too_large(what: str) -> None:
    remedy = "Choose fewer, or use the command `halflabel sweep`."
    text.notice(f"{what}, and a page runs at most {MOST_POINTS:,}. {remedy}", "warning")


def use_picked(setting: Mapping[str, Value]) -> None:
    """Put a setting that was picked by its test score on the sliders. Run then tests it afresh, and says so."""
    session().change({**setting, "picked": True})


def show_picked() -> None:
    with st.container(horizontal=True, vertical_alignment="center", key="picked"):
        if session().experiment.picked:
            text.caption("The sidebar holds the settings that you picked. Their score here is optimistic.")
            navigation.link("run", "**Score them on fresh splits →**")


def _asked() -> set[str]:
    return session().choices.setdefault("asked", set())


def finished(slot: str) -> list[Result]:
    """The results of the slot's sweep or contest, once it is done."""
    job = jobs.current(slot)
    return job.value.results if job and job.done and job.value else []


def ask(slot: str) -> None:
    """Have the slot's work done anew, with the settings of the next redraw."""
    jobs.forget(slot)
    _asked().add(slot)


def asked(slot: str, key: Any, work: jobs.Work) -> jobs.Job | None:
    """The slot's job, once it has been asked for. `key` stands for all that the outcome of `work` depends on.

    A job that exists is kept, even if it is out of date. Only a button, by dropping it, starts `work`.
    """
    if slot not in _asked():
        return None
    return jobs.current(slot) or jobs.start(slot, key, work)


def withdraw(slot: str) -> None:
    _asked().discard(slot)
    jobs.forget(slot)


def start_button(slot: str, key: Any, work: jobs.Work, fits: int) -> jobs.Job | None:
    """Says how much work it starts, and stands out until that work is under way. Returns the slot's job."""
    if not fits and not jobs.current(slot):
        withdraw(slot)
    job = asked(slot, key, work)
    fresh = job is not None and job.key == key and job.status in ("running", "done")
    st.button(
        f"Start · up to {fits:,} fits",
        key=f"start-{slot}",
        on_click=ask,
        args=(slot,),
        type="primary",
        disabled=fresh or not fits,
        icon=":material/play_arrow:",
        help="A fit is one model trained once. The work is shared among all cores.",
    )
    return job


def show_failures(reasons: Iterable[tuple[str, str]]) -> list[str]:
    """Each reason once, with everything that failed for it. Returns those sentences."""
    by_reason: dict[str, list[str]] = {}
    for what, reason in reasons:
        by_reason.setdefault(reason, []).append(what)
    sentences = [f"No result for {'; '.join(whats)}. {plain(reason)}" for reason, whats in by_reason.items()]
    for sentence in sentences:
        text.notice(sentence, "warning")
    return sentences


def report_of(
    title: str,
    sentences: Sequence[str],
    charts: Sequence[Chart],
    tables: Mapping[str, pd.DataFrame],
    results: Mapping[str, Result],
) -> Callable[[], str]:
    """It is written only on a click."""
    return lambda: report(title, sentences, charts, tables, results)


def save_menu(
    what: str,
    about: str,
    html: Callable[[], str],
    wide: Callable[[], pd.DataFrame] | None = None,
    latex: Callable[[], str] | None = None,
    assignments: Callable[[], pd.DataFrame] | None = None,
) -> None:
    """`what` is compared, and `about` names the data and the method."""

    def button(label: str, content: str, ending: str, write: Callable[[], str | bytes]) -> None:
        name, key = show.file_name(f"{what}-{content}", ending, about), f"compare-{content}-{ending}"
        st.download_button(label, write, name, key=key, on_click="ignore", type="tertiary", icon=":material/download:")

    with st.popover("Save", icon=":material/download:", key="compare-save"):
        button("Report with all figures (HTML)", "report", "html", html)
        if wide:
            button("Table for a spreadsheet (CSV)", "table", "csv", lambda: table_file(wide(), ".csv"))
        if latex:
            button("Table for a paper (LaTeX)", "table", "tex", latex)
        if assignments:
            label = "Each split's known, hidden and test samples (CSV)"
            button(label, "assignments", "csv", lambda: table_file(assignments(), ".csv"))
