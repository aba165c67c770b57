"""The forms that a search may choose from. A form here is a row with the number of an option for each element."""

import itertools
from collections.abc import Mapping
from copy import copy
from math import prod
from typing import Self

import numpy as np

from core.brief import Cell, cell_of, design_of, fits, spelled, value_of
from core.errors import InputError, Notice, quoted
from core.kansei.forms.design import level_name
from core.kansei.forms.numbers import number_in
from core.kansei.market.question import Question
from core.kansei.market.setting import Product
from core.kansei.model import AnyModel, choices_of, elements_of, ratings_of, variables_of
from core.rules import validity_of
from core.tables import Column, Schema

_MOST_LISTED = 200_000
_DRAWN = 5_000
_SEEDS = 200
_MOST_NUMBERS = 12
# Two options that chance would have put together in this many surveyed products were perhaps, or surely, kept apart.
_PERHAPS_APART, _SURELY_APART = 3, 10


def distinct_rows(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`np.unique` along rows with its inverse, in no order, and many times faster."""
    rows = np.ascontiguousarray(rows)
    _, first, which = np.unique(rows.view(f"V{rows.shape[1] * rows.itemsize}").ravel(), True, True)
    return rows[first], which


def _options(column: Column) -> list[Cell]:
    """An element's levels, or some of a number's values across the surveyed range."""
    if column.levels:
        return list(column.levels)
    places = np.linspace(0, len(column.stops) - 1, _MOST_NUMBERS).round().astype(int)
    return [column.stops[at] for at in np.unique(places)]


class Space:
    """Rules, locks, the held price or margin, and what the surveys can tell decide which forms are allowed."""

    def __init__(self, model: AnyModel, question: Question, rng: np.random.Generator) -> None:
        choices = choices_of(model)
        assert choices
        self.choices, self.ratings, self.question = choices, ratings_of(model), question
        self.pricing = question.market.pricing(choices)
        self.options = self._options_of(elements_of(model))
        self.names, self.sizes = list(self.options), np.array([len(own) for own in self.options.values()])
        price = self.pricing.name if self.pricing else None
        # A line's forms must differ in something that people chose by, other than the price.
        self.telling = np.array([name in choices.schema_.names and name != price for name in self.names])
        self._starts = np.cumsum(self.sizes) - self.sizes
        self._missed = self._missed_meetings()
        # What the user has locked stays possible, whatever the survey showed.
        is_free = np.repeat(self.sizes > 1, self.sizes)
        self._apart = (self._missed >= _SURELY_APART) & (is_free | is_free[:, None])
        self._clash = self._clashes(model) | self._apart
        self.wished: dict[str, float] = {}
        self._reach: np.ndarray | None = None
        """The largest gap from each wish that is allowed."""
        self.whole = prod(self.sizes.tolist()) <= _MOST_LISTED
        """Whether the pool has every allowed form, rather than a sample of them."""
        self.pool = self._pool(model, rng)

    def _options_of(self, elements: Schema) -> dict[str, list[Cell]]:
        schema, question = self.choices.schema_, self.question
        options = {
            column.name: _options(schema[column.name] if column.name in schema.names else column)
            for column in elements.columns
        }
        if pricing := self.pricing:
            prices = [cell_of(pricing.column, step) for step in pricing.steps()]
            options[pricing.name] = {"profit": prices, "share": [question.held], "margin": prices[:1]}[
                question.goal
            ]
        for name, lock in question.locked.items():
            if name not in options:
                raise InputError(f"There is no element '{name}'. The elements are {quoted(options, 20)}.")
            column = schema[name] if name in schema.names else elements[name]
            cell = level_name(lock) if column.levels else number_in(lock)
            if cell is None or not fits(column, cell):
                raise InputError(
                    f"{name} is locked at {lock}, which the choice survey never showed. Release it."
                )
            options[name] = [cell]
        return options

    def _clashes(self, model: AnyModel) -> np.ndarray:
        """(options, options): which cannot go together. One that is ruled out clashes with itself."""
        listed = [(name, cell) for name, own in self.options.items() for cell in own]
        slots, variables = {choice: at for at, choice in enumerate(listed)}, variables_of(model)
        clash = np.zeros((len(listed), len(listed)), dtype=bool)
        for rule in self.question.rules:
            if (rule.node, rule.option) in slots:
                barred = [slots[choice] for choice in rule.barred(variables) if choice in slots]
                clash[slots[rule.node, rule.option], barred] = True
        return clash

    def _missed_meetings(self) -> np.ndarray:
        """(options, options): for two that no surveyed product had together, in how many chance would have."""
        schema, shown = self.choices.schema_, self.choices.choices_.planned_products()
        has = np.zeros((len(shown), self.sizes.sum()), np.float32)
        for column, values in zip(schema.columns, shown.T, strict=True):
            start = self._starts[self.names.index(column.name)]
            # Any product can be offered at any price.
            for at, cell in enumerate(
                self.options[column.name] if self.telling[self.names.index(column.name)] else ()
            ):
                has[:, start + at] = values == (value_of(column, cell) if fits(column, cell) else np.nan)
        together, owners = has.T @ has, np.repeat(np.arange(len(self.sizes)), self.sizes)
        by_chance = np.outer(together.diagonal(), together.diagonal()) / len(shown)
        return np.where((together == 0) & (owners != owners[:, None]), by_chance, 0)

    def never_shown(self, forms: np.ndarray) -> list[Notice]:
        """Names options that the survey kept apart, as surveys do with those that cannot go together."""
        listed = [f"{name}: {spelled(cell)}" for name, own in self.options.items() for cell in own]
        for slots in forms + self._starts:
            for one, other in slots[np.argwhere(self._missed[np.ix_(slots, slots)] >= _PERHAPS_APART)[:1]]:
                text = f"Nobody was shown {listed[one]} with {listed[other]}."
                return [Notice("never_shown", f"{text} If they cannot go together, rule that out.")]
        if pairs := [f"{listed[one]} + {listed[other]}" for one, other in np.argwhere(np.triu(self._apart))]:
            return [
                Notice(
                    "kept_apart", f"The survey kept {quoted(pairs, 2)} apart, and so does the search.", "info"
                )
            ]
        return []

    def _pool(self, model: AnyModel, rng: np.random.Generator) -> np.ndarray:
        seeds = [design_of(self.choices.schema_, row) for row in self.choices.choices_.products[:_SEEDS]]
        if self.ratings and self.question.wishes:
            schema, locked = self.ratings.schema_, self.question.locked
            advice = self.ratings.with_rules(self.question.rules).advise(
                self.question.wishes,
                _SEEDS,
                locked={name: locked[name] for name in schema.names if name in locked},
            )
            self.wished = advice.wished
            seeds += [design_of(schema, form) for form in advice.forms]
        if self.whole:
            forms = np.array(list(itertools.product(*map(range, self.sizes))), np.int16)
        else:
            if self.question.rules:
                # Tight rules can leave too few forms for chance to find one.
                variables = variables_of(model)
                allowed = {name: list(map(str, self.options[name])) for name in variables.options}
                costs = rng.random(len(variables.choices))
                seeds.append(dict(validity_of(self.question.rules, variables).cheapest(allowed, costs) or {}))
            forms = rng.integers(self.sizes, size=(_DRAWN + len(seeds), len(self.sizes)), dtype=np.int16)
            for form, seed in zip(forms, seeds, strict=False):
                self._set(form, seed)
            forms = distinct_rows(forms)[0]
        if not len(forms := forms[self.allows(forms)]):
            margin = " and has this margin at a surveyed price" if self.question.goal == "margin" else ""
            raise InputError(f"No form meets all the locked levels and rules{margin}. Release one of them.")
        return forms

    def _set(self, form: np.ndarray, product: Mapping[str, Cell]) -> None:
        """Give a form those levels of a product that are on offer, and the numbers nearest to its own."""
        for at, (name, own) in enumerate(self.options.items()):
            if isinstance(cell := product.get(name), float):
                form[at] = np.abs(np.array(own, dtype=float) - cell).argmin()
            elif cell in own:
                form[at] = own.index(cell)

    def keeping_feeling(self, near: float) -> Self:
        """The forms that, on each wished word, are at most `near` points further from the wish than the nearest."""
        gaps, kept = self._gaps(self.pool), copy(self)
        if np.isnan(gaps).all():
            raise InputError("The ratings cannot tell how any allowed form feels. Do not keep the feeling.")
        kept._reach = gaps[np.nanargmin((gaps**2).sum(axis=1))] + near + 1e-9
        kept.pool = self.pool[(gaps <= kept._reach).all(axis=1)]
        return kept

    def _encoded(self, schema: Schema, forms: np.ndarray) -> np.ndarray:
        """NaN for a level that the schema lacks."""
        values = np.empty((len(forms), len(schema.columns)))
        for at, column in enumerate(schema.columns):
            own = [
                value_of(column, cell) if fits(column, cell) else np.nan for cell in self.options[column.name]
            ]
            values[:, at] = np.array(own)[forms[:, self.names.index(column.name)]]
        return values

    def values(self, forms: np.ndarray) -> np.ndarray:
        """Forms as the choices encode them."""
        values = self._encoded(self.choices.schema_, forms)
        if self.pricing and self.question.goal == "margin":
            values[:, self.pricing.at] = (self.pricing.costs(values) + self.question.held).round(6)
        return values

    def margins(self, values: np.ndarray) -> np.ndarray | None:
        """What a share of each encoded form is worth, or None where the goal is share itself."""
        return self.pricing.margins(values) if self.pricing and self.question.goal == "profit" else None

    def product(self, form: np.ndarray) -> Product:
        named = {name: own[at] for (name, own), at in zip(self.options.items(), form, strict=True)}
        return named | design_of(self.choices.schema_, self.values(form[None])[0])

    def feelings(self, forms: np.ndarray) -> np.ndarray:
        """(forms, wished words): the predicted ratings, NaN where the survey cannot tell."""
        assert self.ratings
        schema, values = self.ratings.schema_, self._encoded(self.ratings.schema_, forms)
        if self.pricing and self.question.goal == "margin" and self.pricing.name in schema.names:
            values[:, schema.names.index(self.pricing.name)] = self.values(forms)[:, self.pricing.at]
        values, which = distinct_rows(values)
        felt = self.ratings.profiles(np.nan_to_num(values)).estimate
        felt[np.isnan(values).any(axis=1)] = np.nan
        return felt[:, [self.ratings.survey_.position(word) for word in self.wished]][which]

    def _gaps(self, forms: np.ndarray) -> np.ndarray:
        return np.abs(self.feelings(forms) - list(self.wished.values()))

    def allows(self, forms: np.ndarray) -> np.ndarray:
        """A mask."""
        allowed, slots = np.ones(len(forms), dtype=bool), forms + self._starts
        owners = np.repeat(np.arange(len(self.sizes)), self.sizes)
        for first, second in np.unique(owners[np.argwhere(self._clash)], axis=0):
            allowed &= ~self._clash[slots[:, first], slots[:, second]]
        if self.choices.posterior_.unknown.size:
            allowed &= self.choices.estimable(self.values(forms))
        if self.pricing and self.question.goal == "margin":
            prices, (lowest, highest) = self.values(forms)[:, self.pricing.at], self.pricing.surveyed
            allowed &= (lowest <= prices) & (prices <= highest)
        if self._reach is not None and allowed.any():
            allowed[allowed] = (self._gaps(forms[allowed]) <= self._reach).all(axis=1)
        return allowed

    def differ(self, forms: np.ndarray, others: np.ndarray) -> np.ndarray:
        """Which forms can join a line of some others."""
        return np.asarray((forms[:, None, self.telling] != others[:, self.telling]).any(axis=2).all(axis=1))

    def same_forms(self, lines: np.ndarray, line: np.ndarray) -> np.ndarray:
        """Which lines have the forms of this one, at whatever prices."""
        new = self.differ(lines.reshape(-1, lines.shape[2]), line).reshape(lines.shape[:2])
        return new.sum(axis=1) == 0

    def _changes(self, form: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each element with each option that this form has not."""
        element = np.repeat(np.arange(len(self.sizes)), self.sizes)
        option = np.arange(len(element)) - self._starts[element]
        return element[option != form[element]], option[option != form[element]]

    def changed(self, form: np.ndarray) -> np.ndarray:
        """The form with one element changed, in every way."""
        element, option = self._changes(form)
        forms = np.tile(form, (len(element), 1))
        forms[np.arange(len(forms)), element] = option
        return forms

    def changed_twice(self, form: np.ndarray, most: int, rng: np.random.Generator) -> np.ndarray:
        """The form with two elements changed, in every way or in `most` random ones."""
        element, option = self._changes(form)
        pairs = rng.permutation(np.argwhere(element[:, None] < element))[:most]
        forms = np.tile(form, (len(pairs), 1))
        forms[np.arange(len(pairs))[:, None], element[pairs]] = option[pairs]
        return forms

    def traded(self, line: np.ndarray) -> np.ndarray:
        """The allowed lines in which two forms have swapped one element."""
        lines, swapped = [], np.eye(line.shape[1], dtype=bool)
        for first, second in itertools.combinations(range(len(line)), 2):
            lines.append(own := np.tile(line, (len(swapped), 1, 1)))
            own[:, first] = np.where(swapped, line[second], line[first])
            own[:, second] = np.where(swapped, line[first], line[second])
        every = np.concatenate(lines)
        told = every[:, :, self.telling]
        distinct = (told != np.roll(told, 1, axis=1)).any(axis=2)
        return every[
            (distinct & self.allows(np.vstack(lines).reshape(-1, len(swapped))).reshape(distinct.shape)).all(
                axis=1
            )
        ]
