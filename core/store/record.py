"""The user's work on one study as one value: the data, the brief, and each fit."""

import hashlib
import json
import secrets
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Any, Literal

import pandas as pd

from core.brief import Brief
from core.errors import InputError, Notice
from core.registry import stored
from core.store._packing import pack, unpack
from core.store._parts import Part
from core.store.migrations import VERSION
from core.study import Checks, Model, Validation
from core.tables import Reading

MOST_VERSIONS = 20
LEFT_OUT = ""
Check = Literal["validation", "comparison"]


@stored("record.table")
@dataclass(frozen=True)
class Table:
    """A file as it was uploaded, with how to read it, or rows that have been read already."""

    name: str
    content: Part[bytes | pd.DataFrame]
    reading: Reading = field(default_factory=Reading)
    is_file: bool = True


@stored("record.data")
@dataclass(frozen=True)
class Data:
    """What a fit starts from. Without a `table`, it starts from the rows that the estimator in use keeps."""

    table: Table | None = None
    roles: dict[str, str] = field(default_factory=dict)
    """Each column's role, or `LEFT_OUT`. A column that is not listed gets a suggested one."""
    options: dict[str, Any] = field(default_factory=dict)
    extras: dict[str, Table] = field(default_factory=dict)
    waiting: bool = False
    """Whether the table is a file that has not been fitted yet."""


@stored("record.seller")
@dataclass(frozen=True)
class Seller:
    """The letterhead of quotes."""

    name: str = ""
    details: str = ""
    logo: Part[bytes] | None = None
    """A PNG that `quotes.logo_png` made."""


@stored("record.contest")
@dataclass(frozen=True)
class Contest:
    """An update beside the version that it came from, on rows that neither saw."""

    rival: int
    """The older version's number."""
    winner: Literal["new", "old", "neither"]
    text: str
    scores: dict[str, tuple[float, float, float, float]] = field(default_factory=dict)
    """By measure, lower being better: the old version's mean, the new one's, and the 95% interval of the change."""


@stored("record.version")
@dataclass(frozen=True)
class Version:
    """One fit. Its validation and comparison arrive later, and nothing else about it changes."""

    estimator: Part[Model]
    change: str
    """What led to it, such as "Fitted on 'orders.csv'"."""
    rows: int
    columns: int
    data: Data = field(default_factory=Data)
    """The rows that it saw, in the columns that had a role."""
    notices: tuple[Notice, ...] = ()
    number: int = 1
    id: str = field(default_factory=lambda: secrets.token_hex(4))
    date: str = field(default_factory=lambda: datetime.now(UTC).isoformat(timespec="seconds"))
    score: str = ""
    """The validation's headline."""
    validation: Part[Validation] | None = None
    comparison: Part[Validation] | None = None
    contest: Contest | None = None
    last_reading: tuple[int, str] | None = None
    """The id and the time of arrival of the latest reading among its rows."""
    quotes: tuple[str, ...] = ()
    """The number and the time of each won quote among its rows."""

    @classmethod
    def of(cls, estimator: Model, change: str, **fields: Any) -> "Version":
        """A version of a fitted estimator."""
        fields.setdefault("notices", tuple(estimator.notices_))
        return cls(
            Part.of(estimator), change, int(estimator.n_rows_), len(estimator.schema_.columns), **fields
        )

    @property
    def checks(self) -> Checks:
        """Its validation and comparison, as far as they have been made."""
        return Checks(*(None if part is None else part.value for part in (self.validation, self.comparison)))

    def checked(self, check: Check, result: Validation) -> "Version":
        """A copy with its validation or its comparison."""
        if check == "validation":
            return replace(self, validation=Part.of(result), score=result.headline)
        return replace(self, comparison=Part.of(result))

    def with_checks_of(self, other: "Version") -> "Version":
        """A copy that also has the checks made on another copy of this version."""
        return replace(
            self,
            validation=self.validation or other.validation,
            comparison=self.comparison or other.comparison,
            score=self.score or other.score,
        )


@stored("record")
@dataclass(frozen=True)
class Record:
    """Pages, the command line and HTTP all read this, and change it through `core.records`."""

    study: str
    data: Data = field(default_factory=Data)
    brief: Brief | None = None
    """None until the first fit, which gives it its first values."""
    versions: tuple[Version, ...] = ()
    current: str = ""
    """The id of the version in use."""
    title: str = ""
    notes: str = ""
    seller: Seller = field(default_factory=Seller)
    files: dict[str, Table] = field(default_factory=dict)
    """Files that the user works through, such as a batch, by their purpose. They are never published."""

    @property
    def version(self) -> Version:
        """The version in use."""
        if (version := self.find(self.current)) is None:
            raise InputError("Nothing has been fitted yet. Choose a file and press Fit.")
        return version

    def find(self, version_id: str) -> Version | None:
        """The version with this id."""
        return next((version for version in self.versions if version.id == version_id), None)

    @property
    def stamp(self) -> str:
        """Changes with anything that saving would publish, except for the checks, which arrive by themselves."""
        brief = self.brief and replace(self.brief, shown={})
        versions = [version.id for version in self.versions]
        text = json.dumps(pack([self.current, versions, brief, self.title, self.notes, self.seller], []))
        return hashlib.sha256(text.encode()).hexdigest()[:8]

    def with_version(self, version: Version) -> "Record":
        """A copy that uses a new version. Past the limit the oldest go."""
        numbered = replace(version, number=max((each.number for each in self.versions), default=0) + 1)
        return replace(self, versions=(*self.versions, numbered)[-MOST_VERSIONS:], current=version.id)

    def with_checks_of(self, *others: Version) -> "Record":
        """A copy whose versions have the checks that were made on these copies of them."""
        by_id = {other.id: other for other in others}
        return replace(
            self, versions=tuple(each.with_checks_of(by_id.get(each.id, each)) for each in self.versions)
        )

    def published(self) -> "Record":
        """What others may see: no file as it was uploaded, so no column without a role, and no batch."""
        return replace(
            self, data=self.version.data, brief=self.brief and replace(self.brief, shown={}), files={}
        )


def as_json(record: Record) -> tuple[str, list[Part[Any]]]:
    """A record as text, and the parts that the text names."""
    attached: list[Any] = []
    text = json.dumps(pack(record, attached), allow_nan=False)
    if not all(isinstance(each, Part) for each in attached):
        raise TypeError("A brief or an option holds an array. Use plain values.")
    return text, list(dict.fromkeys(attached))


def from_json(text: str | bytes, part: Callable[[str], Part[Any]], version: int = VERSION) -> Record:
    """The record in a text. `part` finds a part by its digest. The record's study must have been imported."""
    record = unpack(json.loads(text), part, version)
    if not isinstance(record, Record):
        raise TypeError("the file holds no record")
    return record
