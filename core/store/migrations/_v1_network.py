"""From version 1 to 2: the classes of `core.network`."""

from core.prices import PriceList
from core.rules import Rules
from core.store.migrations._change import Changes

CHANGES: Changes = {
    "network.node": lambda old: old.changed(add={"column": None}),
    "network": lambda old: old.changed(
        drop=["forbidden"],
        add={"rules": Rules.excluding(old["forbidden"]), "prices": PriceList(), "estimates_": PriceList()},
    ),
}
