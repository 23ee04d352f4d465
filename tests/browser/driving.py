"""A real server and a real Chromium, for tests and for the dashboard's benchmark."""

import os
import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

ROOT = Path(__file__).parents[2]
# How long a wait may take. The variable is in seconds, and Playwright counts milliseconds.
PATIENCE = 1000 * float(os.environ.get("HALFLABEL_PATIENCE", "180"))
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-pings"]
# Playwright's own blocking would switch off the browser's cache.
LOOPBACK_ONLY = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE *.localhost"]
NO_GPU = ["--disable-gpu-compositing"]  # emulating one would take a third of the browser's time; WebGL still works


@contextmanager
def serving(log, command=(sys.executable, "-m", "engine.cli"), folder=ROOT, port=None):
    """Start the dashboard as users do, writing its output to `log`. Yields its address and its process."""
    port = port or free_port()
    environment = {"HALFLABEL_DATA": str(log.parent), **os.environ}
    with log.open("w") as output:
        words = [*command, "--port", str(port), "--no-browser"]
        process = subprocess.Popen(words, cwd=folder, env=environment, stdout=output, stderr=subprocess.STDOUT)
    try:
        wait_for(port, process, log)
        yield f"http://127.0.0.1:{port}", process
    finally:
        process.kill()
        process.wait()


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for(port, process, log):
    deadline = time.monotonic() + PATIENCE / 1000
    while not _listening(port):
        assert process.poll() is None and time.monotonic() < deadline, log.read_text()
        time.sleep(0.1)


def _listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def chromium():
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        flags = QUIET + LOOPBACK_ONLY + NO_GPU
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        yield browser
        browser.close()


def new_context(browser, address, **options):
    context = browser.new_context(**{"base_url": address, "viewport": {"width": 1280, "height": 720}, **options})
    context.set_default_timeout(PATIENCE)
    return context


def new_page(browser, address, problems, **options):
    """A watched page with cookies and a cache of its own."""
    return watched(new_context(browser, address, **options).new_page(), problems)


def watched(page, problems):
    """The page's console errors, and requests that would leave loopback, join `problems`."""

    def see(request):
        if re.match(r"https?://(?!127\.0\.0\.1[:/])", request.url):
            problems.append(f"request to {request.url}")

    def hear(message):
        # On a deep link Streamlit first looks for its server under the page's own path, and then falls back.
        probing = urlsplit(message.location["url"]).path.endswith(("/_stcore/health", "/_stcore/host-config"))
        if message.type == "error" and not probing:
            problems.append(f"console: {message.text} ({message.location['url']})")

    page.on("request", see)
    page.on("console", hear)
    page.on("pageerror", lambda error: problems.append(f"script: {error}"))
    return page


def settle(page):
    """Wait until the page is drawn and no job is running."""
    page.wait_for_function(
        """() => {
            const calm = document.querySelector('[data-test-script-state="notRunning"] .stElementContainer')
                && !document.querySelector('[class*="st-key-job-"], [data-stale="true"], [data-testid="stSkeleton"]')
                && !document.querySelector('[data-testid="stBidiComponentRegular"]:not(:has([class^="hl-"]))')
                && [...document.querySelectorAll(".hl-plot")].every(plot => plot.data || !plot.clientWidth);
            window.calmSince = calm ? window.calmSince || performance.now() : 0;
            return calm && performance.now() - window.calmSince > 400 && !(window.calmSince = 0);
        }""",
        polling=50,
    )


def slider(page, label):
    """Move it with `.press("ArrowRight")`, and read its `aria-valuetext`."""
    return page.get_by_role("slider", name=label, exact=True)


def hold(page, label, stops):
    """Take a slider's thumb with the mouse, and move it by that many stops, or the other way if it has no room."""
    place, last = slider(page, label).evaluate("input => [+input.value, +input.max]")
    stops = stops if 0 <= place + stops <= last else -stops
    box, thumb = slider(page, label).bounding_box(), 16

    def move_to(stop):
        page.mouse.move(box["x"] + thumb / 2 + stop / last * (box["width"] - thumb), box["y"] + box["height"] / 2)

    move_to(place)
    page.mouse.down()
    move_to(place + stops)
    return stops


def drag(page, label, stops):
    """`hold` it, and let go at once. Gives the stops moved."""
    stops = hold(page, label, stops)
    page.mouse.up()
    return stops


