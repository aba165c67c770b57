"""From a record's data to its next version.

The slow steps return a `Version` and change nothing. `adopt` then adds it to the record as that stands by then, so
whatever the user set during the fit stays.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from core import studies
from core.errors import Notice
from core.records.data import Prepared, data_of, task_of
from core.records.opening import Opened
from core.store.record import Check, Record, Version
from core.study import B, M, Progress, Study, Task, silent


def version_of(study: Study[M, B], model: M, task: Task, name: str, *notices: Notice) -> Version:
    """A version of a model that has just been fitted on a task, from the table called `name`."""
    found = tuple(dict.fromkeys((*notices, *model.notices_)))
    return Version.of(model, f"Fitted on {name}", data=data_of(study, task, name), notices=found)


def fit(study: Study[M, B], prepared: Prepared, name: str, progress: Progress = silent) -> Version:
    """Fit the table called `name`."""
    task = prepared.task
    study.settings(task)
    model, roles = study.fit(task, progress), Notice("roles", study.describe_roles(task.roles), "info")
    return version_of(study, model, task, name, *prepared.notices, roles, *study.review(task))


def refit(
    opened: Opened[M, B], change: str, options: Mapping[str, Any], progress: Progress = silent
) -> Version:
    """Fit the version's rows again with some other options, such as rows to put back."""
    task = task_of(opened)
    task = replace(task, options={**task.options, **options})
    return revise(opened, change, opened.study.fit(task, progress), options)


def revise(opened: Opened[M, B], change: str, model: M, options: Mapping[str, Any]) -> Version:
    """A version on the same rows as the one in use. `options` are those by which a later fit repeats the change."""
    before = opened.version
    about_rows = [notice for notice in before.notices if notice not in opened.fitted.notices_]
    return Version.of(
        model,
        change,
        data=replace(before.data, options=before.data.options | dict(options)),
        notices=(*about_rows, *model.notices_),
        last_reading=before.last_reading,
        quotes=before.quotes,
    )


def adopt(record: Record, version: Version) -> Record:
    """The record with a new version in use."""
    return using(record.with_version(version), version.id)


def using(record: Record, version_id: str) -> Record:
    """The record with one of its versions in use, and its whole brief. The next fit starts from that version's data."""
    record, study = replace(record, current=version_id), studies.study(record.study)
    model = study.model_of(record.version.estimator.value)
    brief = study.brief.of(model) if record.brief is None else record.brief.carried_to(model)
    return replace(record, brief=brief, data=record.version.data)


def check(opened: Opened[M, B], which: Check, progress: Progress = silent) -> Version:
    """The version in use with its validation or its comparison. `Record.with_checks_of` takes it over."""
    run = opened.study.validate if which == "validation" else opened.study.compare
    return opened.version.checked(which, run(opened.model, progress))
