"""Unsaved work. Each change is on disk when it returns, belongs to one visitor, and can be undone."""

import hashlib
import json
import os
import secrets
import shutil
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from core.errors import InputError
from core.paths import home
from core.store import quotes
from core.store._database import transaction
from core.store._files import write_atomically
from core.store._parts import Part
from core.store.migrations import VERSION
from core.store.record import Record, as_json, from_json

KEPT_DAYS = 30
MOST_STEPS = 100
MOST_BYTES_EACH = 2 * 2**30
MOST_BYTES = 50 * 2**30
OWN = "draft:"
"""Starts the name of a draft that is no copy of a sample or a saved model."""

_SAME_STEP_SECONDS = 1.0
_DAY = 86_400
_TABLES = (
    "CREATE TABLE drafts (id INTEGER PRIMARY KEY, visitor TEXT NOT NULL, study TEXT NOT NULL, name TEXT NOT NULL,"
    " label TEXT NOT NULL, origin TEXT NOT NULL, head INTEGER NOT NULL, used REAL NOT NULL,"
    " UNIQUE (visitor, study, name))",
    "CREATE TABLE steps (draft INTEGER NOT NULL, number INTEGER NOT NULL, change TEXT NOT NULL, made REAL NOT NULL,"
    " version INTEGER NOT NULL, record TEXT NOT NULL, parts TEXT NOT NULL, PRIMARY KEY (draft, number))",
)
_THIS = "visitor = ? AND study = ? AND name = ?"
# A change reads, writes any large parts, and only then takes the database, so that it holds up no other visitor.
_LOCKS = [threading.RLock() for _ in range(64)]


@dataclass(frozen=True)
class State:
    """A draft as it stands."""

    record: Record
    origin: str
    """The stamp of the record that it was copied from or last saved as; empty if there is none."""
    undo: str = ""
    redo: str = ""
    """The changes that undoing would take back and redoing would make again; empty if there is none."""


