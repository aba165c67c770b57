"""Short ways to a record, for tests that are about something else."""

from dataclasses import replace

from core import records, studies
from core.report import report
from core.store import record_bytes
from core.store.record import Record
from core.study import Task
from core.tables import Schema


def fitted(key, table, options=None, extras=None, **given):
    """The record of a table, with suggested roles around those given."""
    study = studies.study(key)
    task = Task(table, study.suggest_roles(table, Schema.infer(table), given), options or {}, extras or {})
    return records.adopt(Record(key), records.fit(study, records.Prepared(task, ()), "rows.csv"))


def as_record(model, **brief):
    """A record, or the record of a model, with some fields of its brief changed."""
    record = model if isinstance(model, Record) else records.record_of(model)
    return replace(record, brief=replace(record.brief, **brief))


def opened(model, **brief):
    return records.open_record(as_record(model, **brief))


def validated(model):
    record = as_record(model)
    return record.with_checks_of(records.check(opened(record), "validation"))


def model_bytes(model):
    return record_bytes(as_record(model))


def report_of(model, name="model", **brief):
    return report(as_record(model, **brief), name)
