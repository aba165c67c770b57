"""Customer configurator: which package fits this customer?"""

from core.configurator import STUDY
from pages.configurator_views import answer, reasons
from pages.shared import frame
from pages.shared.story import Step

_HOSPITAL_UNASKED = (
    "Intelligence",
    "Simplicity",
    "Convenience",
    "Adaptability",
    "Reliability",
    "Energy saving",
    "Heat dissipation",
)
STORY = [
    Step(
        "Problem",
        "A hospital rates eleven requirements for its air conditioning. Which of five schemes, each a package of "
        "products and services, should we offer?",
    ),
    Step(
        "Data",
        "A hundred synthetic past orders record what each customer wanted and what they bought. "
        "Similar wishes led to the same scheme.",
        tab="Data",
        only=("Decision regions",),
    ),
    Step(
        "Method",
        "A support vector machine learns the boundaries between schemes. A particle swarm tunes its two settings, "
        "seeking the least error.",
        tab="Model",
        only=("swarm", "Convergence"),
    ),
    Step(
        "Answer",
        "The recommendation comes with its reasons: what pushes towards it, and the fewest changes "
        "that would lead elsewhere.",
        tab="Why",
        answered=True,
    ),
    Step(
        "Limits",
        "With seven requirements unstated, the model averages over similar customers and says how "
        "unsure it is. It knows only the schemes sold before.",
        {"design": dict.fromkeys(_HOSPITAL_UNASKED)},
    ),
]

frame.render(
    frame.Page(
        STUDY,
        answer.draw,
        {"Runner-up": reasons.runner_up, "Why": reasons.why, "Similar orders": reasons.similar},
        story=STORY,
    )
)
