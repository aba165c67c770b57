"""Choice surveys: the plain logit's published figures, bayesm, the coverage of intervals, and large surveys.

python -m benchmarks.choices [published] [bayesm] [coverage] [scale] --data FOLDER [--seed N]

FOLDER holds xlogit's electricity.csv and cars.csv. `bayesm` needs Rscript with that package on the PATH.
"""

import argparse
import io
import subprocess
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.choice_surveys import ROLES, Population
from benchmarks.timing import cpu_timed, each_alone, peak_megabytes, timed
from core import ChoiceModel

ELECTRICITY = {"pf": -0.6252, "cl": -0.1083, "loc": 1.4422, "wk": 0.9955, "tod": -5.4628, "seas": -5.8400}
# People, tasks, levels of each element, how much people differ, segments, and whether 'none of these' is offered.
CASES = {
    "Typical": (200, 10, (3, 3, 2), 0.8, 1, False),
    "People alike, with 'none'": (200, 10, (3, 3, 2), 0.1, 1, True),
    "Few people, with 'none'": (60, 8, (4, 4, 3, 3), 0.8, 1, True),
    "Many levels": (300, 12, (4, 4, 3, 3, 5), 1.0, 1, False),
    "Three segments": (200, 12, (3, 3, 2), 0.4, 3, False),
}
PEER = """
suppressMessages(library(bayesm)); set.seed(1)
rows <- read.csv(commandArgs(TRUE)[1]); X <- as.matrix(rows[, -(1:3)]); p <- as.integer(commandArgs(TRUE)[2])
fitted <- split(which(rows$held == 0), rows$person[rows$held == 0])
people <- lapply(fitted, function(r) list(y = (which(rows$chosen[r] == 1) - 1) %% p + 1, X = X[r, ]))
seconds <- system.time(capture.output(fit <- rhierMnlRwMixture(
  list(p = p, lgtdata = people), list(ncomp = 1), list(R = 20000, keep = 10, nprint = 0))))[["elapsed"]]
held <- matrix(which(rows$held == 1), p)
chances <- apply(held, 2, function(r) {
  odds <- exp(X[r, ] %*% fit$betadraw[rows$person[r[1]], , 1001:2000]); colMeans(t(odds) / colSums(odds)) })
cat(seconds, chances)
"""
CAMERA = """
data(camera, package = "bayesm")
rows <- function(who) with(camera[[who]], data.frame(
  Person = who, Task = rep(seq_along(y), each = 5), Chosen = as.integer(rep(y, each = 5) == 1:5), X))
write.csv(do.call(rbind, lapply(seq_along(camera), rows)), row.names = FALSE)
"""


def camera_survey() -> tuple[pd.DataFrame, list[str]]:
    """bayesm's own survey of 332 people. Its rows of zeros are 'none of these', and the peer takes them as they are."""
    printed = subprocess.run(
        ["Rscript", "-"], input=CAMERA, capture_output=True, check=True, text=True
    ).stdout
    table = pd.read_csv(io.StringIO(printed))
    return table, list(table.columns[3:])


def real_surveys(folder: Path) -> dict[str, tuple[pd.DataFrame, list[str]]]:
    """With the generated surveys' headings. Cars lose a dummy that the other two imply, which bayesm cannot take."""
    power = pd.read_csv(folder / "electricity.csv").rename(columns={"id": "Person", "chid": "Task"})
    cars = pd.read_csv(folder / "cars.csv").rename(columns={"person_id": "Person", "choice_id": "Task"})
    # bayesm's prior suits columns of about unit size.
    cars = cars.assign(price=cars["price"] / 10_000, opcost=cars["opcost"] / 10)
    return {
        "electricity": (power.rename(columns={"choice": "Chosen"}), list(ELECTRICITY)),
        "cars": (
            cars.rename(columns={"choice": "Chosen"}),
            ["price", "opcost", "range", "ev", "hybrid", "hiperf", "medhiperf"],
        ),
    }


def generated(case: str, random: np.random.Generator) -> tuple[Population, pd.DataFrame]:
    people, tasks, levels, spread, segments, none = CASES[case]
    population = Population.random(random, levels, spread, segments)
    return population, population.survey(random, people, tasks, none=none)


def published(folder: Path, seed: int) -> None:
    table, elements = real_surveys(folder)["electricity"]
    plain = ChoiceModel().fit(table, **ROLES, elements=elements).plain_logit()
    print(plain.assign(published=list(ELECTRICITY.values())).round(4))
    print(f"Log likelihood {plain.attrs['log_likelihood']:.2f}, published -4958.65")


