"""The pages. Listed apart from their studies, so that navigation imports no model."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Page:
    """A study's place in the dashboard."""

    title: str
    """The job that the page does."""
    case: str
    """The paper's case, which is its sample."""
    url: str
    question: str
    row: str
    """What a row of the user's table should be."""

    @property
    def script(self) -> Path:
        """The file that draws it."""
        return Path(__file__).parents[1] / f"{self.url.replace('-', '_')}.py"

    @property
    def views(self) -> str:
        """The package of its parts. Its module `page` puts them together."""
        return f"pages.{self.script.stem}_views"


PAGES = {
    "configurator": Page(
        "Recommend a package",
        "Air conditioning",
        "configurator",
        "Which package fits this customer?",
        "A row is a past order: what the customer required, and the package that they bought.",
    ),
    "network": Page(
        "Guided selling",
        "Nursing bed",
        "nursing-bed",
        "Which product suits a customer, from a few answers?",
        "A row is a past order: facts about the customer, and the option chosen for each part.",
    ),
    "quality": Page(
        "Grade production",
        "Solar-cell line",
        "quality",
        "What grade is this run, and should a person look?",
        "A row is a production run: its sensor readings, and the grade that it was given.",
    ),
    "performance": Page(
        "Design to a limit",
        "Hydraulic press",
        "press",
        "Will this design meet its limits?",
        "A row is a tested or simulated design: its variables, and the results that were measured.",
    ),
    "kansei": Page(
        "Shape a product",
        "Kansei phone",
        "kansei",
        "Which form do people like, and what share would it win?",
        "A row is one person's ratings of one product, a respondent as a survey tool exports them, "
        "or one alternative of a choice task.",
    ),
}