def choose(page, label, option):
    """Pick from a select box."""
    box = page.get_by_test_id("stSelectbox").filter(has_text=label).first.get_by_role("combobox")
    for _ in range(3):
        box.scroll_into_view_if_needed()
        settle(page)
        if box.get_attribute("aria-expanded") != "true":
            box.click()
        page.wait_for_timeout(150)  # a late scroll, or a redraw that moves the box, closes its list again
        if box.get_attribute("aria-expanded") == "true":
            break
    page.get_by_role("option", name=option).first.click()


def type_in(box, words):
    """Type into a select box. Enter takes what the list offers, so the list must have caught up first."""
    box.click()
    box.press_sequentially(words)
    options = box.page.get_by_role("option")
    options.filter(has_text=words).first.wait_for()
    options.filter(has_not_text=words).first.wait_for(state="detached")
    box.press("Enter")
    box.page.get_by_role("listbox").wait_for(state="detached")
    assert box.input_value() == words


def drawn(page, key):
    """The chart of that key, once its figure has something in it."""
    chart = page.locator(f".st-key-chart-{key}")
    chart.locator(".trace, .hm, .gl-canvas").first.wait_for(state="attached")
    return chart


def click_point(page, key, customdata):
    """Click, with the mouse, the point, bar or line of a chart that carries `customdata`."""
    plot = drawn(page, key).locator(".hl-plot")
    plot.scroll_into_view_if_needed()
    x, y = page.wait_for_function(_PLACE, arg=[plot.element_handle(), customdata]).json_value()
    page.mouse.move(x, y - 1)
    page.mouse.move(x, y)
    plot.and_(page.locator(".hl-clickable")).wait_for()
    page.mouse.click(x, y)


_PLACE = """([plot, wanted]) => {
    const text = value => JSON.stringify(ArrayBuffer.isView(value) ? [...value] : value);
    for (const [number, trace] of plot._fullData.entries()) {
        const index = Array.from(trace.customdata ?? [], text).indexOf(text(wanted));
        if (index < 0) continue;
        if (trace.type == "parcoords") {
            const axes = [...plot.querySelectorAll(".y-axis")].map(axis => {
                const {model, paddedUnitValues: shares} = axis.__data__;
                const toScreen = axis.getScreenCTM();
                return Array.from(shares, up => new DOMPoint(0, model.height * (1 - up)).matrixTransform(toScreen));
            }).sort((a, b) => a[0].x - b[0].x);  // axes keep their elements when their order changes
            // Lines cross and overlap, so take the spot where this one has most room.
            const spots = axes.slice(1).flatMap((right, n) => [0.3, 0.4, 0.5, 0.6, 0.7].map(t => {
                const along = part => axes[n].map((left, line) => left[part] + t * (right[line][part] - left[part]));
                const ys = along("y"), others = ys.filter((_, line) => line != index);
                const room = Math.min(...others.map(y => Math.abs(y - ys[index])));
                return {place: [along("x")[index], ys[index]], room};
            }));
            return spots.sort((a, b) => b.room - a.room)[0].place;
        }
        const point = plot.calcdata[number][index], corner = plot.getBoundingClientRect();
        let [x, y] = trace.type == "scatter" ? [point.x, point.y] : [trace.x[index], trace.y[index]];
        if (trace.type == "bar") [x, y] = trace.orientation == "h" ? [point.s / 2, point.p] : [point.p, point.s / 2];
        const pixel = (name, value) => {
            const axis = plot._fullLayout[name.replace(/^./, "$&axis")];
            return axis._offset + axis.c2p(value);
        };
        return [corner.x + pixel(trace.xaxis, x), corner.y + pixel(trace.yaxis, y)];
    }
}"""


def save(page, key, choice):
    """Take an entry of a chart's Save menu, such as "CSV" or "SVG, One column". Gives the download."""
    menu = drawn(page, key).locator(".hl-save")
    menu.locator("summary").click()
    with page.expect_download() as started:
        menu.get_by_role("button", name=choice, exact=True).click()
    return started.value


def clipped(page):
    """The words of whatever is cut off at the side, or squeezed, in the page's main part."""
    return page.evaluate(
        """() => [...document.querySelectorAll('[data-testid="stMain"], [data-testid="stMain"] :not(svg *)')]
            .filter(part => part.clientWidth > 8 && !part.closest(".stDataFrame"))
            .filter(part => part.matches(".hl-plot") ? part.clientWidth < 300
                : part.scrollWidth > part.clientWidth + 8 && getComputedStyle(part).overflowX != "visible")
            .map(part => part.value || part.innerText)"""
    )
