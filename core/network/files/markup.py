"""The two XML formats: XMLBIF, and GeNIe's XDSL."""

from collections.abc import Iterator, Sequence
from graphlib import TopologicalSorter
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np

from core.errors import InputError
from core.network.files.draft import Draft, numbers
from core.network.files.names import identifier, state_identifier
from core.network.inference.nodes import Node, checked_table, rows_as_text

_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>'
# Its XDSL tables run through the first parent fastest, and GeNIe's through the last. Other versions are untested.
_REVERSING_AGRUM = "aGrUM 3.3.1"
_UNSUPPORTED = {
    "decision": "a decision node",
    "utility": "a utility node",
    "mau": "a utility node",
    "equation": "an equation node",
    "noisyadder": "a noisy-adder node",
}


def _unsupported(name: str | None, kind: str) -> InputError:
    feature = _UNSUPPORTED.get(kind, f"of type '{kind}'")
    return InputError(f"Node '{name}' is {feature}. Convert it to a general chance node, or remove it.")


def _texts(element: Element, tag: str) -> list[str]:
    return [(child.text or "").strip() for child in element.iterfind(tag)]


def _read_xmlbif(root: Element) -> Draft:
    draft = Draft()
    for variable in root.iter("VARIABLE"):
        name = variable.findtext("NAME", "").strip()
        if (kind := variable.get("TYPE", "nature")) != "nature":
            raise _unsupported(name, kind)
        draft.add_node(name, _texts(variable, "OUTCOME"))
    for table in (*root.iter("DEFINITION"), *root.iter("PROBABILITY")):
        name = table.findtext("FOR", "").strip()
        draft.add_table(name, _texts(table, "GIVEN"), numbers(name, table.findtext("TABLE", "")))
    return draft


def _noisy_max(name: str, node: Element, shape: tuple[int, ...]) -> np.ndarray:
    """Each parent, and a leak, causes a state on its own, and the node takes the first in its list of any caused.

    `parameters` has a row for each state of each parent, in the order of `strengths`, and a last for the leak.
    """
    *sizes, width = shape
    rows = checked_table(name, numbers(name, node.findtext("parameters", "")), (sum(sizes) + 1, width))
    strengths = numbers(name, node.findtext("strengths", ""))
    this_or_later = rows[:, ::-1].cumsum(axis=1)[:, ::-1]
    table, start = this_or_later[-1], 0
    for size in sizes:
        order = strengths[start : start + size]
        if sorted(order) != list(range(size)):
            raise InputError(
                f"The strengths of noisy-MAX node '{name}' must list each parent's states. Correct them."
            )
        table = table[..., None, :] * this_or_later[start + order.argsort()]
        start += size
    return np.maximum(-np.diff(table, append=0.0), 0.0)


def _read_xdsl(root: Element) -> Draft:
    if (temporal := root.find("dynamic/*")) is not None:
        raise InputError(
            f"It is a dynamic network: '{temporal.get('id')}' has arcs across time. Unroll it in GeNIe and save that."
        )
    draft, program = Draft(), next((genie.get("app", "") for genie in root.iter("genie")), "")
    for node in root.iterfind("nodes/*"):
        if node.tag not in ("cpt", "deterministic", "noisymax"):
            raise _unsupported(node.get("id"), node.tag)
        draft.add_node(node.get("id", ""), [state.get("id", "") for state in node.iterfind("state")])
    for node in root.iterfind("nodes/*"):
        name, parents = node.attrib["id"], " ".join(_texts(node, "parents")).split()
        shape = draft.shape(name, parents)
        if program == _REVERSING_AGRUM:
            parents.reverse()
        elif program.startswith("aGrUM") and len(parents) > 1:
            raise InputError(
                f"It was written by {program}, which may order the parents of '{name}' the other way from GeNIe. "
                "Save it from pyAgrum as BIF or XMLBIF."
            )
        if node.tag == "noisymax":
            table = _noisy_max(name, node, shape)
        elif node.tag == "deterministic":
            results = node.findtext("resultingstates", "").split()[: int(np.prod(shape[:-1])) + 1]
            table = np.array(results, object)[:, None] == np.array(draft.states[name], object)
        else:
            table = numbers(name, node.findtext("probabilities", ""))
        draft.add_table(name, parents, table)
    return draft


def read(text: str) -> Draft:
    """Either format, by the outermost element."""
    try:
        root = ElementTree.fromstring(text.lstrip())
    except ElementTree.ParseError as error:
        raise InputError(
            f"It is not valid XML at line {error.position[0]}. Export it again from the program that made it."
        ) from None
    if root.tag not in ("BIF", "smile"):
        raise InputError(
            f"Expected XMLBIF or XDSL, found XML that starts with '{root.tag}'. Choose a network file."
        )
    return _read_xmlbif(root) if root.tag == "BIF" else _read_xdsl(root)


def write_xmlbif(nodes: Sequence[Node]) -> Iterator[str]:
    yield f'{_DECLARATION}\n<BIF VERSION="0.3">\n<NETWORK>\n<NAME>designwise</NAME>'
    for node in nodes:
        yield f'<VARIABLE TYPE="nature">\n  <NAME>{identifier(node.name)}</NAME>'
        yield from (f"  <OUTCOME>{state_identifier(state)}</OUTCOME>" for state in node.states)
        yield "</VARIABLE>"
    for node in nodes:
        yield f"<DEFINITION>\n  <FOR>{identifier(node.name)}</FOR>"
        yield from (f"  <GIVEN>{identifier(parent)}</GIVEN>" for parent in node.parents)
        yield f"  <TABLE>{' '.join(rows_as_text(node, ' '))}</TABLE>\n</DEFINITION>"
    yield "</NETWORK>\n</BIF>"


def write_xdsl(nodes: Sequence[Node]) -> Iterator[str]:
    by_name = {node.name: node for node in nodes}
    parents_first = list(TopologicalSorter({node.name: node.parents for node in nodes}).static_order())
    yield f'{_DECLARATION}\n<smile version="1.0" id="designwise" numsamples="10000">\n<nodes>'
    for node in map(by_name.__getitem__, parents_first):
        yield f'<cpt id="{identifier(node.name)}">'
        yield from (f'  <state id="{identifier(state)}"/>' for state in node.states)
        if node.parents:
            yield f"  <parents>{' '.join(map(identifier, node.parents))}</parents>"
        yield f"  <probabilities>{' '.join(rows_as_text(node, ' '))}</probabilities>\n</cpt>"
    yield '</nodes>\n<extensions>\n<genie version="1.0" app="Designwise" name="designwise">'
    for at, name in enumerate(map(identifier, parents_first)):
        left, top = 20 + 160 * (at % 8), 20 + 90 * (at // 8)
        yield (
            f'<node id="{name}"><name>{name}</name><interior color="e5f6f7"/><outline color="000080"/>'
            '<font color="000000" name="Arial" size="8"/>'
            f"<position>{left} {top} {left + 120} {top + 50}</position></node>"
        )
    yield "</genie>\n</extensions>\n</smile>"
