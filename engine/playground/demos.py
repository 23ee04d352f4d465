"""A demo as an experiment, a command and an address, and what a run of it found."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..evaluation import links
from ..evaluation.experiment import Experiment
from ..evaluation.result import Result
from ..methods.lessons import LESSONS, Demo, lesson_of

SUREST, LEAST_SURE = 4, 2  # answers in a finding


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
    """The table has the first split's surest and least sure answers. The truth has no say in which are shown."""
    without = result.per_split("labelled-only").mean()
    if demo.against_one_member:
        without = result.tables["curve"].groupby("step")[result.main_metric].mean().iloc[0]

    rows = result.tables["predictions"]
    by_sample = rows.groupby(["split", "id"], observed=True)
    ours, plain = (rows.loc[by_sample[model].idxmax()] for model in ("method", "labelled-only"))
    right, was_right = (answers["truth"].to_numpy() == 1 for answers in (ours, plain))
    answered = "first choices" if result.multilabel else "answers"
    sentence = f"Over all repeats, {right.sum():,} of its {len(right):,} {answered} are right"
    if not demo.against_one_member:
        sentence += f": the idea mended {(right & ~was_right).sum():,} and spoiled {(was_right & ~right).sum():,}"

    first = ours[ours["split"] == 0].sort_values("method", ascending=False)
    in_turn = np.argsort(first.groupby("label", observed=True).cumcount().to_numpy(), kind="stable")  # of the labels
    shown = pd.concat(
        [first.iloc[in_turn[:SUREST]].assign(sure="surest"), first.tail(LEAST_SURE).assign(sure="least sure")]
    )
    answers = {
        "Sample": shown["id"],
        "Likeliest function" if result.multilabel else "Called": shown["label"],
        "How sure?": shown["sure"],
        "Was it right?": np.where(shown["truth"] == 1, "✓ right", "✗ wrong"),
    }
    return DemoFinding(float(without), float(result.per_split("method").mean()), f"{sentence}.", pd.DataFrame(answers))
