import io
import json
import zipfile
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

from core import InputError, load_model, save_model
from core.samples import sample_model
from core.store import library, readings, write_atomically
from core.store._packing import pack, unpack
from tests.helpers import model_bytes


@pytest.fixture
def data():
    return model_bytes(sample_model("configurator"))


def rewritten(data, member, change):
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as source, zipfile.ZipFile(file, "w") as target:
        for name in source.namelist():
            target.writestr(name, change(source.read(name)) if name == member else source.read(name))
    return file


def round_trip(value):
    arrays = []
    return unpack(json.loads(json.dumps(pack(value, arrays), allow_nan=False)), arrays.__getitem__)


def test_values_survive_packing():
    nested = {("a", 1): [1, 2.5, None, True, "漢\x00"], 2: (float("inf"), {"float": "x"})}
    assert round_trip(nested) == nested
    frame = pd.DataFrame(
        {"a": ["x", None], "b": [1.5, np.nan], "c": [1, 2]}, pd.MultiIndex.from_tuples([("p", 1), ("q", 2)])
    )
    pd.testing.assert_frame_equal(round_trip(frame), frame)
    with pytest.raises(TypeError, match="cannot go into a model file"):
        round_trip(object())


@pytest.mark.parametrize("seed", range(40))
def test_a_damaged_file_is_refused_or_unharmed(data, seed):
    random, damaged = np.random.default_rng(seed), bytearray(data)
    at = int(random.integers(len(data)))
    if seed % 4:
        damaged[at] ^= 1 << int(random.integers(8))
    else:
        del damaged[at:]
    try:
        model = load_model(io.BytesIO(damaged))
    except InputError as error:
        assert "damaged" in str(error)
    else:
        intact = sample_model("configurator")
        np.testing.assert_array_equal(
            model.probabilities(intact.values_), intact.probabilities(intact.values_)
        )


def test_a_newer_file_asks_for_an_upgrade(data):
    with pytest.raises(InputError, match="newer Designwise"):
        load_model(rewritten(data, "header.json", lambda text: text.replace(b'"version": ', b'"version": 1')))


def test_only_registered_classes_are_built(data):
    with pytest.raises(InputError, match="damaged"):
        load_model(rewritten(data, "record.json", lambda text: text.replace(b"record.data", b"pathlib.Path")))


def test_a_failed_write_leaves_the_old_file(tmp_path):
    (tmp_path / "m.dwm").write_bytes(b"old")
    with pytest.raises(KeyboardInterrupt), write_atomically(tmp_path / "m.dwm") as file:
        file.write(b"half")
        raise KeyboardInterrupt
    with pytest.raises(InputError, match="not a fitted"):
        save_model(object(), tmp_path / "m.dwm")
    assert [(path.name, path.read_bytes()) for path in tmp_path.iterdir()] == [("m.dwm", b"old")]


def test_of_many_writers_one_gets_the_name_and_the_file_is_whole():
    def write(number):
        try:
            library.add("shared", bytes([number]) * 100_000)
        except library.NameTakenError:
            return None
        return number

    with ThreadPoolExecutor(8) as pool:
        (winner,) = [number for number in pool.map(write, range(8)) if number is not None]
    assert library.locate("shared").read_bytes() == bytes([winner]) * 100_000


@pytest.mark.parametrize("name", ["../out", "a/b", "a\\b", ".hidden", "", "a\n", "CON", "x" * 61, "/tmp/x"])
def test_a_name_cannot_leave_the_library(name):
    with pytest.raises(InputError, match="name"):
        library.add(name, b"")


def test_readings_follow_a_rename_and_go_with_a_delete(data):
    library.add("Línea 2", data)
    library.add("other", b"not a model")
    readings.add("Línea 2", [{"a": 1}], "first")
    with pytest.raises(library.NameTakenError):
        library.rename("Línea 2", "other")
    library.rename("Línea 2", "Line 2")
    assert [(entry.name, bool(entry.problem)) for entry in library.entries()] == [
        ("Line 2", False),
        ("other", True),
    ]
    assert not readings.add("Line 2", [{"a": 1}], "first")
    assert readings.table("Line 2")["a"].tolist() == [1]
    library.delete("Line 2")
    assert readings.count("Line 2") == 0
