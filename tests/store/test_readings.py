import subprocess
import sys
import time
from pathlib import Path

import pytest

from core.store import library, readings
from core.tables import to_csv

STREAM = """
import time
from core.store import library
stored = 0
try:
    while True:
        stored += library.add_readings("old", [{"a": stored}])
        time.sleep(0.001)
except library.NoSuchModelError:
    print(stored)
"""


def test_only_a_key_makes_a_request_a_retry():
    assert [readings.add("m", [{"a": 1}], key) for key in (None, None, "k", "k")] == [True, True, True, False]
    assert readings.count("m") == 3


def test_readings_after_an_id_are_listed_across_a_rename():
    library.add("m", b"")
    readings.add("m", [{"a": 1}, {"a": 2}])
    seen = readings.listed("m")[-1].id
    readings.add("other", [{"a": 0}])
    library.rename("m", "n")
    readings.add("n", [{"a": 3}, {"a": 4}])
    assert [reading.cells["a"] for reading in readings.listed("n", after=seen)] == [3, 4]
    assert [reading.cells["a"] for reading in readings.listed("n", last=3)] == [2, 3, 4]


def test_a_column_named_received_and_the_arrival_time_are_both_kept():
    readings.add("m", [{"a": 1}, {"Received": "yes", "Received (server)": 2}])
    table = readings.table("m")
    assert table.iloc[:, 0].tolist() == [reading.received for reading in readings.listed("m")]
    assert table.loc[1, ["Received", "Received (server)"]].tolist() == ["yes", 2]


def test_half_a_surrogate_pair_in_the_store_does_not_break_the_download():
    readings.add("m", [{"a\ud800": "b\udfff", "whole": "🙂\\ud800"}])
    assert readings.listed("m")[0].cells == {"a\ufffd": "b\ufffd", "whole": "🙂\\ud800"}
    assert "b\ufffd".encode() in to_csv(readings.table("m"))


@pytest.mark.parametrize("new_name", ["new", None])
def test_readings_from_another_process_follow_a_rename_or_delete(new_name):
    library.add("old", b"")
    root = Path(__file__).parents[2]
    with subprocess.Popen([sys.executable, "-c", STREAM], cwd=root, stdout=subprocess.PIPE) as stream:
        try:
            while readings.count("old") < 5 and stream.poll() is None:
                time.sleep(0.01)
            if new_name:
                library.rename("old", new_name)
            else:
                library.delete("old")
            acknowledged = int(stream.communicate(timeout=60)[0])
        finally:
            stream.kill()
    assert (readings.count("old"), readings.count("new")) == (0, acknowledged if new_name else 0)


def test_a_rename_whose_readings_cannot_move_changes_nothing(home):
    library.add("old", b"")
    (home / "readings.sqlite3").write_bytes(b"not a database" * 100)
    with pytest.raises(OSError, match="readings"):
        library.rename("old", "new")
    assert [entry.name for entry in library.entries()] == ["old"]


@pytest.mark.parametrize(
    "name", ["मॉडल", "Renault S.A.", "แบบจำลอง", "مدل\u200cها", "Smith & O'Neil, 50% #2"]
)
def test_names_in_any_script_are_saved_and_listed(name):
    library.add(name, b"")
    library.add_readings(name, [{"a": 1}])
    assert ([entry.name for entry in library.entries()], readings.count(name)) == ([name], 1)
