"""Continuous elements, such as a price: the values that one takes, and how one is told when it lies beyond them."""

from dataclasses import replace

import numpy as np
import pandas as pd

from core.tables import Column, Schema
from core.wording import round_step

_MOST_STEPS = 60


def number_column(name: str, values: np.ndarray) -> Column:
    """A continuous element that was surveyed at these values. Its stops are round steps, however few the values."""
    column = Schema.infer(pd.DataFrame({name: values}), {name: "number"}).columns[0]
    step = round_step(max((column.high - column.low) / _MOST_STEPS, 10.0**-column.digits))
    steps = (np.arange(column.low // step, column.high // step + 2) * step).round(column.digits)
    return replace(column, stops=tuple(np.unique(steps.clip(column.low, column.high)).tolist()))


def number_in(lock: object) -> float | None:
    """The value at which a continuous element is locked, which may be written as text. None if it is no number."""
    value = float(pd.to_numeric(str(lock), errors="coerce"))
    return value if abs(value) < 1e12 else None


def beyond_the_survey(schema: Schema, forms: np.ndarray) -> np.ndarray:
    """A text for each encoded form, naming its numbers that lie beyond the surveyed range; '' for most."""
    texts = np.full(len(forms), "", dtype=object)
    for column, values in zip(schema.columns, forms.T, strict=True):
        if not column.levels and (outside := (values < column.low) | (values > column.high)).any():
            texts[outside] += [
                f"{column.name} = {value:,.15g} lies beyond the surveyed {column.low:,.8g} to "
                f"{column.high:,.8g}, where the answer only extends a straight line. "
                for value in values[outside]
            ]
    return texts


def notices_beyond(schema: Schema, values: np.ndarray) -> list[str]:
    """What `beyond_the_survey` says of any row, each text once."""
    return [text.strip() for text in dict.fromkeys(beyond_the_survey(schema, values)) if text]
