"""What the model would say if one requirement of a customer were different, fast enough to follow a drag."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.configurator.model import MOST_COMPLETIONS, Configurator, completions_for

# Multiplications, or their like, that take a few milliseconds.
_BUDGET = 60_000_000
_PER_KERNEL_VALUE, _PER_ROW = 20, 5_000


@dataclass(frozen=True)
class WhatIf:
    """Probabilities for variations of one customer, about `rows` of them at a time.

    The model completes each row from up to 96 similar orders. Where that would take too long, every variation is
    completed from the same few orders, which span the customer's own probabilities of class `scheme`.
    """

    model: Configurator
    customer: np.ndarray
    scheme: int
    rows: int

    def _affordable(self, columns: int) -> int:
        """How many completions of every row fit in the budget, if they differ in this many columns."""
        svm = self.model.svm_.classifier.svm
        each = len(svm.vectors) * (columns + len(self.model.classes_) + _PER_KERNEL_VALUE) + _PER_ROW
        return _BUDGET // (each * self.rows)

    @cached_property
    def is_exact(self) -> bool:
        count = int(completions_for(np.isnan(self.customer).mean()))
        return count == 1 or count <= self._affordable(self.model.svm_.classifier.svm.vectors.shape[1])

    @cached_property
    def _completed(self) -> np.ndarray:
        model, count = self.model, np.clip(self._affordable(0), 3, 8)
        (completed,), (weights,) = model.orders_.completions(
            model.one_hot(self.customer[None]), MOST_COMPLETIONS
        )
        order = np.argsort(model.complete_probabilities(completed)[:, self.scheme])
        return completed[order[np.searchsorted(weights[order].cumsum(), (np.arange(count) + 0.5) / count)]]

    def probabilities(self, rows: np.ndarray) -> np.ndarray:
        if self.is_exact:
            return self.model.probabilities(rows)
        X = self.model.one_hot(rows)
        # One completion at a time, so that the rows share nearly all their cells and the kernel skips those.
        each = [self.model.complete_probabilities(np.where(np.isnan(X), one, X)) for one in self._completed]
        return np.mean(each, axis=0)