@dataclass(frozen=True)
class Draft:
    """Where one of a visitor's records is kept. `visitor` is their secret, of which only a digest is stored."""

    visitor: str
    study: str
    name: str

    @property
    def _key(self) -> tuple[str, str, str]:
        return _owner(self.visitor), self.study, self.name

    @property
    def book(self) -> str:
        """Where its quotes are kept until it is saved. No model can have this name."""
        return "/".join(self._key)

    @property
    def _lock(self) -> Any:
        return _LOCKS[hash(self.visitor) % len(_LOCKS)]

    def read(self) -> State | None:
        """None if nothing has been kept under this name."""
        with _transaction(writing=False) as database:
            found = database.execute(
                f"SELECT id, head, origin, used FROM drafts WHERE {_THIS}", self._key
            ).fetchone()
            if found is None:
                return None
            draft, head, origin, used = found
            query = "SELECT number, change FROM steps WHERE draft = ? AND number BETWEEN ? AND ?"
            changes = dict(database.execute(query, (draft, head - 1, head + 1)))
            record = _record_at(database, draft, head)
        if used < time.time() - _DAY:
            with _transaction(writing=True) as database:
                database.execute("UPDATE drafts SET used = ? WHERE id = ?", (time.time(), draft))
        return State(record, origin, changes[head] if head - 1 in changes else "", changes.get(head + 1, ""))

    def change(
        self,
        what: str,
        make: Callable[[Record], Record],
        start: Record | None = None,
        origin: str | None = None,
    ) -> None:
        """Keep `make(record)` as a step that can be undone, or with an empty `what` as part of the last step.

        A draft that does not exist begins as a copy of `start`. Without one, nothing happens.
        """
        with self._lock:
            state = self.read()
            if state is None and start is not None:
                state = State(start, start.stamp if start.versions else "")
            if state is None:
                return
            changed = make(state.record)
            if changed == state.record and origin in (None, state.origin):
                return
            packed = as_json(changed)
            self._keep_parts(packed[1])
            with _transaction(writing=True) as database:
                draft, head = self._find(database) or self._create(database, state)
                if what:
                    head = _next_step(database, draft, head, what)
                _write(database, draft, head, changed, what, packed)
                if origin is not None:
                    database.execute("UPDATE drafts SET origin = ? WHERE id = ?", (origin, draft))

    def undo(self) -> None:
        """Go back one step."""
        self._move(-1)

    def redo(self) -> None:
        """Make an undone step again."""
        self._move(1)

    def _move(self, by: int) -> None:
        with self._lock, _transaction(writing=True) as database:
            draft, head = self._find(database) or (0, 0)
            if database.execute(
                "SELECT 1 FROM steps WHERE draft = ? AND number = ?", (draft, head + by)
            ).fetchone():
                left, reached = _record_at(database, draft, head), _record_at(database, draft, head + by)
                _write(database, draft, head + by, _with_history_of(reached, left))

    def rename(self, name: str, origin: str) -> None:
        """Go on as the copy of another source. Unsaved work that had that name is kept under a new one."""
        with self._lock:
            other = replace(self, name=name)
            if name != self.name and (displaced := other.read()):
                if displaced.record.stamp == displaced.origin:
                    other.discard()
                else:
                    other.rename(new_name(), "")
            with _transaction(writing=True) as database:
                database.execute(
                    f"UPDATE drafts SET name = ?, origin = ? WHERE {_THIS}", (name, origin, *self._key)
                )

    def discard(self) -> None:
        """Remove the draft, its quotes, and every file that only it holds."""
        with self._lock, _transaction(writing=True) as database:
            _remove(database, _THIS, self._key)

    def _find(self, database: sqlite3.Connection) -> tuple[int, int] | None:
        return database.execute(f"SELECT id, head FROM drafts WHERE {_THIS}", self._key).fetchone()

    def _create(self, database: sqlite3.Connection, state: State) -> tuple[int, int]:
        query = "INSERT INTO drafts VALUES (NULL, ?, ?, ?, '', ?, 0, 0)"
        draft = database.execute(query, (*self._key, state.origin)).lastrowid or 0
        _write(database, draft, 0, state.record)
        return draft, 0

    def _keep_parts(self, parts: list[Part[Any]]) -> None:
        """Write the parts that are not on disk yet, if there is room. Only undo steps are given up for it."""
        new = {part.digest: part.sealed() for part in _missing(parts)}
        if not new:
            return
        size = sum(map(len, new.values()))
        if size + self._bytes_held() > MOST_BYTES_EACH:
            with _transaction(writing=True) as database:
                held = _digests(database, "visitor = ?", self._key[:1])
                behind = "SELECT 1 FROM drafts WHERE id = draft AND head != number AND visitor = ?"
                database.execute(f"DELETE FROM steps WHERE EXISTS ({behind})", self._key[:1])
                _free(database, held)
        if size + self._bytes_held() > MOST_BYTES_EACH:
            raise InputError(
                f"Your unsaved work would pass {MOST_BYTES_EACH / 2**30:g} GB, the limit. "
                "Discard a draft that you no longer need, and try again."
            )
        if size + sum(path.stat().st_size for path in _folder().glob("[0-9a-f]*")) > MOST_BYTES:
            raise InputError(
                f"The drafts of all visitors would pass {MOST_BYTES / 2**30:g} GB, the limit. "
                "Discard a draft, or ask whoever runs this server."
            )
        for digest, sealed in new.items():
            _keep(digest, sealed)

    def _bytes_held(self) -> int:
        with _transaction(writing=False) as database:
            return sum(
                _path(digest).stat().st_size for digest in _digests(database, "visitor = ?", self._key[:1])
            )


def new_name() -> str:
    """A name for a draft of the visitor's own."""
    return OWN + secrets.token_hex(4)


def listed(visitor: str, study: str) -> dict[str, str]:
    """A visitor's drafts for a study, latest first: each one's name, and its title or file."""
    with _transaction(writing=False) as database:
        query = "SELECT name, label FROM drafts WHERE visitor = ? AND study = ? ORDER BY used DESC"
        return dict(database.execute(query, (_owner(visitor), study)))


def tidy() -> None:
    """Remove drafts that nobody has opened for `KEPT_DAYS`, and files that no step needs any more."""
    if not _folder().exists():
        return
    with _transaction(writing=True) as database:
        _remove(database, "used < ?", (time.time() - KEPT_DAYS * _DAY,))
        needed = _digests(database, "1", ())
        for path in _folder().iterdir():
            # A young file may belong to a change that is under way.
            if path.name not in needed and path.stat().st_mtime < time.time() - 3600:
                shutil.rmtree(path) if path.is_dir() else path.unlink()


def _owner(visitor: str) -> str:
    return hashlib.sha256(visitor.encode()).hexdigest()


def _folder() -> Path:
    return home() / "drafts" / "parts"


def _path(digest: str) -> Path:
    return _folder() / digest


