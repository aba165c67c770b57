"""Small random networks, with their whole joint distribution as the truth to test against."""

from dataclasses import dataclass, replace

import numpy as np
import pytest

from core.network import STUDY, ProductNetwork
from core.network.inference.nodes import Node


@dataclass
class Case:
    network: ProductNetwork
    joint: np.ndarray
    random: np.random.Generator

    def given(self, evidence):
        """The joint times the likelihood of hard or weighted answers, not normalised."""
        joint = self.joint
        for name, answer in evidence.items():
            states = self.network.states[name]
            weights = answer if isinstance(answer, dict) else {answer: 1.0}
            shape = [-1 if other == name else 1 for other in self.network.states]
            joint = joint * np.reshape([weights.get(state, 0.0) for state in states], shape)
        return joint

    def marginal(self, evidence, names):
        axes = [list(self.network.states).index(name) for name in names]
        joint = self.given(evidence)
        return np.einsum(joint, range(joint.ndim), axes) / joint.sum()

    def evidence(self, count, soft=False):
        """Answers that are possible together."""
        cell = np.unravel_index(self.random.choice(self.joint.size, p=self.joint.ravel()), self.joint.shape)
        chosen = [(self.network.nodes[at], cell[at]) for at in self.random.permutation(len(cell))[:count]]
        evidence = {node.name: node.states[code] for node, code in chosen}
        if soft:
            node = chosen[0][0]
            evidence[node.name] = dict(zip(node.states, self.random.uniform(0.1, 3, 9), strict=False))
        return evidence


def build_case(seed):
    """Sparse ones fall apart; some have impossible cells, a one-state node or a forbidden pair."""
    random = np.random.default_rng(seed)
    sizes = random.choice([1, 2, 3, 4], 8, p=[0.05, 0.45, 0.35, 0.15])
    nodes, factors = {}, []
    order = random.permutation(8).tolist()
    for place, at in enumerate(order):
        parents = [other for other in order[:place] if random.random() < (0.15, 0.4, 0.6)[seed % 3]][:4]
        table = random.dirichlet(np.ones(sizes[at]), sizes[parents])
        if seed % 2:
            table = np.where(table < 0.15, 0.0, table)
            table /= table.sum(axis=-1, keepdims=True)
        states, names = tuple("abcd"[: sizes[at]]), tuple(f"n{parent}" for parent in parents)
        nodes[at] = Node(f"n{at}", states, "configuration", names, table, np.full(table.shape[:-1], 10.0))
        factors += [table, [*parents, at]]
    network = ProductNetwork([nodes[at] for at in range(8)])
    joint = np.einsum(*factors, range(8)).copy()
    if seed % 4 == 0:
        network = network.with_forbidden([(("n0", "a"), ("n7", "a"))])
        joint[0, ..., 0] = 0
    return Case(network, joint / joint.sum(), random)


@pytest.fixture(params=range(18))
def case(request):
    return build_case(request.param)


@pytest.fixture(scope="session")
def beds():
    return STUDY.sample().table


@pytest.fixture(scope="session")
def bed():
    """The sample without its rules and prices."""
    return STUDY.fit(replace(STUDY.sample(), extras={}))


@pytest.fixture
def handmade():
    """A network of yes/no nodes from {name: (parents, chance of yes for each state of the parents)}."""

    def build(**families):
        nodes = []
        for name, (parents, chances) in families.items():
            yes = np.array(chances, dtype=float)
            table = np.stack([1 - yes, yes], axis=-1)
            nodes.append(
                Node(name, ("no", "yes"), "configuration", tuple(parents), table, np.ones(yes.shape))
            )
        return ProductNetwork(nodes)

    return build


@pytest.fixture(params=["kept", "read off", "searched"])
def layout(request, monkeypatch):
    """Each of the ways in which products are ranked, whatever the network's size."""
    if request.param != "kept":
        monkeypatch.setattr("core.network.inference.reduction._WORTH_KEEPING_CELLS", 0)
    if request.param == "searched":
        monkeypatch.setattr("core.network.inference.reduction.DIRECT_CELLS", 0)
