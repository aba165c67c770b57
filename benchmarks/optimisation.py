"""The best design against SciPy's differential evolution, the next trials against BoTorch, and a drag with formulas.

python -m benchmarks.optimisation best CONCRETE.csv [SEEDS OF PLAIN SCIPY]
python -m benchmarks.optimisation trials BOTORCH.json     # written by benchmarks.campaigns
python -m benchmarks.optimisation drag
"""

import json
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from playwright.sync_api import sync_playwright
from scipy.optimize import differential_evolution

from benchmarks import dragging
from benchmarks.campaigns import SEEDS, campaign, pool
from benchmarks.timing import cpu_timed, wait_until_idle
from core import next_runs, read_table, save_model
from core.performance import STUDY, PerformanceBrief, PerformanceModel, Problem, goal_values
from core.performance.design.best import sure_designs
from core.performance.design.scoring import MISSES, Scorer
from core.study import Task
from core.tables import Schema
from tests.browser.driving import WINDOW, chromium, open_page, serving

CONCRETE = {
    "define": "cost = 0.12*cement + 0.05*slag + 0.04*fly ash + 0.001*water + 2.5*superplasticizer"
    " + 0.012*coarse + 0.014*fine",
    "limits": "strength >= 45; water/cement <= 0.5; age = 28",
    "goal": "lowest cost",
}


def problem_of(table: pd.DataFrame, options: dict[str, str]) -> Problem:
    model: PerformanceModel = STUDY.fit(
        Task(table, STUDY.suggest_roles(table, Schema.infer(table), {}), options)
    )
    return PerformanceBrief.of(model).problem(model)


def evolved(problem: Problem, seed: int, vectorized: bool) -> np.ndarray:
    """SciPy's defaults on the same settling of designs and the same penalties, with the goal in its own units."""
    scorer = Scorer(problem, problem.conditions, bold=False)
    space = scorer.space

    def designs(points: np.ndarray) -> np.ndarray:
        rows = np.tile(problem.current, (points.size // len(space.moving), 1))
        rows[:, space.moving] = points.T
        return space.settle(rows)

    def cost(points: np.ndarray) -> np.ndarray:
        rows = designs(points)
        costs = scorer.cost(lambda losses: losses[:, 0], rows, np.full(len(rows), np.inf))
        own = np.sinh(np.minimum(costs, 50)) * scorer.scales[1, 0] + scorer.scales[0, 0]
        return np.where(costs < MISSES, own, costs * 1e6).squeeze()

    more = {"vectorized": True, "updating": "deferred"} if vectorized else {}
    return designs(differential_evolution(cost, space.box[space.moving], seed=seed, polish=False, **more).x)


def best(concrete: str, plain_seeds: str = "2") -> None:
    """SciPy's plain form, which asks for one design at a time, is slow and gets fewer seeds."""
    for name, problem in (
        ("concrete", problem_of(read_table(concrete), CONCRETE)),
        (
            "press (synthetic)",
            problem_of(STUDY.sample().table, {"limits": "<= 4.5", "goal": "highest slotted"}),
        ),
    ):
        sure_designs(problem)
        for label, search, seeds in (
            ("Designwise", partial(sure_designs, problem), 10),
            ("SciPy, vectorised", partial(evolved, problem, vectorized=True), 10),
            ("SciPy, plain", partial(evolved, problem, vectorized=False), int(plain_seeds)),
        ):
            if not seeds:
                continue
            seconds, found = zip(*(cpu_timed(partial(search, seed)) for seed in range(seeds)), strict=True)
            end = "high" if problem.aims[0].goal == "lowest" else "low"
            values = goal_values(problem, np.vstack(found))[0][end].round(3).tolist()
            print(f"{name}, {label}: {np.median(seconds):.2f} CPU s, {values}", flush=True)


def ours(results: pd.DataFrame, candidates: pd.DataFrame) -> int:
    return next_runs(results, f"highest `{results.columns[-1]}`", candidates=candidates).index[0]


def trials(peer: str) -> None:
    for named, theirs in json.loads(Path(peer).read_text()).items():
        found = np.array([campaign(pool(named), ours, seed) for seed in SEEDS])
        for label, (hits, seconds) in (("Designwise", found.T), ("BoTorch", np.transpose(theirs))):
            print(
                f"{Path(named).name}, {label}: {hits.mean():.2f} found, {1000 * np.median(seconds):.0f} ms",
                flush=True,
            )


def drag() -> None:
    """Three responses, three formulas and limits on them, over six variables of synthetic data, in Chromium."""
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.uniform(1, 9, (300, 6)).round(2), columns=list("abcdef"))
    responses = {
        f"y{at}": np.sqrt(table) @ random.uniform(1, 3, 6) + random.normal(0, 0.1, 300) for at in range(3)
    }
    options = {
        "define": "cost = 2*a + 3*b + c*d; ratio = a/b; value = y0/cost",
        "limits": "y0 >= 20; y1 <= 35; y2 >= 20; ratio <= 2; value >= 0.2",
    }
    model = STUDY.fit(
        Task(table.assign(**responses), {"responses": [*responses], "inputs": [*table]}, options)
    )
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        home = Path(folder)
        (home / "models").mkdir()
        save_model(model, home / "models" / "three.dwm")
        with serving(home) as (address, process), serving(home, dragging.BARE) as (bare_address, _):
            browser = playwright.chromium.launch(executable_path=chromium())
            page, bare = (browser.new_page(viewport=WINDOW) for _ in range(2))
            wait_until_idle(process.pid)
            open_page(bare, bare_address)
            open_page(page, f"{address}/press?source=saved:three")
            dragging.leave_the_ends(page)
            turns = [[dragging.milliseconds(tab, number) for tab in (page, bare)] for number in range(12)]
            print("A key press, here and on the stock page (ms):", np.median(turns[4:], axis=0).round())
            print(f"{dragging.redraws_a_second(page):.0f} redraws a second")


if __name__ == "__main__":
    {"best": best, "trials": trials, "drag": drag}[sys.argv[1]](*sys.argv[2:])
