"""A sweep on the page, as far as it has come."""

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from engine.comparison import conclusions
from engine.comparison.sweep import LABEL_AXES, Sweep, current, shown
from engine.evaluation.metrics import METRICS
from engine.reporting.charts.comparisons.axes import subject
from engine.reporting.charts.comparisons.sweep_curves import curve_chart, leads_chart
from engine.reporting.charts.comparisons.sweep_heat_map import heat_map
from engine.reporting.tables import mean_and_sd, protocol, sweep_latex, sweep_table

from ...session import jobs
from ...session.state import session
from ...widgets import show, text
from . import parts


def draw(job: jobs.Job, stale: bool, question: str, bar: DeltaGenerator | None = None) -> None:
    """The measure and the Save menu go in `bar`, or else under the figure."""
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
    about = protocol(found.results[0], hiding=found.vary.keys().isdisjoint(LABEL_AXES))
    with picture:
        show.chart(charts[0], about=about)
    failures = _failures(found)
    if answer is None:
        return

    if found.label_axis:
        needed, saved, *against = conclusions.about_labels(found, metric)
        sentences = [f"{needed}\n{saved}", *against]
        charts.append(leads_chart(found))
        show.chart(charts[1], about=subject(found))
        text.bullets(sentences[1:])
    else:
        sentences = [" ".join(conclusions.best_setting(found, metric, yours))]
    with answer:
        text.notice(sentences[0])
    heading, table = f"{METRICS[metric].name}, mean ± standard deviation", _table(found, metric)
    with st.expander(f"{METRICS[metric].name} in numbers"):
        show.reading(table, "sweep")
    with bar:
        stopped = [] if job.done else [f"Stopped after {len(found.points)} of {found.size} points."]
        runs = {found.describe(point.setting): point.result for point in found.points if point.result}
        report = parts.report_of(question, [*sentences, *stopped, *failures], charts, {heading: table}, runs)
        parts.save_menu("sweep", subject(found), report, lambda: sweep_table(found), lambda: sweep_latex(found))
        best = [point.setting for point in conclusions.best_points(found, metric)]
        # Hiding fewer labels or testing on fewer samples is no better setting.
        if best and not stale and yours not in best and found.vary.keys() <= session().method.parameters.keys():
            moves = f"Moves the sliders to {found.describe(best[0])}. Run then scores that on fresh splits."
            st.button("Use the best", key="use-best", on_click=parts.use_picked, args=(best[0],), help=moves)
    if not found.label_axis:
        parts.show_picked()


def _failures(found: Sweep | None) -> list[str]:
    if not found:
        return []
    for sentence in found.failed_models:
        text.notice(sentence, "warning")
    return [*found.failed_models, *parts.show_failures((found.describe(p.setting), p.error) for p in found.failed)]


def _table(found: Sweep, metric: str) -> pd.DataFrame:
    rows = []
    for point in found.points:
        row = {
            found.parameter(name).label: shown(found.parameter(name), value) for name, value in point.setting.items()
        }
        if result := point.result:
            row |= {name: mean_and_sd(result, model, metric) for model, name in result.models.items()}
        rows.append(row)
    return pd.DataFrame(rows).fillna("no result")
