"""What each scheme contains."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.errors import InputError, Notice, quoted
from core.tables import as_labels, as_numbers, label_key, name_words, place

UNLISTED = "(unnamed)"
COLUMNS = ("scheme", "Title", "Kind", "Module", "Code", "Name", "Quantity")
_HEADINGS = {
    "Quantity": r"(.* )?(qty|quantity|count|pcs|pieces|units|menge|anzahl|数量)( .*)?",
    "Kind": r"kind|type|category",
    "Code": r"(.* )?(code|id|no|nr|number|sku|#)",
    "Name": r"(.* )?(name|description|option|instance)",
    "Module": r"module|group|assembly|component|part|item",
}
_SCHEME = r"(product|scheme|package|kit|model|parent|bundle)"
# Prices belong in the price list, and the rest says nothing of what a part is.
_NO_PART = r"(.* )?(price|cost|unit|uom|line|level|position|pos|supplier|weight)( .*)?"


@dataclass(frozen=True)
class Part:
    """One line of a scheme. Where the catalogue names no module, the part's name stands for it."""

    kind: str
    module: str
    code: str
    name: str
    quantity: float

    @property
    def label(self) -> str:
        """The part, beside its module."""
        return f"{self.code} {'' if self.name == self.module else self.name}".strip()

    @property
    def counted(self) -> str:
        """`label`, with the quantity unless that is one."""
        return self.label if self.quantity == 1 else f"{self.label} × {self.quantity:.15g}".strip()


def _take(rest: pd.DataFrame, pattern: str) -> pd.Series | None:
    name = next((name for name in rest if re.fullmatch(pattern, name_words(name))), None)
    return None if name is None else rest.pop(name)


def read_catalogue(table: pd.DataFrame, schemes: Sequence[object]) -> tuple[pd.DataFrame, list[Notice]]:
    """A row of `COLUMNS` for each part of each scheme, which is a class number.

    The file has a row per scheme and a column per module, or a row per part with its scheme.
    """
    numbers = {label_key(scheme): number for number, scheme in enumerate(schemes)}
    cells = table.apply(as_labels).fillna("")
    matches = cells.map(label_key).isin(list(numbers)).mean()
    # Schemes may be called 1, 2 and 3, as quantities are.
    matches[[bool(re.fullmatch(_HEADINGS["Quantity"], name_words(name))) for name in cells]] = 0
    if not matches.any():
        raise InputError(
            f"No column of the catalogue names the schemes, which are {quoted(schemes)}. Add one."
        )
    key = matches.idxmax()
    values = pd.to_numeric(pd.Series(schemes, schemes), errors="coerce").dropna()
    if key in table.select_dtypes("number") and len(alike := values.index[values.duplicated(keep=False)]):
        raise InputError(
            f"The catalogue's column '{key}' was read as numbers, which cannot tell the schemes {quoted(alike)} "
            "apart. Set its kind to named."
        )
    scheme, rest = cells[key].map(label_key).map(numbers), cells.drop(columns=key)
    # A column that changes within a scheme speaks of its parts, even if it calls them products.
    steady = rest.loc[:, (rest.groupby(cells[key]).nunique() <= 1).all()].copy()
    title = _take(steady, rf"title|{_SCHEME} (name|description|title)")
    code = _take(steady, rf"{_SCHEME} (code|id|no|nr|number)")
    rest = rest.drop(columns=[each.name for each in (title, code) if each is not None])
    if rest.columns.empty:
        raise InputError("The catalogue names schemes but no modules. Add a column for each module.")
    counted = any(re.fullmatch(r"qty|quantity", name_words(name)) for name in rest)
    if cells[key].is_unique and not counted:
        parts = rest.melt(var_name="Module", value_name="Name", ignore_index=False).assign(Quantity=1.0)
        parts = parts[parts["Name"] != ""].sort_index(kind="stable")
    else:
        parts = _listed_parts(rest, table)
    parts = parts.assign(scheme=scheme, Title="" if title is None else title)
    parts = parts.reindex(columns=list(COLUMNS), fill_value="")

    notices = []
    if len(strangers := cells[key][scheme.isna()].unique()):
        text = f"The catalogue lists {quoted(strangers)}, which no order chose."
        notices.append(Notice("catalogue_extra", text, "info"))
    if absent := [name for number, name in enumerate(schemes) if not (scheme == number).any()]:
        notices.append(Notice("catalogue_gaps", f"The catalogue has no modules for {quoted(absent)}."))
    parts = parts[parts["scheme"].notna() & (parts["Quantity"] > 0)].astype({"scheme": int})
    return parts.groupby(list(COLUMNS[:-1]), sort=False)["Quantity"].sum().reset_index(), notices


