"""Finished runs in one picture. A run has the same look in each."""

from collections import defaultdict

import pandas as pd
import plotly.graph_objects as go

from ....comparison.side_by_side import Runs
from ....evaluation.judging.words import metric_words
from ....evaluation.metrics import METRICS
from ....methods import method_named
from ..style import GREY, Chart, Look, band, figure, literal, nth_look, score_axis, step_axis
from .axes import rows_axis


def _looks(runs: Runs) -> dict[str, Look]:
    return {name: nth_look(number) for number, name in enumerate(runs)}


def curves_charts(runs: Runs) -> list[Chart]:
    """The runs' curves, overlaid where they count the same steps in the same metric."""
    groups: dict[tuple[str, str], list[str]] = defaultdict(list)
    for name, result in runs.items():
        if len(result.tables["curve"]):
            groups[method_named(result.experiment.method).step_name, result.main_metric].append(name)
    charts = []
    for number, ((step_name, metric), names) in enumerate(groups.items(), start=1):
        bands, lines, tables = [], [], []
        for name in names:
            curve, style = runs[name].tables["curve"], _looks(runs)[name]
            steps = curve.groupby("step")[metric].agg(mean="mean", sd="std", splits="size").fillna({"sd": 0.0})
            # A mean over ever fewer splits would rise or fall with which ones are left.
            steps = steps[steps["splits"] == steps["splits"].max()]
            x, mean, sd = steps.index, steps["mean"], steps["sd"]
            marker = {**style.marker, "size": 8 if len(x) <= 20 else 4}
            shown = {"name": literal(name, 48), "mode": "lines+markers", "hovertemplate": "%{x}: %{y:.3f}"}
            bands.append(band(x, (mean - sd).clip(lower=0), (mean + sd).clip(upper=1), style.colour, legendgroup=name))
            lines.append(go.Scatter(x=x, y=mean, line=style.line, marker=marker, legendgroup=name, **shown))
            tables.append(steps.reset_index().assign(run=name, metric=metric))
        numbers = pd.concat(tables)[["run", "step", "metric", "mean", "sd", "splits"]]
        drawn = figure(
            [*bands, *lines],
            step_name,
            METRICS[metric].name,
            270,
            xaxis={"showgrid": False, **step_axis(numbers["step"])},
            yaxis=score_axis([*bands, *lines]),
            showlegend=True,
        )
        caption = "The test score at each step that all of a run's splits took. Bands are one standard deviation."
        charts.append(Chart(f"run-curves-{number}", f"Step by step: {step_name.lower()}", drawn, numbers, caption))
    return charts


def differences_chart(runs: Runs, differences: pd.DataFrame) -> Chart | None:
    """`paired_differences` with their intervals, if any run could be paired."""
    paired = differences.dropna().drop(columns="sentence")
    if paired.empty:
        return None
    first, reference = next(iter(runs.items()))
    traces = [
        go.Scatter(
            x=[row.difference],
            y=[place],
            name=literal(row.run, 48),
            mode="markers",
            marker={**_looks(runs)[row.run].marker, "size": 12},
            error_x={"array": [row.high - row.difference], "arrayminus": [row.difference - row.low], "thickness": 2.5},
            hovertemplate=f"%{{x:+.3f}} ({row.low:+.3f} to {row.high:+.3f})",
        )
        for place, row in enumerate(paired.itertuples())
    ]
    reach = 1.15 * paired[["low", "high"]].abs().max(axis=None) or 0.01
    drawn = figure(
        traces,
        f"Lead in {metric_words(reference.main_metric)}",
        height=40 * len(paired) + 90,
        xaxis={"range": [-reach, reach], "zeroline": True, "zerolinecolor": GREY, "zerolinewidth": 2},
        yaxis=rows_axis(list(paired["run"])),
        showlegend=False,
    )
    caption = "Paired on the same splits, with a 95% interval. An interval that crosses zero is no clear difference."
    return Chart("run-differences", f"Against {first}", drawn, paired, caption)
