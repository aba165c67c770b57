"""Hydraulic press: will this design meet its limits?"""

from pages.press_views import around, choosing, refitting, state, verdict
from pages.shared import frame
from pages.shared.story import Step

STORY = [
    Step(
        "Problem",
        "A press frame's joints must stay closed under load, which its slotted coefficient measures. "
        "Will this design reach 2.5, before anyone simulates or builds it?",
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
        "A Gaussian process learns which variables act, and how. "
        "Each curve moves one of them, and its band is calibrated on designs that the fit never saw.",
        tab="Profiler",
    ),
    Step(
        "Answer",
        "Four candidates and the design on the sliders stand against the limit. Two candidates meet it, "
        "one fails, and one is too close to call, which a single predicted number would have hidden.",
        tab="Candidates",
    ),
    Step(
        "Limits",
        "No design in the data has a stiffness ratio of 0.5. The interval widens, "
        "and the verdict is that the model can't tell.",
        {"Stiffness ratio": 0.5},
    ),
]

frame.render(
    "performance",
    verdict.answer,
    {
        "Design rules": around.rules_in_words,
        "Profiler": around.profiler,
        "Surface": around.response_surface,
        "Candidates": choosing.candidates,
        "Best design": choosing.best,
        "Tolerances": around.tolerances,
    },
    expert={"Plan experiments": refitting.plan},
    story=STORY,
    present=verdict.present,
    above={"Data": refitting.put_back, "Model": refitting.other_preset},
    adjust=state.adjust,
)
