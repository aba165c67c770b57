"""Every study through Python, the command line and HTTP, on a small and a large generated table."""

import json
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from copy import copy
from functools import partial
from http.client import HTTPConnection
from importlib import import_module
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import pandas as pd
from playwright.sync_api import sync_playwright

from benchmarks.timing import peak_megabytes, timed, wait_until_idle, warm_seconds
from core import load_model, read_table, records, studies
from core.report import report
from core.store import record_bytes
from core.tables import read_cells, to_csv
from tests.browser.driving import choose, chromium, open_page, serving, upload

SIZES = (1_000, 100_000)
STREAMED_ROWS = 1_000_000


def table_for(key: str, rows: int, seed: int) -> tuple[pd.DataFrame, list[str]]:
    """A study's generated table, and the flags that fitting it needs."""
    return import_module(f"benchmarks.{key}").synthetic_table(rows, seed)


# A child's peak starts at its parent's size, so a small process in between does the measuring.
_MEASURE = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def command(*words: object) -> tuple[float, float]:
    """The seconds and peak megabytes of one `designwise` command."""
    line = [sys.executable, "-c", _MEASURE, sys.executable, "-m", "core", *map(str, words)]
    seconds, run = timed(lambda: subprocess.run(line, capture_output=True, text=True))
    if run.returncode:
        raise RuntimeError(run.stderr)
    return seconds, int(run.stdout) / 2**10


def features(home: Path, keys: list[str], seed: int) -> None:
    """Fit a small and a large model of each study into the library, timing each feature on the way."""
    (home / "models").mkdir(exist_ok=True)
    results = {}
    for key in keys:
        for rows in SIZES:
            table, flags = table_for(key, rows, seed)
            data, path = home / f"{key}-{rows}.csv", home / "models" / f"{key}-{rows}.dwm"
            data.write_bytes(to_csv(table))
            fit, fit_peak = command("fit", key, data, "--out", path, *flags)
            predict, predict_peak = command("predict", path, data)
            row = {
                "fit command": fit,
                "fit MB": fit_peak,
                "predict command": predict,
                "predict MB": predict_peak,
            }
            results[key, rows] = row | _in_python(key, data, path)
            print(
                key,
                rows,
                {name: round(value, 2) for name, value in results[key, rows].items()},
                file=sys.stderr,
            )
    print(pd.DataFrame(results).T.round(2).to_string())


def _in_python(key: str, data: Path, path: Path) -> dict[str, float]:
    study, seconds = studies.study(key), {}
    seconds["read"], table = timed(lambda: read_table(data))
    seconds["load"], model = timed(lambda: load_model(path))
    study.answer(model, table.head(1))
    seconds["answer all"], _ = timed(lambda: studies.score(model, table))
    some = table.head(SIZES[0])
    some = some.mask(np.random.default_rng(0).random(some.shape) < 0.4)
    seconds["1,000 part-filled"], _ = timed(lambda: studies.score(model, some))
    record = records.load_record(path)
    seconds["validate"], checked = timed(lambda: records.check(records.open_record(record), "validation"))
    record = record.with_checks_of(checked)
    seconds["report"], _ = timed(lambda: report(record, key))
    # A copy is a model that no file holds yet, so all of it is written.
    seconds["save"], _ = timed(lambda: record_bytes(records.record_of(copy(model))))
    return seconds


def _client(address: str) -> Callable[[str, bytes | None], Any]:
    connection = HTTPConnection(address.removeprefix("http://"), timeout=120)

    def ask(path: str, body: bytes | None) -> Any:
        connection.request("POST" if body else "GET", path, body)
        response = connection.getresponse()
        content = response.read()
        if response.status != 200:
            raise RuntimeError(content)
        return content

    return ask


def _request(home: Path, name: str, row: int = 0, count: int = 1) -> tuple[pd.DataFrame, bytes]:
    rows = pd.read_csv(home / f"{name}.csv", nrows=row + count, keep_default_na=False, na_values=[""]).tail(
        count
    )
    return rows, f'{{"rows": {rows.to_json(orient="records", double_precision=15)}}}'.encode()


