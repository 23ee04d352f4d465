"""Figures of how the method learned: its curve, its own guesses, its members, and the features it leans on."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ...data.dataset import Dataset
from ...evaluation.metrics import METRICS
from ...evaluation.result import Result
from ...methods import method_named
from ...prediction.stability import symbols_of
from .style import (
    BLUE,
    GREY,
    ROOMY,
    SCREEN_ONLY,
    VERMILION,
    Chart,
    faint,
    figure,
    literal,
    look,
    named_axis,
    quick_band,
    quick_figure,
    score_axis,
    step_axis,
)

TOP_FEATURES = 15
MOST_LABELS = 30
OUTCOMES: dict[str, dict[str, Any]] = {
    "Right": {"color": BLUE},
    "Wrong": {"color": VERMILION, "pattern": {"shape": "/", "fillmode": "overlay", "fgcolor": "white"}},
    "Truth unknown": {"color": GREY, "pattern": {"shape": ".", "fillmode": "overlay", "fgcolor": "white"}},
}


def final_step(result: Result, split: int) -> float:
    """The step of the curve at which that split's model stands. The curve may go on beyond it."""
    curve, tuning = result.tables["curve"], result.tables["tuning"]
    last = float(curve.loc[curve["split"] == split, "step"].max())
    setting = method_named(result.experiment.method).step_setting
    if setting is None:
        return last
    chosen = tuning.loc[(tuning["split"] == split) & (tuning["setting"] == setting), "chosen"]
    return min(last, float(chosen.iloc[-1] if len(chosen) else result.values[setting]))


def curve_chart(result: Result) -> Chart:
    method, metric = method_named(result.experiment.method), result.main_metric
    curve, style = result.tables["curve"], look(method.key)
    steps, columns = np.unique(curve["step"], return_inverse=True)
    splits, rows = np.unique(curve["split"], return_inverse=True)
    scores = np.full((len(splits), len(steps)), np.nan)
    scores[rows, columns] = curve[metric]

    def line(x: Any, y: Any, **options: Any) -> dict[str, Any]:
        return {"type": "scatter", "x": np.asarray(x).tolist(), "y": np.asarray(y).tolist(), **options}

    mode, marker = "lines+markers" if len(steps) <= 20 else "lines", {**style.marker, "size": 8}
    own = {"mode": mode, "name": method.name, "marker": marker, "hovertemplate": "%{x}: %{y:.3f}"}
    if len(curve) == scores.size:
        mean, sd = scores.mean(axis=0), scores.std(axis=0, ddof=min(1, len(splits) - 1))
        band = quick_band(steps, np.maximum(mean - sd, 0), np.minimum(mean + sd, 1), style.colour)
        traces = [
            {**band, "visible": len(splits) > 1},  # it keeps its place, so that the line can glide
            line(steps, mean, line=style.line, **own),
        ]
        caption = "The test score at each step. With several splits, a band shows one standard deviation."
    else:  # a mean over ever fewer splits would rise or fall with which ones are left
        thin = {**style.line, "width": 1.2}
        traces = [
            line(steps[~np.isnan(row)], row[~np.isnan(row)], line=thin, showlegend=number == 0, **own)
            for number, row in enumerate(scores)
        ]
        caption = "The test score at each step. The splits took different steps, so each has its own line."

    plain = [model for model in ("linear", "standard") if model in result.models]
    levels = {model: result.per_split(model).mean() for model in ("labelled-only", *plain)}
    ends = steps[[0, -1]] if len(steps) > 1 else steps[0] + np.array([-0.5, 0.5])
    for model in ("labelled-only", max(plain, key=levels.__getitem__)):
        level = {"mode": "lines", "line": look(model).line, "hovertemplate": "%{y:.3f}"}
        traces.append(line(ends, [levels[model]] * 2, name=literal(result.models[model]), **level))

    shapes = []
    if len(finals := {final_step(result, split) for split in splits}) == 1 and max(finals) < steps[-1]:
        at = {"x0": max(finals), "x1": max(finals), "y0": 0, "y1": 1, "yref": "paper"}
        shapes.append({"type": "line", **at, "name": SCREEN_ONLY, "line": {"color": GREY, "width": 1.5}})
        caption += " The upright line is the setting in use."
    drawn = quick_figure(
        traces,
        height=280,
        xaxis={"title": {"text": method.step_name}, "automargin": False, **step_axis(steps)},
        yaxis={"title": {"text": METRICS[metric].name}, "ticklabeloverflow": "allow", **score_axis(traces)},
        shapes=shapes,
        margin={**ROOMY, "t": 68},
    )
    return Chart("curve", "Does each step help?", drawn, curve, caption)


