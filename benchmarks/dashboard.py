"""How soon the page answers, in this version and in the released one: `python -m benchmarks.dashboard [NAME ...]`.

It needs the `dev` extra, a `chromium` program and the git history. With no name it times every method's sliders, and
rewrites the table in docs/performance.md. `memory` follows the server's memory instead.
"""

import io
import json
import statistics
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import pairwise, product
from pathlib import Path
from typing import Any

import numpy as np
import psutil

from engine.evaluation.experiment import OPTIONS
from engine.methods import METHODS
from tests.browser.driving import ROOT, chromium, drag, drawn, new_page, serving, settle

from .measuring import hardware, names_asked, table, write_section

RELEASE = "92e33d8"
# Each method's data and share of hidden labels: the release's examples, so that both versions do the same work.
EXAMPLES = {
    "sml-svm": ("yeast", 0.9),
    "ssrvm": ("simulated-pairs", 0.8),
    "msemil": ("musk1", 0.3),
    "dawha": ("golub", 0.0),
    "wfsam": ("yeast", 0.4),
    "consensus": ("golub", 0.8),
}
AIMS = {"new": 1 / 2, "back": 1 / 3}  # of the release's median
SEEDS = (0, 1, 2)  # every move is made with each, or a few slow moments would decide the median
REST = 600  # milliseconds. With `settle` it is the second that the release's benchmark gave it to work ahead.
MOVES, STAGES = 200, 8
LEVEL = 0.05  # the most that memory may grow over the last quarter of the moves

# The browser's own clock, from the release of the mouse button to the end of the first frame in which `answered` holds.
# `answered` is made before the button is pressed, so it can note how things stood. The event's own time counts, since
# the page's listeners may run before this one.
STOPWATCH = """() => { const answered = (WATCH)(); window.lap = new Promise((stop, fail) => {
    addEventListener("pointerup", ({timeStamp: start}) => {
        const look = () => {
            if (answered()) setTimeout(() => stop((performance.now() - start) / 1000));
            else if (performance.now() - start > 120000) fail(new Error("no answer came"));
            else requestAnimationFrame(look);
        };
        requestAnimationFrame(look);
    }, {once: true, capture: true});
}) }"""
# A verdict that is not marked as old, and both figures drawn from the same answer, whose stamp they all bear.
NEW_RESULT = """() => {
    const stamps = () => [...document.querySelectorAll(".hl-verdict, .hl-figure")].map(part => part.dataset.stamp);
    const [before] = stamps();
    return () => {
        const now = stamps(), same = now.length == 3 && now.every(stamp => stamp == now[0]);
        return same && now[0] != before && !document.querySelector('[data-age="old"]');
    };
}"""
# The same in the release, which has no stamps. A figure that comes out the same is not drawn again there, so
# the end of the redraw counts in its place.
NEW_RESULT_THEN = """() => {
    const find = selector => document.querySelector(selector);
    const figures = () => ["scores", "curve"].map(key => {
        const plot = find(`.st-key-chart-${key} .js-plotly-plot`);
        return plot?.querySelector(".trace") && plot.data;
    });
    const before = figures(), address = location.search;
    return () => {
        const now = figures(), changed = now.filter((figure, n) => figure !== before[n]).length;
        if (location.search == address || !find(".hl-verdict:not(.old)") || !now.every(Boolean)) return false;
        const ended = find('[data-test-script-state="notRunning"]');
        return changed == 2 || ended && (changed == 1 || !find('[class*="st-key-job-"]'));
    };
}"""
# The playground marks itself with the number of the last change that it has drawn.
NEW_FILM = """() => {
    const playground = document.querySelector(".st-key-playground [data-testid=stBidiComponentIsolated]")
        .shadowRoot.querySelector(".playground");
    const before = playground.dataset.serial;
    return () => playground.dataset.serial != before;
}"""
# The verdict's words and the figures' numbers.
IN_VIEW = """() => JSON.stringify([
    document.querySelector(".hl-verdict")?.textContent,
    ...[...document.querySelectorAll(".js-plotly-plot")].map(
        plot => plot.querySelector(".trace") && plot.data.map(({x, y}) => [x?.bdata ?? x, y?.bdata ?? y])),
])"""


def earlier_result(wanted: str) -> str:
    """A watch for the very verdict and figures that `IN_VIEW` once gave."""
    return f"() => () => ({IN_VIEW})() == {json.dumps(wanted)}"


