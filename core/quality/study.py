"""Quality fusion as the pages, the command line and the service see it."""

from dataclasses import replace

import numpy as np
import pandas as pd

from core.errors import Notice
from core.estimator import decoded_task, review_inputs, with_target_named
from core.paths import SAMPLES
from core.quality import sections, validation
from core.quality.brief import QualityBrief
from core.quality.causes.figures import report_sections
from core.quality.causes.line import sought_grades
from core.quality.model import FusionClassifier
from core.quality.review import outcomes, readings
from core.quality.review.costs import cost_of
from core.store import known_rows
from core.store.readings import CHOSEN, chosen_in
from core.study import (
    GROUP,
    PRESET,
    SEED,
    TIME,
    Checks,
    Misses,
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
from core.tables import Schema, read_table, suggest_group, suggest_inputs, suggest_target

NEW_RUNS = SAMPLES / "stringer_line" / "synthetic_new_runs.csv"
_ANSWER = ["prediction", "confidence", "accepted", "decision", "reason", "runner_up", "conflict", "notices"]
_DEFAULTS = FusionClassifier()

METHOD = """\
**Sources that differ** each put a mass on every grade: an SVM whose kernel and sensor weights are chosen by
cross-validation, boosted trees, and the paper's RBF, linear and sigmoid SVMs on principal components. Particle swarms
tune the SVMs, and Platt scaling turns their outputs into masses.

**Dempster's rule** multiplies the masses and rescales them. What the product puts on contradictions is the
*conflict*. The rule assumes independent sources, but models that read the same sensors share mistakes, so plain
Dempster claims far more confidence than it has accuracy. The default therefore discounts each source by an exponent,
fitted on runs that it did not train on. One of the paper's SVMs that earns no weight is left out.

**A grade is given without review** only if every other grade is ruled out, and the confidence is one at which
held-out runs reach the accuracy that you need, with 95% certainty. At 90%, a grade is ruled out below the mass that
the lowest tenth of its own held-out runs were given (class-conditional conformal prediction), so nine in ten of its
runs are caught, however rare it is. A run also goes to review if it may have a critical grade, is unlike every
training run, or lacks too many readings.

**With costs**, a run is reviewed when the chance of each other grade, times the cost of missing it, adds up to more
than one review. With a budget, the runs where that sum is highest are.

**As published**, only the three SVMs are fused, C is 1.828 and γ is 0.1, the rule is plain Dempster, and the best
grade stands when it leads by more than 0.34, less than 0.06 lies outside the best two, and the best exceeds 0.6. The
paper builds its frame from the engineer's grade, which a new run does not have; both presets fuse
over all grades instead.

The sample is synthetic, in the shape of the paper's case.

Pei, Li, Tong and He (2017), *Process service quality evaluation based on Dempster-Shafer theory and support vector
machine*, PLoS ONE, doi:10.1371/journal.pone.0189189.
"""


class QualityStudy(Study[FusionClassifier, QualityBrief]):
    key = "quality"
    title = "Grade production"
    sample_name = "Solar-cell stringer line"
    method = METHOD
    brief = QualityBrief
    roles = (
        Role("target", "Grade", "The column that holds each run's grade.", required=True),
        Role("inputs", "Sensors", "The readings to grade a run by.", many=True, required=True),
        Role("name", "Run name", "Names the runs in the review queue.", optional_later=True),
        GROUP,
        TIME,
    )
    options = (
        PRESET,
        Option(
            "accuracy",
            "Accuracy needed",
            _DEFAULTS.accuracy,
            "The share of unreviewed grades that must be right, and of each grade's runs that must be caught. "
            "The published preset has its own thresholds.",
            low=0.5,
            high=0.999,
            in_brief=True,
        ),
        Option(
            "cost",
            "Cost of a miss",
            (),
            "The reviews that it costs to accept a run of GRADE as another; 1 unless given. May be repeated. "
            "Costs set the policy in place of the accuracy.",
            in_brief=True,
            each=("GRADE", "N"),
        ),
        Option(
            "budget",
            "Inspection budget",
            0.0,
            "The share of runs that can be inspected, the riskiest first, in place of the accuracy. 0 sets no budget.",
            low=0,
            high=1,
            in_brief=True,
        ),
        Option(
            "critical",
            "Critical grades",
            "",
            "Grades, with commas between, whose runs a person must see.",
            in_brief=True,
        ),
        Option(
            "critical_chance",
            "Real chance",
            _DEFAULTS.critical_chance,
            "The chance of a critical grade from which a run goes to review.",
            low=0.001,
            high=0.5,
            in_brief=True,
        ),
        Option("polynomial", "Add a polynomial SVM", False, "Also try an SVM with a cubic kernel."),
        Option(
            "particles", "Particles", _DEFAULTS.particles, "The size of each SVM's swarm.", low=2, high=100
        ),
        Option("iterations", "Iterations", _DEFAULTS.iterations, "The steps of each swarm.", low=1, high=200),
        SEED,
    )

    def sample(self) -> Task:
        table = read_table(NEW_RUNS.with_name("synthetic_runs.csv"))
        sensors = [name for name in table.columns if name not in ("Run", "Grade")]
        return Task(table, {"target": ["Grade"], "inputs": sensors, "name": ["Run"]})

    def suggest_roles(self, table: pd.DataFrame, schema: Schema, given: Roles) -> Roles:
        roles = dict(given)
        schema = schema.without({"marks": [CHOSEN]})
        roles.setdefault("group", suggest_group(table, schema.without(roles)))
        roles.setdefault("target", suggest_target(schema.without(roles), classes=True))
        roles.setdefault(
            "name", [column.name for column in schema.without(roles).columns if column.kind == "id"][:1]
        )
        roles.setdefault("inputs", suggest_inputs(table, schema, roles))
        return roles

    def review(self, task: Task) -> list[Notice]:
        return review_inputs(task)

    def fit(self, task: Task, progress: Progress = silent) -> FusionClassifier:
        settings, target = self.settings(task), task.table[task.roles["target"][0]]
        critical = settings["critical"].strip()
        # A grade's own name may hold a comma.
        parts = [critical] if critical in set(target.dropna()) else critical.split(",")
        settings["critical"] = [part.strip() for part in parts if part.strip()]
        settings["costs"] = {grade: cost_of(grade, cost) for grade, cost in settings.pop("cost")} or None
        settings["budget"] = settings["budget"] or None
        return FusionClassifier(random_state=settings.pop("seed"), **settings).fit(
            task.table[task.roles["inputs"]],
            target,
            groups=task.values("group"),
            times=task.values("time"),
            names=task.values("name"),
            chosen=chosen_in(task.table) if _is_marked(task) else None,
            kinds=task.kinds,
            progress=progress,
        )

    def validate(self, model: FusionClassifier, progress: Progress = silent) -> Validation:
        return validation.validate(model, progress)

    def compare(self, model: FusionClassifier, progress: Progress = silent) -> Validation:
        return validation.compare(model, progress)

    def answer(self, model: FusionClassifier, rows: pd.DataFrame) -> pd.DataFrame:
        decided = (
            model.decide(rows).rename(columns={"grade": "prediction"}).round({"confidence": 4, "conflict": 4})
        )
        return decided.reindex(columns=_ANSWER)

    def restated(self, model: FusionClassifier, validation: Validation) -> Validation:
        return outcomes.restated(model.grades, model.policy_, validation)

    def sections(self, model: FusionClassifier, tab: Tab, checks: Checks) -> list[Section]:
        return sections.data_sections(model) if tab == "data" else sections.model_sections(model, checks)

    def highlight(self, model: FusionClassifier, brief: QualityBrief) -> Section:
        section = sections.run_section(model, brief.observed(model))
        if brief.changes():
            return replace(section, text=f"{section.text} Some of its readings were changed by hand.")
        return section

    def findings(self, model: FusionClassifier, brief: QualityBrief) -> list[Section]:
        grades, run = sought_grades(model, brief.sought), brief.observed(model)
        return report_sections(model, grades, run, brief.adjustable)

    def task_of(self, model: FusionClassifier) -> Task:
        grades = {model.grade_column_: model.classes_[model.y_]}
        task = decoded_task(model.schema_, model.X_, model.splitter_, grades, "target")
        options = {name: getattr(model, name) for name in ("preset", "polynomial", "particles", "iterations")}
        task = replace(task, options=options | {"seed": model.random_state or 0})
        if model.chosen_.any() and CHOSEN not in task.table:
            marks = pd.Series("yes", task.table.index).where(model.chosen_)
            task = replace(task, table=task.table.assign(**{CHOSEN: marks}))
        # Only held-out runs keep their names, which in a large table are a few of them.
        column, rows = model.name_column_, model.held_out_.rows
        if not column or column in task.table.columns or len(rows) < model.n_rows_:
            return task
        table = task.table.copy()
        table[column] = model.held_out_names_[rows.argsort()]
        return replace(task, table=table, roles=task.roles | {"name": [column]})

    def appended(self, task: Task, cells: pd.DataFrame) -> pd.DataFrame:
        if CHOSEN in cells and CHOSEN not in task.table:
            task = replace(task, table=task.table.assign(**{CHOSEN: pd.Series(dtype="str")}))
        table = super().appended(task, with_target_named(task, cells))
        if _is_marked(task):
            # A reviewed run that now arrives among all the others is part of a fair sample after all.
            is_new, sensors = np.arange(len(table)) >= len(task.table), table[task.roles["inputs"]]
            among_all = known_rows(sensors[is_new & ~chosen_in(table)], sensors[~is_new])
            table[CHOSEN] = table[CHOSEN].mask(np.r_[among_all, np.zeros(is_new.sum(), dtype=bool)])
        return table

    def kept(self, task: Task) -> Task:
        kept = super().kept(task)
        if not _is_marked(task):
            return kept
        return replace(kept, table=kept.table.assign(**{CHOSEN: task.table[CHOSEN].array}))

    def losses(self, model: FusionClassifier, task: Task) -> pd.DataFrame:
        return readings.losses(model, task)

    def measured(self, model: FusionClassifier) -> Schema:
        return readings.grade_schema(model)

    def against_readings(self, model: FusionClassifier, rows: pd.DataFrame) -> list[Section]:
        return readings.against_grades(model, rows)

    def misses(self, model: FusionClassifier, rows: pd.DataFrame) -> list[Misses]:
        return [readings.misses(model, rows)]


def _is_marked(task: Task) -> bool:
    """Whether the table says which runs were chosen for review. A column that has a role is the user's own."""
    return CHOSEN in task.table and CHOSEN not in task.played


STUDY = QualityStudy()