def _outcomes(counts: pd.DataFrame) -> list[dict[str, Any]]:
    return [{"name": name, "marker": marker} for name, marker in OUTCOMES.items() if counts[name].any()]


def _share_right(counts: pd.DataFrame) -> str:
    right, wrong = counts["Right"].sum(), counts["Wrong"].sum()
    if not right + wrong:
        return "None can be checked, because nobody knows these labels."
    return f"Of those that can be checked against a hidden label, {right / (right + wrong):.0%} were right."


def pseudo_labels_chart(result: Result) -> Chart:
    curve = result.tables["curve"]
    rounds = curve[curve["step"] > 0].groupby("step")[["added", "right", "wrong"]].mean()
    counts = pd.DataFrame({"Right": rounds["right"], "Wrong": rounds["wrong"]})
    counts["Truth unknown"] = (rounds["added"] - rounds["right"] - rounds["wrong"]).round(6)
    drawn = figure(
        [go.Bar(bar, x=counts.index, y=counts[bar["name"]], hovertemplate="%{y:,.0f}") for bar in _outcomes(counts)],
        method_named(result.experiment.method).step_name,
        "Labels added, per split",
        300,
        xaxis=step_axis(curve["step"]),
        barmode="stack",
        showlegend=True,
        legend={"traceorder": "normal"},
    )
    caption = f"The labels that the method gave itself and then learned from. {_share_right(counts)}"
    return Chart("pseudo-labels", "Were its own guesses right?", drawn, counts.reset_index(), caption)


def filled_chart(result: Result) -> Chart:
    sums = result.tables["guesses"].drop(columns="split").groupby("label", sort=False).mean()
    counts = pd.DataFrame(
        {"Right": sums["tp"] + sums["tn"], "Wrong": sums["fp"] + sums["fn"], "Truth unknown": sums["unchecked"]}
    )
    shown = counts.head(MOST_LABELS)
    drawn = figure(
        [go.Bar(bar, x=shown[bar["name"]], orientation="h", hovertemplate="%{x:,.0f}") for bar in _outcomes(shown)],
        "Gaps filled, per split",
        height=max(300, 19 * len(shown) + 100),
        yaxis={**named_axis(shown.index), "range": [len(shown) - 0.5, -0.5]},
        barmode="stack",
        showlegend=True,
        legend={"traceorder": "normal"},
    )
    caption = f"The gaps that the method filled in, label by label. {_share_right(counts)}"
    if result.multilabel and (checked := (counts["Right"] + counts["Wrong"]).sum()):
        caption += f" Filling every gap with “no” would get {(sums['tn'] + sums['fp']).sum() / checked:.0%}."
    if len(shown) < len(counts):
        caption += f" The first {len(shown)} of {len(counts)} labels are drawn."
    return Chart("filled-labels", "Were the gaps filled rightly?", drawn, counts.reset_index(), caption)


