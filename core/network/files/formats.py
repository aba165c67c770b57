"""Reading and writing by a file's name, and the network as pgmpy's model.

pgmpy's own readers are not used: they misread names that hold a keyword, a dot or a bracket, and drop what they
do not know.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from core.errors import InputError, Notice, quoted
from core.network.files import bif, markup, net
from core.network.inference.nodes import MAX_TABLE_CELLS, Node, edges_of, parent_states
from core.tables import encoding_of

FORMATS = {
    ".bif": (bif.read, bif.write),
    ".xmlbif": (markup.read, markup.write_xmlbif),
    ".bifxml": (markup.read, markup.write_xmlbif),
    ".xml": (markup.read, markup.write_xmlbif),
    ".xdsl": (markup.read, markup.write_xdsl),
    ".net": (net.read, net.write),
}
MAX_FILE_BYTES = 20 * 2**20


def _suffix(name: str) -> str:
    suffix = Path(name).suffix.lower()
    if suffix not in FORMATS:
        raise InputError(
            f"'{Path(name).name}' is not a network file. Its name must end in {quoted(FORMATS, 9)}."
        )
    return suffix


def read_nodes(data: bytes, name: str) -> tuple[list[Node], list[Notice]]:
    """The network in a file, and what was assumed in reading it."""
    read, _ = FORMATS[_suffix(name)]
    if len(data) > MAX_FILE_BYTES:
        raise InputError(
            f"'{name}' is larger than {MAX_FILE_BYTES // 2**20} MB, the limit for a network file."
        )
    try:
        draft = read(data.decode(encoding_of(data) or "utf-8").lstrip("\ufeff"))
        return draft.nodes(), draft.notices
    except UnicodeError:
        raise InputError(f"'{name}' is not text in a known encoding. Save it as UTF-8.") from None
    except InputError as error:
        raise InputError(f"'{name}' cannot be used. {error}") from None


def _with_fillers(nodes: Sequence[Node]) -> list[Node]:
    """Each node of one state with None, which is written as `FILLER`, for a second."""
    filled = []
    for node in nodes:
        table = np.broadcast_to(
            node.table, [*(max(size, 2) for size in node.table.shape[:-1]), len(node.states)]
        )
        if table.size > MAX_TABLE_CELLS:
            raise InputError(
                f"'{node.name}' has too many parents with a single option to export. Remove those edges."
            )
        states: tuple[Any, ...] = node.states
        if len(states) == 1:
            states, table = (*states, None), table * [1.0, 0.0]
        filled.append(replace(node, states=states, table=table))
    return filled


def file_bytes(nodes: Sequence[Node], name: str) -> bytes:
    """The network in the format that `name` ends in."""
    _, write = FORMATS[_suffix(name)]
    return "".join(f"{line}\n" for line in write(_with_fillers(nodes))).encode("ascii")


def to_pgmpy(nodes: Sequence[Node]) -> Any:
    from pgmpy.factors.discrete import TabularCPD
    from pgmpy.models import DiscreteBayesianNetwork

    model = DiscreteBayesianNetwork()
    model.add_nodes_from(node.name for node in nodes)
    model.add_edges_from(edges_of(nodes))
    for node, given in zip(nodes, parent_states(nodes), strict=True):
        states = {node.name: node.states, **dict(zip(node.parents, given, strict=True))}
        table = TabularCPD(
            node.name,
            len(node.states),
            node.table.reshape(-1, len(node.states)).T,
            evidence=list(node.parents),
            evidence_card=list(node.table.shape[:-1]),
            state_names={name: list(own) for name, own in states.items()},
        )
        model.add_cpds(table)
    return model
