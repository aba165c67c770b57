"""What a finished fit tells of its variables and of the rows that it left out."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from core.errors import Notice
from core.performance.preparation.rows import Rows
from core.performance.regression.training import Predictor, Steps

_MOST_EFFECTS = 120


def total_effects(
    predictor: Predictor, steps: Steps, owners: np.ndarray, inputs: np.ndarray, gaps: np.ndarray
) -> np.ndarray:
    """The standard deviation that each variable causes, interactions included (Jansen's total effect)."""
    usual = predictor.centre(inputs, gaps)
    effects = np.zeros(len(steps.used))
    groups = np.flatnonzero(steps.used)[:, None].tolist()
    if len(groups) > _MOST_EFFECTS:
        # The least telling of very many variables move in groups, and share what their group causes.
        order = np.ravel(groups)[np.argsort(-steps.information[steps.used], kind="stable")]
        groups = [*order[:24, None], *np.array_split(order[24:], 8)]
    for group in groups:
        changed = np.where(np.isin(owners, group), np.roll(inputs, 1, axis=0), inputs)
        change = predictor.centre(changed, gaps) - usual
        effects[group] = np.sqrt(np.mean(change**2) / 2 / len(group))
    return effects


def removed_table(
    steps: Steps,
    predict: Callable[[np.ndarray], np.ndarray],
    strays: dict[int, str],
    data: Rows,
    twins: np.ndarray,
) -> pd.DataFrame:
    """Every row left out, copies included, by position: its `reason`, and whether it is `gross`."""
    report = steps.rows[steps.rows["removed"]]
    found = {row: (reason, True) for row, reason in strays.items()}
    for row, expected in zip(report.itertuples(), predict(data.values[report.index]), strict=True):
        reason = (
            f"Recorded {data.response[row.Index]:.4g}, but similar designs give about {expected:.3g}"
            if row.residual
            else f"Its local outlier factor is {row.lof:.2f}; ordinary rows have about 1"
        )
        found[row.Index] = (reason, row.gross)
    positions = pd.Index(np.flatnonzero(np.isin(twins, list(found))), name="position")
    return pd.DataFrame([found[row] for row in twins[positions]], positions, ["reason", "gross"])


def row_notices(removed: pd.DataFrame, response: np.ndarray, twins: np.ndarray) -> tuple[Notice, ...]:
    notices = []
    if empty := int(np.isnan(response).sum()):
        notices.append(Notice("empty_responses", f"Rows left out for lack of a response: {empty:,}.", "info"))
    if copies := int(((twins >= 0) & (twins != np.arange(len(twins)))).sum()):
        notices.append(Notice("copies", f"Rows that copy another and count once: {copies:,}.", "info"))
    if len(removed):
        text = f"Rows removed as bad: {len(removed):,}."
        text += " Intervals do not allow for gross errors like these." if removed["gross"].any() else ""
        notices.append(Notice("removed_rows", text, "info"))
    return tuple(notices)