def members_chart(result: Result) -> Chart:
    members = result.tables["members"]
    first, colour = members[members["split"] == 0], look(result.experiment.method).colour
    # With few samples many members score alike, and would hide behind one mark.
    spots = first.round(9).groupby(["chosen", "diversity", "accuracy"]).size().reset_index(name="count")
    kinds = {
        "Left out": (False, "middle left", {"color": GREY, "symbol": "circle-open", "size": 20, "line": {"width": 2}}),
        "Chosen to vote": (True, "middle right", {"color": colour, "symbol": "star", "size": 14}),
    }
    traces = []
    for name, (chosen, side, marker) in kinds.items():
        subset = spots[spots["chosen"] == chosen]
        traces.append(
            go.Scatter(
                x=subset["diversity"],
                y=subset["accuracy"],
                name=f"{name} ({subset['count'].sum()})",
                mode="markers+text",
                marker=marker,
                text=[f" ×{count} " if count > 1 else "" for count in subset["count"]],
                textposition=side,
                cliponaxis=False,
                hovertemplate="accuracy %{y:.3f}, diversity %{x:.3f}",
            )
        )
    low, high = spots["diversity"].min(), spots["diversity"].max()
    room = 0.2 * (high - low) or 0.1  # for the numbers beside the marks
    x, y = "Diversity: how differently it errs from the others", "Accuracy on training samples"
    drawn = figure(traces, x, y, xaxis={"range": [low - room, high + room]})
    caption = (
        "Each mark is a small model of the first split, or as many as its number says. Those towards the top right "
        "are accurate and varied."
    )
    return Chart("members", "Which members get to vote?", drawn, members, caption)


def feature_names(features: pd.Series, dataset: Dataset | None) -> pd.Series:
    """As people know them: the gene symbol first, where there is one."""
    symbols = symbols_of(dataset)
    return features.map(lambda name: f"{symbols[name]} ({name})" if name in symbols else name)


def ranking_chart(result: Result, dataset: Dataset | None = None, level: float | None = None) -> Chart:
    """`level` is the `shuffled_level`, if it is known. A bar's customdata is its row in the ranking."""
    method, ranking = method_named(result.experiment.method), result.tables["ranking"]
    if level is not None:
        ranking = ranking.assign(above_shuffled=ranking["score"] > level)
    top, colour = ranking.head(TOP_FEATURES), look(method.key).colour
    names = feature_names(top["feature"], dataset).tolist()
    reach = max((top["score"] + top["sd"]).max(), level or 0)
    bars = go.Bar(
        x=top["score"],
        y=list(range(len(top))),
        orientation="h",
        error_x={"array": top["sd"], "color": GREY, "thickness": 1.5, "width": 3},
        marker={"color": [colour if level is None or score > level else faint(GREY, 0.5) for score in top["score"]]},
        customdata=list(range(len(top))),
        hovertext=[literal(name) for name in names],
        hovertemplate="%{hovertext}: %{x:.3g}<extra></extra>",
    )
    drawn = figure(
        [bars],
        "Score",
        height=360,
        xaxis={"range": [min(0, top["score"].min()), 1.05 * reach or 1]},
        yaxis={**named_axis(names, 24), "autorange": "reversed"},
        margin={"l": 10, "r": 28, "t": 26, "b": 10},
        **({} if level is None else _shuffled_mark(level, reach)),
    )
    caption = (
        f"The best {len(top)} of {len(ranking):,}. {method.ranking_title}. Whiskers are one standard deviation over "
        "the splits. A high score shows an association, not a cause."
    )
    return Chart("ranking", "Which features matter most?", drawn, ranking, caption)


def _shuffled_mark(level: float, reach: float) -> dict[str, Any]:
    line = {"type": "line", "x0": level, "x1": level, "y0": 0, "y1": 1, "yref": "paper"}
    side = "right" if level > reach / 2 else "left"
    words = {"x": level, "y": 1, "yref": "paper", "yanchor": "bottom", "xanchor": side}
    return {
        "shapes": [{**line, "line": {"color": VERMILION, "width": 2, "dash": "dash"}}],
        "annotations": [{**words, "text": "Shuffled labels", "font": {"color": VERMILION}, "showarrow": False}],
    }
