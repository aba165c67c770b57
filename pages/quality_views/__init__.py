"""The parts of the quality page."""

from core.quality import FusionClassifier, QualityBrief
from pages.shared import view

View = view.View[FusionClassifier, QualityBrief]
