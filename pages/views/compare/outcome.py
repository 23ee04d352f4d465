"""A sweep on the page, as far as it has come."""

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from engine.comparison import conclusions as findings
from engine.comparison.sweep import Sweep, current, shown
from engine.evaluation.metrics import METRICS
from engine.reporting.charts.comparisons.sweep_curves import curve_chart, leads_chart
from engine.reporting.charts.comparisons.sweep_heat_map import heat_map

from ...session import jobs
from ...session.state import session
from ...widgets import show, text
from . import parts


def draw(job: jobs.Job, stale: bool, question: str, bar: DeltaGenerator | None = None) -> None:
    """The measure and the report go in `bar`, or else under the figure."""
    with st.container():  # one place for all that comes and goes, so that the figure is not built anew
        jobs.show(job, "Sweeping")
        running, found = job.status == "running", job.value
        if stale:
            text.notice(parts.STALE, "warning")
        answer = st.empty() if not running else None
    if found is None or not found.results:
        if running:
            text.notice("Points appear here as they finish. The first takes a few seconds longer.")
        _failures(found)
        return
    picture = st.container()
    with (bar := bar or st.container(horizontal=True, vertical_alignment="center")):
        metric = parts.pick_metric(found.results)
    yours = {} if stale else current(session().experiment, found.vary)
    charts = [(curve_chart if len(found.vary) == 1 else heat_map)(found, metric, yours)]
    with picture:
        show.chart(charts[0])
    failures = _failures(found)
    if answer is None:
        return

    if found.label_axis:
        needed, saved, *against = findings.about_labels(found, metric)
        sentences = [f"{needed}\n{saved}", *against]
        charts.append(leads_chart(found))
        show.chart(charts[1])
        text.bullets(sentences[1:])
    else:
        sentences = [" ".join(findings.best_setting(found, metric, yours))]
    with answer:
        text.notice(sentences[0])
    heading, table = f"{METRICS[metric].name}, mean ± standard deviation", _table(found, metric)
    with st.expander(f"{METRICS[metric].name} in numbers"):
        show.reading(table, "sweep")
    with bar:
        stopped = [] if job.done else [f"Stopped after {len(found.points)} of {found.size} points."]
        runs = {found.describe(point.setting): point.result for point in found.points if point.result}
        parts.report_button(question, [*sentences, *stopped, *failures], charts, {heading: table}, runs)
        best = [point.setting for point in findings.best_points(found, metric)]
        # Hiding fewer labels or testing on fewer samples is no better setting.
        if best and not stale and yours not in best and found.vary.keys() <= session().method.parameters.keys():
            about = f"Moves the sliders to {found.describe(best[0])}."
            st.button("Use the best", key="use-best", on_click=session().change, args=(best[0],), help=about)


def _failures(found: Sweep | None) -> list[str]:
    return parts.show_failures((found.describe(p.setting), p.error) for p in found.failed) if found else []


def _table(found: Sweep, metric: str) -> pd.DataFrame:
    rows = []
    for point in found.points:
        row = {
            found.parameter(name).label: shown(found.parameter(name), value) for name, value in point.setting.items()
        }
        if result := point.result:
            scores = result.summary().query("metric == @metric").itertuples()
            row |= {result.models[score.model]: f"{score.mean:.3f} ± {score.sd:.3f}" for score in scores}
        rows.append(row)
    return pd.DataFrame(rows).fillna("no result")
