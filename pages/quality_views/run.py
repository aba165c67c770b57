"""The open run: its readings, its grade and the evidence for it."""

from functools import partial

from core import quality
from core.brief import applicable_design, values_of
from core.quality import Runs
from pages import live
from pages.live.blocks import Tone
from pages.quality_views import View

_TONES: dict[str, Tone] = {"review": "orange", "bad": "red", "good": "green", "neutral": "blue"}


def open_run(view: View) -> Runs:
    """The evidence about the run on the sliders. The headline and every view draw this one."""
    return view.memo("run", partial(view.brief.observed, view.model), view.brief.run, view.brief.design)


def controls(view: View) -> live.Content:
    """A control for each reading, the most telling first."""
    schema, order = view.model.schema_, view.model.novelty_.by_influence
    own = values_of(schema, applicable_design(schema, view.brief.run.readings)[0])
    columns = [schema.columns[at] for at in order]
    return live.design_inputs(
        view, columns, open_run(view).readings[0, order], optional=True, usual=own[order]
    )


def verdict(view: View) -> live.Content:
    """The grade in a sentence."""
    found = quality.verdict(view.model, open_run(view))
    badges = {found.status: _TONES[found.tone]}
    if view.brief.changes():
        badges["Readings changed"] = "gray"
    return [live.headline(found.title, badges), live.text(found.text), live.notices(found.notices)]


def chances(view: View) -> live.Content:
    """How likely each grade is."""
    table = quality.grade_chances(view.model, open_run(view))
    return [live.chart(quality.chances_figure(table)), live.download(table, "chance of each grade")]


def standouts(view: View, count: int = 4) -> live.Content:
    """The readings that lie farthest from the usual."""

    def draw() -> live.Content:
        table = quality.standouts(view.model, open_run(view).readings[0], count)
        return [live.chart(quality.standouts_figure(table)), live.download(table, "readings that stand out")]

    return view.memo("standouts", draw, view.brief.run, view.brief.design, count)


@live.part
def fusion(view: View) -> live.Content:
    """Each source's masses, and how they are fused."""
    run = open_run(view)
    masses, steps = quality.mass_table(view.model, run), quality.fusion_steps(view.model, run)
    conflict = (
        f"Conflict: {run.conflict[0]:.0%}. That is the share of the sources' joint mass that falls on different "
        "grades. It is high when they disagree, and also when they agree but are vague."
    )
    return [
        live.chart(quality.masses_figure(masses)),
        live.table(steps, shares=steps.columns),
        live.row(
            live.caption(conflict),
            live.download(masses, "masses", "Masses"),
            live.download(steps, "fusion steps", "Steps"),
        ),
    ]
