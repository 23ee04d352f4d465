"""Methods against each other: on one data set with the time they take, and ranked over several."""

from bisect import bisect

import pandas as pd
import plotly.graph_objects as go

from ....comparison.contest import Contest, Ranking
from ....evaluation.metrics import METRICS
from ..style import GREY, Chart, faint, figure, look, named_axis

ROW = 26  # pixels


def _rows(names: list[str], kinds: list[str]) -> dict[str, object]:
    """An axis of models from the top down, with the methods in bold."""
    axis = named_axis(names)
    bold = zip(axis["ticktext"], kinds, strict=True)
    ticks = [f"<b>{name}</b>" if kind == "method" else name for name, kind in bold]
    return {**axis, "ticktext": ticks, "range": [len(names) - 0.4, -0.6], "showgrid": True, "fixedrange": True}


def _duration(seconds: float) -> str:
    if seconds < 0.001:
        return "under 1 ms"
    return f"{1000 * seconds:.0f} ms" if seconds < 0.9995 else f"{seconds:.1f} s"


def methods_chart(contest: Contest, data: str, metric: str) -> Chart:
    summary = contest.summary().query("data == @data")
    higher = METRICS[metric].higher_is_better
    rows = summary[summary["metric"] == metric].sort_values("mean", ascending=not higher, kind="stable")
    traces, notes = [], []
    for place, row in enumerate(rows.itertuples()):
        style = look(row.model)
        traces += [
            go.Scatter(
                x=[row.mean],
                y=[place],
                name=row.name,
                mode="markers",
                marker={**style.marker, "size": 12 if row.kind == "method" else 10},
                error_x={"array": [row.sd], "width": 0, "thickness": 3, "color": faint(style.colour, 0.45)},
                hovertemplate=f"%{{x:.3f}} ± {row.sd:.3f}",
            ),
            go.Bar(
                x=[row.seconds],
                y=[place],
                xaxis="x2",
                name=row.name,
                orientation="h",
                width=0.5,
                marker={"color": faint(style.colour, 0.6)},
                text=[_duration(row.seconds)],
                textposition="outside",
                constraintext="none",
                cliponaxis=False,
                hovertemplate="%{text}",
            ),
        ]
        at = {"x": 0.68, "xref": "paper", "xanchor": "left", "y": place}
        notes.append({**at, "text": f"<b>{row.mean:.3f}</b>", "showarrow": False})
    time = {"domain": [0.78, 1], "range": [0, 1.5 * rows["seconds"].max()], "fixedrange": True, "showgrid": False}
    drawn = figure(
        traces,
        f"{METRICS[metric].name} ({'higher' if higher else 'lower'} is better)",
        height=max(260, ROW * len(rows) + 80),
        xaxis={"domain": [0, 0.67], "side": "top"},  # a long list runs off the screen
        xaxis2={**time, "title": {"text": "Time per split"}, "showticklabels": False, "anchor": "y", "side": "top"},
        yaxis=_rows(list(rows["name"]), list(rows["kind"])),
        annotations=notes,
        showlegend=False,
        barmode="overlay",
    )
    caption = (
        "Mean and standard deviation over the same splits, with the same labels hidden. Methods are in bold; the "
        "others are their papers' rivals and the baselines. Times are rough: a model is quicker when it can reuse "
        "another's work, and they leave out tuning."
    )
    return Chart("methods", f"Scores and times on {data}", drawn, summary, caption)


def ranks_chart(contest: Contest, ranking: Ranking) -> Chart:
    """Bonferroni-Dunn's diagram: the mean ranks, and one critical difference to each side of the control."""
    ranks, critical = ranking.test.mean_ranks, ranking.critical
    models = contest.summary().drop_duplicates("name").set_index("name").loc[ranks.index]
    traces = [
        go.Scatter(
            x=[rank],
            y=[place],
            name=name,
            mode="markers+text",
            marker={**look(models["model"][name]).marker, "size": 12},
            text=[f" <b>{rank:.2f} differs</b>" if name in ranking.different else f" {rank:.2f}"],
            textposition="middle right",
            cliponaxis=False,
            hovertemplate="mean rank %{x:.2f}",
        )
        for place, (name, rank) in enumerate(ranks.items())
    ]
    centre, last = ranks[ranking.control], len(ranks)
    whole = {"y0": 0, "y1": 1, "yref": "paper", "layer": "below"}
    zone = {"x0": centre - critical, "x1": centre + critical, "fillcolor": faint(GREY), "line": {"width": 0}}
    label = f"{ranking.control} ± {critical:.2f}, the critical difference"
    side = ("left", "center", "right")[bisect([0.2, 0.8], (centre - 1) / (last - 1))]  # so that it stays inside
    at = {"x": centre, "y": 1, "yref": "paper", "yanchor": "bottom", "xanchor": side}
    drawn = figure(
        traces,
        "Mean rank (1 is the best)",
        height=max(260, ROW * last + 100),
        xaxis={"range": [1 - 0.03 * last, 1.1 * last], "tickvals": list(range(1, last + 1)), "showgrid": False},
        yaxis=_rows(list(ranks.index), list(models["kind"])),
        shapes=[
            {"type": "rect", **zone, **whole},
            {"type": "line", "x0": centre, "x1": centre, "line": {"color": GREY, "width": 2}, **whole},
        ],
        annotations=[{**at, "text": label, "showarrow": False}],
        showlegend=False,
        margin={"l": 10, "r": 40, "t": 28, "b": 10},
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
    caption = (
        f"A model outside the grey zone differs from {ranking.control}, if Friedman's test finds a difference at all "
        f"(Bonferroni-Dunn, α = {ranking.alpha:g}). Each data set is ranked by {ranked}. No-skill "
        "guessing is left out, since a sure loser would decide the test by itself."
    )
    return Chart("ranks", f"Mean ranks over {ranking.over}", drawn, numbers, caption)
