import os
import subprocess
import sys
import time
from functools import partial

import numpy as np
import psutil
import pytest

from core import InputError, records, samples, studies, workers
from core.store import Part
from core.workers import _pool


def stop_once_working(share, step):
    if step.isdigit():
        raise workers.StoppedError(int(step))


def test_work_runs_elsewhere_and_its_printing_does_no_harm(home):
    def work(progress):
        os.write(1, b"noise")
        progress(0.5, "Half")
        return os.getpid(), os.environ["DESIGNWISE_HOME"], Part.of(b"rows")

    steps = []
    pid, folder, part = workers.run(work, lambda *step: steps.append(step))
    assert pid != os.getpid()
    assert (folder, part.value, steps[-1]) == (str(home), b"rows", (0.5, "Half"))


def test_failures_come_back_and_a_dead_worker_is_replaced():
    with pytest.raises(InputError, match="no study 'x'"):
        workers.run(lambda progress: studies.study("x"))
    with pytest.raises(RuntimeError, match="ZeroDivisionError"):
        workers.run(lambda progress: 1 / 0)
    with pytest.raises(InputError, match="was ended"):
        workers.run(lambda progress: os._exit(9))
    assert workers.run(lambda progress: 7) == 7


def test_stop_kills_work_that_never_reports():
    def endless(progress):
        progress(0, str(os.getpid()))
        sum(range(10**15))

    with pytest.raises(workers.StoppedError) as stopped:
        workers.run(endless, stop_once_working)
    assert not psutil.pid_exists(stopped.value.args[0])


def test_stop_keeps_the_worker_of_work_that_reports(monkeypatch):
    def endless(progress):
        while True:
            progress(0, str(os.getpid()))

    monkeypatch.setattr(_pool, "_GRACE_SECONDS", 60)
    with pytest.raises(workers.StoppedError) as stopped:
        workers.run(endless, stop_once_working)
    assert workers.run(lambda progress: progress(0, "On") or os.getpid()) == stopped.value.args[0]


def test_an_idle_worker_is_ended_only_once_it_has_grown(monkeypatch):
    def grow(progress):
        sys.kept = bytearray(b"x") * 200 * 2**20
        return os.getpid()

    monkeypatch.setattr(_pool, "_IDLE_SECONDS", -1)
    workers.retire_idle()
    workers.add_spare(lambda progress: None)
    pid = workers.run(lambda progress: os.getpid())
    workers.retire_idle()
    assert workers.run(grow) == pid
    workers.retire_idle()
    assert not psutil.pid_exists(pid)


def test_a_worker_dies_with_a_server_that_is_killed():
    script = (
        "import os, time; from core import workers\n"
        "workers.run(lambda say: say(0, str(os.getpid())) or time.sleep(600),"
        " lambda share, step: step.isdigit() and print(step, flush=True))"
    )
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as server:
        worker = psutil.Process(int(server.stdout.readline()))
        server.kill()
    with pytest.raises(psutil.NoSuchProcess):
        for _ in range(600):
            if worker.status() == psutil.STATUS_ZOMBIE:
                raise psutil.ZombieProcess(worker.pid)
            time.sleep(0.05)


@pytest.mark.parametrize("key", studies.KEYS)
def test_a_worker_refits_and_scores_as_the_server_would(key):
    opened = samples.sample(key)
    opened.highlight()
    version = workers.run(partial(records.refit, opened, "again", {}))
    model = records.open_record(records.adopt(opened.record, version)).model
    rows = opened.model.schema_.example()
    there, here = workers.run(partial(studies.score, model, rows)), studies.score(opened.model, rows)
    np.testing.assert_allclose(there.select_dtypes("number"), here.select_dtypes("number"), rtol=1e-4)
