"""How quickly the pages follow their inputs in Chromium, beside a stock page."""

import json
import secrets
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http.client import HTTPConnection
from itertools import count
from pathlib import Path
from statistics import median

import psutil
from playwright.sync_api import Browser, Locator, Page

from benchmarks.interfaces import SIZES
from benchmarks.timing import processor_seconds, wait_until_idle
from core.service import VISITOR_COOKIE
from pages.shared.site import PAGES
from tests.browser.driving import WINDOW, open_page, serving, settle, upload

BARE = ("streamlit", "run", "benchmarks/bare_page.py", "--server.headless=true", "--server.port")
# From the key or click to the frame after the last change to any text or chart in the window.
_WATCH = """() => {
    window.watcher?.disconnect();
    window.marks = {};
    if (!window.listening) for (const kind of ["keydown", "pointerdown"])
        window.addEventListener(kind, event => marks.start = event.timeStamp, true);
    window.listening = true;
    const element = change => change.target.nodeType == 1 ? change.target : change.target.parentElement;
    const drawn = change => change.type != "attributes" || element(change).closest(".main-svg");
    window.watcher = new MutationObserver(changes => {
        if (changes.some(change => drawn(change) && element(change)?.closest('[data-testid="stMain"]')))
            requestAnimationFrame(() => setTimeout(() => marks.end = performance.now()));
    });
    watcher.observe(document.body, {subtree: true, childList: true, characterData: true, attributes: true});
}"""
# A redraw counts once it has reached a frame.
_COUNT_REDRAWS = """() => {
    window.redraws = 0;
    let changed = false;
    const chart = document.querySelector(".st-key-views .chart");
    new MutationObserver(() => changed = true).observe(chart, {subtree: true, childList: true, attributes: true});
    (function frame() { redraws += changed; changed = false; requestAnimationFrame(frame); })();
}"""


def first_slider(page: Page) -> Locator:
    """The slider of the most influential input. The press has those of its limits above it."""
    sliders = page.get_by_role("slider")
    return sliders.nth(
        max(0, sliders.evaluate_all("all => all.findIndex(each => each.key?.startsWith('in.'))"))
    )


def move(page: Page, number: int) -> None:
    """Move the first slider to and fro or, on a page with none, change the first answer."""
    if page.get_by_role("slider").count():
        control, key = first_slider(page), "ArrowLeft" if number % 2 else "ArrowRight"
    elif (options := page.locator(".st-key-inputs .options").first.locator('[aria-pressed="false"]')).count():
        control, key = options.first, "Enter"
    else:
        control, key = page.locator(".st-key-inputs select").first, "ArrowUp" if number % 2 else "ArrowDown"
    control.focus()
    page.evaluate(_WATCH)
    page.keyboard.press(key)


def milliseconds(page: Page, number: int, quiet: int = 400) -> float:
    """The time of one move, once the page has been still for `quiet` milliseconds."""
    move(page, number)
    page.wait_for_timeout(quiet)
    page.wait_for_function(
        f"marks.end > marks.start && performance.now() > marks.end + {quiet - 100}", polling=100
    )
    return page.evaluate("marks.end - marks.start")


def leave_the_ends(page: Page) -> None:
    """A slider at its end cannot move both ways."""
    for key in ("End", "ArrowLeft", "ArrowLeft") if page.get_by_role("slider").count() else ():
        first_slider(page).press(key)
    settle(page)


def latency(browser: Browser, home: Path, keys: list[str]) -> None:
    """Input to the last change on the first screen. The real and the stock page take turns."""
    with serving(home) as (address, process), serving(home, BARE) as (bare_address, _):
        page, bare = (browser.new_page(viewport=WINDOW) for _ in range(2))
        wait_until_idle(process.pid)
        open_page(bare, bare_address)
        for key in keys:
            for source in [
                "sample",
                *(["sample&tab=Shares"] if key == "kansei" else []),
                *(f"saved:{path.stem}" for path in home.glob(f"models/{key}-{SIZES[1]}.dwm")),
            ]:
                open_page(page, f"{address}/{PAGES[key].url}?source={source}")
                leave_the_ends(page)
                turns = [[milliseconds(tab, number) for tab in (page, bare)] for number in range(16)]
                ours, theirs = map(median, zip(*turns[4:], strict=True))
                print(
                    f"{key}, {source}: {ours:.0f} ms, stock {theirs:.0f} ms, ratio {ours / theirs:.2f}",
                    flush=True,
                )


