import pytest

from core.quality.study import STUDY


@pytest.fixture(scope="session")
def task():
    return STUDY.sample()


@pytest.fixture(scope="session")
def sensors(task):
    return task.table[task.roles["inputs"]]


@pytest.fixture(scope="session")
def model(task):
    return STUDY.fit(task)


@pytest.fixture(scope="session")
def validation(model):
    return STUDY.validate(model)
