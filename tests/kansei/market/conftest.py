import pandas as pd
import pytest

from tests.kansei.market.surveys import choice_table, fitted


@pytest.fixture(scope="session")
def kettles():
    return fitted(choice_table())


@pytest.fixture
def rivals():
    rows = [["Acme", "Steel", "Flip", "Black", 35], ["Brew", "Glass", "Screw", "White", 30]]
    return pd.DataFrame(rows, columns=["Rival", "Body", "Lid", "Colour", "Price"])


@pytest.fixture
def costs():
    rows = [["", "Base cost", 10], ["Body", "Glass", 5], ["Body", "Plastic", 0], ["Body", "Steel", 8]]
    rows += [["Lid", "Flip", 2], ["Lid", "Screw", 0]]
    return pd.DataFrame(rows, columns=["Element", "Level", "Cost"])
