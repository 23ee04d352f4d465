"""Run the papers' experiments, and write papers.json and docs/reproduction.md: `python -m benchmarks.reproduce`."""

import dataclasses
import json
import time
from collections.abc import Iterable, Iterator
from typing import Any

from engine.comparison.claims import Claim, Ruling
from engine.comparison.papers import MEASURED, PAPERS, measured, ruling_on

from .claims import judge, perform
from .measuring import hardware, names_asked, write_section

PAGE, DASHBOARD = "reproduction.md", "http://localhost:8501"


def measure(claims: Iterable[Claim]) -> Iterator[tuple[Claim, Ruling]]:
    """Claims that share an experiment share one run of it."""
    outcomes: dict[str, Any] = {}
    for claim in claims:
        key = json.dumps(claim.setup.words)
        if key not in outcomes:
            outcomes[key] = perform(claim.setup)
            if failed := getattr(outcomes[key], "failed", None):
                raise SystemExit(f"{failed[0].setting}: {failed[0].error}")
        yield claim, judge(claim, outcomes[key])


def _line(claim: Claim) -> str:
    ruling = ruling_on(claim)
    found = f"**{ruling.words}**: {ruling.figure}." if ruling else "Not measured."
    return f"- [{claim.sentence}]({DASHBOARD}{claim.address}). {found}"


def section(method: str) -> str:
    """A paper's part of the page, from papers.json."""
    paper = PAPERS[method]
    theirs = [_line(claim) for claim in paper.claims if not claim.ours]
    theirs += [f"- {sentence}. Not tried. {reason}" for sentence, reason in paper.not_tried]
    ours = [_line(claim) for claim in paper.claims if claim.ours]
    return "\n\n".join([paper.about, "\n".join(theirs), "Our own questions:", "\n".join(ours)])


def save(claim: Claim, ruling: Ruling) -> None:
    method, entries = claim.setup.experiment.method, measured()
    entries.setdefault(method, {})[claim.key] = {"setup": claim.setup.spelled_out, **dataclasses.asdict(ruling)}
    in_order = {
        key: {each.key: entries[key][each.key] for each in paper.claims if each.key in entries.get(key, {})}
        for key, paper in PAPERS.items()
    }
    MEASURED.write_text(json.dumps(in_order, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")
    write_section(PAGE, method, section(method))
    write_section(PAGE, "hardware", hardware())


def main() -> None:
    claims = {f"{method}/{claim.key}": claim for method, paper in PAPERS.items() for claim in paper.claims}
    asked = names_asked(__doc__, ["lapsed", *PAPERS, *claims], "paper or claim") or list(PAPERS)
    wanted = [
        claim
        for name, claim in claims.items()
        if name in asked or claim.setup.experiment.method in asked or ("lapsed" in asked and not ruling_on(claim))
    ]
    for claim, ruling in measure(wanted):
        save(claim, ruling)
        print(f"{time.process_time():5.0f} s  {claim.sentence}. {ruling.words}: {ruling.figure}", flush=True)


if __name__ == "__main__":
    main()
