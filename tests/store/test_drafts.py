import os
import subprocess
import sys
import time
from dataclasses import replace

import numpy as np
import pytest

from core import InputError
from core.store import Part, drafts
from core.store.drafts import Draft
from core.store.record import Data, Record, Table

EMPTY = Record("configurator")


@pytest.fixture
def draft():
    return Draft("a" * 32, "configurator", "draft:1")


def titled(title):
    return lambda record: replace(record, title=title)


def with_file(content):
    return lambda record: replace(record, data=Data(Table("rows.csv", Part.of(content))))


def noise(seed, size=40_000):
    return np.random.default_rng(seed).bytes(size)


def parts(home):
    return sorted((home / "drafts" / "parts").iterdir())


def test_changes_are_undone_and_redone_in_order(draft):
    for title in "abc":
        draft.change(f"title {title}", titled(title), EMPTY)
    draft.undo()
    draft.undo()
    state = draft.read()
    assert (state.record.title, state.undo, state.redo) == ("a", "title a", "title b")
    draft.redo()
    draft.change("title d", titled("d"))
    assert (draft.read().record.title, draft.read().redo) == ("d", "")
    for _ in range(5):
        draft.undo()
    assert (draft.read().record, draft.read().undo) == (EMPTY, "")


def test_quick_moves_of_one_control_are_one_step(draft):
    for title in "abc":
        draft.change("the title", titled(title), EMPTY)
    draft.undo()
    assert draft.read().record == EMPTY


def test_a_draft_is_its_visitors_alone(draft, home):
    draft.change("the file", with_file(b"secret"), EMPTY)
    assert replace(draft, visitor="b" * 32).read() is None
    assert drafts.listed("b" * 32, draft.study) == {}
    assert drafts.listed(draft.visitor, draft.study) == {"draft:1": "rows.csv"}
    assert not any(
        draft.visitor.encode() in path.read_bytes() for path in (home / "drafts").glob("*.sqlite3*")
    )
    assert os.name == "nt" or (home / "drafts").stat().st_mode & 0o077 == 0


def test_a_crowd_pushes_nobody_out(draft):
    draft.change("the file", with_file(b"mine"), EMPTY)
    for number in range(80):
        Draft(f"{number:032x}", draft.study, draft.name).change("the file", with_file(b"%d" % number), EMPTY)
    assert draft.read().record.data.table.content.value == b"mine"


def test_discarding_removes_only_the_files_that_nobody_else_holds(draft, home):
    other = replace(draft, visitor="b" * 32)
    other.change("the file", with_file(b"shared"), EMPTY)
    draft.change("the file", with_file(b"shared"), EMPTY)
    draft.change("another file", with_file(b"own"))
    draft.discard()
    assert draft.read() is None
    assert len(parts(home)) == 1
    assert other.read().record.data.table.content.value == b"shared"


def test_past_the_size_limit_undo_steps_go_first_and_then_the_upload_is_refused(draft, monkeypatch):
    monkeypatch.setattr(drafts, "MOST_BYTES_EACH", 100_000)
    for seed in range(4):
        draft.change(f"file {seed}", with_file(noise(seed)), EMPTY)
    with pytest.raises(InputError, match="Discard a draft"):
        replace(draft, name="draft:2").change("the file", with_file(noise(9, 70_000)), EMPTY)
    assert draft.read().record.data.table.content.value == noise(3)


def test_a_draft_goes_once_nobody_has_opened_it_for_thirty_days(draft, home, monkeypatch):
    unopened, start = replace(draft, name="draft:2"), time.time()
    draft.change("the file", with_file(b"opened"), EMPTY)
    unopened.change("the file", with_file(b"unopened"), EMPTY)
    for days in (29, 31):
        monkeypatch.setattr(time, "time", lambda days=days: start + days * 86_400)
        drafts.tidy()
        assert draft.read().record.data.table.content.value == b"opened"
    assert unopened.read() is None
    assert len(parts(home)) == 1


def test_renaming_onto_unsaved_work_keeps_both(draft):
    other = replace(draft, name="saved:x")
    other.change("the title", titled("displaced"), EMPTY)
    draft.change("the title", titled("saved"), EMPTY)
    draft.rename(other.name, "")
    assert other.read().record.title == "saved"
    assert sorted(drafts.listed(draft.visitor, draft.study).values()) == ["displaced", "saved"]


def test_a_restart_finds_the_draft(draft):
    draft.change("the file", with_file(b"rows"), EMPTY)
    code = f"from core.store.drafts import Draft; print({draft!r}.read().record.data.table.content.value)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "b'rows'\n"
