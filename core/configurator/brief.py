"""What a user sets on the configurator's page: the customer's requirements."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from core.brief import Brief, design_of, values_of
from core.configurator.answers import example_customers
from core.configurator.model import Configurator
from core.store import stored


@stored("configurator.brief")
@dataclass(frozen=True)
class ConfiguratorBrief(Brief[Configurator]):
    """`design` holds the requirements. One that it leaves out is not stated."""

    @classmethod
    def of(cls, model: Configurator) -> Self:
        return cls(design_of(model.schema_, next(iter(example_customers(model).values()))))

    def carried_to(self, model: Configurator) -> Self:
        # Nothing is stated for a customer behind the user's back, unless none of what they stated is left.
        if self.applicable(model)[0].design:
            return self
        return super().carried_to(model)

    def customer(self, model: Configurator) -> np.ndarray:
        """The requirements, encoded."""
        return values_of(model.schema_, self.design)
