"""The market of a brief that had none."""

from core.prices import PriceList
from core.store.migrations._change import Stored

EMPTY = Stored(
    "kansei.market",
    {
        "rivals": None,
        "costs": PriceList(),
        "price": None,
        "size": 1000.0,
        "goal": "profit",
        "forms": 1,
        "kept": (),
        "near": 0.5,
    },
)
