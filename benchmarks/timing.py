"""What the benchmarks share. Run each from the top of a checkout, as `python -m benchmarks.NAME`."""

import time
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from typing import Any


def timed(work: Callable[[], Any], clock: Callable[[], float] = time.perf_counter) -> tuple[float, Any]:
    """The seconds that one call takes, and its result."""
    start = clock()
    result = work()
    return clock() - start, result


cpu_timed = partial(timed, clock=time.process_time)


def each_alone(work: Callable[[int], Any], sizes: Iterable[int]) -> list[Any]:
    """`work` at each size in a process of its own, so that peak memory is that size's."""
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        return list(pool.map(work, sizes))


def warm_seconds(work: Callable[[], Any], repeats: int = 5) -> float:
    """The median time of some calls, after one that pays for imports and compilation."""
    work()
    return median(timed(work)[0] for _ in range(repeats))


def processor_seconds(process_id: int) -> float:
    """Of a server and its workers, those that have ended included."""
    import psutil

    server = psutil.Process(process_id)
    return sum(sum(each.cpu_times()[:4]) for each in (server, *server.children(recursive=True)))


def wait_until_idle(process_id: int) -> None:
    """Let a new server finish preparing its samples."""
    before = -1.0
    while (now := processor_seconds(process_id)) - before > 0.1:
        before = now
        time.sleep(2)


def peak_megabytes(process_id: int | str = "self") -> float:
    """The most memory that a running process has held, as Linux reports it."""
    status = Path(f"/proc/{process_id}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) / 2**10
