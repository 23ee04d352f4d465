"""Does each demo show what it claims, on seeds that it was not picked on? `python -m benchmarks.demos [FIRST_SEED]`"""

import contextlib
import io
import json
import sys
from typing import Any

import numpy as np

from engine.cli import main
from engine.methods.lessons import lesson_of

from .measuring import table, write_section

SEEDS = 10
LEAST, MOST = {"helps": 0.05, "real": 0.01}, {"fails": 0.01}


def command(*words: str) -> Any:
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        assert main([*words, "--json"]) == 0
    return json.loads(printed.getvalue())


def scores(demo: dict[str, Any], seed: int) -> list[float]:
    found = command("run", *demo["arguments"], "--seed", str(seed))["metrics"]
    means = {model: of_model[demo["metric"]]["mean"] for model, of_model in found.items()}
    return [means["labelled-only"], means["method"], max(means["linear"], means["standard"])]


if __name__ == "__main__":
    first, rows = int(sys.argv[1]) if sys.argv[1:] else 1, []
    for method in command("methods")["methods"]:
        for demo in method["demos"]:
            plain, ours, baseline = np.mean([scores(demo, seed) for seed in range(first, first + SEEDS)], axis=0)
            holds = LEAST.get(demo["kind"], -1) <= ours - plain <= MOST.get(demo["kind"], 1)
            claims_none = getattr(lesson_of(method["key"]), demo["kind"]).against_one_member
            figures = (f"{plain:.3f}", f"{ours:.3f}", f"{ours - plain:+.3f}", f"{baseline:.3f}")
            verdict = "claims no lead" if claims_none else "yes" if holds else "NO"
            rows.append((method["name"], demo["kind"], f"`{demo['arguments'][0]}`", *figures, verdict))
    print(text := table(("Method", "Demo", "Data", "Without", "With", "Lead", "Best plain baseline", "Holds"), rows))
    if not sys.argv[1:]:
        write_section("playground.md", "demos", text)
