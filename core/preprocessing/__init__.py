"""From encoded rows to what a model reads: scaling, ranks, imputation, kernel features, and what counts as new."""

from core.preprocessing._imputation import impute_by_neighbours, impute_by_regression
from core.preprocessing._novelty import Neighbourhood, Ranges
from core.preprocessing._nystroem import Nystroem
from core.preprocessing._scaling import Ranks, Scaler, principal_axes
from core.preprocessing._variations import nearest_stops, varied_singly

__all__ = [
    "Neighbourhood",
    "Nystroem",
    "Ranges",
    "Ranks",
    "Scaler",
    "impute_by_neighbours",
    "impute_by_regression",
    "nearest_stops",
    "principal_axes",
    "varied_singly",
]
