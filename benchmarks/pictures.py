"""Record the README's moving picture: python -m benchmarks.pictures"""

import io
import tempfile

import numpy as np
from PIL import Image
from playwright.sync_api import sync_playwright

from benchmarks.dragging import first_slider
from tests.browser.driving import ROOT, WINDOW, chromium, open_page, serving

with tempfile.TemporaryDirectory() as home, serving(home) as (address, _), sync_playwright() as playwright:
    page = playwright.chromium.launch(executable_path=chromium()).new_page(viewport=WINDOW)
    open_page(page, f"{address}/press")
    track, frames = first_slider(page).bounding_box(), []
    page.mouse.move(track["x"] + 0.55 * track["width"], y := track["y"] + track["height"] / 2)
    page.mouse.down()
    for share in np.linspace(0.9, 0.1, 14):
        with page.expect_response("**/live/move"):
            page.mouse.move(track["x"] + share * track["width"], y)
        page.wait_for_timeout(200)
        frames.append(
            Image.open(io.BytesIO(page.screenshot())).convert("RGB").resize((1093, 614), Image.LANCZOS)
        )
palette = frames[len(frames) // 2].quantize(96, Image.FASTOCTREE)
first, *others = (frame.quantize(palette=palette, dither=Image.NONE) for frame in [*frames, *frames[-2:0:-1]])
first.save(
    ROOT / "docs" / "images" / "drag.gif",
    save_all=True,
    append_images=others,
    duration=130,
    loop=0,
    optimize=True,
)
