"""The page put together, with its story."""

from core.configurator import STUDY
from pages.configurator_views import package, reasons, requirements, selling
from pages.shared import frame
from pages.shared.quoting.counter import Counter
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
    ),
    Step(
        "Limits",
        "With seven requirements unstated, the model averages over similar customers and says how "
        "unsure it is. It knows only the schemes sold before.",
        {"design": dict.fromkeys(_HOSPITAL_UNASKED)},
    ),
    Step(
        "Quote",
        "The hospital leaves with one page: its needs, each module with its price, and the total. "
        "If it buys, the quote becomes an order that the model learns from. The prices are synthetic.",
        {"shown": {"quote for": "City Hospital", "quote discount": 5}},
        tab="Quote",
    ),
]

PAGE = frame.Page(
    STUDY,
    requirements.inputs,
    requirements.answer,
    {
        "Package": package.package,
        "Why": reasons.why,
        "Runner-up": package.alternatives,
        "Quote": selling.quote_view,
        "Rules and prices": selling.terms,
    },
    data={"Similar orders": reasons.similar},
    customer=Counter(selling.customer_headline, selling.customer_product),
    steps=STORY,
)
