"""Rules, prices and a budget on a large catalogue: against OR-Tools CP-SAT, for a click, and at the largest size.

python -m benchmarks.selling best|click|browser|load [RENAULT_SMALL.csv]
"""

import argparse
import tempfile
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import product
from os import environ
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd

from benchmarks.network import synthetic_table
from benchmarks.timing import cpu_timed, peak_megabytes
from core import read_table, records
from core.network import STUDY, ProductNetwork, advise, choices
from core.rules import RULES_TABLE
from core.study import Task

_SCALE = 10**7


def unsold_rules(network: ProductNetwork, count: int, random: np.random.Generator) -> pd.DataFrame:
    """Rules against pairs of options, drawn from those that no order has."""
    variables = network.variables
    marks = network.inference.tree.indicators(network.orders_).astype(np.float32)
    owners = np.array(variables.owners)
    pairs = random.permutation(np.argwhere((marks @ marks.T == 0) & (owners[:, None] < owners)))[:count]
    rows = [(*variables.choices[one], "excludes", *variables.choices[other]) for one, other in pairs]
    return pd.DataFrame(rows, columns=RULES_TABLE.headings)


def random_prices(network: ProductNetwork, random: np.random.Generator) -> pd.DataFrame:
    table = pd.DataFrame(network.variables.choices, columns=["Node", "Option"])
    return table.assign(Price=random.integers(0, 200_000, len(table)) / 100)


def cp_sat(network: ProductNetwork, answers: dict, budget: float) -> tuple[float, dict[str, str]]:
    """The seconds that solving takes, without building the model, and the best product.

    Each cell of each table is a Boolean, tied to the options by sums.
    """
    from ortools.sat.python import cp_model

    model, variables = cp_model.CpModel(), network.variables
    has = {choice: model.new_bool_var("") for choice in variables.choices}
    for name, options in variables.options.items():
        model.add_exactly_one(has[name, option] for option in options)
    cells, weights = [], []
    for node in network.nodes:
        family = [
            [(name, option) for option in variables.options[name]] for name in (*node.parents, node.name)
        ]
        own = {cell: model.new_bool_var("") for cell in product(*family)}
        for axis, options in enumerate(family):
            for choice in options:
                model.add(sum(flag for cell, flag in own.items() if cell[axis] == choice) == has[choice])
        cells += own.values()
        weights += (np.log(node.table.ravel()) * _SCALE).round().astype(int).tolist()
    for one, other in network.rules.pairs(variables):
        model.add_bool_or(~has[one], ~has[other])
    for name, option in answers.items():
        model.add(has[name, str(option)] == 1)
    model.add(
        sum(int(100 * line.amount) * has[line.node, line.option] for line in network.prices)
        <= round(100 * budget)
    )
    model.maximize(cp_model.LinearExpr.weighted_sum(cells, weights))
    solver = cp_model.CpSolver()
    solver.parameters.num_workers, solver.parameters.linearization_level = 1, 2
    seconds, status = cpu_timed(lambda: solver.solve(model))
    assert status == cp_model.OPTIMAL
    return seconds, dict(choice for choice, flag in has.items() if solver.value(flag))


def catalogue(path: str, seed: int) -> tuple[ProductNetwork, np.random.Generator]:
    random, network = np.random.default_rng(seed), ProductNetwork.learn(read_table(path))
    rules, prices = unsold_rules(network, 100, random), random_prices(network, random)
    return network.with_rules(rules).with_prices(prices), random


def some_answers(network: ProductNetwork, count: int, random: np.random.Generator) -> dict[str, str]:
    order = network.orders_[:, random.integers(network.n_rows_)]
    return {
        network.nodes[at].name: str(network.nodes[at].states[order[at]])
        for at in random.permutation(len(order))[:count]
    }


def best(path: str, seed: int) -> None:
    network, random = catalogue(path, seed)
    network.top({}, k=1, budget=0)
    print(
        f"The first query, which compiles: {cpu_timed(lambda: replace(network).top({}, k=1, budget=10**6))[0]:.2f} s"
    )
    for count, share in product((0, 5), (0.25, 0.5, 0.9)):
        answers = some_answers(network, count, random)
        lowest, usual = (network.top(answers, k=1, budget=budget)["price"][0] for budget in (0, None))
        budget = round(lowest + share * (usual - lowest), 2)
        ours, top = cpu_timed(partial(network.top, answers, k=1, budget=budget))
        theirs, expected = cp_sat(network, answers, budget)
        same = top[list(expected)].astype(str).iloc[0].tolist() == list(expected.values())
        print(
            f"{count} answers, budget at {share:.0%}: {ours:.3f} s, CP-SAT {theirs:.3f} s, same {same}, {top.attrs}"
        )


