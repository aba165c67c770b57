"""From version 1 to 2: the classes of `core.quality`."""

import numpy as np

from core.store.migrations._change import Changes, Stored


def _classifier(old: Stored) -> Stored:
    held_out = old["held_out_"].changed(rename={"grades": "y"}, add={"counts": np.bincount(old["grades_"])})
    # Without a policy, the classifier sets one from its held-out masses when it opens.
    return old.changed(
        rename={"readings_": "X_", "grades_": "y_"}, add={"held_out_": held_out, "policy_": None}
    )


CHANGES: Changes = {"quality": _classifier}
