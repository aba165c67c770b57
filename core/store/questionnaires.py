"""Questionnaires and their answers, in one SQLite database. A write is on disk when it returns.

A respondent is a number and the digest of a random cookie. Nothing else about them ever gets here.
"""

import hashlib
import json
import secrets
import sqlite3
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache, partial
from random import Random
from typing import Any

from pydantic import TypeAdapter

from core.errors import InputError
from core.store._database import transaction
from core.store._packing import pack, unpack
from core.store._parts import Part
from core.store.migrations import VERSION
from core.store.questions import Questions, Screen

MOST_PEOPLE = 10_000
# Whoever has been silent for longer has probably left, so their version of the choices is dealt again.
_PATIENCE_SECONDS = 30 * 60
_TABLES = (
    "CREATE TABLE questionnaires (key TEXT PRIMARY KEY, maker TEXT NOT NULL, opened TEXT NOT NULL,"
    " is_open INTEGER NOT NULL, address TEXT NOT NULL)",
    "CREATE TABLE contents (key TEXT PRIMARY KEY, questions TEXT NOT NULL, version INTEGER NOT NULL,"
    " origin TEXT NOT NULL)",
    "CREATE TABLE parts (key TEXT NOT NULL, digest TEXT NOT NULL, sealed BLOB NOT NULL, PRIMARY KEY (key, digest))",
    "CREATE TABLE pictures (key TEXT NOT NULL, picture TEXT NOT NULL, media_type TEXT NOT NULL,"
    " content BLOB NOT NULL, PRIMARY KEY (key, picture))",
    "CREATE TABLE people (key TEXT NOT NULL, number INTEGER NOT NULL, secret TEXT NOT NULL,"
    " version INTEGER NOT NULL, remaining INTEGER NOT NULL, seen REAL NOT NULL, screens TEXT NOT NULL,"
    " PRIMARY KEY (key, number), UNIQUE (key, secret))",
    "CREATE INDEX progress ON people (key, version, remaining, seen)",
    "CREATE TABLE answers (key TEXT NOT NULL, number INTEGER NOT NULL, screen INTEGER NOT NULL,"
    " given TEXT NOT NULL, seconds REAL NOT NULL, PRIMARY KEY (key, number, screen)) WITHOUT ROWID",
    "CREATE TABLE fits (key TEXT NOT NULL, version TEXT NOT NULL, PRIMARY KEY (key, version))",
)
_QUESTIONS, _SCREENS = TypeAdapter(Questions), TypeAdapter(list[Screen])
_transaction = partial(transaction, "questionnaires.sqlite3", _TABLES, wal=True)
Picture = tuple[str, bytes]
"""A media type and the file."""


class MissingError(InputError):
    """No questionnaire has this key, or it has no such picture."""


class ClosedError(InputError):
    """The questionnaire takes no more answers."""


class OutOfTurnError(InputError):
    """An answer to a screen that this person has not reached."""


@dataclass(frozen=True)
class Place:
    """How far one person has got."""

    version: int
    screens: list[Screen]
    answered: int

    @property
    def finished(self) -> bool:
        return self.answered == len(self.screens)


@dataclass(frozen=True)
class Person(Place):
    """A respondent, with what they gave on each screen that they answered and how long it took."""

    number: int
    given: list[list[int]]
    seconds: list[float]


@dataclass(frozen=True)
class Status:
    """A questionnaire as it stands."""

    opened: str
    """The date, in UTC."""
    is_open: bool
    address: str
    """Where respondents reach the server, if the researcher has corrected it."""
    started: int
    finished: int
    answers: int
    fits: frozenset[str]
    """The ids of the model versions that were fitted on its answers."""
    maker: str

    def made_by(self, visitor: str) -> bool:
        return self.maker == _digest(visitor)


