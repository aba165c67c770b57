"""From version 1 to 2: the classes of `core.performance`."""

import numpy as np

from core.store.migrations._change import Changes, Stored


def _with_scaler(old: Stored, centre: str = "mean", scale: str = "deviation") -> Stored:
    scaler = Stored("preprocessing.scaler", {"centre": old[centre], "scale": old[scale]})
    return old.changed(drop=[centre, scale], add={"scaler": scaler})


def _views(old: Stored) -> Stored:
    """Ranks were stored with mean 0 and variance 1, and are now shares of the rows."""
    shares = [ranks / np.sqrt(12) + 0.5 for ranks in old["ranks"]]
    ranks = Stored("preprocessing.ranks", {"knots": old["knots"], "shares": shares})
    return _with_scaler(old, "centre", "scale").changed(drop=["knots"], add={"ranks": ranks, "reach": np.inf})


def _domain(old: Stored) -> Stored:
    ranges = Stored("preprocessing.ranges", {"low": old["low"], "high": old["high"]})
    return old.changed(drop=["low", "high"], add={"ranges": ranges})


CHANGES: Changes = {
    "performance.blended": lambda old: old.changed(
        "performance.gaussian_process", rename={"machine": "posterior"}
    ),
    "performance.bootstrapped": _with_scaler,
    "performance.domain": _domain,
    "performance.errors": lambda old: old.changed(add={"unit": 1.0}),
    "performance.inputs": _with_scaler,
    "performance.kernel": lambda old: old.changed(add={"linear": 0.0}),
    "performance.model": lambda old: old.changed(add={"formulas_": {}, "conditions_": (), "goals_": ()}),
    "performance.polynomial": lambda old: _with_scaler(old).changed(add={"between_blocks": 0.0}),
    "performance.regressor": lambda old: old.changed(drop=["validation_", "comparison_"], add={"terms": ""}),
    "performance.rows": lambda old: old.changed(add={"blocks": None}),
    "performance.views": _views,
}
