"""Five browsers on one server for ten minutes: `python -m benchmarks.soak [--minutes N]`.

Each uploads a table, and then moves sliders, opens tabs and pages, and reloads, at the pace of a person.
It needs the `dev` extra and a `chromium` program.
"""

import argparse
import itertools
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import psutil

from engine import load
from engine.methods import METHODS
from engine.storage.export import as_table
from tests.browser.driving import chromium, new_page, serving, settle

from .dashboard import LEVEL
from .measuring import hardware, table

BROWSERS, MINUTES, STAGES = 5, 10, 10
THINKING = 10  # seconds between one person's actions
TABS = ("Overview", "Watch it learn", "Features", "Mistakes", "All scores")


def arrive(page: Any, method: str, path: Path) -> None:
    page.goto(f"/data?data=wdbc&method={method}&repeats=3")
    settle(page)
    page.locator("input[type=file]").set_input_files(path)
    page.wait_for_url("**data=upload*")
    visit(page, "Run")


def visit(page: Any, name: str) -> None:
    page.get_by_test_id("stTopNavLink").filter(has_text=name).click()


def act(page: Any, rng: np.random.Generator) -> None:
    """One action. It does not wait for what it starts, so the browsers' work overlaps."""
    draw = rng.random()
    if "/run" not in page.url:
        visit(page, "Run")
    elif draw < 0.6:
        sliders = page.get_by_test_id("stSidebar").get_by_role("slider")
        sliders.nth(int(rng.integers(2))).press(rng.choice(["ArrowRight", "ArrowLeft"], p=[0.7, 0.3]))
    elif draw < 0.75:
        page.get_by_role("tab", name=rng.choice(TABS)).click()
    elif draw < 0.92:
        visit(page, rng.choice(["Guide", "Data", "Compare", "Predict"]))
    else:
        page.reload()


def soak(pages: list[Any], server: psutil.Process, minutes: float, problems: list[str]) -> list[float]:
    """The server's megabytes after each action."""
    rng, start, megabytes = np.random.default_rng(0), time.monotonic(), list[float]()
    for turn, page in enumerate(itertools.cycle(pages)):
        page.wait_for_timeout(1000 * max(start + turn * THINKING / len(pages) - time.monotonic(), 0))
        if time.monotonic() - start > 60 * minutes:
            break
        problems += page.locator('.hl-notice.error, [data-testid="stException"]').all_inner_texts()
        act(page, rng)
        megabytes.append(server.memory_info().rss / 2**20)
    return megabytes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=MINUTES)
    minutes, problems = parser.parse_args().minutes, list[str]()
    methods = [key for key, method in METHODS.items() if not method.why_not("classes")][-BROWSERS:]
    whole = as_table(load("wdbc"))
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        with serving(log := Path(folder, "log.txt")) as (address, process):
            pages = [new_page(browser, address, problems) for _ in methods]
            for number, (page, method) in enumerate(zip(pages, methods, strict=True)):
                whole.sample(400, random_state=number).to_csv(path := Path(folder, f"table-{number}.csv"), index=False)
                arrive(page, method, path)
            megabytes = soak(pages, psutil.Process(process.pid), minutes, problems)
            for number, page in enumerate(pages):
                visit(page, "Run")
                if f"table-{number}" not in (title := page.locator(".st-key-run-head h2").inner_text()):
                    problems.append(f"Browser {number} no longer has its table: {title}")
        if "Traceback" in log.read_text():
            problems.append(log.read_text())
    peaks = np.array([part.max() for part in np.array_split(megabytes, STAGES)])
    ends = [f"{minutes * stage / STAGES:g}" for stage in range(1, STAGES + 1)]
    parts = [
        table(["Up to minute", *ends], [["Server's memory, MB", *(f"{peak:,.0f}" for peak in peaks)]]),
        f"{len(pages)} browsers took {len(megabytes)} actions and met {len(problems)} errors. {hardware('streamlit')}",
    ]
    print("\n\n".join(parts))
    if peaks.max() > (1 + LEVEL) * peaks[: STAGES * 3 // 4].max():
        problems.append("The server's memory has not levelled off.")
    sys.exit("\n".join(problems) or 0)


if __name__ == "__main__":
    main()
