"""Kansei engineering as a study: its roles, options, sample and answers."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from core.errors import InputError, Notice
from core.kansei import answers, sections, validation
from core.kansei.brief import KanseiBrief
from core.kansei.model import KanseiModel
from core.kansei.surveys.encoding import encode
from core.kansei.surveys.exports import tidied
from core.kansei.surveys.layouts import gather
from core.kansei.surveys.products import ProductTable
from core.kansei.surveys.roles import suggest
from core.kansei.surveys.scales import Range, parse_range
from core.kansei.surveys.stored import extended, long_task
from core.kansei.surveys.survey import Survey
from core.kansei.willingness import willingness_sections
from core.paths import SAMPLES
from core.rules import RULES_TABLE
from core.study import (
    PRESET,
    SEED,
    Checks,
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


# A flag spells these settings as text, and the page passes them as they are.
def _listed(names: str | Sequence[str]) -> Sequence[str]:
    return [name.strip() for name in names.split(";") if name.strip()] if isinstance(names, str) else names


def _by_word(text: str) -> dict[str, str]:
    entries = (entry.rpartition("=") for entry in _listed(text))
    return {word.strip(): value for word, _, value in entries}


def _ends(ends: str | Mapping[str, Sequence[str]]) -> Mapping[str, Sequence[str]]:
    if not isinstance(ends, str):
        return ends
    return {word: [end.strip() for end in pair.split(":")] for word, pair in _by_word(ends).items()}


def _scale(scale: str | Mapping[str, Range]) -> Range | Mapping[str, Range]:
    if not isinstance(scale, str):
        return scale
    if scale.strip() and "=" not in scale:
        return parse_range(scale)
    return {word: parse_range(ends) for word, ends in _by_word(scale).items()}


class KanseiStudy(Study[KanseiModel, KanseiBrief]):
    """Surveys in, forms out."""

    key = "kansei"
    title = "Shape a product"
    sample_name = "Mobile phones"
    method = METHOD
    brief = KanseiBrief
    unit_role = "respondent"
    roles = (
        Role("words", "Word", "Choose the columns that hold ratings.", many=True, required=True),
        Role("elements", "Form element", "A feature of the product, such as its shape.", many=True),
        Role(
            "respondent", "Respondent", "Who gave the row. It is stored as a number.", tells_rows_apart=False
        ),
        Role("product", "Product", "The name of the rated product.", tells_rows_apart=False),
    )
    options = (
        PRESET,
        SEED,
        Option(
            "continuous",
            "Continuous elements",
            "",
            "Numbers that get one slope in place of levels: 'Price; Weight'. Empty: those with many values.",
            of_file=True,
            repeats=True,
        ),
        Option(
            "scale",
            "Scale",
            "",
            "Of every word, '1 to 7', or of some: 'Liking=0 to 10; Q2=1 to 5'. Empty: read from the answers.",
            of_file=True,
        ),
        Option(
            "ends",
            "Ends of the scales",
            "",
            "What the low and the high end mean: 'Q1=Plain:Elegant; Q2=Light:Heavy'.",
            of_file=True,
        ),
        Option(
            "best_rank",
            "Best rank",
            "ask",
            "For rankings: the number that marks the best.",
            ("ask", "lowest", "highest"),
            of_file=True,
        ),
        Option(
            "product_names",
            "Product names",
            "",
            "The product table's column of names. Empty: worked out.",
            of_file=True,
        ),
        Option(
            "product_elements",
            "Product elements",
            "",
            "The product table's elements: 'Shape; Lid'. Empty: those whose levels recur.",
            of_file=True,
        ),
        Option(
            "product_order",
            "Order of the products",
            "",
            "For headings that name no product: 'Mug B; Mug A'. Empty: the product table's order.",
            of_file=True,
        ),
    )
    extras = (
        ExtraTable(
            "products",
            "Product table",
            "A row a product: its name, then its form elements. A wide survey needs it.",
            headings=("Product", "Shape", "Colour"),
        ),
        RULES_TABLE,
    )

    def sample(self) -> Task:
        table = load_table(SAMPLES / "kansei_phone" / "synthetic_survey.csv").table
        return Task(table, suggest(table, {}))

    def suggest_roles(self, table: pd.DataFrame, schema: Schema, given: Roles) -> Roles:
        return suggest(tidied(table)[0], given)

    def product_table(self, task: Task) -> ProductTable | None:
        """The task's product table, if it has one, with what the user said about it."""
        if "products" not in task.extras:
            return None
        names, elements, order = (
            task.options.get(f"product_{name}", "") for name in ("names", "elements", "order")
        )
        return ProductTable(task.extras["products"], names, _listed(elements), _listed(order))

    def read(self, task: Task) -> tuple[Survey, list[Notice]]:
        """The task's table as a survey, with what was assumed in reading it."""
        stated = task.options.get("continuous", "")
        continuous = None if stated in ("", None) else _listed(stated)
        responses = gather(task.table, task.roles, self.product_table(task), continuous)
        settings = self.settings(task)
        for name in ("scale", "ends"):
            # The page states these for every word, also for one that is left out later.
            if isinstance(stated := settings[name], Mapping):
                settings[name] = {word: stated[word] for word in responses.words if word in stated}
        return encode(
            responses,
            scale=_scale(settings["scale"]),
            ends=_ends(settings["ends"]),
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
        settings = self.settings(task)
        model = KanseiModel(
            preset=settings["preset"],
            lack_of_fit=task.options.get("lack_of_fit", True),
            random_state=settings["seed"],
        )
        model.fit_survey(survey, notices, progress)
        return model.with_rules(task.extras["rules"]) if "rules" in task.extras else model

    def validate(self, model: KanseiModel, progress: Progress = silent) -> Validation:
        return validation.validate(model, progress)

    def compare(self, model: KanseiModel, progress: Progress = silent) -> Validation:
        return validation.compare(model, progress)

    def answer(self, model: KanseiModel, rows: pd.DataFrame) -> pd.DataFrame:
        return answers.batch_answers(model, rows)

    def highlight(self, model: KanseiModel, brief: KanseiBrief) -> Section:
        return sections.answer_section(model, answers.answer_to(model, brief))

    def task_of(self, model: KanseiModel) -> Task:
        task = long_task(model.survey_)
        options = {"preset": model.preset, "seed": model.random_state}
        if not model.lack_of_fit:
            options["lack_of_fit"] = False
        return replace(task, options={**task.options, **options})

    def kept(self, task: Task) -> Task:
        kept = long_task(self.read(task)[0], task.column("respondent"), task.column("product"))
        of_file = {option.name for option in self.options if option.of_file}
        options = {name: value for name, value in task.options.items() if name not in of_file}
        return replace(kept, options={**options, **kept.options})

    def appended(self, task: Task, cells: pd.DataFrame) -> pd.DataFrame:
        return extended(task, self.read(task)[0], cells)

    def losses(self, model: KanseiModel, task: Task) -> pd.DataFrame:
        forms = model.schema_.encode(task.table).values
        predicted = model.profiles(np.nan_to_num(forms)).estimate
        predicted[np.isnan(forms).any(axis=1)] = np.nan
        errors = task.table[task.roles["words"]] - predicted
        return pd.DataFrame(
            {"Squared error": (errors**2).mean(axis=1), "Error in points": errors.abs().mean(axis=1)}
        )

    def sections(self, model: KanseiModel, tab: Tab, checks: Checks) -> list[Section]:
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
            *willingness_sections(model),
            sections.fit_section(model),
            *sections.validation_sections(model, checks),
            sections.convergence_section(model, model.survey_.words[0], others),
        ]


STUDY = KanseiStudy()
