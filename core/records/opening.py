"""A record made ready to answer."""

from dataclasses import dataclass, replace
from typing import Generic, cast

from core import studies
from core.errors import Notice
from core.store.record import Record, Version
from core.study import B, Checks, M, Section, Study, Tab
from core.tables import Schema


@dataclass(frozen=True)
class Opened(Generic[M, B]):
    """The version in use under the record's brief. Page, batch, report and HTTP all answer from `model`."""

    study: Study[M, B]
    record: Record
    fitted: M
    """The model as its fit left it."""
    brief: B
    """As much of the record's brief as applies to this version."""
    model: M
    """`fitted` under the brief."""
    dropped: tuple[str, ...]
    """The rest of the brief, in words. The record keeps it, for a version to which it applies again."""

    @property
    def version(self) -> Version:
        """The version in use."""
        return self.record.version

    @property
    def checks(self) -> Checks:
        """The version's checks, as they hold under the brief."""
        checks = self.version.checks
        return replace(
            checks, validation=checks.validation and self.study.restated(self.model, checks.validation)
        )

    @property
    def notices(self) -> list[Notice]:
        """The version's notices, with those that the brief adds and without those that it has overtaken."""
        overtaken = set(self.fitted.notices_) - set(self.model.notices_)
        found = dict.fromkeys((*self.version.notices, *self.model.notices_))
        return [notice for notice in found if notice not in overtaken]

    @property
    def reading_schema(self) -> Schema:
        """The columns of a reading: the model's inputs, and then any that it measures."""
        measured = self.study.measured(self.model)
        return Schema(self.model.schema_.columns + (measured.columns if measured else ()))

    def highlight(self) -> Section:
        """The answer to the brief."""
        return self.study.highlight(self.model, self.brief)

    def sections(self, tab: Tab) -> list[Section]:
        """A tab's results."""
        return self.study.sections(self.model, tab, self.checks)

    def brief_notices(self) -> list[Notice]:
        """Names what no longer applies."""
        if not self.dropped:
            return []
        more = f" and {len(self.dropped) - 6:,} more" if len(self.dropped) > 6 else ""
        text = f"This version cannot use these settings, so they are set aside: {'; '.join(self.dropped[:6])}{more}."
        return [Notice("brief_set_aside", text)]


def open_record(record: Record, before: Opened[M, B] | None = None) -> Opened[M, B]:
    """Whatever has not changed since the record was opened `before` is used again."""
    study = cast(Study[M, B], studies.study(record.study))
    if before is not None and before.version.estimator != record.version.estimator:
        before = None
    fitted = before.fitted if before else study.model_of(record.version.estimator.value)
    brief, dropped = cast(B, record.brief).applicable(fitted)
    model = before.model if before and before.brief.settings() == brief.settings() else brief.apply(fitted)
    return Opened(study, record, fitted, brief, model, tuple(dropped))