@contextmanager
def stopwatch(page: Any, watch: str, laps: list[float]) -> Iterator[None]:
    """Time the click or drag made inside, until the JavaScript `watch` (see STOPWATCH) says that it is answered."""
    page.evaluate(STOPWATCH.replace("WATCH", watch))
    yield
    laps.append(page.evaluate("window.lap"))


@dataclass
class Laps:
    """Seconds for moves to a new setting, and for moves back to an earlier one."""

    new: list[float] = field(default_factory=list)
    back: list[float] = field(default_factory=list)
    clicks: list[float] = field(default_factory=list)  # in the playground


def released(folder: Path) -> Path:
    archive = subprocess.run(["git", "archive", "--format=zip", RELEASE], cwd=ROOT, check=True, stdout=subprocess.PIPE)
    zipfile.ZipFile(io.BytesIO(archive.stdout)).extractall(folder / RELEASE)
    return folder / RELEASE


def drag_then(page: Any, label: str, stops: int) -> int:
    """`drag` for the release, whose sliders are Streamlit's."""
    whole = page.get_by_test_id("stSlider").filter(has=page.get_by_text(label, exact=True))
    place, last = whole.get_by_role("slider").evaluate("input => [+input.value, +input.max]")
    stops = stops if 0 <= place + stops <= last else -stops
    thumb = whole.get_by_test_id("stSliderThumbValue").locator("..")
    thumb.hover()
    track = thumb.locator("..").bounding_box()
    page.mouse.down()
    page.mouse.move(track["x"] + (place + stops) / last * track["width"], track["y"] + track["height"] / 2)
    page.mouse.up()
    return stops


def open_example(page: Any, key: str, seed: int) -> list[str]:
    """Gives the labels of the sliders in view, that of the hidden labels first."""
    # The first picture is of the first split, so further repeats would only make the benchmark longer.
    page.goto("/run?data={}&missing={}&method={}&seed={}&repeats=2".format(*EXAMPLES[key], key, seed))
    drawn(page, "scores")
    settle(page)
    return page.get_by_role("slider").evaluate_all("sliders => sliders.map(slider => slider.ariaLabel)")


def moves(labels: list[str], share: float) -> list[tuple[str, int]]:
    """Sliders and stops, as in the release's own benchmark: the three nearest hidden shares, then each other slider."""
    stops = OPTIONS["missing"].stops
    places = sorted(range(len(stops)), key=lambda place: abs(stops[place] - share))[:4]
    return [*((labels[0], to - at) for at, to in pairwise(places)), *((label, 1) for label in labels[1:])]


def time_sliders(page: Any, wanted: list[tuple[str, int]], move: Callable[..., int], watch: str, laps: Laps) -> None:
    """Make the moves, and then take the last two back."""
    made = []
    for label, stops in wanted:
        page.wait_for_timeout(REST)
        before = page.evaluate(IN_VIEW)
        with stopwatch(page, watch, laps.new):
            made.append((label, move(page, label, stops), before))
        settle(page)
    for label, stops, before in made[:-3:-1]:
        # Where the move changed nothing in view, only the server can tell that it was taken back.
        with stopwatch(page, watch if before == page.evaluate(IN_VIEW) else earlier_result(before), laps.back):
            move(page, label, -stops)
        settle(page)


def time_clicks(page: Any, key: str) -> list[float]:
    """Each click labels another point, so each is a new fit of the method and of its plain version."""
    page.goto(f"/playground?method={key}")
    page.locator(".says").wait_for()
    settle(page)
    laps: list[float] = []
    for row in range(10, 80, 10):
        point = page.locator(f'.with .points [data-row="{row}"]')
        centre = point.evaluate("point => new DOMPoint().matrixTransform(point.getScreenCTM()).toJSON()")
        with stopwatch(page, NEW_FILM, laps):
            page.mouse.click(centre["x"], centre["y"])
        settle(page)
    return laps


def click_table(found: dict[str, tuple[Laps, Laps]], problems: list[str]) -> str:
    slider = statistics.median(lap for old, _ in found.values() for lap in old.new)
    clicks = {METHODS[key].name: statistics.median(new.clicks) for key, (_, new) in found.items()}
    clicks["All clicks"] = statistics.median(lap for _, new in found.values() for lap in new.clicks)
    if clicks["All clicks"] > slider / 2 or max(clicks.values()) > slider:
        problems.append("Clicks in the playground should take half of the release's slider, and no method's more.")
    rows = [(name, f"{seconds:.2f} s", f"{seconds / slider:.2f}") for name, seconds in clicks.items()]
    return table(("Playground", "Click", "Ratio to a slider then"), rows)


