import math
import threading

from core import InputError, jobs


def test_a_job_gives_its_result_or_a_message():
    def refuse(progress):
        raise InputError("No rows.")

    done, refused, broken = jobs.Job(lambda progress: 7), jobs.Job(refuse), jobs.Job(lambda progress: 1 / 0)
    assert all(job.wait(60) for job in (done, refused, broken))
    assert (done.result, refused.error) == (7, "No rows.")
    assert "fault in Designwise" in broken.error


def test_the_pool_is_bounded_and_stopping_frees_it():
    running, tick = set(), threading.Event()

    def endless(progress):
        running.add(threading.get_ident())
        while not tick.wait(0.01):
            progress(0.5, "Working")

    started = [jobs.Job(endless) for _ in range(jobs.MOST_RUNNING + jobs.MOST_WAITING + 1)]
    assert "Too much work" in started[-1].error
    for job in started:
        job.stop()
    while (later := jobs.Job(lambda progress: "free")).error:
        tick.wait(0.01)
    assert later.wait(60)
    assert later.result == "free"
    assert len(running) <= jobs.MOST_RUNNING


def test_stop_also_ends_the_warm_up_of_a_spare_worker(monkeypatch):
    warming, ended, closing = threading.Event(), threading.Event(), threading.Event()

    def endless(progress):
        while not closing.wait(0.01):
            progress(0.5, "Working")

    def add_spare(warm_up, progress):
        warming.set()
        try:
            warm_up(progress)
        finally:
            ended.set()

    monkeypatch.setattr(jobs.workers, "add_spare", add_spare)
    monkeypatch.setattr(jobs, "_last_stop", -math.inf)
    monkeypatch.setattr(jobs, "_closing", closing)
    keeper = threading.Thread(target=jobs.keep_workers_ready, args=(endless,))
    keeper.start()
    try:
        assert warming.wait(30)
        jobs.Job(endless).stop()
        assert ended.wait(30)
        assert keeper.is_alive()
    finally:
        jobs.stop_all()
        keeper.join()