def _listed_parts(rest: pd.DataFrame, typed: pd.DataFrame) -> pd.DataFrame:
    """From a row per part."""
    found = {}
    for heading, pattern in _HEADINGS.items():
        if (column := _take(rest, pattern)) is not None:
            found[heading] = column
        if heading == "Quantity":
            rest = rest[[name for name in rest if not re.fullmatch(_NO_PART, name_words(name))]].copy()
    # Columns under headings of the firm's own count only where ours leave a part unnamed.
    for heading in ("Module", "Name"):
        if heading not in found and not rest.columns.empty and not {"Code", "Name"} <= found.keys():
            found[heading] = rest.pop(rest.columns[0])
    if not found.keys() & {"Module", "Code", "Name"}:
        raise InputError("The catalogue names no parts. Add a column with each part's name or code.")
    parts = pd.DataFrame(found).reindex(columns=list(_HEADINGS), fill_value="")
    if "Module" not in found:
        parts["Module"] = parts["Name"].mask(parts["Name"] == "", parts["Code"])
    elif "Name" in found:
        parts["Name"] = parts["Name"].mask(parts["Name"] == "", UNLISTED)
    return parts.assign(Quantity=_quantities(typed[found["Quantity"].name]) if "Quantity" in found else 1.0)


def _quantities(cells: pd.Series) -> np.ndarray:
    try:
        quantities = as_numbers(cells)
    except InputError as error:
        raise InputError(f"In the catalogue: {error}") from error
    if (wrong := ~(quantities >= 0)).any():
        found = quantities[at := int(wrong.argmax())]
        raise InputError(
            f"In the catalogue: {place(cells, at)}: expected a quantity of 0 or more, found "
            f"{'an empty cell' if np.isnan(found) else f'{found:g}'}. Write how many the scheme has."
        )
    return quantities


def as_table(parts: pd.DataFrame, schemes: Sequence[str]) -> pd.DataFrame:
    """What `read_catalogue` made, as a table that it reads the same again."""
    return parts.assign(scheme=[schemes[number] for number in parts["scheme"]])


def contents(catalogue: pd.DataFrame | None, count: int) -> list[list[Part]]:
    """The parts of each of `count` schemes."""
    found: list[list[Part]] = [[] for _ in range(count)]
    for scheme, _, *part in () if catalogue is None else catalogue.itertuples(index=False):
        found[scheme].append(Part(*part))
    return found


def titles(catalogue: pd.DataFrame | None, schemes: Sequence[str]) -> list[str]:
    """Each scheme's name, after any that the catalogue gives it: 'Stool (K1)'."""
    given = {} if catalogue is None else dict(zip(catalogue["scheme"], catalogue["Title"], strict=True))
    return [f"{given[at]} ({name})" if given.get(at) else name for at, name in enumerate(schemes)]


def side_by_side(first: Sequence[Part], second: Sequence[Part]) -> list[tuple[str, str, str]]:
    """Each module, and what each of two schemes has for it."""
    return [
        (module, _held(first, module), _held(second, module))
        for module in dict.fromkeys(part.module for part in (*first, *second))
    ]


def _held(parts: Sequence[Part], module: str) -> str:
    return ", ".join(part.counted or "yes" for part in parts if part.module == module)
