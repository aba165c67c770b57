"""The Kansei study against published figures, pyswarms, statsmodels and known truth.

Run from the checkout: python -m benchmarks.kansei [published FOLDER | swarm | fit | coverage | search]
"""

import argparse
import logging
import tempfile
from contextlib import chdir
from pathlib import Path
from time import process_time

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.kansei_surveys import coverage, generate
from benchmarks.timing import timed, warm_seconds
from core import read_table
from core.kansei import KanseiModel
from core.kansei.conjoint import kepso
from core.kansei.study import STUDY

# From the R package conjoint, radiant.multivariate, and Sitta's Quantification Theory I example.
PART_WORTHS = {
    "tea": {
        "intercept": 3.5534, "low": 0.2402, "medium": -0.1431, "high": -0.0971, "black": 0.6149, "green": 0.0349,
        "red": -0.6498, "bags": 0.1369, "granulated": -0.8898, "leafy": 0.7529, "yes": 0.4108,
    },
    "journey": {
        "intercept": 4.9794, "cognitive": 0.1391, "vacation": 0.1464, "health": 0.4379, "business": -0.7235,
        "own": 0.0701, "winter": 0.0948, "1-2-3 star_hotel": -0.1362, "4-5 star_hotel": -0.0282,
        "guesthouse": 0.0059, "hostel": 0.1585,
    },
    "chocolate": {"intercept": 8.6849, "milk": -1.0891, "walnut": -0.7328, "delicaties": -0.9224, "dark": 2.7443},
}  # fmt: skip
IMPORTANCE = {
    "tea": [24.76, 32.22, 27.15, 15.88],
    "journey": [38.62, 13.30, 13.97, 34.11],
    "chocolate": [56.79, 16.42, 5.43, 10.61, 10.75],
    "mp3": [28.0, 5.8, 8.0, 31.9, 26.3],
}
BITTER = [0.7276, 0.8168, 0.4011, 0.5949]
SURVEYS: dict[str, dict] = {
    "L8, 5 words, 30 respondents": {},
    "L8, 5 words, 100 respondents": {"respondents": 100},
    "L8, 5 words, departure 0.6": {"departure": 0.6},
    "L8, 1 word, 100 respondents": {"words": 1, "respondents": 100},
    "L18, 5 words, 30 respondents": {"sizes": (3, 3, 3, 2), "products": 18},
    "L18, 1 word, 100 respondents": {"sizes": (3, 3, 3, 2), "products": 18, "words": 1, "respondents": 100},
    "36 products, each sees 30%": {"sizes": (4, 3, 3, 2, 2), "products": 36, "shown": 0.3, "respondents": 60},
    "L8, 5 words, no departure": {"departure": 0.0},
}