def redraws_a_second(page: Page, seconds: float = 4) -> float:
    """Drag the first slider from end to end and back with the mouse, about once a second."""
    track = first_slider(page).bounding_box()
    assert track
    page.evaluate(_COUNT_REDRAWS)
    page.mouse.move(track["x"] + 8, y := track["y"] + track["height"] / 2)
    page.mouse.down()
    start = time.perf_counter()
    while (passed := time.perf_counter() - start) < seconds:
        page.mouse.move(track["x"] + track["width"] * abs(passed % 2 - 1), y)
    redraws = page.evaluate("redraws")
    page.mouse.up()
    return redraws / passed


def drag(browser: Browser, home: Path, keys: list[str]) -> None:
    """Redraws of the press's profiler during a real drag."""
    with serving(home) as (address, process):
        page = browser.new_page(viewport=WINDOW)
        wait_until_idle(process.pid)
        for source in [
            "sample",
            *(f"saved:{path.stem}" for path in home.glob(f"models/performance-{SIZES[1]}.dwm")),
        ]:
            open_page(page, f"{address}/press?source={source}")
            redraws_a_second(page, 1)
            print(f"{source}: {redraws_a_second(page):.0f} redraws a second", flush=True)


def beside_a_fit(browser: Browser, home: Path, keys: list[str]) -> None:
    """One visitor's slider while the server is idle, while another visitor fits 100,000 rows, and after Stop."""
    with serving(home) as (address, process):
        page, other = (browser.new_page(viewport=WINDOW) for _ in range(2))
        open_page(page, f"{address}/press")
        leave_the_ends(page)
        for key in keys:
            open_page(other, f"{address}/{PAGES[key].url}?source=upload")
            upload(other, home / f"{key}-{SIZES[1]}.csv")
            wait_until_idle(process.pid)
            idle = median(milliseconds(page, number) for number in range(8))
            other.get_by_role("button", name="Fit", exact=True).click()
            busy, stop = (
                [milliseconds(page, 0, 150), milliseconds(page, 1, 150)],
                other.get_by_role("button", name="Stop"),
            )
            while stop.count() and len(busy) < 16:
                busy += [milliseconds(page, number, 150) for number in range(2)]
            after = "it had ended"
            if stop.count():
                stop.click()
                before = processor_seconds(process.pid)
                time.sleep(4)
                after = f"{processor_seconds(process.pid) - before:.1f} s of processor after Stop"
            print(
                f"{key}: idle {idle:.0f} ms, in the fit {median(busy):.0f} ms, worst {max(busy):.0f} ms; {after}",
                flush=True,
            )


@contextmanager
def _others_dragging(address: str, request: dict, visitors: int) -> Iterator[list[float]]:
    """Visitors on machines of their own, who each send a browser's request again as often as a drag does."""
    done, times = threading.Event(), []

    def visit() -> None:
        connection = HTTPConnection(address.removeprefix("http://"))
        cookie = {"Cookie": f"{VISITOR_COOKIE}={secrets.token_hex(16)}"}
        for number in count(1):
            start, event = time.perf_counter(), request["events"][0] | {"number": number, "value": number % 9}
            connection.request("POST", "/live/move", json.dumps(request | {"events": [event]}), cookie)
            assert b'"trees"' in connection.getresponse().read()
            times.append(time.perf_counter() - start)
            if done.wait(max(0, 1 / 25 - times[-1])):
                return

    threads = [threading.Thread(target=visit) for _ in range(visitors)]
    for thread in threads:
        thread.start()
    yield times
    done.set()
    for thread in threads:
        thread.join()


def crowd(browser: Browser, home: Path, keys: list[str]) -> None:
    """One visitor's slider while nine others drag theirs, each at up to 25 moves a second."""
    with serving(home) as (address, process):
        page, server = browser.new_page(viewport=WINDOW), psutil.Process(process.pid)
        open_page(page, f"{address}/press")
        leave_the_ends(page)
        wait_until_idle(process.pid)
        idle = median(milliseconds(page, number) for number in range(8))
        with page.expect_request("**/live/move") as sent:
            milliseconds(page, 0)
        with _others_dragging(address, sent.value.post_data_json, 9) as times:
            time.sleep(3)
            first = server.memory_info().rss / 2**20
            busy = median(milliseconds(page, number + 1) for number in range(40))
        print(
            f"idle {idle:.0f} ms, in the crowd {busy:.0f} ms, ratio {busy / idle:.1f}; "
            f"{len(times):,} moves by the others; "
            f"memory {first:.0f} MB, then {server.memory_info().rss / 2**20:.0f} MB",
            flush=True,
        )
