"""Measured rows that machines send for a saved model, in one SQLite database."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from core.errors import InputError
from core.store._database import transaction

RECEIVED = "Received"
CHOSEN = "Chosen for review"
"""A reading with 'yes' in this column was picked out for a person to look at, so it is not typical of the line."""
_TABLES = (
    "CREATE TABLE requests (model TEXT, key TEXT, digest TEXT NOT NULL, PRIMARY KEY (model, key))",
    "CREATE TABLE readings (id INTEGER PRIMARY KEY, model TEXT NOT NULL, received TEXT NOT NULL, cells TEXT NOT NULL)",
    "CREATE INDEX readings_by_model ON readings (model, id)",
)


class KeyReusedError(InputError):
    """A request's key was used before, for other rows."""


@dataclass(slots=True)
class Reading:
    """A row as it was sent. A model's later readings have higher ids, and a rename keeps them."""

    id: int
    received: str
    """The time of arrival in UTC, such as '2026-03-01 08:15:00+00:00'."""
    cells: dict[str, Any]


_transaction = partial(transaction, "readings.sqlite3", _TABLES)


def add(model: str, rows: list[dict[str, Any]], key: str | None = None) -> bool:
    """Store rows, all or none. False means that the request with this key is already stored.

    Use `library.add_readings` where the model may be renamed or deleted meanwhile.
    """
    now = datetime.now(UTC).isoformat(sep=" ", timespec="seconds")
    values = [(model, now, json.dumps(row)) for row in rows]
    with _transaction(writing=True) as database:
        if key:
            digest = hashlib.sha256(json.dumps(rows, sort_keys=True).encode()).hexdigest()
            query = "SELECT digest FROM requests WHERE model = ? AND key = ?"
            earlier = database.execute(query, (model, key)).fetchone()
            if earlier == (digest,):
                return False
            if earlier:
                raise KeyReusedError(
                    "This Idempotency-Key was used before, for other rows. Give each request its own."
                )
            database.execute("INSERT INTO requests VALUES (?, ?, ?)", (model, key, digest))
        database.executemany("INSERT INTO readings VALUES (NULL, ?, ?, ?)", values)
    return True


def amend(model: str, withdrawn: Iterable[dict[str, Any]], rows: Iterable[dict[str, Any]]) -> None:
    """Among `CHOSEN` readings, delete those with exactly the `withdrawn` cells, and store the `rows` that are new."""
    now = datetime.now(UTC).isoformat(sep=" ", timespec="seconds")
    with _transaction(writing=True) as database:
        query = "SELECT cells, id FROM readings WHERE model = ? AND instr(cells, ?)"
        kept = dict(database.execute(query, (model, CHOSEN)).fetchall())
        gone = [(kept.pop(text),) for text in map(json.dumps, withdrawn) if text in kept]
        # Added first, so that a correction gets a later id than the reading that it replaces.
        added = [(model, now, text) for text in map(json.dumps, rows) if text not in kept]
        database.executemany("INSERT INTO readings VALUES (NULL, ?, ?, ?)", added)
        database.executemany("DELETE FROM readings WHERE id = ?", gone)


def chosen_in(rows: pd.DataFrame) -> np.ndarray:
    """Marks the rows that say that they were chosen for review."""
    if CHOSEN not in rows:
        return np.zeros(len(rows), dtype=bool)
    return rows[CHOSEN].astype("str").str.strip().str.casefold().isin(["yes", "true", "1", "1.0"]).to_numpy()


def count(model: str) -> int:
    """How many rows a model has been sent."""
    with _transaction(writing=False) as database:
        return database.execute("SELECT count(*) FROM readings WHERE model = ?", (model,)).fetchone()[0]


def listed(model: str, *, after: int = 0, last: int = -1) -> list[Reading]:
    """A model's readings with an id above `after`, or the `last` of those, oldest first."""
    with _transaction(writing=False) as database:
        query = "SELECT id, received, cells FROM readings WHERE model = ? AND id > ? ORDER BY id DESC LIMIT ?"
        found = database.execute(query, (model, after, last)).fetchall()
    return [Reading(number, received, _cells(text)) for number, received, text in reversed(found)]


def _cells(text: str) -> dict[str, Any]:
    if "\\ud" in text:
        # A stored row may hold half a surrogate pair, which no file can. It becomes the replacement character.
        text = json.dumps(json.loads(text), ensure_ascii=False)
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return json.loads(text)


def table(model: str) -> pd.DataFrame:
    """A model's rows, oldest first: the time of arrival, under a name that no row uses, then the cells as sent."""
    found = listed(model)
    cells = pd.DataFrame([reading.cells for reading in found], dtype=object)
    name, taken = RECEIVED, {column.strip().casefold() for column in cells.columns}
    while name.casefold() in taken:
        name += " (server)"
    cells.insert(0, name, [reading.received for reading in found])
    return cells


def move(model: str, new_name: str | None) -> None:
    """Keep a model's rows under its new name, or with None delete them."""
    if count(model):
        with _transaction(writing=True) as database:
            if new_name is None:
                database.execute("DELETE FROM readings WHERE model = ?", (model,))
            else:
                database.execute("UPDATE readings SET model = ? WHERE model = ?", (new_name, model))
                database.execute("UPDATE OR IGNORE requests SET model = ? WHERE model = ?", (new_name, model))
            database.execute("DELETE FROM requests WHERE model = ?", (model,))
