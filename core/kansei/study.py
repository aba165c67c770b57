"""Kansei engineering as a study: its roles, options, sample and answers."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from core.errors import InputError, Notice
from core.kansei import answers, sections, validation
from core.kansei.model import KanseiModel
from core.kansei.surveys.layouts import gather, suggest, tidied
from core.kansei.surveys.scales import parse_range
from core.kansei.surveys.survey import Survey, read_survey
from core.paths import SAMPLES
from core.study import (
    PRESET,
    ExtraTable,
    Option,
    Progress,
    Role,
    Roles,
    Section,
    Study,
    Tab,
    Task,
    Validation,
    silent,
)
from core.tables import Schema, load_table

METHOD = """
People rate a few products on pairs of opposite words. Each word is then modelled as a sum of one *part-worth* for
each form element's level, so that any combination of levels can be predicted, surveyed or not. Branch and bound
finds the forms whose predicted ratings have the least squared distance from the wish.

**Intervals** allow for two things. Respondents differ, so errors are clustered by respondent. And a product may
feel other than the sum of its parts; that variance is measured on the products left over after fitting, and
added. The paper's eight phones leave only one over, so its five words share their evidence.

**The paper's KE-PSO** fits the same linear model with a particle swarm that is also pulled to the centroid of its
personal bests, and restarts once it has collapsed. Its optimum is least squares, which the default computes
exactly. The paper also feeds in the other words; that distorts the effects of form, so it is shown but never
used to recommend.

Source: *Swarm-Optimization-Based Affective Product Design Illustrated by a Mobile Phone Case-Study*, MECS, 2012.
The sample has the paper's phones, elements and words, and synthetic respondents.
"""


def _parse_ends(ends: str | Mapping[str, Any]) -> Mapping[str, Any]:
    if not isinstance(ends, str):
        return ends
    entries = [entry.rpartition("=") for entry in ends.split(";") if entry.strip()]
    return {word.strip(): [end.strip() for end in pair.split(":")] for word, _, pair in entries}


class KanseiStudy(Study):
    key = "kansei"
    title = "Kansei phone"
    sample_name = "Mobile phones"
    method = METHOD
    roles = (
        Role("words", "Word", "Choose the columns that hold ratings.", many=True, required=True),
        Role("elements", "Form element", "A feature of the product, such as its shape.", many=True),
        Role("respondent", "Respondent", "Who gave the row. It groups the ratings and is never stored."),
        Role("product", "Product", "The name of the rated product."),
    )
    options = (
        PRESET,
        Option(
            "scale",
            "Scale",
            "",
            "The ends of every word's scale, such as '1 to 7'. Empty: read from the answers.",
        ),
        Option(
            "ends",
            "Ends of the scales",
            "",
            "What the low and the high end mean: 'Q1=Plain:Elegant; Q2=Light:Heavy'.",
        ),
        Option(
            "best_rank",
            "Best rank",
            "ask",
            "For rankings: the number that marks the best.",
            ("ask", "lowest", "highest"),
        ),
    )
    extras = (
        ExtraTable(
            "products",
            "Product table",
            "A row a product: its name, then its form elements. A wide survey needs it.",
        ),
    )

    def sample(self) -> Task:
        table = load_table(SAMPLES / "kansei_phone" / "synthetic_survey.csv").table
        return Task(table, suggest(table, {}))

    def suggest_roles(self, table: pd.DataFrame, schema: Schema, given: Roles) -> Roles:
        return suggest(tidied(table), given)

    def read(self, task: Task) -> tuple[Survey, list[Notice]]:
        """The task's table as a survey, with what was assumed in reading it."""
        settings = self.settings(task)
        responses = gather(
            tidied(task.table),
            task.roles.get("elements", []),
            task.roles["words"],
            task.column("respondent"),
            task.column("product"),
            task.extras.get("products"),
        )
        return read_survey(
            responses,
            scale=parse_range(settings["scale"]),
            ends=_parse_ends(settings["ends"]),
            best_rank=None if settings["best_rank"] == "ask" else settings["best_rank"],
        )

    def fit(self, task: Task, progress: Progress = silent) -> KanseiModel:
        progress(0, "Reading the survey")
        survey, notices = self.read(task)
        for notice in notices:
            if notice.name == "ranking":
                raise InputError(f"{notice.text} Set 'Best rank' (--best-rank) to 'lowest' or 'highest'.")
        meanings = "; ".join(scale.describe() for scale in survey.scales[:8])
        notices.append(
            Notice("scale_ends", f"Scales: {meanings}{'; …' if len(survey.scales) > 8 else '.'}", "info")
        )
        model = KanseiModel.as_published() if self.settings(task)["preset"] == "published" else KanseiModel()
        return model.fit_survey(survey, notices, progress)

    def validate(self, model: KanseiModel, progress: Progress = silent) -> Validation:
        return validation.validate(model, progress)

    def compare(self, model: KanseiModel, progress: Progress = silent) -> Validation:
        return validation.compare(model, progress)

    def answer(self, model: KanseiModel, rows: pd.DataFrame) -> pd.DataFrame:
        """`prediction` is the rating where there is one word, and otherwise the whole profile as text."""
        encoded, words = model.schema_.encode(rows), model.survey_.words
        # A batch repeats few forms, and an incomplete one gets no answer.
        cells = pd.DataFrame(np.nan_to_num(encoded.values, nan=-1).astype(np.int16))
        which = cells.groupby(list(cells.columns), sort=False).ngroup().to_numpy()
        forms = cells.drop_duplicates().to_numpy()
        complete, predicted = (forms >= 0).all(axis=1), model.profiles(forms.clip(0))
        estimate, low, high = (
            np.where(complete[:, None], each, np.nan)
            for each in (predicted.estimate, predicted.low, predicted.high)
        )
        told = ~np.isnan(estimate[:, 0])
        if len(words) == 1:
            columns = {"prediction": estimate[:, 0], "low": low[:, 0], "high": high[:, 0]}
        else:
            texts = [
                "; ".join(f"{word} {value:.1f}" for word, value in zip(words, row, strict=True))
                for row in estimate.tolist()
            ]
            columns = {"prediction": pd.Series(texts, dtype="str").where(told)}
            for at, word in enumerate(words):
                columns |= {
                    f"{word} {name}": each[:, at]
                    for name, each in (("predicted", estimate), ("low", low), ("high", high))
                }
        columns["surveyed"] = complete & (predicted.surveyed >= 0)
        reasons = np.select(
            [~complete, ~told],
            [
                "A prediction needs a level of every element.",
                "The survey confounds these elements and never showed this combination.",
            ],
            "",
        ).astype(object)
        table = pd.DataFrame(columns).take(which).set_axis(rows.index)
        return table.assign(notices=encoded.notices + reasons[which])

    def highlight(self, model: KanseiModel) -> Section:
        return answers.advice_section(model, model.advise(answers.opening_wishes(model.survey_)))

    def sections(self, model: KanseiModel, tab: Tab) -> list[Section]:
        if tab == "data":
            return [
                sections.means_section(model),
                sections.map_section(model),
                sections.scales_section(model),
                sections.agreement_section(model),
                sections.suspicious_section(model),
            ]
        others = len(model.survey_.words) > 1
        return [
            sections.worth_overview_section(model),
            sections.importance_section(model),
            sections.fit_section(model),
            *sections.validation_sections(model),
            sections.convergence_section(model, model.survey_.words[0], others),
        ]


STUDY = KanseiStudy()
