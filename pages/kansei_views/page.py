"""The page put together, with its story."""

from core.kansei import STUDY, AnyModel, choices_of, ratings_of
from pages.kansei_views import (
    analyse,
    ask,
    forms,
    market,
    market_search,
    pictures,
    plan,
    rules,
    segments,
    upload,
    wishes,
)
from pages.shared import frame
from pages.shared.story import Step

STORY = [
    Step(
        "Problem",
        "A designer wants a phone that feels elegant without feeling complex. Six form elements make 64 phones, "
        "far too many to build and test.",
    ),
    Step(
        "Data",
        "Sixty synthetic respondents rated only eight phones, on five pairs of words. The eight are chosen so that "
        "every two elements meet in every combination.",
        tab="Data",
        only=("mean rating", "Semantic map"),
    ),
    Step(
        "Method",
        "A particle swarm finds how much each element adds to each feeling. It ends on the exact optimum, which we "
        "can compute and draw beside it.",
        tab="KE-PSO",
    ),
    Step(
        "Answer",
        "Any wish now leads to a form, even one that nobody has seen. Here the designer asks for a phone that is "
        "elegant and feminine.",
        {"wishes": {"Simple–Complex": None, "Masculine–Feminine": "high"}},
    ),
    Step(
        "Limits",
        "Some wishes cannot be had together, and eight phones cannot rank forms that differ only slightly. The page "
        "says both.",
        {"wishes": {"Simple–Complex": None, "Formal–Sportive": "high"}},
    ),
    Step(
        "Share",
        "Would people pick it? A second synthetic panel chose among priced phones. Drag the price, and our elegant "
        "phone's share against three rivals follows.",
        tab="Shares",
    ),
]


def _lacks(model: AnyModel) -> list[str]:
    of_ratings = [] if ratings_of(model) else ["Best forms", "Part-worths", "KE-PSO"]
    return of_ratings + ([] if choices_of(model) else ["Market", "Rivals"])


PAGE = frame.Page(
    STUDY,
    wishes.inputs,
    forms.answer,
    {
        "Form": forms.form,
        "Best forms": forms.best_forms,
        "Market": {
            "Shares": market.shares,
            "Most share or profit": market_search.search,
            "Costs": market.costs,
        },
        "Segments": segments.tab,
        "Plan a survey": {"Plan": plan.planner, "Pictures": pictures.step, "Ask people": ask.step},
    },
    data={"Rules": rules.tab, "Rivals": market.rivals_tab},
    model={"Part-worths": analyse.part_worths, "KE-PSO": analyse.swarm},
    steps=STORY,
    confirm=upload.confirm,
    lacks=_lacks,
)
