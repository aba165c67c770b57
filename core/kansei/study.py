"""Kansei engineering as a study: from ratings, choices or both to forms and shares."""

from dataclasses import replace

import pandas as pd

from core.errors import InputError, Notice
from core.kansei import answers, batches, market, reading, sections, validation
from core.kansei.brief import KanseiBrief
from core.kansei.choices import stored as stored_choices
from core.kansei.choices.estimator import ChoiceModel
from core.kansei.model import (
    AnyModel,
    KanseiModel,
    choices_of,
    elements_of,
    ratings_of,
    with_market,
    with_rules,
)
from core.kansei.settings import EXTRAS, OPTIONS, ROLES
from core.kansei.surveys import stored as stored_ratings
from core.paths import SAMPLES
from core.study import Checks, Progress, Roles, Section, Study, Tab, Task, Validation, part_of, silent
from core.tables import Schema, find_column, load_table, read_cells

METHOD = """
**Ratings.** People rate a few products, often on pairs of opposite words. Each word is modelled as a sum of one
*part-worth* for each form element's level, so that any combination of levels can be predicted, surveyed or not.
Branch and bound finds the forms whose predicted ratings have the least squared distance from the wish.

Their intervals allow for two things. Respondents differ, so errors are clustered by respondent. And a product may be
rated other than the sum of its parts; that variance is measured on the products left over after fitting, and added.

**Choices.** People choose one of a few products, several times. A hierarchical Bayes logit gives each person
part-worths of their own, drawn towards everyone's as far as their choices leave them open. A product's share is the
mean of each person's probability of choosing it. It is a share of preference, not a sales forecast.

**The paper's KE-PSO** fits the model of ratings with a particle swarm that is also pulled to the centroid of its
personal bests, and restarts once it has collapsed. Its optimum is least squares, which the default computes
exactly. The paper also feeds in the other words; that distorts the effects of form, so it is shown but never
used to recommend.

Source: *Swarm-Optimization-Based Affective Product Design*, MECS, 2012.
"""


