"""Makes one kind of write again and again, and prints the number of each that has returned."""

import itertools
import sys
from dataclasses import replace

import numpy as np

from core import records
from core.paths import home
from core.store import Part, library, record_bytes
from core.store.drafts import Draft
from core.store.record import Table
from core.study import Validation

DRAFT = Draft("a" * 32, "kansei", "draft:1")


def content(number):
    return np.random.default_rng(number).bytes(200_000)


def edit(record, number):
    files = {"batch": Table("batch.csv", Part.of(content(number)))}
    DRAFT.change(f"step {number}", lambda old: replace(old, title=str(number), files=files), record)


def save(record, number):
    library.add("model", record_bytes(replace(record, title=str(number))), replace=True)


def write_file(record, number):
    records.save_record(replace(record, title=str(number)), home() / "models" / "model.dwm")


def score(record, number):
    version = record.version.checked("validation", Validation(str(number), {}))
    library.amend("model", lambda old: replace(old, title=str(number), versions=(version,)))


def post(record, number):
    library.add_readings("model", [{"request": number}] * 50)


def shuffle(record, number):
    library.rename("model", "other")
    library.delete("other")
    library.rename(library.restore(library.earlier()[0]), "model")


if __name__ == "__main__":
    write, start = globals()[sys.argv[1]], records.load_record(library.locate("model"))
    for count in itertools.count(1):
        write(start, count)
        print(count, flush=True)
