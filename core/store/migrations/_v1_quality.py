"""From version 1 to 2: the classes of `core.quality`."""

import numpy as np

from core.store.migrations._change import Changes, Stored


def _classifier(old: Stored) -> Stored:
    held_out = old["held_out_"].changed(rename={"grades": "y"}, add={"counts": np.bincount(old["grades_"])})
    # Without a policy, the classifier sets one from its held-out masses when it opens.
    return old.changed(
        rename={"readings_": "X_", "grades_": "y_", "watch_": "novelty_"},
        add={
            "held_out_": held_out,
            "policy_": None,
            "costs": None,
            "budget": None,
            "chosen_": np.zeros(len(old["grades_"]), dtype=bool),
        },
    )


def _scaling(old: Stored) -> Stored:
    scaler = Stored("preprocessing.scaler", {"centre": old["middle"], "scale": old["spread"]})
    return old.changed(drop=["middle", "spread"], add={"scaler": scaler})


def _source(old: Stored) -> Stored:
    parts = {"svm": old["machine"], "calibration": old["calibration"], "power": 1.0}
    return old.changed(
        drop=["machine", "calibration"], add={"classifier": Stored("svm.calibrated", parts), "space": None}
    )


def _novelty(old: Stored) -> Stored:
    ranges = Stored("preprocessing.ranges", {"low": old["low"], "high": old["high"]})
    return old.changed("quality.novelty", drop=["low", "high"], add={"ranges": ranges})


CHANGES: Changes = {
    "quality": _classifier,
    "quality.ensemble": lambda old: old.changed(add={"idle": ()}),
    "quality.scaling": _scaling,
    "quality.source": _source,
    "quality.watch": _novelty,
}
