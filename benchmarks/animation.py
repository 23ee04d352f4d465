"""Films the playground for the README: `python -m benchmarks.animation`. It needs the `dev` extra and `chromium`."""

import io
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

from engine.methods import METHODS
from tests.browser.driving import chromium, new_page, serving, settle

from .measuring import DOCS

FRAMES = 12  # of each method
MILLISECONDS, HOLD = 700, 2500  # for a frame, and for a method's last


def main() -> None:
    pictures, durations = [], []
    with tempfile.TemporaryDirectory() as folder, serving(Path(folder) / "log") as (address, _), chromium() as browser:
        page = new_page(browser, address, [], reduced_motion="reduce")
        for key in list(METHODS)[:3]:
            page.goto(f"/playground?method={key}")
            scrubber = page.get_by_role("slider", name="Frame")
            last = int(scrubber.get_attribute("max"))
            settle(page)
            for place in [*range(min(FRAMES - 1, last)), last]:
                scrubber.fill(str(place))
                scrubber.blur()
                pictures.append(Image.open(io.BytesIO(page.locator(".playground").screenshot())).convert("RGB"))
                durations.append(HOLD if place == last else MILLISECONDS)
    # One palette for all frames keeps the rare colours true, and lets a frame hold only what has changed.
    whole = Image.fromarray(np.vstack([np.asarray(picture) for picture in pictures]))
    palette = whole.quantize(255, Image.Quantize.FASTOCTREE)
    first, *rest = (picture.quantize(palette=palette, dither=Image.Dither.NONE) for picture in pictures)
    first.save(DOCS / "playground.gif", save_all=True, append_images=rest, duration=durations, loop=0, optimize=True)


if __name__ == "__main__":
    main()
