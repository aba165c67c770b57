"""Network files hold identifiers only. Any other name or state is written in a code that reading undoes.

'Bed material' becomes dw_Bed_20_material, and the integer 2 becomes dwj_2.
"""

import json
import re

from core.network.inference.nodes import State

_KEYWORDS = (
    "network|type|discrete|table|default|property|net|data|states|potential|label|class|instance|decision"
    "|utility|continuous|function|temporal"
)
# pgmpy's parsers find the last three inside names too.
_RESERVED = re.compile(rf"^dwj?_|^({_KEYWORDS})$|node$|variable|probability")
_SCALAR = re.compile(r"true|false|-?\d{1,300}(\.\d+)?(e[+-]\d+)?")

# pyAgrum refuses a node of one state, so such a node is written with this impossible second one.
FILLER = "dwj_null"


def identifier(value: State) -> str:
    """A name or state as every format can hold it."""
    if (
        isinstance(value, str)
        and re.fullmatch(r"[A-Za-z]\w*", value, re.ASCII)
        and not _RESERVED.search(value)
    ):
        return value
    prefix, text = ("dw_", value) if isinstance(value, str) else ("dwj_", json.dumps(value))
    unsafe = r"[^A-Za-z0-9]|v(?=ariable)|p(?=robability)|n(?=ode$)"
    return prefix + re.sub(unsafe, lambda match: f"_{ord(match[0]):x}_", text)


def state_identifier(state: State) -> str:
    """Outside XDSL a state may also be a numeral."""
    if isinstance(state, str) and re.fullmatch(r"0|[1-9][0-9]{0,8}", state):
        return state
    return identifier(state)


def original(name: str) -> State:
    """The name or state that `identifier` was given."""
    if not (coded := re.fullmatch(r"(dwj?)_(\w*)", name)):
        return name
    try:
        text = re.sub(r"_([0-9a-f]+)_", lambda match: chr(int(match[1], 16)), coded[2])
        text.encode()  # Half of a surrogate pair could never be shown or saved.
        if coded[1] == "dw":
            return text
        return json.loads(text) if _SCALAR.fullmatch(text) else name
    except (ValueError, OverflowError):
        return name
