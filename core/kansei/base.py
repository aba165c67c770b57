"""What the models of ratings and of choices do alike."""

from inspect import signature
from typing import Any, Self

from core.errors import InputError, quoted
from core.study import Model


class SurveyModel(Model):
    """Its settings are the parameters of `__init__`."""

    # These two are all that scikit-learn's `clone` needs. Importing its base class would delay every command.
    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The settings, by name."""
        return {name: getattr(self, name) for name in signature(type(self)).parameters}

    def set_params(self, **params: Any) -> Self:
        """Change settings for the next fit."""
        if unknown := params.keys() - self.get_params().keys():
            raise InputError(
                f"There is no setting {quoted(unknown)}. The settings are {quoted(self.get_params())}."
            )
        vars(self).update(params)
        return self
