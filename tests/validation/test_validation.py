import numpy as np
import pandas as pd
import pytest
from statsmodels.api import OLS
from statsmodels.stats.proportion import proportion_confint
from threadpoolctl import threadpool_info, threadpool_limits

from core import InputError
from core.study import silent
from core.tables import Schema
from core.validation import (
    Splitter,
    class_scores,
    clustered_error,
    compare_methods,
    one_blas_thread,
    share_interval,
    suggest_grouping,
)

random = np.random.default_rng(0)


def test_duplicates_and_groups_never_straddle_a_split():
    original = random.integers(0, 150, 200)
    inputs, groups = (
        random.normal(size=(150, 3))[original],
        np.where(np.arange(200) < 60, np.arange(200) // 4, np.nan),
    )
    splits = Splitter.of(inputs, groups).splits(5, repeats=2)
    assert np.bincount(np.concatenate([test for _, test in splits])).tolist() == [2] * 200
    for train, test in splits:
        assert not set(original[train]) & set(original[test])
        assert not set(groups[train]) & set(groups[test])


def test_equal_rows_of_an_all_discrete_table_may_part():
    assert len(np.unique(Splitter.of(random.integers(0, 2, (100, 2)).astype(float)).units)) == 100


def test_classes_are_spread_evenly():
    classes = np.repeat([0, 1, 2], [50, 20, 5])
    folds = Splitter.of(random.normal(size=(75, 2))).folds(5, classes)
    assert (pd.crosstab(folds, classes).to_numpy() == [10, 4, 1]).all()


def test_splits_by_time_test_only_on_the_future():
    times = random.permutation(100)
    splits = Splitter.of(random.normal(size=(100, 2)), times=times).splits(5)
    assert len(splits) == 5
    assert all(times[train].max() < times[test].min() for train, test in splits)


def test_one_group_cannot_be_split():
    with pytest.raises(InputError, match="one group"):
        Splitter.of(random.normal(size=(9, 2)), np.ones(9)).splits()


def test_variants_of_one_product_suggest_grouping():
    mixes = pd.DataFrame(random.normal(size=(20, 3)).repeat(4, axis=0), columns=list("abc")).assign(
        age=np.tile([1, 7, 28, 90], 20)
    )
    assert "'age'" in suggest_grouping(mixes.to_numpy(), Schema.infer(mixes))[0].text
    assert not suggest_grouping(random.normal(size=(80, 4)), Schema.infer(mixes))


@pytest.mark.parametrize(("hits", "rows"), [(0, 10), (23, 25), (25, 25), (400, 1000)])
def test_the_interval_is_wilsons_and_copies_do_not_narrow_it(hits, rows):
    outcomes, expected = np.arange(rows) < hits, proportion_confint(hits, rows, method="wilson")
    np.testing.assert_allclose(share_interval(outcomes)[1:], expected, atol=1e-12)
    np.testing.assert_allclose(
        share_interval(outcomes.repeat(3), np.arange(rows).repeat(3))[1:], expected, atol=1e-9
    )


def test_blas_gets_its_threads_back_when_the_last_user_leaves():
    def threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    with threadpool_limits(2, "blas"):
        before, first, second = threads(), one_blas_thread(), one_blas_thread()
        first.__enter__(), second.__enter__(), first.__exit__(None, None, None)
        assert threads() == {1}
        second.__exit__(None, None, None)
        assert threads() == before


def test_copies_of_rows_do_not_narrow_a_class_interval():
    actual, predicted = np.arange(60) % 3, np.arange(60) % 4 % 3
    once = class_scores(actual, predicted, list("abc"))
    copied = class_scores(actual.repeat(9), predicted.repeat(9), list("abc"), np.arange(60).repeat(9))
    np.testing.assert_allclose(copied[["Recall", "Low", "High"]], once[["Recall", "Low", "High"]])


def test_each_method_gets_its_splits_in_order():
    splits = [(np.arange(size), np.array([size])) for size in (2, 3, 4)]
    methods = {"trained": lambda train, test: len(train), "tested": lambda train, test: -test[0]}
    assert compare_methods(methods, splits, silent, "") == {"trained": [2, 3, 4], "tested": [-2, -3, -4]}
    own = {"trained": splits[:1], "tested": splits[1:]}
    assert compare_methods(methods, own, silent, "") == {"trained": [2], "tested": [-3, -4]}


def test_a_clustered_error_is_that_of_statsmodels():
    random = np.random.default_rng(0)
    units = random.integers(12, size=200)
    values = random.normal(size=12)[units] + random.normal(size=200)
    fit = OLS(values, np.ones(200)).fit("pinv", "cluster", {"groups": units, "use_correction": False})
    assert clustered_error(values, units) == pytest.approx(fit.bse[0])
