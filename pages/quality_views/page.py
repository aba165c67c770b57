"""The page put together, with its story."""

from core.quality import STUDY
from pages import live
from pages.quality_views import View, calculator, causes, policy, queue, run
from pages.shared import frame
from pages.shared.story import Step

_FUSION = "Fusion of this run"
STORY = [
    Step(
        "Problem",
        "An engineer grades every run of a solar-cell stringer line from 1, the best, to 5. "
        "Which runs can be graded from the sensors alone, and which still need a person?",
    ),
    Step(
        "Data",
        "196 synthetic runs record 86 sensors and the engineer's grade. "
        "Many readings drift as the runs get worse, but no one sensor tells the grade.",
        tab="Data",
        only=("telling",),
    ),
    Step(
        "Method",
        "Support vector machines (SVMs) and boosted trees each spread their belief over the grades, and Dempster's "
        "rule fuses them. On this run the fused belief stays divided, so it goes to a person.",
        tab=_FUSION,
    ),
    Step(
        "Answer",
        "Name the accuracy you need, and held-out runs set the thresholds that give it for every grade. "
        "The rest go to a person, likeliest errors first, with every run that may be grade 5.",
        {"critical": ("5",)},
        tab="Review queue",
    ),
    Step(
        "Limits",
        "With the welding temperature at 400 °C the model still names a grade, though it has seen nothing like it. "
        "Such a run goes to review whatever confidence it claims.",
        {"design": {"Welding temperature (°C)": 400.0}},
    ),
]


@live.part
def inputs(view: View) -> live.Content:
    """The review settings, then the open run's readings."""
    return [policy.controls(view), live.heading("The run"), queue.chooser(view), run.controls(view)]


@live.part
def answer(view: View) -> live.Content:
    """The open run's grade, and what the review settings do to all runs."""
    return [run.verdict(view), policy.summary(view)]


@live.part
def grading(view: View) -> live.Content:
    """What a reading moves above, and what a review setting moves below."""
    return [live.columns(run.chances(view), run.standouts(view), widths=(2, 3)), policy.fates(view)]


PAGE = frame.Page(
    STUDY,
    inputs,
    answer,
    {
        "Grade": grading,
        "Review queue": queue.draw,
        "Caught and missed": policy.caught,
        "Causes": causes.draw,
        "Evidence calculator": calculator.draw,
    },
    model={_FUSION: run.fusion},
    steps=STORY,
)
