"""What a migration works on."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Stored:
    """An object as a file holds it: the name of its class, and its fields. Objects among those are `Stored` too."""

    name: str
    fields: dict[str, Any]

    def __getitem__(self, field: str) -> Any:
        return self.fields[field]

    def changed(
        self,
        name: str | None = None,
        *,
        rename: Mapping[str, str] | None = None,
        drop: Iterable[str] = (),
        add: Mapping[str, Any] | None = None,
    ) -> "Stored":
        """A copy under another class name, or with fields renamed, dropped, added or replaced."""
        dropped, renamed = set(drop), rename or {}
        kept = {
            renamed.get(field, field): value for field, value in self.fields.items() if field not in dropped
        }
        return Stored(name or self.name, kept | dict(add or {}))


# By the class's name in the older version. An object's fields are changed before the object itself.
Changes = dict[str, Callable[[Stored], Any]]
