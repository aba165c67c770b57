"""Whatever a user sets is still there after any run of edits, refits, updates, saves, links and restarts."""

import gc
import io
from dataclasses import replace
from importlib import import_module

import numpy as np
import pandas as pd
import pytest

from core import records, studies
from core.records import links
from core.store import library, record_bytes
from core.store.drafts import Draft
from core.store.record import Record
from core.tables import read_cells, to_csv
from tests.helpers import fitted


def cells(table):
    return read_cells(io.BytesIO(to_csv(table))).table


class User:
    """Works on a draft, and remembers on the side what must be in it."""

    def __init__(self, key, seed):
        self.random, self.study = np.random.default_rng(seed), import_module(f"tests.{key}.edits")
        self.draft, first = Draft("a" * 32, key, "draft:1"), fitted(key, self.study.rows(0))
        self.draft.change("the fit", lambda _: first, Record(key))
        self.first, self.brief, self.title, self.options = first, first.brief, "", first.data.options
        self.rows, self.files, self.versions = len(self.study.rows(0)), 1, 1

    @property
    def opened(self):
        return records.open_record(self.draft.read().record)

    def edit(self):
        self.brief = self.study.edit(self.random, self.brief, self.opened.fitted)
        self.draft.change(f"edit {self.random.random()}", lambda record: replace(record, brief=self.brief))

    def name(self):
        self.title = f"Title {self.random.integers(1000)}"
        self.draft.change(self.title, lambda record: replace(record, title=self.title))

    def regret(self):
        brief = self.brief
        self.edit()
        if self.brief != brief:
            self.draft.undo()
        self.brief = brief

    def _adopt(self, version):
        self.edit()  # The user goes on while the fit runs.
        self.draft.change(version.id, lambda record: records.adopt(record, version))
        self.versions += 1

    def refit(self):
        options = self.study.OPTIONS[self.random.integers(len(self.study.OPTIONS))]
        self.options = self.options | options
        self._adopt(records.refit(self.opened, "Refitted", options))

    def update(self):
        new = self.study.rows(self.files)
        self.rows, self.files = self.rows + len(new), self.files + 1
        self._adopt(records.update(self.opened, cells(new), "more.csv"))

    def save(self):
        library.add("mine", record_bytes(self.draft.read().record), replace=True)
        self.draft.discard()
        self.draft.change("", lambda _: records.load_record(library.locate("mine")), Record(self.draft.study))

    def send_link(self):
        opened = self.opened
        link = links.parameters(self.brief, self.first.brief)
        assert links.brief_in(link, self.first.brief, opened.model.schema_) == (self.brief, [])

    def restart(self):
        before = self.answers()
        self.first = replace(self.first, versions=(), data=None)
        records.forget_saved()
        gc.collect()
        pd.testing.assert_frame_equal(self.answers(), before, check_exact=True)

    def answers(self):
        return studies.score(self.opened.model, cells(self.study.rows(99).head(5)))

    def check(self):
        opened = self.opened
        record, task = opened.record, records.task_of(opened)
        assert (record.brief, opened.dropped, record.title) == (self.brief, (), self.title)
        assert (task.options, len(task.table), len(record.versions)) == (
            self.options,
            self.rows,
            self.versions,
        )
        assert opened.highlight().title


@pytest.mark.parametrize("key", studies.KEYS)
def test_nothing_that_the_user_set_is_lost(key):
    user = User(key, seed=studies.KEYS.index(key))
    roles = records.task_of(user.opened).roles
    steps = ["edit"] * 12 + ["name", "regret", "refit", "save", "send_link", "restart"] * 2 + ["update"]
    for step in user.random.permutation(steps):
        getattr(user, step)()
        user.check()
    assert records.task_of(user.opened).roles == roles
