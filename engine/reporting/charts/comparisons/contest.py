"""Methods against each other: on one data set with the time they take, and ranked over several."""

import pandas as pd
import plotly.graph_objects as go

from ....comparison.contest import Contest, Ranking
from ....evaluation.judging.words import metric_words
from ....evaluation.metrics import METRICS
from ..style import GREY, Chart, faint, figure, literal, look
from .axes import rows_axis

ROW = 26  # pixels


def _rows(names: list[str], kinds: list[str]) -> dict[str, object]:
    return rows_axis(names, [kind == "method" for kind in kinds])


def _height(names: list[str]) -> int:
    return max(180, len(names) * (ROW if max(map(len, names)) <= 30 else ROW + 10))


def _duration(seconds: float) -> str:
    if seconds < 0.001:
        return "&lt;1 ms"
    return f"{1000 * seconds:.0f} ms" if seconds < 0.9995 else f"{seconds:.1f} s"


def methods_chart(contest: Contest, data: str, metric: str, times: bool = False) -> Chart:
    summary = contest.summary().query("data == @data")
    rows = summary[summary["metric"] == metric]
    rows = rows.sort_values("mean", ascending=not METRICS[metric].higher_is_better, kind="stable")
    traces, notes = [], []
    for place, row in enumerate(rows.itertuples()):
        style, name = look(row.model), literal(row.name)
        traces.append(
            go.Scatter(
                x=[row.mean],
                y=[place],
                name=name,
                mode="markers",
                marker={**style.marker, "size": 12 if row.kind == "method" else 10},
                error_x={"array": [row.sd], "width": 0, "thickness": 3, "color": faint(style.colour, 0.45)},
                hovertemplate=f"%{{x:.3f}} ± {row.sd:.3f}",
            )
        )
        words = f"<b>{row.mean:.3f}</b>" + (f"   {_duration(row.seconds)}" if times else "")
        notes.append({"x": 1, "xref": "paper", "xanchor": "left", "y": place, "text": words, "showarrow": False})
    names = list(rows["name"])
    drawn = figure(
        traces,
        METRICS[metric].name + ("" if METRICS[metric].higher_is_better else " (lower is better)"),
        height=_height(names) + 80,
        xaxis={"side": "top", "nticks": 5 if times else 6, "tickangle": 0},  # a long list runs off the screen
        yaxis=_rows(names, list(rows["kind"])),
        annotations=notes,
        showlegend=False,
        margin={"l": 10, "r": 128 if times else 56, "t": 10, "b": 10},
    )
    caption = "Mean and standard deviation over the same splits, with the same labels hidden. Methods are in bold."
    if times:
        caption += " Times are per split, and rough: a model may reuse another's work, and they leave out tuning."
    return Chart("methods", f"Scores{' and times' if times else ''} on {data}", drawn, summary, caption)


def ranks_chart(contest: Contest, ranking: Ranking) -> Chart:
    """Bonferroni-Dunn's diagram: the mean ranks, and one critical difference to each side of the control."""
    ranks, critical = ranking.test.mean_ranks, ranking.critical
    models = contest.summary().drop_duplicates("name").set_index("name").loc[ranks.index]
    traces = [
        go.Scatter(
            x=[rank],
            y=[place],
            name=literal(name),
            mode="markers+text",
            marker={**look(models["model"][name]).marker, "size": 12},
            text=[f" <b>{rank:.2f}*</b>" if name in ranking.different else f" {rank:.2f}"],
            textposition="middle right",
            cliponaxis=False,
            hovertemplate="mean rank %{x:.2f}",
        )
        for place, (name, rank) in enumerate(ranks.items())
    ]
    centre, last = ranks[ranking.control], len(ranks)
    whole = {"y0": 0, "y1": 1, "yref": "paper", "layer": "below"}
    zone = {"x0": centre - critical, "x1": centre + critical, "fillcolor": faint(GREY), "line": {"width": 0}}
    label = f"Grey: within the critical difference, {critical:.2f},<br>of {literal(ranking.control, 50)}"
    label += ". * Differs from it" if ranking.different else ""
    at = {"x": 1, "xref": "paper", "xanchor": "right", "align": "right", "y": 1, "yref": "paper", "yanchor": "bottom"}
    drawn = figure(
        traces,
        "Mean rank (1 is the best)",
        height=_height(list(ranks.index)) + 115,
        xaxis={
            "range": [1 - 0.03 * last, 1.15 * last],
            "tickvals": list(range(1, last + 1, 1 + last // 12)),
            "showgrid": False,
        },
        yaxis=_rows(list(ranks.index), list(models["kind"])),
        shapes=[
            {"type": "rect", **zone, **whole},
            {"type": "line", "x0": centre, "x1": centre, "line": {"color": faint(GREY, 0.5), "width": 1}, **whole},
        ],
        annotations=[{**at, "text": label, "showarrow": False}],
        showlegend=False,
        margin={"l": 10, "r": 40, "t": 44, "b": 10},
    )
    numbers = pd.DataFrame({"model": ranks.index, "mean_rank": ranks.to_numpy()}).assign(
        control=ranking.control,
        critical_difference=critical,
        differs=ranks.index.isin(ranking.different),
        alpha=ranking.alpha,
        friedman_f=ranking.test.f,
        friedman_p=ranking.test.p,
    )
    ranked = "four measures, which are not independent" if ranking.pooled else "its own main measure"
    ranked = metric_words(ranking.metric) if ranking.metric else ranked
    caption = (
        f"A model outside the grey zone differs from {ranking.control}, if Friedman's test finds a difference at all "
        f"(Bonferroni-Dunn, α = {ranking.alpha:g}). Each data set is ranked by {ranked}. No-skill "
        "guessing is left out, since a sure loser would decide the test by itself."
    )
    return Chart("ranks", f"Mean ranks over {ranking.over}", drawn, numbers, caption)
