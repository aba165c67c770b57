"""Conflicts that customers chose to keep. To the manufacturer they are wishes that the range does not meet."""

import hashlib
from collections.abc import Sequence
from datetime import date
from functools import partial

import pandas as pd

from core.network.model import ProductNetwork
from core.store import transaction

Kept = tuple[str, str, str]
"""Two answers, each as 'question: answer', and the component on which they differ."""
_TABLES = ("CREATE TABLE kept (form, answer, other_answer, component)",)
_MIGRATIONS = [("CREATE TABLE counted (key PRIMARY KEY)",)]
_transaction = partial(transaction, "conflicts.sqlite", _TABLES, migrations=_MIGRATIONS)


def form_of(network: ProductNetwork) -> str:
    """A key for a set of questions, so that a tally outlives renaming, editing and updating the model."""
    return hashlib.sha256(repr(sorted(network.states)).encode()).hexdigest()[:16]


def record(form: str, kept: Kept, customer: str) -> None:
    """Count a conflict, once a day for each customer."""
    key = hashlib.sha256(repr((form, kept[:2], customer, date.today())).encode()).hexdigest()
    with _transaction(writing=True) as connection:
        if connection.execute("INSERT OR IGNORE INTO counted VALUES (?)", (key,)).rowcount:
            connection.execute("INSERT INTO kept VALUES (?, ?, ?, ?)", (form, *kept))


def recorded(form: str) -> list[Kept]:
    with _transaction(writing=False) as connection:
        return connection.execute(
            "SELECT answer, other_answer, component FROM kept WHERE form = ?", (form,)
        ).fetchall()


def summary(kept: Sequence[Kept]) -> pd.DataFrame:
    """Each conflict with the times that it was kept, commonest first."""
    table = pd.DataFrame(kept, columns=["Answer", "Other answer", "Component"])
    return table.value_counts().rename("Times kept").reset_index()
