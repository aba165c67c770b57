"""The pages in Chromium, beside a bare page."""

import time
from functools import partial
from itertools import product
from pathlib import Path
from statistics import median
from urllib.parse import urlencode

import pandas as pd
import psutil
from playwright.sync_api import Browser

from benchmarks.configurator import synthetic_table
from benchmarks.dragging import BARE
from benchmarks.interfaces import SIZES
from benchmarks.timing import peak_megabytes, timed, wait_until_idle
from pages.shared.site import PAGES
from tests.browser.driving import WINDOW, open_page, open_tab, serving, upload

LIBRARIES = {
    "configurator": ["pandas", "numba", "scipy.special", "sklearn.base"],
    "quality": ["pandas", "numba", "scipy.special", "sklearn.base"],
    "network": ["pandas", "numba", "scipy.special"],
    "performance": ["pandas", "numba", "scipy.special", "sklearn.base"],
    "kansei": ["pandas", "numba", "scipy.special"],
}
# The selling page draws its first bars without Plotly.
CHART = ".main-svg, .live .share"


def flows(browser: Browser, home: Path, keys: list[str]) -> None:
    """An analyst's way through each page, on a server of its own. Each step includes 0.6 s of waiting for quiet."""
    results = {}
    for key, rows in product(keys, SIZES):
        with serving(home) as (address, process):
            page, data = browser.new_page(viewport=WINDOW), home / f"{key}-{rows}.csv"
            open_page(page, f"{address}/{PAGES[key].url}?source=upload")
            wait_until_idle(process.pid)
            row = results[key, rows] = {"upload": timed(partial(upload, page, data))[0]}
            page.get_by_role("button", name="Fit", exact=True).click()
            row["fit"] = timed(partial(page.locator(CHART).first.wait_for, timeout=300_000))[0]
            wait_until_idle(process.pid)
            tabs = {
                name: timed(partial(open_tab, page, name))[0]
                for name in page.get_by_role("tab").all_inner_texts()
            }
            open_tab(page, "Data")
            open_tab(page, "Batch")
            row |= {"slowest tab": max(tabs.values()), "which": max(tabs, key=tabs.__getitem__)}
            row |= {"batch": timed(partial(upload, page, data))[0], "peak MB": peak_megabytes(process.pid)}
            page.close()
    print(pd.DataFrame(results).T.infer_objects().round(1).to_string())


def _first_chart(browser: Browser, home: Path, path: str, *command: tuple[str, ...]) -> float:
    page, start = browser.new_page(viewport=WINDOW), time.perf_counter()
    with serving(home, *command) as (address, _):
        page.goto(address + path)
        page.locator(CHART).first.wait_for(timeout=300_000)
        seconds = time.perf_counter() - start
    page.close()
    return seconds


def first_visit(browser: Browser, home: Path, keys: list[str]) -> None:
    """From starting the server to the first chart, with the caches that an earlier start left on disk."""
    with serving(home) as (_, process):
        wait_until_idle(process.pid)
    for key in keys:
        imports = "?" + urlencode({"import": LIBRARIES[key]}, doseq=True)
        turns = [
            (_first_chart(browser, home, f"/{PAGES[key].url}"), _first_chart(browser, home, imports, BARE))
            for _ in range(3)
        ]
        ours, theirs = map(median, zip(*turns, strict=True))
        print(f"{key}: {ours:.1f} s, bare {theirs:.1f} s, ratio {ours / theirs:.2f}", flush=True)


def _megabytes(process_id: int) -> float:
    server = psutil.Process(process_id)
    return sum(each.memory_info().rss for each in (server, *server.children(recursive=True))) / 2**20


def memory(browser: Browser, home: Path, keys: list[str]) -> None:
    """The memory of the server and its workers after twenty visitors have each uploaded 100 MB and left."""
    some = synthetic_table(100_000, 0)[0].to_csv(index=False).encode()
    header, _, rows = some.partition(b"\n")
    with serving(home) as (address, process):
        open_page(first := browser.new_page(viewport=WINDOW), f"{address}/configurator")
        first.close()
        wait_until_idle(process.pid)
        idle = peak = _megabytes(process.pid)
        for number in range(20):
            own = rows.split(b"\n", number + 1)[-1]
            (path := home / "large.csv").write_bytes(header + b"\n" + own * -(-100 * 2**20 // len(own)))
            page = browser.new_page(viewport=WINDOW)
            open_page(page, f"{address}/configurator?source=upload")
            upload(page, path)
            page.get_by_role("button", name="Fit", exact=True).wait_for(timeout=300_000)
            peak = max(peak, _megabytes(process.pid))
            page.context.close()
        time.sleep(25)
        print(
            f"idle {idle:.0f} MB, at most {peak:.0f} MB, 25 s after the last left {_megabytes(process.pid):.0f} MB"
        )