@dataclass(frozen=True)
class Questionnaire:
    """One questionnaire, by the secret key in its link."""

    key: str

    @property
    def questions(self) -> Questions:
        return _questions(self.key)

    def origin(self) -> dict[str, Any]:
        """The fields of the brief that it was made from. Their study must have been imported."""
        with _transaction(writing=False) as database:
            text, version = _row(database, "SELECT origin, version FROM contents WHERE key = ?", self.key)
        return unpack(json.loads(text), lambda digest: Part(digest, partial(self._sealed, digest)), version)

    def _sealed(self, digest: str) -> bytes:
        with _transaction(writing=False) as database:
            return _row(database, "SELECT sealed FROM parts WHERE key = ? AND digest = ?", self.key, digest)[
                0
            ]

    def picture(self, picture: str) -> Picture:
        with _transaction(writing=False) as database:
            query = "SELECT media_type, content FROM pictures WHERE key = ? AND picture = ?"
            return _row(database, query, self.key, picture)

    def place_of(self, secret: str) -> Place | None:
        """None for someone who has not started. Only those who have finished get past a closed questionnaire."""
        with _transaction(writing=False) as database:
            place = self._place(database, secret)
            if not (place and place.finished):
                self._check_open(database)
        return place

    def start(self, secret: str) -> None:
        """Count a new person, and deal their screens. Starting again changes nothing."""
        questions, now = self.questions, time.time()
        with _transaction(writing=True) as database:
            self._check_open(database)
            if self._place(database, secret):
                return
            query = "SELECT version, count(*), sum(remaining = 0 OR seen > ?) FROM people WHERE key = ? GROUP BY 1"
            dealt = database.execute(query, (now - _PATIENCE_SECONDS, self.key)).fetchall()
            number = 1 + sum(everyone for _, everyone, _ in dealt)
            if number > MOST_PEOPLE:
                raise ClosedError("This questionnaire has all the answers that it can take.")
            in_use = Counter({version: staying for version, _, staying in dealt})
            version = min(range(len(questions.versions)), key=in_use.__getitem__, default=0)
            screens = _SCREENS.dump_json(questions.deal(version, Random()), exclude_defaults=True).decode()
            values = self.key, number, _digest(secret), version, questions.length, now, screens
            database.execute("INSERT INTO people VALUES (?, ?, ?, ?, ?, ?, ?)", values)

    def answer(self, secret: str, screen: int, given: list[str]) -> None:
        """Keep the answer to a screen, counted from 0. The first answer stands, so a resent one counts once."""
        questions, now = self.questions, time.time()
        with _transaction(writing=True) as database:
            place = self._place(database, secret)
            if place and 0 <= screen < place.answered:
                return
            self._check_open(database)
            if place is None or place.finished or screen != place.answered:
                raise OutOfTurnError("That page was out of date. Please go on from here.")
            numbers = json.dumps(questions.checked(place.screens[screen], given))
            this = "key = :key AND secret = :secret"
            values = {
                "key": self.key,
                "secret": _digest(secret),
                "screen": screen,
                "given": numbers,
                "now": now,
            }
            database.execute(
                "INSERT INTO answers SELECT key, number, :screen, :given, round(max(:now - seen, 0), 2)"
                f" FROM people WHERE {this}",
                values,
            )
            database.execute(f"UPDATE people SET remaining = remaining - 1, seen = :now WHERE {this}", values)

    def status(self) -> Status:
        length = self.questions.length
        with _transaction(writing=False) as database:
            query = "SELECT opened, is_open, address, maker FROM questionnaires WHERE key = ?"
            opened, is_open, address, maker = _row(database, query, self.key)
            query = "SELECT count(*), total(remaining = 0), total(? - remaining) FROM people WHERE key = ?"
            started, finished, answers = map(int, _row(database, query, length, self.key))
            fits = database.execute("SELECT version FROM fits WHERE key = ?", (self.key,))
            versions = frozenset(version for (version,) in fits)
        return Status(opened, bool(is_open), address, started, finished, answers, versions, maker)

    def people(self) -> list[Person]:
        """Everyone who has started, in that order."""
        with _transaction(writing=False) as database:
            query = "SELECT number, version, screens FROM people WHERE key = ? ORDER BY number"
            people = database.execute(query, (self.key,)).fetchall()
            query = "SELECT number, given, seconds FROM answers WHERE key = ? ORDER BY number, screen"
            answers = database.execute(query, (self.key,)).fetchall()
        given: dict[int, list[list[int]]] = {number: [] for number, _, _ in people}
        seconds: dict[int, list[float]] = {number: [] for number in given}
        for number, text, took in answers:
            given[number].append(json.loads(text))
            seconds[number].append(took)
        return [
            Person(version, _SCREENS.validate_json(screens), len(given[at]), at, given[at], seconds[at])
            for at, version, screens in people
        ]

    def set_open(self, is_open: bool) -> None:
        self._write("UPDATE questionnaires SET is_open = ? WHERE key = ?", is_open)

    def set_address(self, address: str) -> None:
        self._write("UPDATE questionnaires SET address = ? WHERE key = ?", address)

    def note_fit(self, version_id: str) -> None:
        """Remember that a model's version comes from these answers."""
        self._write("INSERT OR IGNORE INTO fits SELECT key, ? FROM questionnaires WHERE key = ?", version_id)

    def delete(self) -> None:
        """Remove it with its answers and pictures, for good."""
        with _transaction(writing=True) as database:
            database.execute("PRAGMA secure_delete = ON")
            for table in ("questionnaires", "contents", "parts", "pictures", "people", "answers", "fits"):
                database.execute(f"DELETE FROM {table} WHERE key = ?", (self.key,))
            # The log still has the old pages, and can be emptied only between transactions.
            for statement in ("COMMIT", "PRAGMA wal_checkpoint(TRUNCATE)", "BEGIN"):
                database.execute(statement)
        _questions.cache_clear()

    def _write(self, statement: str, value: object) -> None:
        with _transaction(writing=True) as database:
            database.execute(statement, (value, self.key))

    def _check_open(self, database: sqlite3.Connection) -> None:
        if not _row(database, "SELECT is_open FROM questionnaires WHERE key = ?", self.key)[0]:
            raise ClosedError("This questionnaire is closed, and takes no more answers.")

    def _place(self, database: sqlite3.Connection, secret: str) -> Place | None:
        query = "SELECT version, screens, remaining FROM people WHERE key = ? AND secret = ?"
        if (found := database.execute(query, (self.key, _digest(secret))).fetchone()) is None:
            return None
        screens = _SCREENS.validate_json(found[1])
        return Place(found[0], screens, len(screens) - found[2])


