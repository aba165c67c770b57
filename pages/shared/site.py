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
        "Recommend a package", "Air conditioning", "configurator", "Which package fits this customer?"
    ),
    "network": Page(
        "Guided selling", "Nursing bed", "nursing-bed", "Which product suits a customer, from a few answers?"
    ),
    "quality": Page(
        "Grade production", "Solar-cell line", "quality", "What grade is this run, and should a person look?"
    ),
    "performance": Page("Design to a limit", "Hydraulic press", "press", "Will this design meet its limits?"),
    "kansei": Page("Shape a product", "Kansei phone", "kansei", "Which form evokes these feelings?"),
}
