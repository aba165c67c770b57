"""What each scheme costs."""

from decimal import Decimal

import numpy as np
import pandas as pd

from core.configurator.schemes.options import Options
from core.errors import InputError
from core.prices import BASE, PriceLine, PriceList, estimate_prices, money, negative_total
from core.quotes import Line, Offer
from core.rules import Variables


def itemised(options: Options, prices: PriceList) -> list[Offer]:
    """Each scheme's lines. A scheme's own price covers its parts; without one, each part needs its price."""
    offers = []
    by_part = any(line.node != options.node for line in prices)
    for name, parts in zip(options.schemes, options.parts, strict=True):
        lines, used = [Line(BASE, unit=prices.base)] if prices.base else [], []
        own = prices.lines.get((options.node, name))
        if own:
            lines.append(Line(name, "", own.quantity, own.price, own.estimated))
            used.append(own)
        elif not (parts and by_part):
            lines.append(Line(name))
        for part in parts:
            quantity = money(part.quantity, "A quantity")
            line = prices.lines.get(options.choice(part)) or prices.lines.get(("", part.module))
            if own or not by_part or line is None:
                lines.append(Line(part.module, part.label, quantity, included=bool(own) or not by_part))
            else:
                # The catalogue's quantity is this scheme's, so it goes before the list's.
                quantity = line.quantity if quantity == 1 else quantity
                lines.append(Line(part.module, part.label, quantity, line.price, line.estimated))
                used.append(line)
        offers.append(offer := Offer(name, (), tuple(lines), prices.currency))
        if (offer.price or 0) < 0:
            lowest = min([PriceLine("", BASE, prices.base), *used], key=lambda line: line.amount)
            raise InputError(negative_total(prices, lowest))
    return offers


def estimated(options: Options, y: np.ndarray, totals: pd.Series) -> PriceList:
    """Each scheme's price, from the totals of its orders."""
    found = estimate_prices(Variables({options.node: options.schemes}), y[None], totals, [options.node])
    lines = [PriceLine(line.node, line.option, found.base + line.price, estimated=True) for line in found]
    return PriceList.of(lines, Decimal(0), found.currency)
