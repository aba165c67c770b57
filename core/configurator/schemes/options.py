"""What the configurator's rules and prices can name: schemes, modules' parts, and requirements' levels."""

from collections.abc import Mapping, Sequence

from core.configurator.schemes.catalogue import Part
from core.rules import Choice, Variables
from core.tables import Schema, label_key

_ANY_SCHEME = ("", "scheme", "package", "product", "product code")
_ANY_PART = ("", "module", "part", "part code", "part name", "component", "item")


class _Aliased(Variables):
    """Variables whose options also go by other names, as a part does by its code alone."""

    def __init__(self, options: Mapping[str, Sequence[str]], aliases: Mapping[Choice, set[Choice]]) -> None:
        super().__init__(options)
        self._aliases = aliases

    def spelled(self, name: str, option: str) -> Choice:
        meant = [
            one for one in self._aliases.get((label_key(name), label_key(option)), ()) if one in self.slots
        ]
        if (name, option) not in self.slots and len(meant) == 1:
            return meant[0]
        return super().spelled(name, option)


class Options:
    """A scheme may hold several parts of one module, or none."""

    def __init__(self, target: str, schemes: Sequence[str], parts: list[list[Part]], schema: Schema) -> None:
        self.schemes, self.parts = list(schemes), parts
        self.requirements = {column.name: column.levels for column in schema.columns if column.levels}
        self.node = target
        """The variable whose options are the schemes."""
        while self.node in schema.names:
            self.node += " (scheme)"
        self._taken = {self.node, "", *schema.names}
        self.holders: dict[Choice, set[str]] = {(self.node, name): {name} for name in schemes}
        """The schemes that have each part, or are each scheme."""
        aliases = {(word, label_key(name)): {(self.node, name)} for word in _ANY_SCHEME for name in schemes}
        for name, own in zip(schemes, parts, strict=True):
            for part in own:
                self.holders.setdefault(choice := self.choice(part), set()).add(name)
                for word in (*_ANY_PART, label_key(choice[0]), label_key(part.module)):
                    for text in filter(None, (part.code, part.name, choice[1])):
                        aliases.setdefault((word, label_key(text)), set()).add(choice)
        sold: dict[str, list[str]] = {}
        for node, option in self.holders:
            sold.setdefault(node, []).append(option)
        self.for_rules: Variables = _Aliased(sold | self.requirements, aliases)
        # A price for a module's own name holds for each of its parts that has none.
        modules = list(dict.fromkeys(part.module for own in parts for part in own))
        whole = {(word, label_key(name)): {("", name)} for word in _ANY_PART for name in modules}
        self.for_prices: Variables = _Aliased(sold | {"": modules}, aliases | whole)

    def choice(self, part: Part) -> Choice:
        """A part as rules and prices name it."""
        node = part.module
        while node in self._taken:
            node = f"{node} (module)".strip()
        return node, part.label or part.module