def both_versions(browser: Any, folder: Path, keys: list[str], problems: list[str]) -> dict[str, tuple[Laps, Laps]]:
    """By method, the release's laps and this version's. They take turns, so that a busy spell slows both."""
    found = {}
    with serving(folder / "old.txt", folder=released(folder)) as (old, _), serving(folder / "new.txt") as (new, _):
        pages = [new_page(browser, address, problems) for address in (old, new)]
        versions = list(zip(pages, (drag_then, drag), (NEW_RESULT_THEN, NEW_RESULT), strict=True))
        for key in keys:
            ours, labels = [p.label for p in METHODS[key].parameters.values() if p.main], list[str]()
            found[key] = laps = (Laps(), Laps())
            for seed, ((page, move, watch), its_laps) in product(SEEDS, zip(versions, laps, strict=True)):
                in_view = open_example(page, key, seed)
                labels = labels or [in_view[0], *(label for label in in_view if label in ours)]
                time_sliders(page, moves(labels, EXAMPLES[key][1]), move, watch, its_laps)
                page.goto("about:blank")  # the release works ahead while a result is in view
            laps[1].clicks = time_clicks(pages[1], key)
            print(key, *(f"{np.round(lap.new, 3)} back {np.round(lap.back, 3)}" for lap in laps), sep="  ", flush=True)
    return found


def slider_table(found: dict[str, tuple[Laps, Laps]], problems: list[str]) -> str:
    def medians(keys: list[str], kind: str) -> list[float]:
        return [statistics.median(s for key in keys for s in getattr(found[key][n], kind)) for n in (0, 1)]

    def cells(keys: list[str]) -> Iterator[str]:
        for old, new in (medians(keys, kind) for kind in AIMS):
            yield from (f"{old:.2f} s", f"{new:.2f} s", f"{new / old:.2f}")

    for kind, aim in AIMS.items():
        old, new = medians(list(found), kind)
        if new > aim * old:
            problems.append(f"Moves ({kind}) take {new / old:.2f} of the release's time, and the aim is {aim:.2f}.")
    rows = [(METHODS[key].name, f"`{EXAMPLES[key][0]}`", *cells([key])) for key in found]
    header = ["Method", "Data", "New setting, then", "Now", "Ratio", "Earlier setting, then", "Now", "Ratio"]
    return table(header, [*rows, ("All moves", "", *cells(list(found)))])


def memory_table(browser: Any, folder: Path, problems: list[str]) -> str:
    """The server's megabytes over MOVES moves, none of which returns to an earlier setting."""
    missing, size = OPTIONS["missing"].label, OPTIONS["test_size"].label
    megabytes: list[float] = []
    with serving(folder / "log.txt") as (address, process):
        page = new_page(browser, address, problems)
        page.goto(f"/run?data=wdbc&missing=0&test_size={OPTIONS['test_size'].stops[0]}")
        drawn(page, "scores")
        page.get_by_text("How it is tested").click()
        settle(page)
        laps = len(OPTIONS["test_size"].stops)
        to_and_fro = [move for lap in range(laps) for move in [*[(missing, (-1) ** lap)] * 12, (size, 1)]]
        for label, stops in to_and_fro[:MOVES]:
            with stopwatch(page, NEW_RESULT, []):
                drag(page, label, stops)
            megabytes.append(psutil.Process(process.pid).memory_info().rss / 2**20)
    peaks = np.reshape(megabytes, (STAGES, -1)).max(axis=1)
    if peaks.max() > (1 + LEVEL) * peaks[: STAGES * 3 // 4].max():
        problems.append("The server's memory has not levelled off.")
    ends = [str(MOVES // STAGES * stage) for stage in range(1, STAGES + 1)]
    return table(["Up to move", *ends], [["Server's memory, MB", *(f"{peak:,.0f}" for peak in peaks)]])


def main() -> None:
    names = names_asked(__doc__, [*EXAMPLES, "memory"])
    parts, problems = [], list[str]()
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        if keys := [key for key in EXAMPLES if key in (names or EXAMPLES)]:
            found = both_versions(browser, Path(folder), keys, problems)
            parts += [slider_table(found, problems), click_table(found, problems)]
        if "memory" in names:
            parts.append(memory_table(browser, Path(folder), problems))
    print(text := "\n\n".join([*parts, hardware("streamlit", "plotly")]))
    if not names:
        write_section("performance.md", "dashboard", text)
    sys.exit("\n".join(problems) or 0)


if __name__ == "__main__":
    main()
