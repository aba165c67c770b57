"""Run the fits of many splits, or the pieces of a batch, here or on a Dask cluster."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

import numpy as np
from joblib import Parallel, delayed, parallel_config

from core import cluster
from core.study import Progress
from core.validation._splitter import Split

Name = TypeVar("Name")
Result = TypeVar("Result")


def each_split(work: Sequence[Any], progress: Progress, step: str) -> list[Any]:
    """The results of `joblib.delayed` calls, in order."""
    results = []
    progress(0, step)
    with cluster.backend() as settings:
        with parallel_config(**settings):
            finished = Parallel(return_as="generator")(work)
        for result in finished:
            results.append(result)
            progress(len(results) / len(work), step)
    return results


def compare_methods(
    methods: Mapping[Name, Callable[[np.ndarray, np.ndarray], Result]],
    splits: Sequence[Split] | Mapping[Name, Sequence[Split]],
    progress: Progress,
    step: str,
) -> dict[Name, list[Result]]:
    """`method(train, test)` for each method and split. Methods share the splits, unless each is given its own.

    A cluster must be able to pickle a method: make it a `functools.partial` of a module's function.
    """
    own = splits if isinstance(splits, Mapping) else dict.fromkeys(methods, splits)
    work = [delayed(method)(*split) for name, method in methods.items() for split in own[name]]
    results = iter(each_split(work, progress, step))
    return {name: [next(results) for _ in own[name]] for name in methods}


def cross_validate(
    method: Callable[[np.ndarray, np.ndarray], Result], splits: Sequence[Split], progress: Progress, step: str
) -> list[Result]:
    """`compare_methods` for one method, or for one function that fits several because they share work."""
    return compare_methods({"": method}, splits, progress, step)[""]
