import numpy as np
import pandas as pd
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


@pytest.fixture
def jars():
    """Twenty people rate eight numbered jars on two words."""
    random = np.random.default_rng(0)
    forms = pd.MultiIndex.from_product([["Round", "Square"], ["Glass", "Tin"], ["Tall", "Squat"]])
    table = pd.concat(
        [forms.to_frame(index=False, name=["Shape", "Material", "Height"])] * 20, ignore_index=True
    )
    table.insert(0, "Respondent", np.repeat(np.arange(1, 21), 8))
    return table.assign(**{word: 1 + random.binomial(6, 0.55, 160) for word in ("Plain–Rich", "Hard–Soft")})
