"""Processes that do long work. A thread would hold up every page through the GIL, and could not be interrupted.

They are plain child processes. Those of `multiprocessing` would run `__main__` again, which under Streamlit is a
page, and `loky` cannot end one call without ending all.
"""

from core.workers._child import StoppedError
from core.workers._pool import add_spare, retire_idle, run

__all__ = ["StoppedError", "add_spare", "retire_idle", "run"]