def _missing(parts: list[Part[Any]]) -> list[Part[Any]]:
    """Without `Path`, which for hundreds of pictures would slow every drag."""
    folder = os.fspath(_folder())
    return [part for part in parts if not os.access(f"{folder}/{part.digest}", os.F_OK)]


@contextmanager
def _transaction(*, writing: bool) -> Iterator[sqlite3.Connection]:
    if writing:
        _make_folder()
    with transaction(
        os.fspath(Path("drafts", "drafts.sqlite3")), _TABLES, writing=writing, wal=True, durable=False
    ) as database:
        yield database


def _make_folder() -> None:
    if not _folder().is_dir():
        _folder().parent.mkdir(0o700, parents=True, exist_ok=True)
        _folder().mkdir(exist_ok=True)


def _keep(digest: str, sealed: bytes) -> None:
    _make_folder()
    with write_atomically(_path(digest)) as file:
        file.write(sealed)


def _record_at(database: sqlite3.Connection, draft: int, number: int) -> Record:
    query = "SELECT record, version FROM steps WHERE draft = ? AND number = ?"
    text, version = database.execute(query, (draft, number)).fetchone()
    return from_json(text, partial(_part, _folder()), version)


def _part(folder: Path, digest: str) -> Part[Any]:
    return Part(digest, (folder / digest).read_bytes)


def _next_step(database: sqlite3.Connection, draft: int, head: int, what: str) -> int:
    """The number for a new step. Quick moves of one control are one step."""
    database.execute(
        "DELETE FROM steps WHERE draft = ? AND number NOT BETWEEN ? AND ?", (draft, head - MOST_STEPS, head)
    )
    query = "SELECT 1 FROM steps WHERE draft = ? AND number = ? AND change = ? AND made > ?"
    goes_on = database.execute(query, (draft, head, what, time.time() - _SAME_STEP_SECONDS)).fetchone()
    return head if goes_on else head + 1


def _write(
    database: sqlite3.Connection,
    draft: int,
    number: int,
    record: Record,
    what: str = "",
    packed: tuple[str, list[Part[Any]]] | None = None,
) -> None:
    """Make a record the draft's head. Without `what`, the step keeps its name."""
    text, parts = packed or as_json(record)
    for part in _missing(parts):
        _keep(part.digest, part.sealed())
    digests, now = json.dumps([part.digest for part in parts]), time.time()
    database.execute(
        "INSERT INTO steps VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT (draft, number) DO UPDATE"
        " SET made = excluded.made, version = excluded.version, record = excluded.record, parts = excluded.parts",
        (draft, number, what, now if what else 0, VERSION, text, digests),
    )
    label = record.title or (record.data.table.name if record.data.table else "")
    database.execute(
        "UPDATE drafts SET head = ?, label = ?, used = ? WHERE id = ?", (number, label, now, draft)
    )


def _with_history_of(record: Record, other: Record) -> Record:
    """Undoing a fit goes back to the version before, but the fit stays in the history, with its checks."""
    if record.brief is None:
        return record
    versions = {version.id: version for version in (*record.versions, *other.versions)}
    ordered = tuple(sorted(versions.values(), key=lambda version: version.number))
    return replace(record, versions=ordered).with_checks_of(*record.versions)


def _digests(database: sqlite3.Connection, which: str, values: tuple[Any, ...]) -> set[str]:
    query = f"SELECT DISTINCT parts FROM steps WHERE draft IN (SELECT id FROM drafts WHERE {which})"
    return {digest for (parts,) in database.execute(query, values) for digest in json.loads(parts)}


def _remove(database: sqlite3.Connection, which: str, values: tuple[Any, ...]) -> None:
    held = _digests(database, which, values)
    for key in database.execute(f"SELECT visitor, study, name FROM drafts WHERE {which}", values).fetchall():
        quotes.move("/".join(key), None)
    database.execute(f"DELETE FROM steps WHERE draft IN (SELECT id FROM drafts WHERE {which})", values)
    database.execute(f"DELETE FROM drafts WHERE {which}", values)
    _free(database, held)


def _free(database: sqlite3.Connection, held: set[str]) -> None:
    """Remove those of some parts that no step holds any more."""
    # Committed first, so that a crash never leaves a draft without its files.
    database.execute("COMMIT")
    database.execute("BEGIN IMMEDIATE")
    for digest in held - _digests(database, "1", ()) if held else ():
        _path(digest).unlink(missing_ok=True)
