"""What a user sets on the quality page: when to review, the run to look at, and the calculator's tables."""

from dataclasses import astuple, dataclass, field, replace
from typing import Literal, Self

from core.brief import Brief, spelled
from core.errors import quoted
from core.quality.evidence.tables import TypedEvidence
from core.quality.model import FusionClassifier, Runs
from core.quality.review.costs import MOST_COST, cost_of
from core.quality.review.open_run import OpenRun, first_run, observed
from core.quality.review.policy import PUBLISHED_THRESHOLDS, Thresholds
from core.store import stored
from core.tables import label_key

Way = Literal["preset", "accuracy", "costs", "budget", "thresholds"]
_STARTING_COST = 10.0


@stored("quality.brief")
@dataclass(frozen=True)
class QualityBrief(Brief[FusionClassifier]):
    """`design` holds only the readings of the open `run` that the user changed."""

    accept_by: Way = "preset"
    """Until the user chooses, the paper's preset goes by thresholds and the default by accuracy."""
    accuracy: float = 0.9
    thresholds: Thresholds = PUBLISHED_THRESHOLDS
    costs: dict[str, float] = field(default_factory=dict)
    """By grade, the reviews that a miss costs. A grade that is not named costs 1."""
    budget: float = 0.1
    critical: tuple[str, ...] = ()
    critical_chance: float = 0.05
    sought: tuple[str, ...] = ()
    """The grades whose causes are sought. By default they are the failures."""
    adjustable: tuple[str, ...] = ()
    """The sensors that are settings, which a person can change."""
    run: OpenRun = field(default_factory=OpenRun)
    evidence: dict[str, TypedEvidence] = field(default_factory=dict)
    """The calculator's tables that the user has typed in, by their titles."""
    rest_unknown: bool = False
    """Whether the mass that a source in the calculator leaves over means "don't know"."""

    @classmethod
    def of(cls, model: FusionClassifier) -> Self:
        policy = model.policy_
        brief = cls(
            accuracy=float(model.accuracy),
            critical=tuple(model.class_names[grade] for grade in policy.critical),
            critical_chance=float(model.critical_chance),
            run=first_run(model),
        )
        if policy.costs:
            named = {label_key(grade) for grade in model.costs or {}}
            costs = zip(model.class_names, policy.costs, strict=True)
            brief = replace(brief, costs={name: cost for name, cost in costs if label_key(name) in named})
            if policy.budget is None:
                return replace(brief, accept_by="costs")
            return replace(brief, accept_by="budget", budget=float(policy.budget))
        if isinstance(model.thresholds, Thresholds):
            thresholds = Thresholds(*map(float, astuple(model.thresholds)))
            return replace(brief, accept_by="thresholds", thresholds=thresholds)
        return replace(brief, accept_by="accuracy") if model.thresholds is None else brief

    def carried_to(self, model: FusionClassifier) -> Self:
        return replace(self, run=self.run.carried_to(model))

    def applicable(self, model: FusionClassifier) -> tuple[Self, list[str]]:
        brief, dropped = super().applicable(model)
        grades = {label_key(name): name for name in model.class_names}
        dropped += [f"critical grade '{name}'" for name in self.critical if label_key(name) not in grades]
        critical = dict.fromkeys(grades[key] for key in map(label_key, self.critical) if key in grades)
        brief = replace(brief, critical=tuple(critical))
        dropped += [f"causes of '{name}'" for name in self.sought if label_key(name) not in grades]
        dropped += [f"adjustable '{name}'" for name in self.adjustable if name not in model.schema_.names]
        brief = replace(
            brief,
            sought=tuple(grades[key] for key in map(label_key, self.sought) if key in grades),
            adjustable=tuple(name for name in self.adjustable if name in model.schema_.names),
        )
        usable = {
            name for name, cost in self.costs.items() if label_key(name) in grades and 0 <= cost <= MOST_COST
        }
        dropped += [
            f"cost of '{name}' = {spelled(cost)}" for name, cost in self.costs.items() if name not in usable
        ]
        brief = replace(brief, costs={grades[label_key(name)]: self.costs[name] for name in sorted(usable)})
        if self.accept_by == "costs" and not usable:  # With every miss at 1, no run would be reviewed.
            brief = replace(brief, accept_by="accuracy")
        if not 0 <= self.budget <= 1:
            dropped.append(f"budget = {spelled(self.budget)}")
            brief = replace(brief, budget=QualityBrief.budget)
        for name in ("accuracy", "critical_chance"):
            if not 0 < getattr(self, name) < 1:
                dropped.append(f"{name.replace('_', ' ')} = {spelled(getattr(self, name))}")
                brief = replace(brief, **{name: getattr(model, name)})
        if not all(0 <= value <= 1 for value in astuple(self.thresholds)):
            dropped.append(f"thresholds = {', '.join(map(spelled, astuple(self.thresholds)))}")
            brief = replace(brief, thresholds=PUBLISHED_THRESHOLDS)
        if not self.run.is_read_by(model):
            dropped.append(f"run '{self.run.name}'")
            brief = replace(brief, run=first_run(model))
        tables = {title: table for title, table in self.evidence.items() if table.is_whole}
        dropped += [f"evidence table '{title}'" for title in self.evidence if title not in tables]
        return replace(brief, evidence=tables), dropped

    def settings(self) -> Self:
        return replace(
            super().settings(), run=OpenRun(), evidence={}, rest_unknown=False, sought=(), adjustable=()
        )

    def by_hand(self, model: FusionClassifier) -> bool:
        """Whether `thresholds` are in force, rather than `accuracy`."""
        return self.accept_by == "thresholds" or (self.accept_by == "preset" and model.preset == "published")

    @property
    def by_costs(self) -> bool:
        """Whether `costs` are in force, with or without the `budget`."""
        return self.accept_by in ("costs", "budget")

    def going_by(self, way: Way, model: FusionClassifier) -> Self:
        """The brief on another way to review. Costs start at a round figure for the failures, or else for all."""
        if way not in ("costs", "budget") or self.applicable(model)[0].costs:
            return replace(self, accept_by=way)
        dear = model.grades.failures or range(len(model.classes_))
        costs = {model.class_names[grade]: _STARTING_COST for grade in dear}
        return replace(self, accept_by=way, costs=self.costs | costs)

    def with_cost(self, grade: str, cost: float) -> Self:
        """The brief with another cost for a miss of one grade."""
        others = {name: each for name, each in self.costs.items() if label_key(name) != label_key(grade)}
        return replace(self, costs=others | {grade: cost_of(grade, cost)})

    def apply(self, model: FusionClassifier) -> FusionClassifier:
        if self.settings() == self.of(model).settings():
            return model
        return model.with_review(
            accuracy=self.accuracy,
            thresholds=self.thresholds if self.by_hand(model) else None,
            costs=self.costs if self.by_costs else None,
            budget=self.budget if self.accept_by == "budget" else None,
            critical=self.critical,
            critical_chance=self.critical_chance,
        )

    def describe(self, model: FusionClassifier) -> list[tuple[str, str]]:
        rows = [("Accuracy needed", f"{100 * self.accuracy:g}%")]
        if self.by_hand(model):
            rows = [
                ("Confidence above", f"{self.thresholds.confidence:g}"),
                ("Lead over the runner-up above", f"{self.thresholds.lead:g}"),
                ("Chance of all other grades below", f"{self.thresholds.rest:g}"),
            ]
        if self.by_costs:
            rows = [(f"Cost of missing '{name}'", f"{cost:g} reviews") for name, cost in self.costs.items()]
        if self.accept_by == "budget":
            rows.append(("Runs that can be inspected", f"{100 * self.budget:g} in 100"))
        if self.critical:
            text = f"{quoted(self.critical, 30)}, reviewed from a chance of {100 * self.critical_chance:g}%"
            rows.append(("Critical grades", text))
        if self.adjustable:
            rows.append(("Adjustable", ", ".join(self.adjustable)))
        rows.append(("Run", self.run.name))
        for name, cell in self.changes().items():
            was = spelled(self.run.readings.get(name)) or "not read"
            rows.append((name, f"{cell or 'not read'}, changed from {was}"))
        return rows

    def changes(self) -> dict[str, str]:
        """The readings that differ from the open run's own, as text."""
        return {
            name: spelled(cell) for name, cell in self.design.items() if cell != self.run.readings.get(name)
        }

    def with_critical(self, grade: str, critical: bool) -> Self:
        """The brief with a grade marked as critical, or no longer so."""
        others = tuple(name for name in self.critical if label_key(name) != label_key(grade))
        return replace(self, critical=(*others, grade) if critical else others)

    def opening(self, run: OpenRun) -> Self:
        """The brief on another run, with its own readings."""
        return replace(self, run=run, design={})

    def observed(self, model: FusionClassifier) -> Runs:
        """The open run with the user's changes, and the evidence about it."""
        return observed(model, replace(self.run, readings=self.run.readings | self.design))
