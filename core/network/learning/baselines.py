"""The network and its rivals as predictors: each maps answers (codes, -1 unknown) to a code for every node."""

import warnings
from collections.abc import Callable, Sequence

import numpy as np

from core.network.inference.compiled import Inference
from core.network.inference.junction import JunctionTree

Predictor = Callable[[np.ndarray], np.ndarray]
_MOST_ORDERS = 20_000
_MASKED_EXAMPLES = 10_000


def _best(tree: JunctionTree, scores: np.ndarray) -> np.ndarray:
    return np.array([scores[tree.span(at)].argmax(axis=0) for at in range(len(tree.sizes))])


def _one_hot(tree: JunctionTree, codes: np.ndarray) -> np.ndarray:
    return (tree.indicators(codes) & (codes >= 0).repeat(tree.sizes, axis=0)).astype(np.float32)


def network_predictor(inference: Inference) -> Predictor:
    """Each node's most probable state. Answers that the network holds impossible get -1, which is wrong."""

    def predict(answers: np.ndarray) -> np.ndarray:
        posteriors, log_mass = inference.marginals(inference.tree.indicators(answers))
        return np.where(log_mass == -np.inf, -1, _best(inference.tree, posteriors))

    return predict


def best_seller(tree: JunctionTree, orders: np.ndarray) -> Predictor:
    modes = np.array([[np.bincount(own[own >= 0], minlength=1).argmax()] for own in orders])
    return lambda answers: np.broadcast_to(modes, answers.shape)


def naive_bayes(tree: JunctionTree, orders: np.ndarray) -> Predictor:
    """One naive Bayes classifier for each node, with half an order added to every count."""
    stated = _one_hot(tree, orders[:, :: -(-orders.shape[1] // _MOST_ORDERS)])
    together = stated @ stated.T + 0.5
    totals = np.add.reduceat(together, tree.offsets[:-1], axis=1).repeat(tree.sizes, axis=1)
    log_likelihoods, log_prior = np.log(together / totals), np.log(together.diagonal())[:, None]
    return lambda answers: _best(tree, log_prior + log_likelihoods @ _one_hot(tree, answers))


def neural_network(
    tree: JunctionTree, orders: np.ndarray, questions: Sequence[int], random_state: int
) -> Predictor:
    """A perceptron trained on orders with answers hidden at random, so that it has met incomplete ones."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.neural_network import MLPClassifier

    random = np.random.default_rng(random_state)
    examples = orders[:, random.integers(orders.shape[1], size=_MASKED_EXAMPLES)]
    shown = np.zeros(examples.shape, bool)
    shown[questions] = random.random((len(questions), _MASKED_EXAMPLES)) < random.random(_MASKED_EXAMPLES)
    model = MLPClassifier((64,), learning_rate_init=0.01, max_iter=20, random_state=random_state)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        model.fit(_one_hot(tree, np.where(shown, examples, -1)).T, _one_hot(tree, examples).T)
    return lambda answers: _best(tree, model.predict_proba(_one_hot(tree, answers).T).T)
