"""A demo as an experiment, a command and an address, and what a run of it found."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..evaluation import links
from ..evaluation.experiment import Experiment
from ..evaluation.result import Result
from ..methods.lessons import LESSONS, Demo, lesson_of

SHOWN = 6  # answers in a finding


def demos_of(method: str) -> dict[str, Demo]:
    lesson = lesson_of(method)
    return {"helps": lesson.helps, "fails": lesson.fails} | ({"real": lesson.real} if lesson.real else {})


def experiment_of(method: str, demo: Demo) -> Experiment:
    changes = dict(demo.settings)
    return Experiment(method, str(changes.pop("preset", "recommended"))).changed(changes)


def arguments(method: str, demo: Demo) -> list[str]:
    """What follows `halflabel run`."""
    experiment, words = experiment_of(method, demo), [demo.data]
    for name, value in links.words_of(experiment).items():
        words += ["--set", f"{name}={value}"] if name in experiment.settings else [f"--{name.replace('_', '-')}", value]
    return words


def address(method: str, kind: str) -> str:
    demo = demos_of(method)[kind]
    if kind == "real":
        return links.link("run", demo.data, experiment_of(method, demo))
    return f"/playground?{links.query({'method': method, 'scene': kind})}"


def real_demo(result: Result) -> Demo | None:
    """The real demo that this is a run of, with any seed."""
    chosen = result.experiment
    demo = LESSONS[chosen.method].real if chosen.method in LESSONS else None
    if not demo or result.data.sources != (demo.data,) or result.data.roles:
        return None
    return demo if experiment_of(chosen.method, demo) == replace(chosen, seed=0) else None


@dataclass(frozen=True)
class DemoFinding:
    without: float
    with_idea: float
    sentence: str
    answers: pd.DataFrame


def finding(result: Result, demo: Demo) -> DemoFinding:
    """Each label's surest answers in the first split. The truth has no say in which are shown."""
    scores = result.tables["metrics"].query("metric == @demo.metric").groupby("model")["value"].mean()
    without = scores["labelled-only"]
    if demo.against_one_member:
        without = result.tables["curve"].groupby("step")[demo.metric].mean().iloc[0]

    rows = result.tables["predictions"].query("split == 0")
    ours, plain = (rows.loc[rows.groupby("id", observed=True)[model].idxmax()] for model in ("method", "labelled-only"))
    right, was_right = (answers["truth"].to_numpy() == 1 for answers in (ours, plain))
    ours = ours.assign(right=np.where(right, "✓ right", "✗ wrong")).sort_values("method", ascending=False)
    shown = ours.iloc[np.argsort(ours.groupby("label", observed=True).cumcount().to_numpy(), kind="stable")[:SHOWN]]
    heading = "Likeliest function" if result.multilabel else "Called"
    answers = pd.DataFrame({"Sample": shown["id"], heading: shown["label"], "Was it right?": shown["right"]})

    name, label, verdict = answers.iloc[0]
    sentence = f"Its surest answer, “{label}” for {name}, is {verdict[2:]}. "
    sentence += f"In the first split, {right.sum():,} of {len(right):,} answers are right"
    if not demo.against_one_member:
        sentence += f": the idea mended {(right & ~was_right).sum():,} and spoiled {(was_right & ~right).sum():,}"
    return DemoFinding(float(without), float(scores["method"]), f"{sentence}.", answers)
