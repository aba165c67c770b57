"""From version 1 to 2: the classes of `core.configurator`. Its tuned SVM has moved to `core.svm`."""

from core.store.migrations._change import Changes, Stored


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
        add={"preset": "published" if old["published"] else "default", "svm_": Stored("svm.tuned", tuned)},
    )


CHANGES: Changes = {
    "configurator": _configurator,
    "configurator.orders": _orders,
    "configurator.search": lambda old: old.changed("svm.tuning"),
    "configurator.space": _space,
}
