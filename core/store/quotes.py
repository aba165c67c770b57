"""Issued quotes, in one SQLite database. Each model has a book of them, and all books share one series of numbers."""

import hashlib
import json
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial
from typing import Any

from pydantic import TypeAdapter

from core.errors import InputError
from core.quotes import Quote, quote_name
from core.store._database import transaction
from core.store._packing import pack, unpack
from core.store.migrations import VERSION

_TABLES = (
    # AUTOINCREMENT never gives a number again, even after its quote has been removed.
    "CREATE TABLE quotes (number INTEGER PRIMARY KEY AUTOINCREMENT, book TEXT NOT NULL, study TEXT NOT NULL,"
    " quote TEXT NOT NULL, logo TEXT, version INTEGER NOT NULL, sale TEXT NOT NULL, won TEXT)",
    "CREATE INDEX quotes_by_book ON quotes (book, study, number)",
    "CREATE TABLE logos (digest TEXT PRIMARY KEY, png BLOB NOT NULL)",
)
_QUOTE = TypeAdapter(Quote)
_transaction = partial(transaction, "quotes.sqlite3", _TABLES)


@dataclass(frozen=True)
class Issued:
    """A quote as it is kept."""

    quote: Quote
    sale: dict[str, Any]
    """The fields of the brief that were this customer's, by which the quote is reopened."""
    won: str | None
    """When it was marked as won, in UTC."""


@dataclass(frozen=True)
class Book:
    """The quotes of one model. `name` is a saved model's, or a draft's `book`."""

    name: str
    study: str

    def issue(self, quote: Quote, sale: dict[str, Any], logo: bytes | None = None) -> int:
        """Keep a quote under the next number, and return that."""
        quote.check()
        digest = hashlib.sha256(logo).hexdigest() if logo else None
        values = _QUOTE.dump_json(quote).decode(), digest, VERSION, json.dumps(pack(sale, []))
        with _transaction(writing=True) as database:
            if logo:
                database.execute("INSERT OR IGNORE INTO logos VALUES (?, ?)", (digest, logo))
            query = "INSERT INTO quotes VALUES (NULL, ?, ?, ?, ?, ?, ?, NULL)"
            return database.execute(query, (self.name, self.study, *values)).lastrowid or 0

    def _select(self, which: str, *values: object) -> list[Issued]:
        with _transaction(writing=False) as database:
            query = (
                f"SELECT number, quote, version, sale, won FROM quotes WHERE book = ? AND study = ? {which}"
            )
            found = database.execute(query, (self.name, self.study, *values)).fetchall()
        return [
            Issued(
                replace(_QUOTE.validate_json(quote), number=number),
                unpack(json.loads(sale), {}.__getitem__, version),
                won,
            )
            for number, quote, version, sale, won in found
        ]

    def latest(self, most: int = -1, customer: str = "") -> list[Issued]:
        """The newest first. With `customer`, those whose number or customer's name holds that text."""
        which = "AND instr(lower(printf('Q-%05d ', number) || json_extract(quote, '$.customer')), lower(?))"
        return self._select(f"{which} ORDER BY number DESC LIMIT ?", customer, most)

    def find(self, number: int) -> Issued | None:
        """The quote with this number, if it is in this book."""
        return next(iter(self._select("AND number = ?", number)), None)

    def won(self) -> list[Issued]:
        """Those that were won, in the order of winning."""
        return self._select("AND won IS NOT NULL ORDER BY won, number")

    def logo(self, number: int) -> bytes | None:
        """The logo that a quote was issued with."""
        with _transaction(writing=False) as database:
            query = "SELECT png FROM logos JOIN quotes ON digest = logo WHERE book = ? AND number = ?"
            return (database.execute(query, (self.name, number)).fetchone() or [None])[0]

    def mark(self, number: int, won: bool) -> None:
        """Mark a quote as won, or take that back."""
        now = datetime.now(UTC).isoformat(sep=" ", timespec="seconds") if won else None
        with _transaction(writing=True) as database:
            query = "UPDATE quotes SET won = ? WHERE book = ? AND number = ?"
            if not database.execute(query, (now, self.name, number)).rowcount:
                raise InputError(f"This model has no quote {quote_name(number)}. Load the page again.")


def move(book: str, new_name: str | None) -> None:
    """Keep a book's quotes under its new name, or with None delete them."""
    with _transaction(writing=False) as database:
        if not database.execute("SELECT 1 FROM quotes WHERE book = ?", (book,)).fetchone():
            return
    with _transaction(writing=True) as database:
        if new_name is None:
            database.execute("DELETE FROM quotes WHERE book = ?", (book,))
            database.execute("DELETE FROM logos WHERE NOT EXISTS (SELECT 1 FROM quotes WHERE logo = digest)")
        else:
            database.execute("UPDATE quotes SET book = ? WHERE book = ?", (new_name, book))
