"""The page put together, with its story."""

from core.performance import STUDY
from pages.press_views import (
    best,
    candidates,
    inputs,
    profiler,
    refitting,
    terms,
    tolerances,
    trials,
    verdict,
)
from pages.shared import frame
from pages.shared.story import Step

STORY = [
    Step(
        "Problem",
        "A press frame's joints must stay closed under load, which its slotted coefficient measures. "
        "Will this design reach 2.5, before anyone simulates or builds it? Drag a slider, and every curve follows.",
    ),
    Step(
        "Data",
        "Two hundred synthetic designs record fourteen variables and the coefficient. "
        "Six were written down wrongly, and the fit finds them and says why.",
        tab="Data",
        only=("Removed rows",),
    ),
    Step(
        "Method",
        "Mutual information ranks the variables, a particle swarm starts the tuning, and a Gaussian process learns "
        "how they act. Its intervals are calibrated on designs that the fit never saw.",
        tab="Model",
        only=("Mutual information with", "PSO"),
    ),
    Step(
        "Answer",
        "Of the candidates S1 to S4, two meet the limit, one fails, and one is too close to call, which a single "
        "predicted number would have hidden. The last row is the design on the sliders.",
        tab="Candidates",
    ),
    Step(
        "Limits",
        "No design in the data has a stiffness ratio of 0.5. The interval widens, "
        "and the verdict is that the model can't tell.",
        {"design": {"Stiffness ratio": 0.5}},
    ),
]

PAGE = frame.Page(
    STUDY,
    inputs.inputs,
    verdict.answer,
    {
        "Profiler": profiler.profiler,
        "Candidates": candidates.candidates,
        "Best design": best.best,
        "Tolerances": tolerances.tolerances,
        "Next trials": trials.trials,
    },
    model={"Terms": terms.terms},
    above={"Data": refitting.put_back, "Model": refitting.other_preset},
    steps=STORY,
)
