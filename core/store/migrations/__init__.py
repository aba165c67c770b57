"""The changes that lead from each released version of the model file to the next. They import no study."""

from core.store.migrations import (
    _v1_configurator,
    _v1_kansei,
    _v1_network,
    _v1_performance,
    _v1_quality,
    _v1_tables,
    _v2_kansei,
)
from core.store.migrations._change import Changes, Stored

VERSION = 3
MIGRATIONS: dict[int, Changes] = {
    1: _v1_tables.CHANGES
    | _v1_configurator.CHANGES
    | _v1_quality.CHANGES
    | _v1_network.CHANGES
    | _v1_performance.CHANGES
    | _v1_kansei.CHANGES,
    2: _v2_kansei.CHANGES,
}

__all__ = ["MIGRATIONS", "VERSION", "Stored"]