def http(home: Path, keys: list[str], seed: int) -> None:
    """One row over HTTP, against the model's own time and the health route's; then a thousand rows at once."""
    with serving(home) as (address, process):
        wait_until_idle(process.pid)
        ask = _client(address)
        for name in (f"{key}-{rows}" for key in keys for rows in SIZES):
            model, (rows, body) = load_model(home / "models" / f"{name}.dwm"), _request(home, name)
            calls = (
                partial(ask, f"/api/models/{name}/predict", body),
                partial(studies.study_of(model).answer, model, rows),
                partial(ask, "/_stcore/health", None),
            )
            turns = [[1000 * warm_seconds(call, 20) for call in calls] for _ in range(5)]
            served, own, empty = map(median, zip(*turns, strict=True))
            many = warm_seconds(
                partial(ask, f"/api/models/{name}/predict", _request(home, name, count=1000)[1])
            )
            print(
                f"{name}: {served:.2f} ms, model {own:.2f}, empty route {empty:.2f}, of allowed "
                f"{served / (2 * own + empty):.2f}; 1,000 rows in {1000 * many:.0f} ms"
            )
        print(f"The server's peak: {peak_megabytes(process.pid):.0f} MB")


def load(home: Path, keys: list[str], seed: int) -> None:
    """Twenty clients for a minute, each checking its answers, while a page fits and validates 100,000 rows."""
    with serving(home) as (address, _), sync_playwright() as playwright, ThreadPoolExecutor(20) as pool:
        page = playwright.chromium.launch(executable_path=chromium()).new_page()
        table_for("configurator", SIZES[1], seed)[0].to_csv(home / "fitting.csv", index=False)
        open_page(page, f"{address}/configurator")
        choose(page, "Source", "Upload")
        upload(page, home / "fitting.csv")
        names = [f"{keys[number % len(keys)]}-{SIZES[0]}" for number in range(20)]
        cases = [
            (f"/api/models/{name}/predict", _request(home, name, row)[1]) for row, name in enumerate(names)
        ]
        expected = [json.loads(_client(address)(*case)) for case in cases]
        page.get_by_role("button", name="Fit", exact=True).click()
        end = time.monotonic() + 60

        def hammer(case: tuple[str, bytes], answer: Any) -> list[tuple[float, bool]]:
            ask, outcomes = _client(address), []
            while time.monotonic() < end:
                seconds, content = timed(lambda: ask(*case))
                outcomes.append((seconds, json.loads(content) == answer))
            return outcomes

        outcomes = pd.DataFrame(
            [one for client in pool.map(hammer, cases, expected) for one in client],
            columns=["seconds", "right"],
        )
        print(
            f"{len(outcomes):,} requests, no error, {(~outcomes['right']).sum()} wrong, 95% within "
            f"{outcomes['seconds'].quantile(0.95):.2f} s"
        )


def stream(home: Path, keys: list[str], seed: int) -> None:
    """`designwise predict` on a million rows, against reading the file plus the model's own time."""
    for key in keys:
        data, path = home / "million.csv", home / "models" / f"{key}-{SIZES[0]}.dwm"
        table = read_cells(home / f"{key}-{SIZES[1]}.csv").table
        with data.open("wb") as file:
            file.writelines(to_csv(table, header=copy == 0) for copy in range(STREAMED_ROWS // len(table)))
        seconds, peak = command("predict", path, data, "--out", home / "scored.csv")
        reading, rows = timed(lambda source=data: pd.read_csv(source, keep_default_na=False, na_values=[""]))
        own, _ = timed(partial(studies.score, load_model(path), rows))
        print(
            f"{key}: {seconds:.1f} s and {peak:.0f} MB for {data.stat().st_size / 2**20:.0f} MB; pandas "
            f"reads in {reading:.1f} s, "
            f"the model takes {own:.1f} s; ratio {seconds / (reading + own):.2f}",
            flush=True,
        )