class KanseiStudy(Study[AnyModel, KanseiBrief]):
    """Surveys in, forms and shares out."""

    key = "kansei"
    title = "Shape a product"
    sample_name = "Mobile phones"
    method = METHOD
    brief = KanseiBrief
    roles, options, extras = ROLES, OPTIONS, EXTRAS
    _of_file = frozenset(option.name for option in OPTIONS if option.of_file)

    def sample(self) -> Task:
        folder = SAMPLES / "kansei_phone"
        table = load_table(folder / "synthetic_survey.csv").table
        extras = {
            name: read_cells(folder / f"synthetic_{name}.csv").table
            for name in ("choices", "rivals", "costs")
        }
        return Task(table, reading.suggest(table, {}), extras=extras)

    def suggest_roles(self, table: pd.DataFrame, schema: Schema, given: Roles) -> Roles:
        return reading.suggest(table, given)

    def unit_column(self, task: Task) -> str | None:
        people = task.values("respondent")
        if reading.holds_choices(task) and (people is None or people.nunique() == 1):
            return task.column("task")
        return task.column("respondent")

    def inputs(self, model: AnyModel) -> Schema:
        return elements_of(model)

    def also_reads(self, model: AnyModel) -> list[str]:
        return self.inputs(model).names[len(model.schema_.columns) :]

    def fit(self, task: Task, progress: Progress = silent) -> AnyModel:
        progress(0, "Reading the survey")
        self.settings(task)
        model = self._fitted(task, reading.surveys_in(task), None, progress)
        if tables := [
            extra.label for extra in (market.RIVALS_TABLE, market.COSTS_TABLE) if extra.name in task.extras
        ]:
            if (choices := choices_of(model)) is None:
                raise InputError(f"{tables[0]} need a choice survey. Add one, or leave that table out.")
            model = with_market(model, market.read_market(choices, task.extras))
        return with_rules(model, task.extras["rules"]) if "rules" in task.extras else model

    def _fitted(
        self, task: Task, surveys: reading.Surveys, choices: ChoiceModel | None, progress: Progress
    ) -> AnyModel:
        """`choices` is a model of the choice survey, if one is at hand."""
        ratings = None
        if surveys.ratings:
            ratings = self._of_ratings(task, surveys, part_of(progress, 0, 0.2 if surveys.choices else 1))
        if surveys.choices and not (choices and choices.schema_ == surveys.choices.schema):
            choices = ChoiceModel(
                straight=task.options.get("straight", False), random_state=self.settings(task)["seed"]
            )
            choices.fit_choices(
                surveys.choices, surveys.about_choices, part_of(progress, 0.2 if ratings else 0, 1)
            )
        if ratings is None:
            assert choices
            return choices
        return ratings.with_choices(choices) if choices else ratings

    def _of_ratings(self, task: Task, surveys: reading.Surveys, progress: Progress) -> KanseiModel:
        survey, settings = surveys.ratings, self.settings(task)
        assert survey
        for notice in surveys.about_ratings:
            if notice.name == "ranking":
                raise InputError(f"{notice.text} Set 'Best rank' (--best-rank) to 'lowest' or 'highest'.")
        meanings = "; ".join(scale.describe() for scale in survey.scales[:8])
        scales = Notice("scale_ends", f"Scales: {meanings}{'; …' if len(survey.scales) > 8 else '.'}", "info")
        model = KanseiModel(
            preset=settings["preset"],
            lack_of_fit=task.options.get("lack_of_fit", True),
            random_state=settings["seed"],
        )
        return model.fit_survey(survey, [*surveys.about_ratings, scales], progress)

    def validate(self, model: AnyModel, progress: Progress = silent) -> Validation:
        return validation.validate(model, progress)

    def compare(self, model: AnyModel, progress: Progress = silent) -> Validation:
        return validation.compare(model, progress)

    def answer(self, model: AnyModel, rows: pd.DataFrame) -> pd.DataFrame:
        return batches.batch_answers(model, rows)

    def highlight(self, model: AnyModel, brief: KanseiBrief) -> Section:
        return sections.answer_section(model, brief, answers.answer_to(model, brief))

    def sections(self, model: AnyModel, tab: Tab, checks: Checks) -> list[Section]:
        return sections.data_sections(model) if tab == "data" else sections.model_sections(model, checks)

    def findings(self, model: AnyModel, brief: KanseiBrief) -> list[Section]:
        if not (form := answers.answer_to(model, brief).design):
            return []
        return market.sections(
            model,
            brief.market,
            form,
            wishes=brief.stated,
            rules=brief.rules,
            locked=brief.locked,
            pictures=brief.pictures,
        )

    def task_of(self, model: AnyModel) -> Task:
        ratings, choices = ratings_of(model), choices_of(model)
        task = reading.task_for(
            reading.Surveys(ratings.survey_ if ratings else None, choices.choices_ if choices else None)
        )
        options = {**task.options, "seed": model.random_state}
        if ratings:
            options |= {"preset": ratings.preset} | ({} if ratings.lack_of_fit else {"lack_of_fit": False})
        if choices and choices.straight:
            options["straight"] = True
        return replace(task, options=options)

    def kept(self, task: Task) -> Task:
        kept = reading.task_for(reading.surveys_in(task), task.column("respondent"), task.column("product"))
        options = {name: value for name, value in task.options.items() if name not in self._of_file}
        return replace(kept, options={**options, **kept.options})

    def beside(self, task: Task, model: AnyModel) -> Task:
        """A task of ratings with a model's choices beside them, or a task of choices beside a model's ratings."""
        ratings, choices = ratings_of(model), choices_of(model)
        found = reading.surveys_in(task)
        if found.ratings:
            both = reading.Surveys(found.ratings, choices.choices_ if choices else None)
        else:
            both = reading.Surveys(ratings.survey_ if ratings else None, found.choices)
        joined, earlier = reading.task_for(both), self.task_of(model).options
        lasting = {
            name: value for name, value in {**earlier, **task.options}.items() if name not in self._of_file
        }
        tables = {name: table for name, table in task.extras.items() if name != "products"}
        return replace(joined, options={**lasting, **joined.options}, extras={**tables, **joined.extras})

    def with_other_kind(self, model: AnyModel, task: Task, cells: pd.DataFrame) -> Task | None:
        if ratings_of(model) and choices_of(model):
            return None
        if reading.holds_choices(task) and stored_choices.later_task(task, cells):
            return None
        roles = reading.suggest(cells, {})
        if ("chosen" in roles) == reading.holds_choices(task):
            return None
        if any(find_column(word, model.schema_.names) for word in roles.get("words", [])):
            # These are the model's own elements, in a table of choices that lacks its marks.
            return None
        return self.beside(Task(cells, roles), model)

    def part_for(self, model: AnyModel, cells: pd.DataFrame) -> Task | None:
        if not (ratings_of(model) and (choices := choices_of(model))):
            return None
        task = stored_choices.choice_task(choices.choices_)
        options = {**task.options, "seed": choices.random_state, "straight": choices.straight}
        return replace(task, options=options) if stored_choices.later_task(task, cells) else None

    def appended(self, task: Task, cells: pd.DataFrame) -> pd.DataFrame:
        surveys = reading.surveys_in(task)
        if surveys.ratings:
            return stored_ratings.extended(task, surveys.ratings, cells)
        assert surveys.choices
        return stored_choices.extended(task, surveys.choices, cells)

    def updated(self, model: AnyModel, task: Task, added: int, progress: Progress = silent) -> AnyModel:
        surveys, ratings = reading.surveys_in(task), ratings_of(model)
        if surveys.ratings:
            return self._fitted(task, surveys, choices_of(model), progress)
        assert surveys.choices
        # The kept table has numbered the respondents afresh.
        choices = surveys.choices.anonymous()
        fitted = self._fitted(task, replace(surveys, choices=choices), None, progress)
        return ratings.with_choices(fitted) if ratings and isinstance(fitted, ChoiceModel) else fitted

    def losses(self, model: AnyModel, task: Task) -> pd.DataFrame:
        return validation.losses(model, task)


STUDY = KanseiStudy()
