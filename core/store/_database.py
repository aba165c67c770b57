"""SQLite files under the user's home folder."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from functools import lru_cache
from pathlib import Path

from core.errors import InputError
from core.paths import home

_WAIT_SECONDS = 60


@contextmanager
def transaction(
    name: str,
    tables: Sequence[str],
    *,
    writing: bool,
    migrations: Sequence[Sequence[str]] = (),
    wal: bool = False,
    durable: bool = True,
) -> Iterator[sqlite3.Connection]:
    """All or nothing. `tables` are the statements that set up version 1, and each migration leads to the next.

    A commit is on disk before it returns. With `wal` that takes one sync instead of three, and readers hold up nobody.
    If it is not `durable` either, it does not wait for the disk: it survives a killed process, but not a power cut.
    """
    path, steps = home() / name, [tables, *migrations]
    if writing:
        path.parent.mkdir(parents=True, exist_ok=True)
    # Reading where nothing was ever stored must not create a file.
    place = path if writing or path.exists() else ":memory:"
    with _connection(place) as database:
        if wal and writing:
            _keep_log_open(path, path.stat().st_ino)
            database.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
        outdated = _version(database) < len(steps)
        database.execute("BEGIN IMMEDIATE" if writing or outdated else "BEGIN")
        # Asked again, because another process may have migrated the file while this one waited.
        version = _version(database)
        if version > len(steps):
            raise InputError(f"{name} was stored by a newer Designwise. Upgrade Designwise to use it.")
        for number, step in enumerate(steps[version:], version + 1):
            for statement in (*step, f"PRAGMA user_version = {number}"):
                database.execute(statement)
        yield database
        database.execute("COMMIT")


@contextmanager
def lock(name: str) -> Iterator[None]:
    """Keep out other threads and processes. It is SQLite's file lock, which is portable and ends with its process."""
    home().mkdir(parents=True, exist_ok=True)
    with _connection(home() / name) as database:
        # Nothing is ever written, so no journal is needed.
        database.execute("PRAGMA journal_mode = OFF")
        database.execute("BEGIN IMMEDIATE")
        yield


@contextmanager
def _connection(place: Path | str) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(place, _WAIT_SECONDS, isolation_level=None)) as database:
            yield database
    except sqlite3.Error as error:
        raise OSError(f"{Path(place).name} in DESIGNWISE_HOME cannot be used: {error}.") from error


def _version(database: sqlite3.Connection) -> int:
    return database.execute("PRAGMA user_version").fetchone()[0]


@lru_cache(maxsize=4)
def _keep_log_open(path: Path, inode: int) -> sqlite3.Connection:
    """An idle connection. Without one, SQLite would sync and remove the log after every transaction."""
    database = sqlite3.connect(path, _WAIT_SECONDS, isolation_level=None, check_same_thread=False)
    # Two that change the journal at once do not wait for each other: one fails.
    with lock("journal.lock"):
        database.execute("PRAGMA journal_mode = WAL")
    _version(database)
    return database
