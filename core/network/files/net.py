"""Hugin's NET language."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from core.errors import InputError, Notice, quoted
from core.network.files.blocks import Source
from core.network.files.draft import Draft, numbers
from core.network.files.names import identifier, state_identifier
from core.network.inference.nodes import Node, rows_as_text

_UNSUPPORTED = {
    "continuous": "a continuous node",
    "decision": "a decision node",
    "utility": "a utility node",
    "function": "a function node",
    "temporal": "a temporal node of a dynamic network",
    "instance": "an instance of another class",
    "class": "one of several classes",
}


def _attributes(body: str) -> dict[str, str]:
    pairs = (line.partition("=") for line in body.split(";"))
    return {name.strip(): value.strip() for name, _, value in pairs}


def _add_node(source: Source, draft: Draft, name: str, attributes: dict[str, str]) -> None:
    """Numbered and interval nodes may leave their states unnamed."""
    states = [source.name(word) for word in re.findall(r"[^\s(),]+", attributes.get("states", ""))]
    values = numbers(name, attributes.get("state_values", "")).tolist()
    labels = [f"{value:.15g}" for value in values]
    if attributes.get("subtype") == "interval" and len(values) == len(states) + 1:
        labels = [f"{low} to under {high}" for low, high in pairwise(labels)]
        if len(states) > 1 and all(low < high for low, high in pairwise(values)):
            draft.boundaries[name] = values
    elif attributes.get("subtype") == "boolean":
        labels = ["false", "true"]
    draft.add_node(name, labels if not any(states) and len(labels) == len(states) else states)


def _weights(name: str, attributes: dict[str, str], shape: tuple[int, ...]) -> np.ndarray:
    """By the language's rules, a table holds weights, and they are equal unless given."""
    if "data" in attributes:
        return numbers(name, attributes["data"])
    if "model_data" in attributes:
        raise InputError(
            f"The table of '{name}' is given as an expression. Compile it in Hugin and save it with its tables."
        )
    if unknown := [key for key in attributes if key and not re.fullmatch(r"experience|fading|HR_\w+", key)]:
        raise InputError(f"The table of '{name}': expected 'data', found '{unknown[0][:40]}'. Correct it.")
    return np.ones(shape)


def read(text: str) -> Draft:
    source, draft, potentials = Source(text, r"%[^\r\n]*"), Draft(), []
    blocks = list(source.blocks(source.text))
    if len(blocks) == 1 and blocks[0][0].startswith("class"):
        blocks = list(source.blocks(blocks[0][1]))
    for heading, body in blocks:
        words = heading.split()
        if family := re.fullmatch(r"potential\s*\((.*)\)", heading, re.DOTALL):
            potentials.append((family[1], _attributes(body)))
        elif words[:-1] in (["node"], ["discrete", "node"]):
            _add_node(source, draft, words[-1], _attributes(body))
        elif features := [_UNSUPPORTED[word] for word in words[:2] if word in _UNSUPPORTED]:
            raise InputError(
                f"'{source.shown(heading)}' is {features[0]}, and only discrete chance nodes are supported. "
                "Convert or remove it."
            )
        elif words != ["net"]:
            raise InputError(
                f"Expected 'node' or 'potential', found '{source.shown(heading)}'. Check that it is a Hugin NET file."
            )
    scaled, even = [], []
    for members, attributes in potentials:
        name, _, given = map(str.strip, members.partition("|"))
        shape = draft.shape(name, parents := given.split())
        table = _weights(name, attributes, shape)
        if table.size == np.prod(shape) and ((table >= 0) & (table < 1e300)).all():
            sums = table.reshape(shape).sum(axis=-1, keepdims=True)
            table = table.reshape(shape) / np.where(sums > 0, sums, 1)
            if "data" not in attributes:
                even.append(name)
            elif np.abs(sums - 1).max() > 0.01:
                scaled.append(name)
        draft.add_table(name, parents, table)
    if scaled:
        text = f"The tables of {quoted(scaled)} hold weights. Each row was scaled to sum to 1."
        draft.notices.append(Notice("weights_scaled", text, "info"))
    if even:
        text = (
            f"The file gives no numbers for {quoted(even)}, so their states are equally likely, as in Hugin."
        )
        draft.notices.append(Notice("tables_empty", text))
    return draft


def write(nodes: Sequence[Node]) -> Iterator[str]:
    yield "net {\n}"
    for node in nodes:
        states = " ".join(f'"{state_identifier(state)}"' for state in node.states)
        yield f"node {identifier(node.name)} {{\n  states = ({states});\n}}"
    for node in nodes:
        family = identifier(node.name)
        if node.parents:
            family += " | " + " ".join(map(identifier, node.parents))
        rows = [f"({row})" for row in rows_as_text(node, " ")]
        for size in reversed(node.table.shape[:-1]):
            rows = ["(" + "\n    ".join(rows[at : at + size]) + ")" for at in range(0, len(rows), size)]
        yield f"potential ({family}) {{\n  data = {rows[0]};\n}}"
