"""Who is visiting, and what is held in memory for them. All of that can be made again from their drafts."""

import asyncio
import ctypes
import gc
import secrets
import sys
import threading
import time
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa
import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from core import records
from core.errors import Notice
from core.jobs import Job
from core.service import visitor_of
from core.store.drafts import Draft

_GONE_SECONDS = 10
_IDLE_SECONDS = 30 * 60
_SWEEP_SECONDS = 2


@dataclass
class Work:
    """A job, and what it was started for."""

    purpose: object
    job: Job


@dataclass
class Workspace:
    """One visitor's running jobs and remembered results on one page."""

    visitor: str
    jobs: dict[str, Work] = field(default_factory=dict)
    memos: dict[str, tuple[object, Any]] = field(default_factory=dict)
    fitting: dict[str, Draft] = field(default_factory=dict)
    """By a fit's job, the draft that gets its version. Saving renames a draft, perhaps during a fit."""
    messages: list[Notice] = field(default_factory=list)
    """What a callback has to tell the visitor, since it has no place on the page."""
    moving: threading.Lock = field(default_factory=threading.Lock)
    last_events: dict[str, int] = field(default_factory=dict)
    """By browser tab, the number of the last move that was made."""
    sessions: set[str] = field(default_factory=set)
    used: float = 0.0
    seen: float = 0.0
    """When the page was last drawn, and when a browser last had it open."""

    def take_messages(self) -> list[Notice]:
        """The messages that have not been shown yet."""
        taken, self.messages = self.messages, []
        return taken


_workspaces: dict[tuple[str, str], Workspace] = {}
_lock = threading.Lock()


def identity() -> str:
    """The secret by which a browser finds its own drafts, and nobody else does."""
    return visitor_of(st.context.cookies) or st.session_state.setdefault("visitor", secrets.token_hex(16))


def workspace_of(visitor: str, study_key: str) -> Workspace:
    """A visitor's workspace, which counts as in use from now."""
    with _lock:
        space = _workspaces.setdefault((visitor, study_key), Workspace(visitor))
        space.used = space.seen = time.monotonic()
    return space


def workspace(study_key: str) -> Workspace:
    """The workspace of the visitor whose page is being drawn."""
    space = workspace_of(identity(), study_key)
    if context := get_script_run_ctx():
        with _lock:
            space.sessions.add(context.session_id)
    return space


def _sweep() -> bool:
    """Forget the workspaces of those who have left or fallen idle, and say whether there were any."""
    server, now, freed = runtime.get_instance(), time.monotonic(), False
    with _lock:
        for key, space in list(_workspaces.items()):
            if any(map(server.is_active_session, space.sessions)):
                space.seen = now
            unused = now - space.seen > _GONE_SECONDS or now - space.used > _IDLE_SECONDS
            if unused and all(work.job.done for work in list(space.jobs.values())):
                # Streamlit keeps a closed page's callbacks, and through them its tables, until others push them out.
                for session in space.sessions:
                    if not server.is_active_session(session):
                        server.close_session(session)
                space.memos.clear()
                space.jobs.clear()
                del _workspaces[key]
                freed = True
    return freed


def _return_memory() -> None:
    gc.collect()
    pa.default_memory_pool().release_unused()
    # The GNU C library keeps freed memory for itself unless it is asked.
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


async def keep_memory_small() -> None:
    """Runs for as long as the server does, on its event loop, where alone sessions may be closed."""
    passes = 0
    while True:
        await asyncio.sleep(_SWEEP_SECONDS)
        if runtime.exists() and _sweep():
            records.forget_saved()
            # Arrow's allocator hands back what other threads have freed only a while after it is first asked.
            passes = 2
        if passes:
            passes -= 1
            await asyncio.to_thread(_return_memory)
