"""Designwise: from a manufacturer's tables to design decisions."""

from importlib import import_module
from typing import Any

from core.paths import place_compiled_code

place_compiled_code()

# Names load on first use, so that `import core` and `designwise --help` need no numeric library.
_HOMES = {
    "InputError": "core.errors",
    "read_table": "core.tables",
    "save_model": "core.records",
    "load_model": "core.records",
    "Configurator": "core.configurator",
    "FusionClassifier": "core.quality",
    "combine": "core.quality",
    "ProductNetwork": "core.network",
    "IntervalRegressor": "core.performance",
    "next_runs": "core.performance",
    "KanseiModel": "core.kansei",
    "ChoiceModel": "core.kansei",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'core' has no attribute '{name}'")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