def create(
    visitor: str, questions: Questions, pictures: Mapping[str, Picture], origin: dict[str, Any]
) -> Questionnaire:
    """Open a new questionnaire, which belongs to this visitor."""
    key, today = secrets.token_hex(12), datetime.now(UTC).date().isoformat()
    parts: list[Any] = []
    asked, text = _QUESTIONS.dump_json(questions).decode(), json.dumps(pack(origin, parts))
    sealed = [(key, part.digest, part.sealed()) for part in set(parts)]
    with _transaction(writing=True) as database:
        database.execute("INSERT INTO questionnaires VALUES (?, ?, ?, 1, '')", (key, _digest(visitor), today))
        database.execute("INSERT INTO contents VALUES (?, ?, ?, ?)", (key, asked, VERSION, text))
        database.executemany("INSERT INTO parts VALUES (?, ?, ?)", sealed)
        database.executemany(
            "INSERT INTO pictures VALUES (?, ?, ?, ?)",
            [(key, name, *file) for name, file in pictures.items()],
        )
    return Questionnaire(key)


def listed(visitor: str, version_ids: Sequence[str] = ()) -> list[Questionnaire]:
    """The visitor's own, and those that these versions of a model were fitted on. The newest is first."""
    with _transaction(writing=False) as database:
        found = database.execute(
            "SELECT key FROM questionnaires WHERE maker = ? OR key IN"
            " (SELECT key FROM fits WHERE version IN (SELECT value FROM json_each(?))) ORDER BY rowid DESC",
            (_digest(visitor), json.dumps(list(version_ids))),
        )
        return [Questionnaire(key) for (key,) in found]


@lru_cache(maxsize=16)
def _questions(key: str) -> Questions:
    with _transaction(writing=False) as database:
        (text,) = _row(database, "SELECT questions FROM contents WHERE key = ?", key)
    return _QUESTIONS.validate_json(text)


def _row(database: sqlite3.Connection, query: str, *values: object) -> tuple:
    if (found := database.execute(query, values).fetchone()) is None:
        raise MissingError(
            "There is no such questionnaire. It may have been deleted, or the link is incomplete."
        )
    return found


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()