def peer_columns(table: pd.DataFrame, elements: list[str]) -> pd.DataFrame:
    """Effect coding, as choice analysts give it to bayesm, with a generated price in tens about its middle."""
    columns = []
    for name in elements:
        if table[name].dtype.kind in "if":
            columns.append(((table[name] - 35) / 10 if name == "Price" else table[name]).fillna(0))
        else:
            marks = pd.get_dummies(table[name], prefix=name, dtype=float)
            columns.append(marks.iloc[:, :-1].sub(marks.iloc[:, -1], axis=0))
    none = table[elements].isna().all(axis=1).rename("none")
    return pd.concat([*columns, *([none.astype(int)] if none.any() else [])], axis=1)


def against_bayesm(table: pd.DataFrame, elements: list[str]) -> dict[str, float]:
    held = table.groupby("Person")["Task"].rank(method="dense", ascending=False) <= 2
    size = int(table.groupby(["Person", "Task"]).size().iloc[0])
    seconds, model = timed(lambda: ChoiceModel().fit(table[~held], **ROLES, elements=elements))
    roles = {
        "person": pd.factorize(table["Person"])[0] + 1,
        "held": held.astype(int),
        "chosen": table["Chosen"],
    }
    with tempfile.TemporaryDirectory() as folder:
        rows, script = Path(folder) / "rows.csv", Path(folder) / "peer.R"
        pd.DataFrame(roles).join(peer_columns(table, elements)).to_csv(rows, index=False)
        script.write_text(PEER)
        printed = subprocess.run(["Rscript", script, rows, str(size)], capture_output=True, check=True).stdout
    peer_seconds, *peer = map(float, printed.split())
    chosen, scores = table["Chosen"][held].to_numpy().reshape(-1, size) == 1, {}
    for name, chances in (("ours", model.predict_proba(table[held])), ("bayesm", np.array(peer))):
        chances = chances.reshape(-1, size)
        scores[f"{name} loss"] = -np.log(chances[chosen]).mean()
        scores[f"{name} hits"] = np.mean(chances.argmax(axis=1) == chosen.argmax(axis=1))
    return scores | {"ours s": seconds, "bayesm s": peer_seconds, "ratio": peer_seconds / seconds}


def bayesm(folder: Path, seed: int) -> None:
    """Each person's last two tasks are held out."""
    surveys, random = real_surveys(folder) | {"camera": camera_survey()}, np.random.default_rng(seed)
    for case in CASES:
        population, table = generated(case, random)
        surveys[case] = table, population.elements
    # The first fit of a process loads the compiled code, as R loads its package before the clock starts.
    ChoiceModel().fit(table.head(300), **ROLES, elements=population.elements)
    for name, survey in surveys.items():
        print(
            name,
            {score: round(float(value), 3) for score, value in against_bayesm(*survey).items()},
            flush=True,
        )


def coverage(folder: Path, seed: int, surveys: int = 60) -> None:
    """Of the population's mean part-worths, and of its shares in four random markets of four products."""
    random = np.random.default_rng(seed)
    for case in CASES:
        worths, shares = [], []
        for _ in range(surveys):
            population, table = generated(case, random)
            model = ChoiceModel().fit(table, **ROLES, elements=population.elements)
            truth = population.mean_worths()
            found = model.part_worths().iloc[: len(truth)]
            worths.extend((found["low"] <= truth) & (truth <= found["high"]))
            for products, matrix in (population.products(random, 4) for _ in range(4)):
                found, truth = model.shares(products), population.shares(random, matrix)
                shares.extend((found["low"] <= truth) & (truth <= found["high"]))
        print(f"{case}: part-worths {np.mean(worths):.1%}, shares {np.mean(shares):.1%}", flush=True)


def one_size(seed: int, people: int) -> str:
    random = np.random.default_rng(seed)
    population = Population.random(random, (4, 4, 3, 3), 0.8)
    fit = partial(ChoiceModel().fit, **ROLES, elements=population.elements)
    fit(population.survey(random, 10, 5))
    table = population.survey(random, people, 15, none=True)
    seconds, (processor, model) = timed(lambda: cpu_timed(lambda: fit(table)))
    return (
        f"{people:,} people: {seconds:.1f} s, {processor:.1f} s of processor, "
        f"{model.posterior_.iterations:,} iterations, {peak_megabytes():.0f} MB"
    )


def scale(folder: Path, seed: int) -> None:
    print(*each_alone(partial(one_size, seed), (500, 1_250, 2_500, 5_000, 10_000)), sep="\n")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (published, bayesm, coverage, scale)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(parts))
    parser.add_argument("--data", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    for name in arguments.parts or parts:
        parts[name](arguments.data, arguments.seed)
