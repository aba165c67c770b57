"""From version 1 to 2: the classes of `core.configurator`. Its tuned SVM has moved to `core.svm`."""

from typing import Any

from core.store.migrations._change import Changes, Stored

_NO_PRICES = Stored("pricelist", {"json": "{}"})


def _orders(old: Stored) -> Stored:
    scaler = Stored("preprocessing.scaler", {"centre": old["centre"], "scale": old["scale"]})
    return old.changed(drop=["centre", "scale"], add={"scaler": scaler})


def _space(old: Stored) -> Stored:
    scaler = Stored("preprocessing.scaler", {"centre": old["centre"], "scale": 1 / old["weights"]})
    ranks = None
    if old["knots"] is not None:
        knots, shares = map(list, zip(*old["knots"], strict=True))
        ranks = Stored("preprocessing.ranks", {"knots": knots, "shares": shares})
    return old.changed(
        "svm.space", drop=["centre", "weights", "knots"], add={"scaler": scaler, "ranks": ranks}
    )


def _catalogue(old: Any) -> Any:
    """Version 1 kept a module's parts as one text, without quantities."""
    if old is None:
        return None
    parts = old.assign(Title="", Code="", Name=old["Part"], Quantity=1.0)
    return parts[["scheme", "Title", "Kind", "Module", "Code", "Name", "Quantity"]]


def _configurator(old: Stored) -> Stored:
    classifier = {"svm": old["machine_"], "calibration": old["calibration_"], "power": old["sharpness_"]}
    tuned = {
        "space": old["space_"],
        "classifier": Stored("svm.calibrated", classifier),
        "tuning": old["search_"],
        "importance": None,
    }
    return old.changed(
        rename={"codes_": "y_"},
        drop=["published", "machine_", "calibration_", "sharpness_", "space_", "search_"],
        add={
            "preset": "published" if old["published"] else "default",
            "svm_": Stored("svm.tuned", tuned),
            "catalogue_": _catalogue(old["catalogue_"]),
            "target_": "Scheme",
            "rules_": Stored("rules", {"json": "[]"}),
            "prices_": _NO_PRICES,
            "estimates_": _NO_PRICES,
        },
    )


CHANGES: Changes = {
    "configurator": _configurator,
    "configurator.orders": _orders,
    "configurator.search": lambda old: old.changed("svm.tuning"),
    "configurator.space": _space,
}
