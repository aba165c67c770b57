"""Quality fusion: what grade is this run, and should a person look?"""

from pages.quality_views import calculator, queue, run
from pages.shared import frame
from pages.shared.story import Step

STORY = [
    Step(
        "Problem",
        "An engineer grades every run of a solar-cell stringer line from 1, the best, to 5. "
        "Which runs can be graded from the sensors alone, and which still need a person?",
        {run.RUN: "R200"},
    ),
    Step(
        "Data",
        "196 synthetic runs record 86 sensors and the engineer's grade. "
        "Worse runs drift in heat, flux, alignment and wear, but no one sensor tells the grade.",
        tab="Data",
        only=("telling",),
    ),
    Step(
        "Method",
        "Three support vector machines (SVMs) each spread their belief over the grades, and Dempster's rule fuses "
        "them. On this run they disagree, so it goes to a person.",
    ),
    Step(
        "Answer",
        "Name the accuracy you need, and held-out runs set the thresholds that give it for every grade. "
        "The rest go to a person, likeliest errors first, with every run that may be grade 5.",
        {queue.CRITICAL: ["5"]},
        tab="Review queue",
    ),
    Step(
        "Limits",
        "With the welding temperature at 400 °C the SVMs still name a grade, though they have seen nothing like it. "
        "Such a run goes to review whatever confidence they claim.",
        {"Welding temperature (°C)": 400.0},
    ),
]

frame.render(
    "quality",
    run.answer,
    {"Review queue": queue.tab, "Evidence calculator": calculator.tab},
    story=STORY,
    present=run.present,
    adjust=queue.adjust,
)
