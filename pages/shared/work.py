"""Start background work from a page, watch it, and remember results that are slow to make."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

import streamlit as st

from core import workers
from core.jobs import Job
from core.study import Progress
from pages.shared import show
from pages.shared.visitor import Work, Workspace

Result = TypeVar("Result")


def memo(space: Workspace, name: str, depends_on: object, make: Callable[[], Result]) -> Result:
    """`make()`, called again only when `depends_on` changes. One result is kept per name."""
    kept = space.memos.get(name)
    if kept is None or kept[0] != depends_on:
        kept = space.memos[name] = (depends_on, make())
    return kept[1]


def start(space: Workspace, name: str, purpose: object, work: Callable[[Progress], Any]) -> None:
    """Start work in place of any earlier job of this name."""
    if name in space.jobs:
        space.jobs[name].job.stop()
    space.jobs[name] = Work(purpose, Job(work))


def find(space: Workspace, name: str, purpose: object) -> Job | None:
    """The job of this name, if it was started for this purpose."""
    started = space.jobs.get(name)
    return started.job if started and started.purpose == purpose else None


def watch(job: Job | None, key: str) -> bool:
    """Show a job's progress or failure, and say whether it has a result. The page reruns when it ends."""
    if job is None:
        return False
    if not job.wait(0.1):
        _progress(job, key)
        return False
    if job.error:
        show.error(job.error)
    elif job.stopped:
        st.caption("Stopped.")
    return not (job.error or job.stopped)


@st.fragment(run_every=0.5)
def _progress(job: Job, key: str) -> None:
    if job.done:
        st.rerun()
    with st.container(horizontal=True, vertical_alignment="center"):
        st.progress(job.share, show.literal(job.step))
        st.button("Stop", key=f"stop-{key}", on_click=job.stop)


def on_request(
    space: Workspace,
    name: str,
    purpose: object,
    label: str,
    work: Callable[[Progress], Any],
    *,
    at_once: bool = False,
    quick: bool = False,
) -> Any:
    """A button that runs work in the background. Returns the result once there is one for `purpose`, else None.

    The work is pickled for a worker, so it must not hold the view. If it is always `quick` it stays on a thread.
    """
    if not quick:
        work = partial(workers.run, work)
    if at_once and find(space, name, purpose) is None:
        start(space, name, purpose, work)
    job = find(space, name, purpose)
    finished = watch(job, name)
    if job is not None and finished:
        return job.result
    if job is None or job.done:
        st.button(label, key=f"start-{name}", on_click=start, args=(space, name, purpose, work))
    return None
