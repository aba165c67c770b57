import pytest

from core.kansei import KanseiModel
from core.kansei.forms.phone import PHONE_LEVELS
from core.paths import SAMPLES
from core.tables import read_table


@pytest.fixture(scope="session")
def phones():
    return read_table(SAMPLES / "kansei_phone" / "synthetic_survey.csv")


@pytest.fixture(scope="session")
def phone_model(phones):
    return KanseiModel().fit(phones, elements=list(PHONE_LEVELS), respondent="Respondent", product="Phone")
