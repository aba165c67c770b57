"""A brief in a link: how it differs from the brief of the sample or saved model that the link names."""

import json
from collections.abc import Mapping
from dataclasses import fields, replace
from typing import Any, get_type_hints
from urllib.parse import urlencode

import numpy as np
import pandas as pd
from pydantic import TypeAdapter

from core.brief import Cell, cell_of, spelled
from core.errors import InputError
from core.store import parts_in
from core.study import B
from core.tables import Schema

# The users' names and ours never share a prefix.
INPUT, SHOWN, SETTING, UNSENT = "in.", "show.", "set.", "unsent"
# Servers and proxies commonly refuse an address of over 8,000 characters.
_MOST_CHARACTERS = 6_000
_ADAPTERS: dict[tuple[type, str], TypeAdapter[Any]] = {}


def is_part_of_brief(parameter: str) -> bool:
    """Whether a link's parameter is one of those written here."""
    return parameter == UNSENT or parameter.startswith((INPUT, SHOWN, SETTING))


def _adapter(brief: object, name: str) -> TypeAdapter[Any]:
    key = (type(brief), name)
    if key not in _ADAPTERS:
        _ADAPTERS[key] = TypeAdapter(get_type_hints(type(brief))[name])
    return _ADAPTERS[key]


def parameters(brief: B, base: B) -> dict[str, str]:
    """What leads from `base` to `brief`. Fields that are too long for a link, or hold files, are only named."""
    by_field, unsent = {}, []
    for name in (field.name for field in fields(brief)):
        value, usual = getattr(brief, name), getattr(base, name)
        if name == "design":
            changed = {column: cell for column, cell in value.items() if cell != usual.get(column, ...)}
            by_field[name] = {INPUT + column: spelled(cell) for column, cell in changed.items()}
            if usual.keys() - value.keys():
                by_field[name] = {SETTING + name: json.dumps(value, ensure_ascii=False)}
        elif name == "shown":
            by_field[name] = {
                SHOWN + control: json.dumps(cell, ensure_ascii=False) for control, cell in value.items()
            }
        elif value != usual and parts_in(value):
            unsent.append(name)
        elif value != usual:
            by_field[name] = {SETTING + name: _adapter(brief, name).dump_json(value).decode()}
    lengths = {name: len(urlencode(own)) for name, own in by_field.items()}
    while sum(lengths.values()) > _MOST_CHARACTERS:
        unsent.append(longest := max(lengths, key=lengths.__getitem__))
        del lengths[longest]
    sent = {parameter: text for name in lengths for parameter, text in by_field[name].items()}
    return sent | ({UNSENT: ",".join(unsent)} if unsent else {})


def brief_in(link: Mapping[str, str], base: B, schema: Schema) -> tuple[B, list[str]]:
    """The brief that a link describes, and its values that cannot be read, in words."""
    brief, unread, known = base, [], {field.name for field in fields(base)}
    for parameter, text in link.items():
        prefix, dot, name = parameter.partition(".")
        try:
            if prefix + dot == INPUT:
                brief = brief.put("design", {name: _cell(schema, name, text)})
            elif prefix + dot == SHOWN:
                brief = brief.put("shown", _adapter(base, "shown").validate_python({name: _parsed(text)}))
            elif prefix + dot == SETTING and name in known:
                # Strictly, so that no text, such as "nan", is taken for a number.
                value = _adapter(base, name).validate_json(json.dumps(_parsed(text)), strict=True)
                brief = replace(brief, **{name: value})
            elif prefix + dot == SETTING:
                raise ValueError(name)
        except (ValueError, RecursionError):
            unread.append(f"{name[:60]} = {text[:40]}")
    return brief, unread


def with_unsent(link: Mapping[str, str], brief: B, own: B) -> B:
    """What a link could not carry stays as the visitor has it, so that an old bookmark takes no pictures away."""
    unsent = set(link.get(UNSENT, "").split(",")) & {field.name for field in fields(brief)}
    return replace(brief, **{name: getattr(own, name) for name in unsent})


def _parsed(text: str) -> Any:
    value = json.loads(text)
    json.dumps(value, allow_nan=False)  # No record can hold NaN or infinity.
    return value


def _cell(schema: Schema, name: str, text: str) -> Cell:
    """A link's text is read as a batch's cell would be. Text that is no level is for the study to judge."""
    if name not in schema.names:
        raise ValueError(name)
    if not text:
        return None
    values, unseen = schema[name].encode(pd.Series([text], dtype="str"))
    if unseen[0]:
        return text
    if np.isnan(values[0]):
        raise InputError(text)
    return cell_of(schema[name], values[0])
