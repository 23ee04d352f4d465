"""The view "Which settings matter?": dozens of settings, spread over all of the method's sliders."""

import dataclasses

import streamlit as st

from engine.comparison.conclusions import what_matters
from engine.comparison.sweep import Sweep, parse_vary, sweep
from engine.errors import plain
from engine.evaluation.experiment import SWITCHES, Experiment
from engine.reporting.charts.comparisons.axes import subject
from engine.reporting.charts.comparisons.exploration import curves_chart, leading, lines_chart, shares_chart
from engine.reporting.tables import best_rows, importance_rows, sweep_latex, sweep_table

from ...session import address, jobs
from ...session.state import session, title_of
from ...widgets import show, text
from . import parts

SLOT = "importance"
USUAL, COUNTS = 60, (60, 120, 240)
FIRST_DRAWN = 5  # points


def view() -> None:
    if parts.unfit():
        return
    data, experiment, count = session().labelled, _start(), _count()
    key, too_many = (data.fingerprint, experiment, count), count > parts.MOST_POINTS
    with (bar := st.container(horizontal=True, vertical_alignment="center")):
        fits = 0 if too_many else count * experiment.n_splits
        job = parts.start_button(SLOT, key, lambda show: sweep(data, experiment, explore=count, on_point=show), fits)
        counts = {str(each): f"{each:,} combinations" for each in sorted({*COUNTS, count})}
        parts.pick("How many to try", "explore", counts, str(USUAL), 190)
    if too_many:
        parts.too_large(f"This link asks for {count:,} combinations")
    elif job:
        _outcome(job, job.key != key, bar)
    else:
        method = session().method
        text.notice(
            f"Tries {count} combinations of all {len(method.parameters)} settings of {method.name}, on the same splits "
            f"of {title_of(data)}. You will see which sliders are worth moving, which are not, and whether anything "
            "beats the preset by more than chance."
        )


def _count() -> int:
    word = address.get("explore")
    return int(word) if word.isdecimal() and len(word) < 10 and int(word) >= 2 else USUAL


def _start() -> Experiment:
    """Every slider is explored, so moving one, or picking a line, does not make the picture stale."""
    chosen = session().experiment
    preset = "recommended" if chosen.preset == "tuned" else chosen.preset
    return dataclasses.replace(chosen.changed(dict.fromkeys(SWITCHES, False)), preset=preset, settings={})


def _outcome(job: jobs.Job, stale: bool, bar: st.delta_generator.DeltaGenerator) -> None:
    with st.container():  # one place for all that comes and goes, so that the figures are not built anew
        jobs.show(job, "Exploring")
        running, found = job.status == "running", job.value
        if stale:
            text.notice(parts.STALE, "warning")
        if found is None or not found.results or (running and len(found.results) < FIRST_DRAWN):
            if running:
                text.notice("The picture appears after a few combinations, and fills in as more finish.")
            elif found:
                _failures(found)
            return
        sentences = [] if running else what_matters(found)
        if sentences:
            text.notice(" ".join(sentences))
    with bar:
        everything = st.toggle("Draw all settings", **parts.switch("all"))
    effects, about = leading(found, everything), subject(found)
    charts = [shares_chart(found), curves_chart(found, effects), lines_chart(found, effects)]
    for column, chart in zip(st.columns([4, 5], gap="medium"), charts, strict=False):
        with column:
            show.chart(chart, about=about)
    show.chart(charts[2], on_click=None if stale else _use, about=about)
    parts.show_picked()
    failures = _failures(found)
    if not running:
        stopped = [] if job.done else [f"Stopped after {len(found.points)} of {found.size} combinations."]
        tables = {"Which settings matter": importance_rows(found), "The best (optimistic)": best_rows(found)}
        runs = {"The starting point": found.start.judged.result} if found.start else {}
        with bar:
            report = parts.report_of("Which settings matter?", [*sentences, *stopped, *failures], charts, tables, runs)
            parts.save_menu("settings", about, report, lambda: sweep_table(found), lambda: sweep_latex(found))


def _use(line: str) -> None:
    parts.use_picked({name: values[0] for name, values in parse_vary(line.split(";")).items()})


def _failures(found: Sweep) -> list[str]:
    reasons = [plain(point.error) for point in found.failed]
    return parts.show_failures((f"{reasons.count(why)} of the combinations", why) for why in dict.fromkeys(reasons))
