"""After kill -9 in the middle of a write, whatever was acknowledged is there, whole."""

import subprocess
import sys
import time
from dataclasses import replace

import numpy as np
import pytest

from core import records, samples
from core.store import library, readings, record_bytes
from tests.store import writer

pytestmark = pytest.mark.parametrize("seed", range(2))


@pytest.fixture(autouse=True)
def saved(home):
    library.add("model", record_bytes(replace(samples.sample("kansei").record, title="0")))


def killed(kind, seed):
    """The number of the last write that returned."""
    with subprocess.Popen([sys.executable, "-m", writer.__name__, kind], stdout=subprocess.PIPE) as process:
        done = [process.stdout.readline() for _ in range(3)]
        time.sleep(np.random.default_rng(seed).uniform(0, 0.05))
        process.kill()
        return int([*done, *process.stdout.readlines()][-1])


def test_a_draft(seed):
    last = killed("edit", seed)
    record = writer.DRAFT.read().record
    assert int(record.title) in (last, last + 1)
    assert record.files["batch"].content.value == writer.content(int(record.title))
    writer.DRAFT.undo()
    assert int(writer.DRAFT.read().record.title) == int(record.title) - 1


@pytest.mark.parametrize("kind", ["save", "write_file", "score"])
def test_a_model_file(kind, seed):
    last = killed(kind, seed)
    for path in [*(model.path for model in library.earlier()), library.locate("model")]:
        with path.open("rb") as file:
            record = records.imported(file)
    assert int(record.title) in (last, last + 1)
    assert [entry.name for entry in library.entries()] == ["model"]


def test_readings(seed):
    last = killed("post", seed)
    assert readings.count("model") in (50 * last, 50 * (last + 1))


def test_renaming_deleting_and_restoring_never_part_a_model_from_its_readings(seed):
    library.add_readings("model", [{"a": 1}])
    killed("shuffle", seed)
    places = [entry.name for entry in library.entries()] + [model.readings for model in library.earlier()]
    assert sum(map(readings.count, places)) == 1
