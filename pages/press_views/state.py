"""The design, limits and level as the visitor has set them, and tables that keep their edits."""

import numpy as np

from core.errors import InputError
from core.performance import Limits, PerformanceModel
from pages.shared.view import View

LEVEL, RESPONSE = "interval level", "response shown"
ENDS = {"Lower limit": -np.inf, "Upper limit": np.inf}
_LEVELS = (0.8, 0.9, 0.95, 0.99)


def saved(view: View) -> PerformanceModel:
    """The source's model, under the limits that it came with."""
    return PerformanceModel.of(view.unadjusted)


def levels(view: View) -> tuple[dict[str, float], str]:
    """The interval levels on offer by their labels, and the default's."""
    own = saved(view).level_
    return {f"{100 * level:g}%": level for level in sorted({*_LEVELS, own})}, f"{100 * own:g}%"


def limit_input(view: View, response: str, end: str) -> tuple[str, float | None]:
    """The name and default of the input that holds one end of a response's limits."""
    limits = saved(view).limits_[response]
    default = limits.low if ENDS[end] < 0 else limits.high
    return f"{end} of {response}", default if np.isfinite(default) else None


def limits_of(view: View, response: str) -> Limits:
    """A response's limits as typed. Crossed ones raise `InputError`."""
    typed = {end: view.inputs.amount(*limit_input(view, response, end)) for end in ENDS}
    try:
        return Limits(*(ENDS[end] if value is None else value for end, value in typed.items()))
    except InputError as error:
        raise InputError(f"{response}: {error}") from None


def chosen_level(view: View) -> float:
    offered, default = levels(view)
    return offered[view.inputs.one_of(LEVEL, list(offered), default)]


def adjust(view: View) -> tuple[PerformanceModel, object]:
    """The model under the visitor's limits and level. If they cannot hold, it refuses every verdict and says why."""
    model, level = saved(view), chosen_level(view)
    try:
        limits = {name: limits_of(view, name) for name in model.limits_}
        for regressor in model.regressors_.values():
            regressor.predictor_.errors.multiplier(level)
    except InputError as error:
        return model.refusing(str(error)), str(error)
    return model.judged_by(limits, level), (limits, level)


def response(view: View) -> str:
    """The response that the charts show."""
    names = list(view.model.regressors_)
    return view.inputs.one_of(RESPONSE, names, names[0])


def design(view: View) -> np.ndarray:
    """The design as it stands, encoded."""
    model = view.model
    values = model.start_.copy()
    for at in model.free:
        values[at] = view.inputs.value(model.schema_.columns[at], model.start_[at])
    return model.follow(values)[0]


def show_design(view: View, values: np.ndarray) -> None:
    """Move the sliders to a design, from a callback."""
    names = view.model.schema_.names
    view.inputs.set({names[at]: values[at] for at in view.model.free if not np.isnan(values[at])})
