"""Fits and checks in the background. Each writes its own result, so none is lost if the visitor has left."""

import secrets
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from core import records, samples, workers
from core.jobs import Job
from core.records import Opened
from core.store import drafts, library
from core.store.record import Check, Data, Record, Version
from core.study import Progress
from pages.shared import work
from pages.shared.source import Source
from pages.shared.visitor import Workspace


def _names(source: Source) -> list[str]:
    return [name for name, draft in source.space.fitting.items() if draft == source.draft]


def running(source: Source) -> bool:
    """Whether a fit for this source is under way."""
    return any((job := work.find(source.space, name, None)) and not job.done for name in _names(source))


def start(
    source: Source, make: Callable[[Progress], Version], *, form: Data | None = None, used_up: str = ""
) -> None:
    """Make the source's next version in a worker, and then validate it. `make` is pickled.

    `form` is the data that a fit of a file leaves, so that the file can be read in another way later.
    `used_up` names a working file whose rows the version has taken in.
    """
    space, before = source.space, source.record
    name = next(iter(_names(source)), f"fit-{secrets.token_hex(4)}")
    space.fitting[name] = source.draft

    def adopt(version: Version, record: Record) -> Record:
        adopted = records.adopt(record, version)
        # Whoever has gone on to another file during the fit keeps it.
        data = record.data if record.data != before.data else form or adopted.data
        files = {
            slot: file
            for slot, file in record.files.items()
            if (slot, file) != (used_up, before.files.get(slot))
        }
        return replace(adopted, data=data, files=files)

    def fit(progress: Progress) -> None:
        version = workers.run(make, progress)
        progress(1, "Keeping the result")
        draft = space.fitting[name]
        # A draft that has been discarded meanwhile stays so. One of the sample may not have been made yet.
        draft.change("the fit", partial(adopt, version), source.base and before)
        if (state := draft.read()) and state.record.current == version.id:
            _stop_unsaved_checks(space, before)
            start_check(space, records.open_record(state.record), "validation")

    work.start(space, name, None, fit)


def watch(source: Source) -> None:
    """The progress of a fit, at the foot of the window so that it shows wherever the visitor has gone since."""
    for name in _names(source):
        job = work.find(source.space, name, None)
        ended = job is None or job.done
        with st.bottom:
            finished = work.watch(job, "fit")
        if ended:
            source.space.jobs.pop(name, None)
            del source.space.fitting[name]
        if finished:
            st.rerun()


def find_check(space: Workspace, version: Version, which: Check) -> Job | None:
    """The job that validates or compares a version, if one was started."""
    return work.find(space, f"{which}-{version.id}", None)


def start_check(space: Workspace, opened: Opened[Any, Any], which: Check) -> None:
    """Validate or compare a version. The result reaches every draft, saved model and sample that holds it."""
    key = opened.study.key

    def check(progress: Progress) -> None:
        if which == "validation" and opened.version.id == samples.sample(key).version.id:
            version = samples.validated_sample(key, progress).version
        else:
            version = samples.checked(opened, which, progress)
        for name in drafts.listed(space.visitor, key):
            drafts.Draft(space.visitor, key, name).change("", lambda record: record.with_checks_of(version))
        records.keep_checks(version)
        samples.keep_checks(key, version)

    work.start(space, f"{which}-{opened.version.id}", None, check)


def _stop_unsaved_checks(space: Workspace, record: Record) -> None:
    """The checks of a version that has just been passed over would only hold up those of the new one."""
    saved = library.saved_fits()
    for version in record.versions:
        for which in ("validation", "comparison"):
            if version.id not in saved and (started := space.jobs.pop(f"{which}-{version.id}", None)):
                started.job.stop()
