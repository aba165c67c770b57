"""Write the synthetic phone surveys. The phones, elements and words are the paper's; all else is made up.

rating = 4 + part-worths + the phone's own departure + the respondent's taste and leniency + noise, rounded to 1..7.
A third of the respondents read elegance and price differently. One answers 4 throughout, one is entered
twice, and one answer in a hundred is skipped.

Another panel chooses among three random phones and 'none of these'. Each person takes the highest
utility = part-worths + their own taste - their own price slope * price + Gumbel noise.
Four in ten want a sturdy, plain phone and mind the price more.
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

# As in WORTHS, for the stylish majority and for the others.
APPEAL = [0.45, 0.35, -0.15, 0.5, -0.45, 0.4], [-0.2, -0.3, -0.6, 0.2, 0.35, -0.45]
PRICES, LOSS_PER_100 = [150, 200, 250, 300, 350], (1.1, 2.0)
CHOOSERS, TASKS, SHOWN, OWN_APPEAL, NONE = 120, 10, 3, 0.25, (-0.3, 0.6)
RIVALS = {"Rival Basic": ("111121", 170), "Rival Slim": ("121211", 260), "Rival Flip": ("222122", 230)}
BASE_COST = 70
COSTS = {"Arc": 4, "Slender": 6, "Irregular": 3, "Movie 9:16": 22, "Thin": 14, "Flip or slide": 18}


def _named(levels: np.ndarray) -> dict[str, np.ndarray]:
    return {name: np.array(names)[levels[:, at]] for at, (name, names) in enumerate(PHONE_LEVELS.items())}


def _levels(codes: list[str]) -> np.ndarray:
    return np.array([[int(digit) - 1 for digit in code] for code in codes])


def _choices(random: np.random.Generator) -> pd.DataFrame:
    shape, group = (CHOOSERS, TASKS, SHOWN + 1), (random.random(CHOOSERS) < 0.4).astype(int)
    levels, prices = random.integers(2, size=(*shape, 6)), random.choice(PRICES, shape)
    tastes = random.normal(np.array(APPEAL)[group], OWN_APPEAL)
    losses = np.array(LOSS_PER_100)[group] * random.lognormal(0, 0.25, CHOOSERS)
    utility = np.einsum("ptae,pe->pta", 2 * levels - 1, tastes) - losses[:, None, None] * (prices - 250) / 100
    utility[:, :, SHOWN] = random.normal(*NONE, (CHOOSERS, 1))
    best = (utility + random.gumbel(size=shape)).argmax(axis=2)
    table = pd.DataFrame(
        np.indices(shape).reshape(3, -1).T + 1, columns=["Respondent", "Task", "Alternative"]
    )
    phones = pd.DataFrame(_named(levels.reshape(-1, 6)) | {"Price": pd.array(prices.ravel(), "Int64")})
    table = table.join(phones[table["Alternative"] <= SHOWN])
    return table.assign(Chosen=np.eye(SHOWN + 1, dtype=int)[best].ravel())


def _market() -> dict[str, pd.DataFrame]:
    codes, prices = zip(*RIVALS.values(), strict=True)
    costs = [
        (element, level, COSTS.get(level, 0)) for element, levels in PHONE_LEVELS.items() for level in levels
    ]
    return {
        "rivals": pd.DataFrame({"Rival": list(RIVALS)} | _named(_levels(list(codes))) | {"Price": prices}),
        "costs": pd.DataFrame(
            [("Base cost", "", BASE_COST), *costs], columns=["Element", "Level", "Cost"]
        ).assign(Currency="$"),
    }


def generate(folder: Path, seed: int = 0) -> None:
    """Write the ratings, long and as a form's export with its product table, the choices, and the market."""
    random, levels = np.random.default_rng(seed), _levels(list(PHONES.values()))
    products = pd.DataFrame({"Phone": list(PHONES)} | _named(levels))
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
    tables = {"survey": survey, "products": products, "form_export": export, "choices": _choices(random)}
    for name, table in (tables | _market()).items():
        table.to_csv(folder / f"synthetic_{name}.csv", index=False, lineterminator="\n")


if __name__ == "__main__":
    generate(Path(__file__).parent)
