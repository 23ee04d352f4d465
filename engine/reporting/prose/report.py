"""One HTML file that holds all it needs, and so opens offline."""

import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd
from plotly.offline import get_plotlyjs

from ...data.dataset import Dataset
from ...evaluation.judging.verdict import verdict
from ...evaluation.result import DataInfo, Result
from ...prediction.stability import stability
from ..charts.figures import figures_for
from ..charts.learning import feature_names, ranking_chart
from ..charts.scores import metrics_table, tuning_table
from ..charts.style import Chart, toolbar
from ..charts.trust import frequency_chart, profile_chart
from .paragraph import labels_used, methods_paragraph
from .repeating import caveats, command_line, python_code

MOST_ROWS = 500


def report(
    title: str,
    sentences: Iterable[str],
    charts: Iterable[Chart],
    tables: Mapping[str, pd.DataFrame],
    results: Mapping[str, Result],
    methods: Sequence[str] = (),
    receipts: Sequence[Dataset | DataInfo] = (),
) -> str:
    """All text is plain text. `tables` are by heading, without their index. Each of `results`, by its name,
    gives a methods paragraph and a command line, and each of their data sets a receipt. `methods` are
    further paragraphs, and `receipts` further data sets.
    """
    template = Path(__file__).with_suffix(".html").read_text(encoding="utf-8")
    read: list[Dataset | DataInfo] = [*(result.data for result in results.values()), *receipts]
    return jinja2.Template(template, autoescape=True).render(
        title=title,
        sentences=list(filter(None, sentences)),
        plotly=get_plotlyjs(),
        figures=[(chart, _spec(chart)) for chart in charts],
        tables=[
            (heading, list(frame.columns), frame[:MOST_ROWS].map(_cell).to_numpy(), max(len(frame) - MOST_ROWS, 0))
            for heading, frame in tables.items()
            if len(frame)
        ],
        runs=[
            {
                "name": name,
                "paragraph": methods_paragraph(result),
                "notes": [*result.notes, *caveats(result)],
                "command": command_line(result),
                "python": python_code(result),
            }
            for name, result in results.items()
        ],
        methods=methods,
        receipts=list({data.fingerprint: data for data in read}.values()),
    )


def _spec(chart: Chart) -> dict[str, Any]:
    return {**json.loads(chart.json), "config": {**toolbar(chart.key), "responsive": True}}


def _cell(value: Any) -> str:
    return "" if pd.isna(value) else f"{value:.4g}" if isinstance(value, float) else str(value)


def run_report(result: Result, dataset: Dataset | None = None) -> str:
    """With the result's `dataset`, the report also has the heat map of the top features."""
    found = verdict(result)
    sentences = [found.headline, found.sentence, found.caution, labels_used(result)]
    drawers = figures_for(result).items()
    charts = [ranking_chart(result, dataset) if key == "ranking" else draw(result) for key, draw in drawers]
    tables = {"Scores on the test samples": metrics_table(result), "Tuned settings": tuning_table(result)}
    if len(result.tables["ranking"]):
        steady = stability(result)
        sentences.append(f"On the feature ranking: {steady.sentence[0].lower()}{steady.sentence[1:]}")
        top = steady.table.head(steady.k)
        names = feature_names(top["feature"], dataset)
        shown = {"Rank": top["rank"], "Feature": names, "Score": top["score"], "SD over splits": top["sd"]}
        if steady.finding != "untested":
            charts.append(frequency_chart(steady, dataset))
            shown[f"In the top {steady.k}"] = top["in_top"].map("{:.0%} of splits".format)
        if dataset:
            charts.append(profile_chart(result, dataset, steady.k))
        tables["Top features"] = pd.DataFrame(shown)
    title = f"{result.models['method']} on {result.data.name}"
    return report(title, sentences, charts, tables, {title: result})
