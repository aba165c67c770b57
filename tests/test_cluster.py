"""Two Dask workers give exactly what one process gives."""

from dataclasses import replace
from functools import partial

import pandas as pd
import pytest
from distributed import Client, LocalCluster

from core import cluster, samples, studies
from core.workers import run

ROWS = {"configurator": 80, "quality": 150, "network": 150, "performance": 40, "kansei": 300}


@pytest.fixture(scope="module")
def workers():
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as local,
        Client(local, set_as_default=False) as client,
    ):
        yield client


def tasks_run(workers):
    return sum(workers.run(lambda dask_worker: dask_worker.state.executed_count).values())


@pytest.mark.parametrize("key", studies.KEYS)
def test_validation_and_batches_are_the_same_on_two_workers(key, workers):
    study = studies.study(key)
    sample = study.sample()
    table = sample.table.head(ROWS[key])
    model = study.fit(replace(sample, table=table))
    validation, scored = study.validate(model), studies.score(model, table)

    before = tasks_run(workers)
    with cluster.using(workers.scheduler.address):
        remote_validation, remote_scored = study.validate(model), studies.score(model, table)
    assert tasks_run(workers) > before

    pd.testing.assert_frame_equal(remote_scored, scored, check_exact=True)
    assert (remote_validation.headline, remote_validation.notices) == (
        validation.headline,
        validation.notices,
    )
    assert remote_validation.tables.keys() == validation.tables.keys()
    for name, expected in validation.tables.items():
        pd.testing.assert_frame_equal(remote_validation.tables[name], expected, check_exact=True)


def test_work_that_a_page_hands_to_another_process_still_uses_the_cluster(workers):
    model, before = samples.sample_model("kansei"), tasks_run(workers)
    with cluster.using(workers.scheduler.address):
        assert len(run(partial(studies.score, model, model.schema_.example()))) == 1
    assert tasks_run(workers) > before
