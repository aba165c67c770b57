"""An advice in words."""

import numpy as np
import pandas as pd

from core.errors import quoted
from core.network.answers import Advice
from core.network.inference.nodes import Evidence, Node
from core.network.model import ProductNetwork
from core.wording import percent

_RECOMMENDED = "Recommended"
_ABOUT_AS_LIKELY = 0.8
_TOO_RARE_TO_SPELL = 1e-6
_MOST_CHANGES = 4


def option_groups(node: Node, shares: np.ndarray, most: int) -> list[tuple[str, list[int]]]:
    """At most so many labels, each with its options' codes. Where options are too many, the rarest share the last."""
    ranked = np.argsort(-shares, kind="stable").tolist()
    shown, rest = (ranked, []) if len(ranked) <= most else (ranked[: most - 1], ranked[most - 1 :])
    groups = [(str(node.states[code]), [code]) for code in sorted(shown)]
    return [*groups, (f"{len(rest)} others", rest)] if rest else groups


def product_labels(products: pd.DataFrame) -> list[str]:
    """A short product by its options; a long one by how it differs from the best."""
    rows, names = products.to_numpy(dtype=object), products.columns.tolist()
    texts = [[str(state) for state in row] for row in rows]
    # 'yes, no, 3' says nothing without the components' names.
    if len(names) <= 4 and all(len(text) > 3 and not text[0].isdigit() for row in texts for text in row):
        return [", ".join(row) for row in texts]
    labels = [_RECOMMENDED]
    for row in texts[1:]:
        changes = [
            f"{name}: {text}" for name, text, best in zip(names, row, texts[0], strict=True) if text != best
        ]
        more = f" and {len(changes) - _MOST_CHANGES} more" if len(changes) > _MOST_CHANGES else ""
        labels.append(f"with {', '.join(changes[:_MOST_CHANGES])}{more}")
    return labels


def share_text(share: float) -> str:
    """Among thousands of products even the best is rare, so small shares keep two digits."""
    return percent(share) if 0.0995 <= share < 1 - 1e-12 else f"{float(f'{100 * share:.2g}'):g}%"


def product_shares(advice: Advice) -> list[str]:
    """Each product's share of such customers, with its interval. Vanishing shares are compared with the best."""
    rows = advice.probabilities.to_numpy().tolist()
    if (best := rows[0][0]) < _TOO_RARE_TO_SPELL:
        return ["under one in a million", *(f"{row[0] / best:.0%} as likely" for row in rows[1:])]
    return [
        f"{share_text(share)} ({share_text(low)} to {share_text(high)})" if low < high else share_text(share)
        for share, low, high in rows
    ]


def verdict(advice: Advice) -> tuple[str, str]:
    """What to offer, and how sure that is. A product too long for a sentence is not spelled out."""
    count, label = advice.products.shape[1], product_labels(advice.products)[0]
    offer = label
    if label == _RECOMMENDED:
        offer = f"this choice of {count} {'components' if count > 1 else 'component'}"
    text = f"It is the choice of {product_shares(advice)[0]} of such customers."
    (probability, low, _), *rivals = advice.probabilities.to_numpy().tolist()
    for rival, _, high in rivals[:1]:
        if np.isclose(rival, probability, atol=0):
            text += " The runner-up is just as likely."
        elif rival >= _ABOUT_AS_LIKELY * probability:
            text += " The runner-up is about as likely."
        elif high > low:
            text += " There are too few orders to be sure that it beats the runner-up."
    if advice.budget is not None and not advice.shortfall:
        text = f"Within the budget, nothing is likelier. {text}"
    if advice.price is None:
        return f"Offer {offer}", text
    is_estimate = any(notice.name == "price_estimated" for notice in advice.notices)
    return f"Offer {offer} for {'about ' if is_estimate else ''}{advice.price_list.show(advice.price)}", text


def reasons(network: ProductNetwork, evidence: Evidence, advice: Advice) -> list[str]:
    """A sentence for each answer, the weightiest first."""
    tests = network.explain(evidence).set_index(["evidence", "target"])["kind"]
    meanings = {
        "critical": "It would point there alone, and no other answer replaces it.",
        "necessary": "It works together with the other answers, and none replaces it.",
        "sufficient": "It would point there alone, but other answers say the same.",
        "general": "Other answers count for more.",
        "no net effect": "The other answers cancel it out.",
    }
    sentences, idle = [], []
    if advice.pushes.empty:
        return []
    for name in advice.pushes.abs().max(axis=1).sort_values(ascending=False, kind="stable").index:
        component = advice.pushes.loc[name].abs().idxmax()
        points, answer = 100 * float(advice.pushes.at[name, component]), f"{name}: {evidence[name]}"
        if abs(points) < 0.5:
            idle.append(answer)
            continue
        meaning = meanings[tests[name, component]] if len(advice.pushes) > 1 and points > 0 else ""
        option, way = advice.products[component].iloc[0], "more" if points > 0 else "less"
        sentences.append(
            f"'{answer}' matters most for {component}: it makes '{option}' {way} likely by {abs(points):.0f} "
            f"{'points' if abs(points) >= 1.5 else 'point'}. {meaning}".strip()
        )
    if idle:
        sentences.append(f"Given the rest, the recommendation does not depend on {quoted(idle)}.")
    return sentences
