"""The view "Run against run": the session's runs, and the chosen ones side by side."""

from collections import Counter

import streamlit as st

from engine.comparison.side_by_side import Runs, differing_settings, paired_differences, ranking_overlap
from engine.evaluation.metrics import METRICS
from engine.evaluation.own_models import dashboard_models
from engine.evaluation.run import run
from engine.reporting.charts.comparisons.runs import curves_charts, differences_chart

from ...session import jobs
from ...session.state import session, title_of
from ...session.store import Run
from ...widgets import controls, show, text
from .. import keep
from . import parts

SLOT = "compare-run"
TOPS = {str(top): f"The best {top} features" for top in (5, 10, 20, 50, 100)}
HINTS = (  # by how many runs there are
    "No run yet. Press the button, move a slider and press it again. Runs from the Run page come here too.",
    "Move a slider and run it, to have two runs to compare.",
    "Tick two or more runs to see them side by side.",
)


def view() -> None:
    bar = st.container(horizontal=True, vertical_alignment="center")
    with bar:
        _run_button()
        with st.popover("Save or open runs"):
            keep.show_session_files()
    _collect()
    if said := session().choices.pop("restore-notice", None):
        text.notice(*said)
    runs = sorted(session().store.runs, key=_on_open_data)[::-1]
    if runs:
        with st.container(key="run-list", border=True, gap="xsmall"):
            for listed in runs:
                _row(listed)
    chosen = [listed for listed in session().store.runs if _chosen(listed)]
    if len(chosen) < 2:
        text.notice(HINTS[min(len(runs), 2)])
        return
    names = Counter(listed.name for listed in chosen)
    _compare({f"{r.name} ({r.number})" if names[r.name] > 1 else r.name: r.result for r in chosen}, bar)


def _run_button() -> None:
    data, experiment = session().labelled, session().experiment
    st.button(
        "Run the sliders' settings",
        key="add-run",
        on_click=parts.ask,
        args=(SLOT,),
        type="primary",
        icon=":material/play_arrow:",
        disabled=bool(session().store.find_run(data.fingerprint, experiment)),
        help="Adds a run to the list, unless it is there already. Runs from the Run page join it too.",
    )


def _collect() -> None:
    data, experiment = session().labelled, session().experiment
    own = dashboard_models()
    job = parts.asked(SLOT, (data.fingerprint, experiment), lambda _: run(data, experiment, models=own))
    if job and job.done:
        session().store.add_run(job.value)
        parts.withdraw(SLOT)
        st.rerun()  # the controls above were drawn without this run
    elif job:
        jobs.show(job, "Running")


def _on_open_data(listed: Run) -> bool:
    """However it was read."""
    return listed.result.data.sources == session().dataset.sources


def _chosen(listed: Run) -> bool:
    """Until the user says otherwise, the pinned runs and the latest two on the open data."""
    latest = list(filter(_on_open_data, session().store.runs))[-2:]
    return session().choices.get(f"tick-{listed.number}", listed.pinned or listed in latest)


def _row(listed: Run) -> None:
    number, result = listed.number, listed.result

    def rename(name: str) -> None:
        listed.name = name.strip() or listed.name

    def tick(ticked: bool) -> None:
        session().choices[f"tick-{number}"] = ticked

    def pin(pinned: bool) -> None:
        listed.pinned = pinned

    with st.container(horizontal=True, vertical_alignment="center", wrap=False, key=f"run-{number}"):
        st.checkbox(
            f"Compare run {number}",
            label_visibility="collapsed",
            **controls.mirror(f"tick-{number}", _chosen(listed), tick),
        )
        named = controls.mirror(f"name-{number}", listed.name, rename)
        st.text_input(f"Name of run {number}", label_visibility="collapsed", **named)
        with st.container(width=300):
            score = f"{METRICS[result.main_metric].name} {result.per_split('method').mean():.3f}"
            per_class = result.experiment.labels_per_class
            labels = f"{per_class} per class" if per_class else f"{result.experiment.missing:.0%} hidden"
            text.caption(f"{score} · {labels}")
        about = "A pinned run is never dropped when the list grows long."
        st.toggle("Pin", help=about, **controls.mirror(f"pin-{number}", listed.pinned, pin))
        about = "Puts this run's settings back on the sliders."
        st.button("Restore", key=f"restore-{number}", on_click=_restore, args=(listed,), help=about)


def _restore(listed: Run) -> None:
    said = (f"The sliders now hold the settings of “{listed.name}”.", "success")
    if not session().restore(listed.result):
        data = listed.result.data
        if _on_open_data(listed):
            remedy = f"It ran on another reading or version of {data.name}: change that back on the Data page."
        else:
            remedy = f"It ran on other data, {data.name}: open that on the Data page."
        said = (f"{said[0]} {remedy}", "warning")
    session().choices["restore-notice"] = said


def _compare(runs: Runs, bar: st.delta_generator.DeltaGenerator) -> None:
    differences, settings = paired_differences(runs), differing_settings(runs)
    sentences = list(differences["sentence"])
    text.notice("\n".join(sentences))
    settings = settings.rename_axis("Setting").reset_index(allow_duplicates=True)
    charts = [*curves_charts(runs), *filter(None, [differences_chart(runs, differences)])]
    about = ", ".join(dict.fromkeys(title_of(result.data) for result in runs.values()))
    for chart in charts[:1]:
        show.chart(chart, about=about)
    text.heading("Settings that differ")
    if len(settings):
        show.reading(settings, "differing")
    else:
        text.caption("None: these runs have the same data and settings.")
    for chart in charts[1:]:
        show.chart(chart, about=about)

    with st.container(horizontal=True, vertical_alignment="center"):
        text.heading("Do they pick the same features?")
        top = int(parts.pick("Features to compare", "top", TOPS, "20", 250))
    overlap = ranking_overlap(runs, top)
    shared = [
        f"“{row.run}” and “{row.other}” share {row.shared} of their best {row.top} features; "
        f"chance alone would give {row.by_chance:.1f}."
        for row in overlap.itertuples()
    ]
    if shared:
        text.bullets(shared)
        show.download(overlap, "feature-overlap", "overlap", "Save the shared features")
    else:
        text.caption("These runs have no feature in common.")
    with bar:
        tables = {"Settings that differ": settings, "Shared features": overlap}
        parts.save_menu("runs", "", parts.report_of("Run against run", [*sentences, *shared], charts, tables, runs))
