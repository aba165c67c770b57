"""What the tests of the survey reader share."""

import io

import numpy as np

from core.kansei import STUDY
from core.study import Task
from core.tables import Schema, read_table


def uploaded(table, products=None, roles=None, **options):
    """The model that an upload of the table gives with the suggested roles."""
    text = table if isinstance(table, str) else table.to_csv(index=False)
    read = read_table(io.BytesIO(text.encode()))
    extras = {} if products is None else {"products": products}
    return STUDY.fit(Task(read, STUDY.suggest_roles(read, Schema.infer(read), roles or {}), options, extras))


def same_numbers(model, expected):
    columns = ["estimate", "low", "high"]
    np.testing.assert_allclose(model.part_worths_[columns], expected.part_worths_[columns], atol=1e-9)
    assert model.survey_.scales == expected.survey_.scales
