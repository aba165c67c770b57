"""Numbers that are drawn afresh for each respondent, as prices often are.

They make nearly every form unique. But what people share, and what may depart from the model, is the product
without them, so that is what lack of fit is measured on and what validation holds out.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from core.kansei.forms.design import Design
from core.kansei.surveys.survey import Survey
from core.tables import FEW_VALUES


def drawn_elements(survey: Survey) -> list[int]:
    """The numbers that take many values for the same levels, in a survey whose forms few people share."""
    numbers, forms = survey.design.continuous, pd.DataFrame(survey.forms)
    levelled = [at for at in forms if at not in numbers]
    if not (numbers and levelled) or 2 * np.median(np.bincount(survey.form)) >= survey.respondents:
        return []
    values = forms.groupby(levelled).nunique().mean()
    return [at for at in numbers if values[at] >= 3 and forms[at].nunique() > FEW_VALUES]


def without_drawn(survey: Survey, worths: np.ndarray, drawn: list[int]) -> Survey:
    """The survey without some numbers, as if each had stood at the middle of its range for everyone."""
    design = survey.design
    effects = np.column_stack(
        [design.contributions(survey.forms, each)[:, drawn].sum(axis=1) for each in worths]
    )
    levels = {name: each for at, (name, each) in enumerate(design.levels.items()) if at not in drawn}
    numbers = {name: column for name, column in design.numbers.items() if name in levels}
    forms, first, product = np.unique(
        np.delete(survey.forms, drawn, axis=1), axis=0, return_index=True, return_inverse=True
    )
    return replace(
        survey,
        design=Design(levels, numbers),
        forms=forms,
        products=[survey.products[at] for at in first],
        form=product[survey.form],
        ratings=survey.ratings - effects[survey.form],
    )
