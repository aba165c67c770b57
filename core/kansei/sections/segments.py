"""How the segments' tastes differ."""

from collections.abc import Sequence

import pandas as pd

from core.kansei.choices.estimator import ChoiceModel
from core.kansei.model import AnyModel, KanseiModel
from core.kansei.sentences import noun_for
from core.kansei.willingness import is_price
from core.study import Section

MOST_DRAWN_TASTES = 8


def _worths(segment: AnyModel) -> pd.DataFrame:
    """A row a part-worth: its `estimate`, its `name`, and the `group` of those that sum to zero."""
    if isinstance(segment, ChoiceModel):
        worths = segment.individual_part_worths(slopes=False).mean().rename("estimate").reset_index()
        names = (worths["element"] + ": " + worths["level"]).str.removeprefix(": ")
        return worths.assign(name=names, group=worths["element"])
    survey, worths = segment.survey_, segment.part_worths_
    ends = {
        word: each.high_word if each.paired else word
        for word, each in zip(survey.words, survey.scales, strict=True)
    }
    names = worths["element"] + ": " + worths["level"] + ", " + worths["word"].map(ends)
    return worths.assign(name=names, group=worths.groupby(["word", "element"]).ngroup())


def favourite_form(segment: ChoiceModel) -> dict[str, str]:
    """The level of each element that a segment likes best. Every segment likes the lowest price."""
    worths = _worths(segment)
    worths = worths[(worths["element"] != "") & ~worths["element"].map(is_price)]
    best = worths.loc[worths.groupby("element", sort=False)["estimate"].idxmax()]
    return dict(zip(best["element"], best["level"], strict=True))


def taste_section(segments: Sequence[AnyModel]) -> Section:
    """The part-worths on which the segments differ most."""
    first, worths = segments[0], list(map(_worths, segments))
    table = pd.DataFrame({f"Segment {at}": each["estimate"] for at, each in enumerate(worths, 1)})
    spread = (
        (table.max(axis=1) - table.min(axis=1)).round(9).dropna().sort_values(ascending=False, kind="stable")
    )
    # One level speaks for an element: the second of two only mirrors the first.
    shown = worths[0].loc[spread.index].drop_duplicates("group").head(MOST_DRAWN_TASTES)
    heading, text = (
        "Level",
        "Each level's part-worth: the higher, the more often a product with it is chosen.",
    )
    if isinstance(first, KanseiModel):
        noun = noun_for(first.survey_)
        heading, text = f"Level and {noun}", f"The points that a level adds to a {noun}."
    text += " Segments are found and described on the same answers, so they look somewhat more distinct than they are."
    table = table.loc[shown.index].set_axis(pd.Index(shown["name"], name=heading))
    return Section("Where the segments differ most", table, text=text)
