"""Share and profit against price."""

import numpy as np

from core import charts
from core.figure import Figure


def against_price(
    prices: np.ndarray,
    limits: np.ndarray,
    title: str,
    axes: tuple[str, str],
    digits: str,
    ours: tuple[float, float],
    best: int | None = None,
    height: int = 340,
) -> Figure:
    """A mean with its band from (3, prices) `limits`, a dot for our price, and a star at the `best` position."""
    hover = f"%{{x:,}}: %{{y:{digits}}}<extra></extra>"
    traces = [
        charts.band(prices, limits[1], limits[2], showlegend=False),
        charts.curve(prices, limits[0], hovertemplate=hover, showlegend=False),
        charts.dots([ours[0]], [ours[1]], "Our price", charts.SECOND, 12, hovertemplate=hover),
    ]
    if best is not None:
        star = charts.dots(
            prices[[best]], limits[0, [best]], "Best price", hovertemplate=hover, marker=charts.STAR
        )
        traces.insert(2, star)
    widest = f"{np.abs(limits).max():,.0f}".rjust(4)
    return charts.figure(
        traces,
        title,
        *axes,
        height=height,
        fixed_margin={"l": 22 + charts.room_for([widest]), "r": 24, "b": 42},
        yaxis={"tickformat": digits, "rangemode": "tozero"},
        showlegend=True,
    )