def synthetic_table(rows: int, seed: int) -> tuple[pd.DataFrame, list[str]]:
    """A long survey of 18 products and five words, and the flags that `designwise fit` needs for it."""
    survey = generate(seed, (3, 3, 3, 3, 2), 18, -(-rows // 18))
    table = survey.table.head(rows).rename(columns={"who": "Respondent"})
    return table.assign(**table[survey.words].round().clip(1, 7).astype(int)), []


def published(folder: Path) -> pd.DataFrame:
    """The largest gap from each group of published figures."""
    rows = []

    def check(name: str, ours: object, theirs: list[float]) -> None:
        rows.append(
            {"Figures": name, "Count": len(theirs), "Largest gap": np.abs(np.subtract(ours, theirs)).max()}
        )

    for name, shares in IMPORTANCE.items():
        table = read_table(folder / f"{name}.csv")
        model = KanseiModel().fit(
            table, elements=table.columns[2:-1], words=["rating"], respondent="respondent"
        )
        check(f"{name}: importance, %", model.importance()["individual_share"], shares)
        if expected := PART_WORTHS.get(name):
            ours = dict(
                model.part_worths_[["level", "estimate"]].to_numpy(), intercept=model.intercepts_.iloc[0]
            )
            check(f"{name}: part-worths", [ours[level] for level in expected], list(expected.values()))
    cans = read_table(folder / "beer_cans_kansei.csv")
    model = KanseiModel().fit(cans, elements=["Color", "Illustration", "Shape"], words=["Bitter"])
    ours = [model.goodness_of_fit()["r_squared"].iloc[0], *model.importance()["partial_correlation"]]
    check("beer cans: R² and partial correlations", ours, BITTER)
    return pd.DataFrame(rows)


def swarm(peer_runs: int = 10) -> pd.DataFrame:
    """1,000 runs of centroid PSO against a few of pyswarms, on the same objective and budget."""
    rows, phones = [], STUDY.fit(STUDY.sample()).survey_
    larger = generate(0, (4, 3, 3, 3, 2, 2), 24, words=8).fit().survey_
    # pyswarms writes a log file into the working folder.
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        from pyswarms.single import GlobalBestPSO

        logging.disable(logging.INFO)
        for name, survey, others in (
            ("Phone", phones, False),
            ("Phone", phones, True),
            ("Generated", larger, True),
        ):
            problem = kepso.LinearProblem.of(survey, survey.words[1], others)
            kepso.stability(survey, survey.words[1], others, runs=1)
            start = process_time()
            ours = kepso.stability(survey, survey.words[1], others)
            middle, ones = process_time(), np.ones(len(problem.cross))
            errors = [
                GlobalBestPSO(
                    kepso.PARTICLES, len(ones), {"w": 0.729, "c1": 1.494, "c2": 1.494}, bounds=(-ones, ones)
                ).optimize(problem.error, kepso.ITERATIONS, verbose=False)[0]
                for _ in range(peer_runs)
            ]
            each, theirs = (middle - start) / kepso.RUNS, (process_time() - middle) / peer_runs
            rows.append(
                {
                    "Survey": name,
                    "Weights": len(ones),
                    "ms a run": 1000 * each,
                    "pyswarms": 1000 * theirs,
                    "Ratio": theirs / each,
                    "Within 0.1%": ours.share_near,
                    "pyswarms within": kepso.Stability(np.array(errors), ours.least).share_near,
                }
            )
    return pd.DataFrame(rows)


def _fit_times(sizes: tuple[int, ...], products: int, skipped: float) -> dict[str, object]:
    import statsmodels.api as sm
    import statsmodels.formula.api as smf

    survey = generate(0, sizes, products, 100_000 // products, words=20)
    table, random = survey.table.sample(frac=1, random_state=0), np.random.default_rng(0)
    table[survey.words] = (
        table[survey.words].round().clip(1, 7).mask(random.random((len(table), 20)) < skipped)
    )

    def with_arrays() -> None:
        coded = sm.add_constant(pd.get_dummies(table[survey.elements], drop_first=True).to_numpy(float))
        for word in survey.words:
            rating, who = table[word].to_numpy(), table["who"].to_numpy()
            given = ~np.isnan(rating) if skipped else slice(None)
            sm.OLS(rating[given], coded[given]).fit(
                cov_type="cluster", cov_kwds={"groups": who[given]}
            ).conf_int()

    def with_formulas() -> None:
        for word in survey.words:
            rows = table[[word, "who", *survey.elements]].dropna()
            formula = f"{word} ~ " + " + ".join(f"C({name}, Sum)" for name in survey.elements)
            smf.ols(formula, rows).fit(
                cov_type="cluster", cov_kwds={"groups": rows["who"].to_numpy()}
            ).conf_int()

    ours = warm_seconds(
        lambda: KanseiModel().fit(table, elements=survey.elements, words=survey.words, respondent="who"), 5
    )
    return {
        "Survey": f"{products} products, {skipped:.0%} skipped",
        "Seconds": ours,
        "Ratio to arrays": warm_seconds(with_arrays, 3) / ours,
        "Ratio to formulas": timed(with_formulas)[0] / ours,
    }


def fit() -> pd.DataFrame:
    """100,000 shuffled ratings of 20 words against statsmodels' clustered OLS, a word at a time."""
    return pd.DataFrame([_fit_times((2,) * 6, 8, 0), _fit_times((4, 4, 3, 3, 3, 2, 2), 25, 0.02)])


def covered(repeats: int) -> pd.DataFrame:
    """Coverage of 95% intervals, and of the usual clustered ones."""
    return pd.DataFrame(
        {"Survey": name}
        | coverage(repeats, **settings)
        | {"clustered only": coverage(repeats // 5, False, **settings)["part-worths"]}
        for name, settings in SURVEYS.items()
    )


def search() -> pd.DataFrame:
    """The time of a whole recommendation, and how often the search proves its answer."""
    rows = []
    for sizes, wishes in [((4,) * 12, 1), ((4,) * 12, 5), ((4,) * 12, 15), ((5,) * 20, 5)]:
        model, random = generate(0, sizes, words=wishes).fit(), np.random.default_rng(0)
        times, proved = [], []
        for _ in range(11):
            wished = {word: ["high", "low", 3, 4, 5.5][random.integers(5)] for word in model.survey_.words}
            start = process_time()
            proved.append(all(notice.name != "search_stopped" for notice in model.advise(wished).notices))
            times.append(1000 * (process_time() - start))
        forms = f"{model.survey_.design.combinations:.2g}"
        rows.append((forms, wishes, np.median(times[1:]), max(times[1:]), np.mean(proved)))
    return pd.DataFrame(rows, columns=["Forms", "Wishes", "Median ms", "Worst ms", "Proved best"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["published", "swarm", "fit", "coverage", "search"])
    parser.add_argument(
        "folder", nargs="?", type=Path, default=Path(), help="the folder of published surveys"
    )
    parser.add_argument(
        "--repeats", type=int, default=400, help="generated surveys for each line of coverage"
    )
    arguments = parser.parse_args()
    parts = {"published": lambda: published(arguments.folder), "coverage": lambda: covered(arguments.repeats)}
    with threadpool_limits(1):
        table = (parts | {"swarm": swarm, "fit": fit, "search": search})[arguments.part]()
    print(table.to_string(index=False, float_format="{:.3g}".format))


if __name__ == "__main__":
    main()
