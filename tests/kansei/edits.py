"""What a user might do to this study's record, for the tests that every study shares."""

from dataclasses import replace

import numpy as np
import pandas as pd

from core.kansei import DraftPlan
from core.paths import SAMPLES
from core.rules import Rules

OPTIONS = [{"seed": 1}, {"seed": 2}]
LEVELS = {"Shape": ["Round", "Square"], "Material": ["Cork", "Glass", "Tin"], "Height": ["Squat", "Tall"]}


def rated(forms, words, seed, people=12):
    random = np.random.default_rng(seed)
    names = [f"person{seed}.{number}@example.com" for number in range(people)]
    table = pd.DataFrame({"Respondent": names}).merge(forms, how="cross")
    lean = 0.3 + 0.4 * (table.iloc[:, -1] == table.iloc[0, -1])
    return table.assign(**{word: 1 + random.binomial(6, lean) for word in words})


def rows(seed):
    """Different rows for each seed, in one layout."""
    forms = pd.MultiIndex.from_product(LEVELS.values()).to_frame(index=False, name=list(LEVELS))
    return rated(forms, ["Plain–Rich", "Hard–Soft"], seed)


def edit(random, brief, model):
    """The brief with one random change that applies to the model."""
    first, second = (
        (element, str(random.choice(LEVELS[element])))
        for element in map(str, random.permutation(list(LEVELS))[:2])
    )
    wish = [None, "high", "low", 4.25][random.integers(4)]
    plan = DraftPlan(
        "Lid: Cork, Tin\nJar: Low, High", "Plain–Rich", size=4, respondents=int(random.integers(1, 99))
    )
    return [
        brief.put("design", dict([first])),
        brief.put("wishes", {str(random.choice(model.survey_.words)): wish}),
        brief.put("locked", dict([first])),
        replace(brief, rules=Rules.excluding([(first, second)])),
        replace(brief, picking=not brief.picking, rank=int(random.integers(1, 6))),
        replace(brief, plan=plan.planned()),
    ][random.integers(6)]


def sample_like_rows():
    """Rows in the sample's columns that the sample does not have."""
    words = pd.read_csv(SAMPLES / "kansei_phone" / "synthetic_survey.csv").columns[8:]
    return rated(pd.read_csv(SAMPLES / "kansei_phone" / "synthetic_products.csv"), words, 5)
