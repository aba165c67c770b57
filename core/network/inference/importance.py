"""The paper's importance and directivity tests, and the question most worth asking next."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import rel_entr

from core.chunks import chunks
from core.network.inference.compiled import Inference
from core.network.inference.nodes import Evidence

TOLERANCE = 1e-9
# An answer this unlikely cannot move an expectation.
_NEGLIGIBLE = 1e-7
KINDS = pd.array(["general", "sufficient", "necessary", "critical", "no net effect"], dtype="str")
DIRECTIONS = pd.array(["supports", "opposes", "neutral"], dtype="str")


def variations(
    inference: Inference, evidence: Evidence
) -> tuple[list[int], np.ndarray, np.ndarray, np.ndarray]:
    """The nodes answered, and posteriors given all answers, all but each one, and each one alone."""
    likelihood, answered = inference.read(evidence)
    count = len(answered)
    single = np.eye(count, dtype=bool)
    # The prior is known already, but as one more lane it rounds the common five answers up to a vector's width.
    kept = np.hstack([np.ones((count, 1), bool), ~single, single, np.zeros((count, 1), bool)])
    posteriors, log_mass = inference.marginals(inference.subsets(likelihood, answered, kept))
    if log_mass[0] == -np.inf or (
        inference.loose_nodes and inference.validity.against(inference.allowed(likelihood))
    ):
        raise inference.refusal(evidence)
    return answered, posteriors[:, :1], posteriors[:, 1 : count + 1], posteriors[:, count + 1 : -1]


def explain(inference: Inference, evidence: Evidence) -> pd.DataFrame:
    """Both tests for each answer L and unanswered node X.

    With M the L1 distance between two posteriors of X and D = M(E, nothing), necessity is M(E, E - L) / D
    and sufficiency is 1 - M(E, L) / D. Each counts from 1 / |E|.
    """
    answered, full, without, alone = variations(inference, evidence)
    is_target = np.ones(len(inference.nodes), bool)
    is_target[answered] = False
    targets = np.flatnonzero(is_target)

    def by_target(values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(values, inference.tree.offsets[:-1], dtype=float)[targets].T

    def signs(change: np.ndarray) -> np.ndarray:
        return np.sign(change) * (np.abs(change) > TOLERANCE / 100)

    change, own_change = full - inference.prior[:, None], alone - inference.prior[:, None]
    effect = by_target(np.abs(change))
    still = effect < TOLERANCE
    effect[still] = np.nan
    necessity = by_target(np.abs(full - without)) / effect
    sufficiency = 1 - by_target(np.abs(full - alone)) / effect
    threshold = 1 / max(len(answered), 1) - TOLERANCE
    kinds = np.where(still, 4, 2 * (necessity >= threshold) + (sufficiency >= threshold))
    opposes = 2 * by_target(signs(own_change) != signs(change)) >= np.take(inference.tree.sizes, targets)
    directions = np.where(still | (by_target(np.abs(own_change)) < TOLERANCE), 2, opposes)
    columns = {
        "evidence": inference.names.take(np.array(answered, int).repeat(len(targets))),
        "target": inference.names.take(np.tile(targets, len(answered))),
        "necessity": necessity.ravel(),
        "sufficiency": sufficiency.ravel(),
        "kind": KINDS.take(kinds.ravel()),
        "direction": DIRECTIONS.take(directions.ravel()),
    }
    return pd.DataFrame(columns, copy=False)


def information(
    inference: Inference,
    likelihood: np.ndarray,
    posterior: np.ndarray,
    questions: Sequence[int],
    targets: Sequence[int],
    rare: float = _NEGLIGIBLE,
) -> np.ndarray:
    """Mutual information in bits between each question and each other target, given the answers so far.

    Each question's likeliest reply needs no pass: it has what the others leave. Replies that are `rare` join it.
    """
    tree, owners = inference.tree, inference.tree.owners
    is_reply = np.isin(owners, questions) & (posterior > rare)
    is_reply[np.lexsort((-posterior, owners))[tree.offsets[:-1]]] = False
    replies, floor = np.flatnonzero(is_reply), np.maximum(posterior, 1e-300)[:, None]
    bits, rest = np.zeros((len(tree.sizes), len(targets))), np.tile(posterior, (len(tree.sizes), 1))

    def gains(after: np.ndarray, chances: np.ndarray) -> np.ndarray:
        return (np.add.reduceat(rel_entr(after, floor), tree.offsets[:-1])[targets] * chances).T / np.log(2)

    for some in chunks(len(replies), 256):
        slots = replies[some]
        agrees = (owners[:, None] != owners[slots]) | (np.arange(tree.states)[:, None] == slots)
        after, _ = inference.marginals(likelihood[:, None] * agrees)
        asked, firsts = np.unique(owners[slots], return_index=True)
        bits[asked] += np.add.reduceat(gains(after, posterior[slots]), firsts)
        rest[asked] -= np.add.reduceat((after * posterior[slots]).T, firsts)
    asked = np.unique(owners[replies])
    chances = 1 - np.bincount(owners[replies], posterior[replies])[asked]
    bits[asked] += gains(rest[asked].T.clip(0) / chances, chances)
    bits[targets, np.arange(len(targets))] = 0.0
    return np.maximum(bits[questions], 0.0)


def next_questions(inference: Inference, evidence: Evidence, rare: float = _NEGLIGIBLE) -> pd.DataFrame:
    """Open questions by what they are expected to tell about the components, in `bits`, best first.

    Components are asked about directly only when no other question is left. Replies less likely than `rare` are
    not told apart from the likeliest.
    """
    posterior, likelihood, answered = inference.posterior(evidence)
    components = inference.components
    unanswered = [at for at in range(len(inference.nodes)) if at not in answered]
    questions = [at for at in unanswered if at not in components] or unanswered
    bits = information(inference, likelihood, posterior, questions, components, rare)
    frame = pd.DataFrame(
        {
            "question": inference.names.take(np.array(questions, int)),
            "bits": bits.sum(axis=1),
            "mostly about": inference.names.take(np.array(components)[bits.argmax(axis=1)]),
        }
    )
    return frame.sort_values("bits", ascending=False, kind="stable", ignore_index=True)
