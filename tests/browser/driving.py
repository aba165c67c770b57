"""Start the dashboard and drive it in Chromium. The browser tests and the benchmarks share this."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).parents[2]
WINDOW = {"width": 1366, "height": 768}


def chromium():
    return next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def serving(home, command=("core", "--no-browser", "--port"), port=None, **environment):
    """The address of a running server, and its process. The command's last word takes the port."""
    port = port or free_port()
    process = subprocess.Popen(
        [sys.executable, "-m", *command, str(port)],
        cwd=ROOT,
        env={**os.environ, "DESIGNWISE_HOME": str(home), **environment},
        stdout=subprocess.DEVNULL,
    )
    try:
        while process.poll() is None:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.05)
        assert process.poll() is None, "the server did not start"
        yield f"http://127.0.0.1:{port}", process
    finally:
        process.kill()
        process.wait()


def settle(page):
    """Wait until the script has run to its end and nothing is stale or loading."""
    idle = '[data-testid="stApp"][data-test-script-state="notRunning"]'
    busy = '[data-stale="true"], [data-testid="stSkeleton"], [data-testid="stSpinner"], [data-testid="stProgress"]'
    busy += ", .live[data-busy], .live .chart:empty"
    for _ in range(2):
        page.wait_for_timeout(300)
        page.wait_for_function(
            f"document.querySelector('{idle}') && !document.querySelector('{busy}')", timeout=300_000
        )
    assert page.get_by_test_id("stException").count() == 0


def open_page(page, address):
    page.goto(address)
    page.get_by_role("heading").first.wait_for(timeout=300_000)
    settle(page)


def open_tab(page, name):
    page.get_by_role("tab", name=name, exact=True).click()
    settle(page)


def choose(page, label, option):
    box = page.get_by_role("combobox", name=label)
    # A menu closes when the page scrolls, so the scroll must have ended before the click.
    box.scroll_into_view_if_needed()
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    box.click()
    page.get_by_role("option", name=option).first.click()
    settle(page)


def upload(page, path):
    page.locator('input[type="file"]').first.set_input_files(path)
    page.get_by_text(Path(path).name).first.wait_for()
    settle(page)
