"""Start workers, hand them work, and end them."""

import os
import pickle
import queue
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

import cloudpickle

from core import cluster
from core.errors import InputError
from core.paths import home
from core.study import Progress, silent
from core.workers._child import send

Result = TypeVar("Result")

# One fits while the other still validates the fit before.
_KEPT = 2
_GRACE_SECONDS = 0.4
_IDLE_SECONDS = 10
_MOST_GROWTH = 80 * 2**20


class _Worker:
    """The server's end of one process, which does one piece of work at a time."""

    def __init__(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", "from core.workers._child import serve; serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        )
        self._requests: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._replies: queue.SimpleQueue[tuple[str, Any]] = queue.SimpleQueue()
        self.busy, self.rested = False, time.monotonic()
        self.memory = self.allowance = 0
        """Its bytes after its latest work, and how many it may keep. Only one that was warmed up may keep any."""
        # Pipes block, and whoever waits for the work must stay free to stop it.
        for pump in (self._write, self._read):
            threading.Thread(target=pump, name="worker-pipe", daemon=True).start()

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def _write(self) -> None:
        assert self._process.stdin
        with suppress(OSError), self._process.stdin as pipe:
            while self.alive:
                send(pipe, self._requests.get())

    def _read(self) -> None:
        assert self._process.stdout
        with suppress(EOFError, pickle.UnpicklingError), self._process.stdout as pipe:
            while True:
                self._replies.put(pickle.load(pipe))
        self.kill()
        self._replies.put(("died", self._process.returncode))

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()
        self._requests.put(None)

    def outcome(self, request: bytes, progress: Progress) -> bytes:
        """The pickled result and error. If `progress` raises, the work is given up."""
        self.busy = True
        self._requests.put(request)
        try:
            return self._wait(progress)
        finally:
            if self.busy:
                self._give_up()

    def _wait(self, progress: Progress) -> bytes:
        latest = (0.0, "Starting")
        while True:
            progress(*latest)
            with suppress(queue.Empty):
                kind, content = self._replies.get(timeout=0.05)
                if kind == "progress":
                    latest = content
                    continue
                self.busy, self.rested = False, time.monotonic()
                if kind == "died":
                    raise InputError(
                        f"The process that did the work was ended (status {content}), most likely for lack of "
                        "memory. Try again, with fewer rows or columns if it happens twice."
                    )
                outcome, self.memory = content
                return outcome

    def _give_up(self) -> None:
        """Work that reports its progress soon ends by itself, which saves starting another process."""
        self._requests.put(None)
        killer = threading.Timer(_GRACE_SECONDS, self.kill)
        killer.start()
        with suppress(InputError):
            self._wait(silent)
        killer.cancel()
        killer.join()


_idle: list[_Worker] = []
_working: set[_Worker] = set()
_lock = threading.Lock()


def run(work: Callable[[Progress], Result], progress: Progress = silent) -> Result:
    """`work(progress)` in a worker. If `progress` raises, the processor is free within half a second.

    The work and its result are pickled, so it must hold no lock or page, and what it changes in memory stays there.
    """
    return _run(work, progress, fresh=False)


def _run(work: Callable[[Progress], Result], progress: Progress, *, fresh: bool) -> Result:
    request = cloudpickle.dumps((work, str(home()), cluster.address))
    with _lock:
        _idle[:] = [worker for worker in _idle if worker.alive]
        worker = _idle.pop() if _idle and not fresh else _Worker()
        _working.add(worker)
    try:
        outcome = worker.outcome(request, progress)
        if fresh:
            worker.allowance = worker.memory + _MOST_GROWTH
    finally:
        with _lock:
            _working.remove(worker)
            _idle.append(worker)
    result, error = pickle.loads(outcome)
    if error:
        raise error
    return result


def add_spare(warm_up: Callable[[Progress], Any], progress: Progress = silent) -> None:
    """If workers are too few, start one and have it run `warm_up`."""
    if len(_idle) + len(_working) < _KEPT:
        _run(warm_up, progress, fresh=True)


def retire_idle() -> None:
    """End the idle workers that are surplus or have grown, which alone gives all their memory back."""
    with _lock:
        for worker in list(_idle):
            unwanted = worker.memory > worker.allowance or len(_idle) > _KEPT
            if not worker.alive or (unwanted and time.monotonic() - worker.rested > _IDLE_SECONDS):
                worker.kill()
                _idle.remove(worker)
