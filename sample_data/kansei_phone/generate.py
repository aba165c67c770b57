"""Write the synthetic phone survey. The phones, elements and words are the paper's; the respondents are not.

rating = 4 + part-worths + the phone's own departure + the respondent's taste and leniency + noise, rounded to 1..7.
A third of the respondents read elegance and price differently. One answers 4 throughout, one is entered
twice, and one answer in a hundred is skipped.
"""

from pathlib import Path

import numpy as np
import pandas as pd

from core.kansei.forms.phone import PHONE_LEVELS

# The paper's Table III.
PHONES = {
    "Nokia 2310": "111111",
    "Nokia 6170": "111222",
    "SE Z530i": "122112",
    "SE K750i": "122221",
    "Nokia 2600": "212121",
    "Nokia 6822": "212212",
    "SE Z800i": "221122",
    "Nokia 6070": "221211",
}
# What each element's second level adds; its first level takes as much away.
WORTHS = {
    "Cheap–Expensive": [0.10, 0.20, 0.15, 0.60, -0.35, 0.45],
    "Plain–Elegant": [0.65, 0.35, 0.30, 0.15, -0.45, 0.25],
    "Formal–Sportive": [0.15, -0.45, 0.55, 0.10, 0.40, -0.20],
    "Masculine–Feminine": [0.60, 0.50, 0.20, -0.05, -0.30, 0.20],
    "Simple–Complex": [0.05, 0.00, 0.65, 0.35, 0.15, 0.55],
}
MINORITY_SHIFT = {"Cheap–Expensive": [0, 0, 0, 0, 0.7, -0.7], "Plain–Elegant": [-0.9, 0, -0.9, 0, 0, -0.6]}
RESPONDENTS = 60
DEPARTURE, TASTE, LENIENCY, NOISE = 0.1, 0.12, 0.35, 0.7


def generate(folder: Path, seed: int = 0) -> None:
    """Write the long survey, and the same answers as a form's wide export with its product table."""
    random = np.random.default_rng(seed)
    levels = np.array([[int(digit) - 1 for digit in code] for code in PHONES.values()])
    products = pd.DataFrame(
        {"Phone": list(PHONES)}
        | {name: np.array(names)[levels[:, at]] for at, (name, names) in enumerate(PHONE_LEVELS.items())}
    )
    minority = random.random(RESPONDENTS) < 1 / 3
    ratings = np.empty((RESPONDENTS, len(PHONES), len(WORTHS)))
    for at, (word, worths) in enumerate(WORTHS.items()):
        own = random.normal(worths, TASTE, (RESPONDENTS, 6)) + np.outer(
            minority, MINORITY_SHIFT.get(word, [0] * 6)
        )
        felt = 4 + own @ (2 * levels.T - 1) + random.normal(0, DEPARTURE, len(PHONES))
        ratings[:, :, at] = random.normal(felt + random.normal(0, LENIENCY, (RESPONDENTS, 1)), NOISE)
    ratings = np.where(random.random(ratings.shape) < 0.01, np.nan, ratings.round().clip(1, 7))
    ratings[16], ratings[41] = 4, ratings[40]

    survey = pd.DataFrame({"Respondent": np.arange(1, RESPONDENTS + 1)}).merge(products, how="cross")
    survey[list(WORTHS)] = pd.DataFrame(ratings.reshape(-1, len(WORTHS))).astype("Int64")
    headings = [f"How does the {phone} feel? [{word}]" for phone in PHONES for word in WORTHS]
    export = pd.DataFrame(ratings.reshape(RESPONDENTS, -1), columns=headings).astype("Int64")
    for name, table in {"survey": survey, "products": products, "form_export": export}.items():
        table.to_csv(folder / f"synthetic_{name}.csv", index=False, lineterminator="\n")


if __name__ == "__main__":
    generate(Path(__file__).parent)
