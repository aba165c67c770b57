"""Quality fusion: grade a production run from three SVMs, and say when a person should look."""

from core.quality.evidence.combination import Combination, combine
from core.quality.model import FusionClassifier
from core.quality.review.policy import PUBLISHED_THRESHOLDS, Thresholds

__all__ = ["PUBLISHED_THRESHOLDS", "Combination", "FusionClassifier", "Thresholds", "combine"]
