"""The page put together, with its story."""

from core.network import STUDY
from pages.nursing_bed_views import conflicts, editing, offer, questions, quoting, rules
from pages.shared import frame
from pages.shared.quoting.counter import Counter
from pages.shared.story import Step

_BOTH = {"Upper limb dysfunction": "yes", "Lower limb dysfunction": "yes"}
STORY = [
    Step(
        "Problem",
        "A family needs a nursing bed and knows nothing of push rods or boards. "
        "With no answers, we can only offer the best seller and choose a good first question.",
    ),
    Step(
        "Data",
        "A thousand synthetic orders record each patient's needs and the bed that was bought. "
        "The network learns its arrows and probabilities from them.",
        tab="Data",
        only=("values are spread",),
    ),
    Step(
        "Method",
        "Two facts about the patient flow along the arrows to functions and components. "
        "Each bar moves away from its mark, and one bed pulls ahead.",
        {"design": _BOTH},
        tab="Why",
    ),
    Step(
        "Answer",
        "The offer is a whole bed, beside its closest rivals. The page also says what is most worth asking next.",
        {"design": _BOTH},
    ),
    Step(
        "Limits",
        "These wishes pull against each other, and few past customers had them. "
        "The page says so, and the customer withdraws one or keeps both.",
        {"design": _BOTH | {"Side-turning stability": "weak", "Incline angle": "large"}},
    ),
    Step(
        "Quote",
        "The family leaves with one page: their needs, each part with its price, and the total. "
        "If they buy, the quote becomes an order that the network learns from. The prices are synthetic.",
        {"design": _BOTH, "shown": {"quote for": "The Lin family", "quote discount": 5}},
        tab="Quote",
    ),
]

PAGE = frame.Page(
    STUDY,
    questions.inputs,
    offer.answer,
    {
        "Offer": offer.products,
        "Why": offer.why,
        "Quote": quoting.quote_view,
        "Rules and prices": rules.tab,
        "Kept conflicts": conflicts.kept,
    },
    model={"Importance": offer.importance, "Probabilities": offer.probabilities, "Edit": editing.tab},
    steps=STORY,
    customer=Counter(quoting.customer_headline, quoting.customer_product),
)
