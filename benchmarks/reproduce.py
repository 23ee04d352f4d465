"""Run the papers' experiments, and write papers.json and docs/reproduction.md: `python -m benchmarks.reproduce`."""

import dataclasses
import json
from collections.abc import Callable
from typing import Any

from engine.comparison.claims import Setup
from engine.comparison.contest import Contest
from engine.comparison.conclusions import mean_of
from engine.comparison.papers import MEASURED, PAPERS, Row, measured, rows_of
from engine.comparison.sweep import Sweep
from engine.evaluation.result import Result

from .measuring import hardware, names_asked, table, write_section

PAGE, DASHBOARD = "reproduction.md", "http://localhost:8501"


def _title(data: str, setup: Setup) -> str:
    experiment = setup.experiment
    parts = [f"`{data}`", f"{experiment.missing:.0%} hidden" if experiment.missing else ""]
    parts.append("sigmoid" if experiment.settings.get("kernel") == "sigmoid" else "")
    return ", ".join(filter(None, parts))


def _scores(setup: Setup, found: Result | Sweep | Contest) -> dict[str, dict[str, float]]:
    """Every model's mean, for each run that has the rivals."""
    if isinstance(found, Sweep) or not setup.experiment.rivals:
        return {}
    results = found.results if isinstance(found, Contest) else [found]
    return {
        _title(result.data.sources[0], setup): {
            name: round(mean_of(result, model, setup.metric), 3) for model, name in result.models.items()
        }
        for result in results
    }


def measure(method: str, perform: Callable[[Setup], Any] = Setup.perform) -> dict[str, Any]:
    """One paper's entry in papers.json. Claims that share an experiment share one run of it."""
    outcomes: dict[str, Any] = {}
    findings: dict[str, Any] = {}
    scores: dict[str, Any] = {}
    for claim in PAPERS[method].claims:
        setup = claim.setup
        key = dataclasses.replace(setup, metric="").address
        if key not in outcomes:
            print(setup.address, flush=True)
            outcomes[key] = perform(setup)
            if failed := getattr(outcomes[key], "failed", None):
                raise SystemExit(f"{failed[0].setting}: {failed[0].error}")
            scores |= _scores(setup, outcomes[key])
        findings[claim.sentence] = {"address": setup.address, **dataclasses.asdict(claim.judge(setup, outcomes[key]))}
    return {"findings": findings, "scores": scores, "hardware": hardware()}


def _claims(heading: str, rows: list[Row]) -> str:
    lines = []
    for row in rows:
        link = f"[{row.setup.page.capitalize()}]({DASHBOARD}{row.setup.address})" if row.setup else ""
        lines.append([row.sentence, row.figure, row.verdict, link])
    return table([heading, "Our figure", "Verdict", "Open"], lines)


def section(method: str) -> str:
    """A paper's part of the page, from papers.json."""
    rows, stored = rows_of(method), measured()[method]
    scores = stored["scores"]
    names = list(next(iter(scores.values()), []))
    means = [[title, *(f"{by_name[name]:.3f}" for name in names)] for title, by_name in scores.items()]
    parts = [
        PAPERS[method].about,
        _claims("The paper's claim", [row for row in rows if not row.ours]),
        _claims("Our own question", [row for row in rows if row.ours]),
        table(["Data", *names], means) if means else "",
        stored["hardware"],
    ]
    return "\n\n".join(filter(None, parts))


def save(method: str, entry: dict[str, Any]) -> None:
    entries = {**measured(), method: entry}
    in_order = {key: entries[key] for key in PAPERS if key in entries}
    MEASURED.write_text(json.dumps(in_order, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")
    measured.cache_clear()
    write_section(PAGE, method, section(method))


def main() -> None:
    for method in names_asked(__doc__, PAPERS, "method") or PAPERS:
        save(method, measure(method))


if __name__ == "__main__":
    main()
