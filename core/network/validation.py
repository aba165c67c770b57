"""Held-out accuracy as a customer answers more questions, and which questions could be dropped."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from core.chunks import chunks
from core.errors import InputError, Notice, quoted
from core.network.inference.compiled import Inference
from core.network.inference.importance import information
from core.network.inference.nodes import Node, edges_of
from core.network.learning import baselines
from core.network.learning.recipe import Recipe, learn_nodes
from core.network.model import ProductNetwork
from core.network.orders.encoding import read_orders
from core.study import Progress, Validation, part_of, silent
from core.validation import Estimate, Splitter, cross_validate, score_table, share_interval

NETWORK, PUBLISHED = "Bayesian network", "Bayesian network, as published"
NEURAL, NAIVE, SELLER = "Neural network", "Naive Bayes", "Best seller"

_FOLDS = 5
_TESTED_PER_FOLD = 400
_STEPS = 8
_DROPPING_WORK = 1e9
DROPPABLE_BELOW = 0.05
_MOST_LOSS = np.log(1000)


def questions_of(nodes: Sequence[Node]) -> list[int]:
    """What a customer is asked: the first two tiers or, in a network of components alone, those."""
    return [at for at, node in enumerate(nodes) if node.tier != "configuration"] or list(range(len(nodes)))


def _steps(nodes: Sequence[Node]) -> np.ndarray:
    questions = questions_of(nodes)
    most = len(questions) - (len(questions) == len(nodes))
    return np.unique(np.linspace(0, most, _STEPS).round().astype(int))


def _score_split(
    nodes: Sequence[Node],
    recipe: Recipe,
    orders: np.ndarray,
    methods: Sequence[str],
    train_rows: np.ndarray,
    test_rows: np.ndarray,
) -> dict[str, np.ndarray]:
    """For each method (steps, components, orders): 1 right, 0 wrong, NaN where the option is given or unknown."""
    train, test = orders[:, train_rows], orders[:, test_rows]
    learned, _ = learn_nodes(nodes, train, recipe)
    inference, questions = Inference(learned), questions_of(nodes)
    edges = tuple(edges_of(learned))

    def with_prior(prior: float) -> baselines.Predictor:
        if prior == recipe.prior:
            return baselines.network_predictor(inference)
        return baselines.network_predictor(Inference(learn_nodes(nodes, train, Recipe(edges, prior))[0]))

    makers = {
        NETWORK: lambda: with_prior(recipe.prior or Recipe.prior),
        PUBLISHED: lambda: with_prior(0.0),
        NEURAL: lambda: baselines.neural_network(inference.tree, train, questions, recipe.random_state),
        NAIVE: lambda: baselines.naive_bayes(inference.tree, train),
        SELLER: lambda: baselines.best_seller(inference.tree, train),
    }
    turn = np.full(test.shape, len(nodes))
    turn[questions] = np.random.default_rng(recipe.random_state).random(turn[questions].shape).argsort(axis=0)
    components, results = inference.components, {}
    for method in methods:
        predict = makers[method]()
        hits = [
            np.where((turn < step) | (test < 0), np.nan, predict(np.where(turn < step, test, -1)) == test)
            for step in _steps(nodes)
        ]
        results[method] = np.array(hits)[:, components]
    return results


def _accuracy(hits: np.ndarray, units: np.ndarray) -> Estimate:
    scored = ~np.isnan(hits)
    return share_interval(hits[scored], pd.factorize(np.broadcast_to(units, hits.shape)[scored])[0])


def held_out(network: ProductNetwork, methods: Sequence[str], progress: Progress = silent) -> Validation:
    """Learn everything again on four fifths of the orders, and guess the components of the rest."""
    if network.recipe_ is None:
        raise InputError(
            "A network from a file cannot be learned again, so it has no held-out score. Learn one from orders."
        )
    orders, nodes = network.orders_, network.nodes
    splitter = Splitter(
        np.arange(network.n_rows_) if network.groups_ is None else network.groups_, network.times_
    )
    random = np.random.default_rng(network.recipe_.random_state)
    splits = [
        (train, random.permutation(test)[:_TESTED_PER_FOLD])
        for train, test in splitter.splits(_FOLDS, random_state=network.recipe_.random_state)
    ]
    score = partial(_score_split, nodes, network.recipe_, orders, methods)
    scored = cross_validate(score, splits, progress, "Testing on held-out orders")
    hits = {method: np.concatenate([result[method] for result in scored], axis=2) for method in methods}
    units, steps = splitter.units[np.concatenate([test for _, test in splits])], _steps(nodes)
    curves = pd.DataFrame(
        [
            (method, step, *_accuracy(at_step, units))
            for method in methods
            for step, at_step in zip(steps, hits[method], strict=True)
        ],
        columns=["Method", "Questions answered", "Accuracy", "Low", "High"],
    )
    # With components alone, the last step leaves a single one to guess: half answered is the fairer headline.
    shown = len(steps) // 2 if len(questions_of(nodes)) == len(nodes) else len(steps) - 1
    components = zip(network.tiers["configuration"], hits[methods[0]][shown], strict=True)
    by_component = score_table(
        {name: _accuracy(own, units) for name, own in components}, "Accuracy", "Component"
    )
    value, low, high = _accuracy(hits[methods[0]][shown], units)
    notices = []
    if network.edited_:
        text = (
            f"The tables edited by hand, {quoted(network.edited_)}, are learned from the orders in this test."
        )
        notices.append(Notice("edits_not_validated", text))
    headline = f"{value:.1%} of components right ({100 * low:.1f} to {high:.1%}) after {steps[shown]} answers"
    return Validation(headline, {"curves": curves, "components": by_component}, tuple(notices))


def droppable_questions(network: ProductNetwork, progress: Progress = silent) -> pd.DataFrame:
    """For customers drawn from the network who answer everything else, how often a question changes a component.

    This is the paper's necessity, taken over customers and counted in changed recommendations.
    """
    inference = network.inference
    tree, questions, components = inference.tree, questions_of(network.nodes), inference.components
    count = int(np.clip(_DROPPING_WORK / (tree.cells * len(questions)), 16, 1000))
    answers = tree.stating(questions, inference.drawn(count, 0)[questions])
    predict = baselines.network_predictor(inference)
    before, rows = predict(answers)[components], []
    for done, question in enumerate(questions):
        progress(done / len(questions), "Trying the form without each question")
        fewer = answers.copy()
        fewer[question] = -1
        rows.append(share_interval((predict(fewer)[components] != before).any(axis=0)))
    names = pd.Index([network.nodes[at].name for at in questions], name="Question")
    table = pd.DataFrame(rows, names, ["Customers affected", "Low", "High"])
    table["Bits alone"] = information(
        inference, np.ones(tree.states), inference.prior, questions, components
    ).sum(axis=1)
    table["Could be dropped"] = table["High"] < DROPPABLE_BELOW
    return table.sort_values("Customers affected", ascending=False, kind="stable")


def losses(network: ProductNetwork, table: pd.DataFrame) -> pd.DataFrame:
    """How badly each order's components follow from its other answers. An unknown option counts as one in 1,000."""
    inference, orders = network.inference, read_orders(network.nodes, table)
    components, predict = inference.components, baselines.network_predictor(inference)
    asked = orders.codes.copy()
    asked[components] = -1
    sold, unknown = orders.codes[components], np.zeros(len(table))
    for at in orders.others.keys() & set(components):
        unknown += orders.others[at][0] >= 0
    surprise, wrong = unknown * _MOST_LOSS, unknown.copy()
    for rows in chunks(len(table), 4096):
        whole, given = (
            inference.log_mass(inference.tree.indicators(own[:, rows])) for own in (orders.codes, asked)
        )
        surprise[rows] += np.subtract(given, whole, out=np.full(len(whole), np.inf), where=whole > -np.inf)
        wrong[rows] += ((predict(asked[:, rows])[components] != sold[:, rows]) & (sold[:, rows] >= 0)).sum(
            axis=0
        )
    stated = pd.Series((sold >= 0).sum(axis=0) + unknown).replace(0, np.nan)
    return pd.DataFrame(
        {"Log loss": (surprise / stated).clip(upper=_MOST_LOSS), "Share of components wrong": wrong / stated}
    )


def own_method(network: ProductNetwork) -> str:
    return PUBLISHED if network.recipe_ and network.recipe_.prior == 0 else NETWORK


def validate(network: ProductNetwork, progress: Progress = silent) -> Validation:
    if network.recipe_ is None:
        result = Validation("Not validated: the network comes from a file", {})
    else:
        result = held_out(network, [own_method(network), NAIVE, SELLER], part_of(progress, 0, 0.8))
    dropping = droppable_questions(network, part_of(progress, 0.8, 1))
    return replace(result, tables=result.tables | {"questions": dropping})


def compare(network: ProductNetwork, progress: Progress = silent) -> Validation:
    methods = dict.fromkeys([own_method(network), NETWORK, PUBLISHED, NEURAL, NAIVE, SELLER])
    return held_out(network, list(methods), progress)
