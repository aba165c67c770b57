"""BIF, as bnlearn, aGrUM, pgmpy and JavaBayes write it."""

import re
from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

from core.errors import InputError, quoted
from core.network.files.blocks import Source
from core.network.files.draft import Draft, numbers
from core.network.files.names import identifier, state_identifier
from core.network.inference.nodes import Node, parent_states, rows_as_text


def _names(source: Source, text: str, count: int) -> list[str]:
    """Between commas a name may hold spaces and brackets. Without commas, spaces divide the names."""
    return [source.name(word) for word in (text.split(",") if "," in text or count == 1 else text.split())]


def _states(source: Source, name: str, body: str) -> list[str]:
    declared = re.search(r"\btype\s+discrete\s*\[\s*(\d{1,9})\s*\]\s*\{([^{}]*)\}", body)
    if not declared:
        raise InputError(f"Node '{name}' lists no discrete states. Give it states, or remove it.")
    states = _names(source, declared[2], int(declared[1]))
    if len(states) != int(declared[1]):
        raise InputError(
            f"Node '{name}' declares {declared[1]} states but lists {quoted(states)}. "
            "Correct the count, or take commas out of the states' names."
        )
    return states


def _table(source: Source, draft: Draft, name: str, parents: list[str], body: str) -> np.ndarray:
    *sizes, width = shape = draft.shape(name, parents)
    codes = [{state: code for code, state in enumerate(draft.states[parent])} for parent in parents]
    table, given, default = np.zeros(shape), np.zeros(sizes, bool), None

    def counted(text: str, count: int) -> np.ndarray:
        if len(values := numbers(name, text)) != count:
            raise InputError(
                f"The table of '{name}': expected {count:,} numbers, found {len(values):,} in "
                f"'{source.shown(text)}'. Correct that line."
            )
        return values

    for line in map(str.strip, body.split(";")):
        if line.startswith("table"):
            # Here the node's own state changes slowest.
            values = counted(line.removeprefix("table"), table.size)
            table[...], given[...] = values.reshape(width, -1).T.reshape(shape), True
        elif line.startswith("default"):
            default = counted(line.removeprefix("default"), width)
        elif line and not line.startswith("property"):
            key, _, row = line.removeprefix("(").rpartition(")")
            states = _names(source, key, len(parents))
            at = tuple(own.get(state, -1) for own, state in zip(codes, states, strict=False))
            if len(states) != len(parents) or -1 in at or given[at]:
                raise InputError(
                    f"The table of '{name}' has a line '{source.shown(line)}' that is no new combination of its "
                    "parents' states. Correct or remove it."
                )
            table[at], given[at] = counted(row, width), True
    if default is not None:
        table[~given] = default
    return table


def read(text: str) -> Draft:
    source, draft, tables = Source(text, r"//[^\r\n]*|/\*.*?(?:\*/|\Z)"), Draft(), []
    for heading, body in source.blocks(source.text):
        if heading.startswith("variable"):
            name = source.name(heading.removeprefix("variable"))
            draft.add_node(name, _states(source, name, body))
        elif family := re.fullmatch(r"probability\s*\((.*)\)", heading, re.DOTALL):
            tables.append((family[1], body))
        elif not heading.startswith("network"):
            raise InputError(
                f"Expected 'variable' or 'probability', found '{source.shown(heading)}'. Check that it is a BIF file."
            )
    for members, body in tables:
        names = [source.name(word) for word in re.split(r"[|,]", members) if word.strip()]
        if not set(names) <= draft.states.keys():
            names = [source.name(word) for word in re.findall(r"[^|,\s]+", members)]
        name, *parents = names or [""]
        draft.add_table(name, parents, _table(source, draft, name, parents, body))
    return draft


def write(nodes: Sequence[Node]) -> Iterator[str]:
    if len({node.name.casefold() for node in nodes}) < len(nodes):
        raise InputError("BIF readers confuse names that differ only in case. Choose another format.")
    yield "network designwise {\n}"
    for node in nodes:
        states = ", ".join(map(state_identifier, node.states))
        yield f"variable {identifier(node.name)} {{\n  type discrete [ {len(node.states)} ] {{ {states} }};\n}}"
    for node, given in zip(nodes, parent_states(nodes), strict=True):
        family, keys = identifier(node.name), ["table"]
        if node.parents:
            family += " | " + ", ".join(map(identifier, node.parents))
            combinations = product(*(map(state_identifier, states) for states in given))
            keys = [f"({', '.join(states)})" for states in combinations]
        yield f"probability ( {family} ) {{"
        yield from (f"  {key} {row};" for key, row in zip(keys, rows_as_text(node, ", "), strict=True))
        yield "}"
