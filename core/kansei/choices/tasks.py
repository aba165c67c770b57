"""A choice survey as numbers: who saw which alternatives, and which one they chose."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from core.store import stored
from core.tables import Schema


@stored("kansei.choices")
@dataclass(frozen=True)
class Choices:
    """A task's alternatives follow each other, and so do a respondent's tasks."""

    schema: Schema
    """The elements. Each has levels, or is a number."""
    products: np.ndarray
    """(alternatives, elements), encoded. A row that is all NaN is 'none of these'."""
    sizes: np.ndarray
    """(tasks,): how many alternatives each has."""
    chosen: np.ndarray
    """(tasks,): the chosen alternative's position within its task."""
    respondent: np.ndarray
    """(tasks,), from 0 up."""
    keys: np.ndarray
    """(respondents,): a digest of what the table calls each, by which their later tasks are recognised. 0 if none."""
    columns: dict[str, str]
    """The headings of the 'respondent', 'task' and 'chosen' columns. Without the first, all rows are one person's."""

    @property
    def respondents(self) -> int:
        return len(self.keys)

    @property
    def starts(self) -> np.ndarray:
        """(tasks,): the row of each task's first alternative."""
        return np.cumsum(self.sizes) - self.sizes

    @property
    def chosen_rows(self) -> np.ndarray:
        return self.starts + self.chosen

    @property
    def offers_none(self) -> bool:
        return bool(is_none(self.products).any())

    def planned_products(self) -> np.ndarray:
        """The alternatives of each task once, however many people got that task and in whatever order."""
        rows = pd.util.hash_pandas_object(pd.DataFrame(self.products), index=False).to_numpy()
        is_first = ~pd.Series(np.add.reduceat(rows, self.starts)).duplicated().to_numpy()
        return self.products[np.repeat(is_first, self.sizes)]

    def anonymous(self) -> "Choices":
        """A copy with nothing by which a respondent could be recognised."""
        return replace(self, keys=np.zeros_like(self.keys))

    def take(self, tasks: np.ndarray) -> "Choices":
        """Some of the tasks, by position or by a mask. Respondents who have none left are dropped."""
        kept = np.zeros(len(self.sizes), dtype=bool)
        kept[tasks] = True
        people, respondent = np.unique(self.respondent[kept], return_inverse=True)
        return replace(
            self,
            products=self.products[np.repeat(kept, self.sizes)],
            sizes=self.sizes[kept],
            chosen=self.chosen[kept],
            respondent=respondent,
            keys=self.keys[people],
        )


def is_none(products: np.ndarray) -> np.ndarray:
    """Which encoded rows stand for 'none of these'."""
    return np.asarray(np.isnan(products).all(axis=-1))