def clicker(network: ProductNetwork, budget: float | None) -> Callable[[dict[str, str]], None]:
    """What the server does for a click: the draft's change, then the form, the headline and the first view."""
    from core.store import drafts
    from pages.live import moves

    record = records.record_of(network)
    draft = drafts.Draft("benchmark", STUDY.key, drafts.new_name())
    draft.change(
        "",
        lambda _: replace(record, brief=replace(record.brief, budget=budget)),
        replace(record, title="new"),
    )
    parts = [
        f"pages.nursing_bed_views.{name}" for name in ("questions.inputs", "offer.answer", "offer.products")
    ]

    def click(answers: dict[str, str]) -> None:
        draft.change("click", lambda old: replace(old, brief=replace(old.brief, design=answers)))
        moves.answer("benchmark", moves.Move(study=STUDY.key, source=draft.name, parts=parts))

    return click


def click(path: str, seed: int) -> None:
    environ["DESIGNWISE_HOME"] = tempfile.mkdtemp()
    cars, random = catalogue(path, seed)
    lowest, usual = (cars.top({}, k=1, budget=budget)["price"][0] for budget in (0, None))
    table, _ = synthetic_table(100_000, seed)
    tiers = {
        tier: [name for name in table if name.lower().startswith(tier)]
        for tier in ("customer", "function", "configuration")
    }
    wide = pd.concat([synthetic_table(2_000, at)[0].add_suffix(f".{at}") for at in range(8)], axis=1).iloc[
        :, :150
    ]
    cases = {
        "Renault small, rules and prices": (cars, None),
        "Renault small, rules, prices and a budget": (cars, round((lowest + 3 * usual) / 4)),
        "100,000 rows": (STUDY.fit(Task(table, tiers)), None),
        "150 columns": (ProductNetwork.learn(wide), None),
    }
    for name, (network, budget) in cases.items():
        one = clicker(network, budget)
        seconds = [cpu_timed(partial(one, some_answers(network, 1 + at % 6, random)))[0] for at in range(21)][
            1:
        ]
        print(f"{name}: median {1000 * median(seconds):.0f} ms, longest {1000 * max(seconds):.0f} ms")


def browser(path: str, seed: int) -> None:
    """From a click to the last change on the screen, with a budget. The real and the stock page take turns."""
    from playwright.sync_api import sync_playwright

    from benchmarks.dragging import BARE, milliseconds
    from benchmarks.timing import wait_until_idle
    from tests.browser.driving import WINDOW, chromium, open_page, serving, settle

    home, (cars, _) = Path(tempfile.mkdtemp()), catalogue(path, seed)
    lowest, usual = (cars.top({}, k=1, budget=budget)["price"][0] for budget in (0, None))
    (home / "models").mkdir()
    records.save_model(cars, home / "models" / "cars.dwm")
    with serving(home) as (address, process), serving(home, BARE) as (stock, _), sync_playwright() as driver:
        chrome = driver.chromium.launch(executable_path=chromium())
        page, bare = (chrome.new_page(viewport=WINDOW) for _ in range(2))
        open_page(bare, stock)
        open_page(page, f"{address}/nursing-bed?source=saved:cars")
        page.get_by_label("Budget").fill(str(round((lowest + 3 * usual) / 4)))
        page.keyboard.press("Enter")
        settle(page)
        wait_until_idle(process.pid)
        turns = [[milliseconds(tab, number) for tab in (page, bare)] for number in range(16)]
    ours, theirs = map(median, zip(*turns[4:], strict=True))
    print(f"{ours:.0f} ms, stock {theirs:.0f} ms, ratio {ours / theirs:.2f}")


def load(path: str, seed: int) -> None:
    random = np.random.default_rng(seed)
    orders = pd.DataFrame(random.integers(0, 50, (5_000, 100))).add_prefix("Part ").map("option {}".format)
    network = ProductNetwork.learn(
        orders, edges=[(f"Part {at}", f"Part {at + 1}") for at in range(0, 100, 2)]
    )
    names, rows = list(orders), []
    for at in range(500):
        one, other = random.choice(names, 2, replace=False)
        option, kind = f"option {random.integers(50)}", "excludes" if at % 2 else "requires"
        rows += [(one, option, kind, other, f"option {code}") for code in random.choice(50, 5, replace=False)]
    rules, prices = pd.DataFrame(rows, columns=RULES_TABLE.headings), random_prices(network, random)
    seconds, network = cpu_timed(lambda: network.with_rules(rules).with_prices(prices))
    print(f"{len(network.rules)} rules and {len(network.prices):,} prices: {seconds:.1f} s")
    budget = round(0.8 * network.top({}, k=1)["price"][0])
    seconds, advice = cpu_timed(lambda: advise(network, {}, budget))
    seconds += cpu_timed(lambda: choices(network.inference, network.prices, {}, advice.product))[0]
    print(
        f"An offer within a budget: {seconds:.2f} s, exact {advice.exact}. Peak memory: {peak_megabytes():.0f} MB"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", choices=["best", "click", "browser", "load"])
    parser.add_argument("orders", nargs="?", default="")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    {"best": best, "click": click, "browser": browser, "load": load}[arguments.work](
        arguments.orders, arguments.seed
    )
