from concurrent.futures import ThreadPoolExecutor

import pytest

from core import InputError
from core.store import transaction

TABLES = ("CREATE TABLE notes (text)",)
LATER = (("ALTER TABLE notes ADD COLUMN author DEFAULT 'nobody'",),)


def test_an_old_file_is_migrated_once_and_then_refused_by_old_code():
    with transaction("notes", TABLES, writing=True) as database:
        database.execute("INSERT INTO notes VALUES ('a')")
    for _ in range(2):
        with transaction("notes", TABLES, writing=False, migrations=LATER) as database:
            assert database.execute("SELECT * FROM notes").fetchall() == [("a", "nobody")]
    with pytest.raises(InputError, match="newer Designwise"), transaction("notes", TABLES, writing=False):
        pass


def test_a_failed_migration_changes_nothing():
    with transaction("notes", TABLES, writing=True) as database:
        database.execute("INSERT INTO notes VALUES ('a')")
    broken = [*LATER, ["nonsense"]]
    with pytest.raises(OSError, match="notes"), transaction("notes", TABLES, writing=True, migrations=broken):
        pass
    with transaction("notes", TABLES, writing=False) as database:
        assert database.execute("SELECT * FROM notes").fetchall() == [("a",)]


@pytest.mark.parametrize("wal", [False, True])
def test_reading_creates_nothing_and_many_writers_can_start_at_once(home, wal):
    def run(statement, writing):
        with transaction("notes", TABLES, writing=writing, migrations=LATER, wal=wal) as database:
            return database.execute(statement).fetchall()

    assert run("SELECT author FROM notes", False) == []
    assert not home.exists()
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(run, ["INSERT INTO notes VALUES ('a', 'b')"] * 16, [True] * 16))
    assert run("SELECT count(*) FROM notes", False) == [(16,)]
    assert (home / "notes-wal").exists() == wal
