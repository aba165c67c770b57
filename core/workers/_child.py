"""What runs inside a worker. A request is pickled work, or None to give that up."""

import os
import pickle
import queue
import signal
import sys
import threading
import traceback
from typing import IO, Any

import cloudpickle
import psutil

from core import cluster
from core.errors import InputError
from core.study import Progress

# A third of a page's claim on the processor. With less, other programs on the machine would starve a fit.
_NICENESS = 5


class StoppedError(BaseException):
    """Not an Exception, so that no library on the way up mistakes it for a failure to handle."""


def send(pipe: IO[bytes], message: Any) -> None:
    pickle.dump(message, pipe)
    pipe.flush()


def serve() -> None:
    """A worker's whole life."""
    if sys.platform == "win32":
        psutil.Process().nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)
    else:
        os.nice(_NICENESS)
    # The pipes get numbers of their own, so that no library's printing or reading reaches them.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    inbox: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    stopped, sending = threading.Event(), threading.Lock()

    def listen() -> None:
        try:
            while True:
                if (request := pickle.load(requests)) is None:
                    stopped.set()
                else:
                    stopped.clear()
                    inbox.put(request)
                    del request
        finally:
            # The pipe closes however the server ends.
            os._exit(0)

    last = (0.0, "")

    def progress(share: float, step: str) -> None:
        nonlocal last
        if stopped.is_set():
            raise StoppedError
        if (now := (round(float(share), 2), step)) != last:
            last = now
            with sending:
                send(replies, ("progress", now))

    threading.Thread(target=listen, daemon=True).start()
    while True:
        last = (0.0, "")
        send(replies, ("done", (_outcome(inbox.get(), progress), psutil.Process().memory_info().rss)))


def _outcome(request: bytes, progress: Progress) -> bytes:
    try:
        work, os.environ["DESIGNWISE_HOME"], cluster.address = pickle.loads(request)
        return cloudpickle.dumps((work(progress), None))
    except InputError as error:
        failure: BaseException = InputError(str(error))
    except MemoryError:
        failure = MemoryError()
    except StoppedError:
        failure = StoppedError()
    except Exception:
        failure = RuntimeError(f"In a worker:\n{traceback.format_exc()}")
    return pickle.dumps((None, failure))
