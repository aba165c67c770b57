"""Long work in a bounded pool, so that it outlives the click or page load that started it."""

import logging
import math
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from core import workers
from core.errors import InputError
from core.study import Progress

MOST_RUNNING = 3
MOST_WAITING = 30
_QUIET_SECONDS = 45

_pool = ThreadPoolExecutor(MOST_RUNNING, thread_name_prefix="job")
_places = threading.BoundedSemaphore(MOST_RUNNING + MOST_WAITING)
_closing = threading.Event()
_last_stop = -math.inf


class Job:
    """One piece of work. When it is `done`, it has a `result` or an `error`, or it was `stopped`.

    It runs on a thread, and hands whatever is slow to `workers.run`.
    """

    def __init__(self, work: Callable[[Progress], Any]) -> None:
        self.share, self.step = 0.0, "Waiting for a free worker"
        self.result: Any = None
        self.error = ""
        self.stopped = False
        self._ended = threading.Event()
        if _places.acquire(blocking=False):
            _pool.submit(self._run, work)
        else:
            self.error = "Too much work is waiting. Try again in a minute."
            self._ended.set()

    @property
    def done(self) -> bool:
        """Whether there is nothing more to wait for."""
        return self._ended.is_set()

    def wait(self, seconds: float) -> bool:
        """Wait at most this long, and say whether the job is done."""
        return self._ended.wait(seconds)

    def stop(self) -> None:
        """Give the job up. Its thread ends at its next report of progress, and its worker at once."""
        global _last_stop
        if not self.done:
            self.stopped, _last_stop = True, time.monotonic()
            self._ended.set()

    def _report(self, share: float, step: str) -> None:
        if self.stopped or _closing.is_set():
            raise workers.StoppedError
        self.share, self.step = min(1.0, max(0.0, float(share))), step

    def _run(self, work: Callable[[Progress], Any]) -> None:
        try:
            self._report(0, "Starting")
            result = work(self._report)
            self.result = None if self.stopped else result
        except workers.StoppedError:
            self.stopped = True
        except InputError as error:
            self.error = str(error)
        except MemoryError:
            self.error = "The machine ran out of memory. Use fewer rows or columns."
        except Exception:
            logging.getLogger(__name__).exception("A job failed")
            self.error = "The work failed through a fault in Designwise. The server's log has the details."
        finally:
            _places.release()
            self._ended.set()


def keep_workers_ready(warm_up: Callable[[Progress], Any]) -> None:
    """Until `stop_all`, keep workers that have run `warm_up`, so that no job waits for one to start."""

    def give_way(share: float, step: str) -> None:
        # Whoever pressed Stop wants the processor free, also of a warm-up that had begun before.
        if _closing.is_set() or time.monotonic() - _last_stop < _QUIET_SECONDS:
            raise workers.StoppedError

    pause = 0.0
    while not _closing.wait(pause):
        pause = 1.0
        try:
            workers.retire_idle()
            give_way(0, "")
            workers.add_spare(warm_up, give_way)
        except workers.StoppedError:
            continue
        except Exception:
            logging.getLogger(__name__).exception("A worker could not be prepared")
            pause = 600.0


def stop_all() -> None:
    """End every job, so that the process can exit."""
    _closing.set()
