"""The verdict: the score, a headline that anyone can read, and the exact sentence."""

from html import escape

import streamlit as st

from engine.evaluation.judging.verdict import Verdict
from engine.evaluation.metrics import METRICS
from engine.evaluation.result import Result


def verdict_parts(result: Result, verdict: Verdict) -> dict[str, str]:
    """What differs between the verdicts of one method on one data set, as plain text."""
    return {
        "tone": verdict.tone,
        "score": f"{result.per_split('method').mean():.3f}",
        "headline": verdict.headline,
        "sentence": f"{verdict.sentence} {verdict.caution}",
    }


def show_verdict(result: Result, verdict: Verdict, old: bool) -> None:
    metric = METRICS[result.main_metric]
    tone, score, headline, sentence = map(escape, verdict_parts(result, verdict).values())
    splits = f"{len(result.tables['splits'])} of {result.n_splits} splits"
    badge = "" if result.complete else f"<mark>First look: {splits}</mark>"
    if old:
        badge = "<mark>Old result, from earlier settings</mark>"
    st.html(
        f'<section class="hl-verdict {tone}{" old" if old else ""}" role="status">{badge}'
        f'<div class="hl-score" title="{escape(metric.meaning)}"><b>{score}</b>{metric.name}</div>'
        f'<div><h3>{headline}</h3><p class="hl-sentence">{sentence}</p></div></section>'
    )
