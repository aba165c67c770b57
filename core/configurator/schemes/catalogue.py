"""What each scheme contains."""

import re
from collections.abc import Sequence

import pandas as pd

from core.errors import InputError, Notice, quoted
from core.tables import as_labels, label_key

UNLISTED = "(unnamed)"
_HEADINGS = {
    "Kind": r"kind|type|category",
    "Code": r".*\b(code|id|no|number)",
    "Name": r".*\b(name|description|option|instance)",
    "Module": r"module|group|component|part",
}


def read_catalogue(table: pd.DataFrame, schemes: Sequence[object]) -> tuple[pd.DataFrame, list[Notice]]:
    """Rows of scheme (a class number), Kind, Module and Part.

    The file has a row per scheme and a column per module, or a row per part with its scheme, module and name.
    """
    numbers = {label_key(scheme): number for number, scheme in enumerate(schemes)}
    numeric = table.select_dtypes("number").columns
    table = table.apply(as_labels).fillna("")
    matches = table.map(label_key).isin(list(numbers)).mean()
    if not matches.any():
        raise InputError(
            f"No column of the catalogue names the schemes, which are {quoted(schemes)}. Add one."
        )
    key = matches.idxmax()
    as_numbers = pd.to_numeric(pd.Series(schemes, schemes), errors="coerce").dropna()
    if key in numeric and len(alike := as_numbers.index[as_numbers.duplicated(keep=False)]):
        raise InputError(
            f"The catalogue's column '{key}' was read as numbers, which cannot tell the schemes {quoted(alike)} "
            "apart. Set its kind to named."
        )
    scheme, rest = table[key].map(label_key).map(numbers), table.drop(columns=key)
    if rest.columns.empty:
        raise InputError("The catalogue names schemes but no modules. Add a column for each module.")

    if table[key].is_unique:
        parts = (
            rest.assign(**{key: scheme})
            .set_index(key)
            .stack()
            .rename_axis(["scheme", "Module"])
            .reset_index(name="Part")
        )
        parts = parts.assign(Kind="")
    else:
        found = {}
        for heading, pattern in _HEADINGS.items():
            if name := next((name for name in rest if re.fullmatch(pattern, label_key(name))), None):
                found[heading] = rest.pop(name)
        for heading in ("Module", "Name"):
            if heading not in found and not rest.columns.empty:
                found[heading] = rest.pop(rest.columns[0])
        cells = pd.DataFrame(found).reindex(columns=list(_HEADINGS), fill_value="")
        part = cells["Name"].mask(cells["Name"] == "", UNLISTED if "Name" in found else "")
        part = (cells["Code"] + " " + part).str.strip()
        parts = pd.DataFrame(
            {"scheme": scheme, "Kind": cells["Kind"], "Module": cells["Module"], "Part": part}
        )

    notices = []
    if len(strangers := table[key][scheme.isna()].unique()):
        notices.append(
            Notice(
                "catalogue_extra", f"The catalogue lists {quoted(strangers)}, which no order chose.", "info"
            )
        )
    if absent := [name for number, name in enumerate(schemes) if not (scheme == number).any()]:
        notices.append(Notice("catalogue_gaps", f"The catalogue has no modules for {quoted(absent)}."))
    parts = parts.dropna(subset="scheme").astype({"scheme": int})
    joined = parts.groupby(["scheme", "Kind", "Module"], sort=False)["Part"].agg(", ".join)
    return joined.reset_index(), notices


def as_table(parts: pd.DataFrame, schemes: Sequence[str]) -> pd.DataFrame:
    """What `read_catalogue` made, as a table that it reads the same again."""
    table = parts.assign(scheme=[schemes[number] for number in parts["scheme"]])
    if table["scheme"].is_unique:
        return table.pivot(index="scheme", columns="Module", values="Part").reset_index()
    return table.rename(columns={"Part": "Name"})


def contents(catalogue: pd.DataFrame, scheme: int) -> dict[str, list[tuple[str, str]]]:
    """A scheme's modules, each with its part, by kind."""
    found: dict[str, list[tuple[str, str]]] = {}
    for _, kind, module, part in catalogue[catalogue["scheme"] == scheme].itertuples(index=False):
        found.setdefault(kind or "Modules", []).append((module, part))
    return found


def side_by_side(catalogue: pd.DataFrame, first: int, second: int) -> pd.DataFrame:
    """Kind, Module, and the Part of each of two schemes, as columns `first` and `second`."""
    modules = catalogue[["Kind", "Module"]].drop_duplicates()
    for name, number in (("first", first), ("second", second)):
        parts = catalogue[catalogue["scheme"] == number].drop(columns="scheme").rename(columns={"Part": name})
        modules = modules.merge(parts, how="left")
    return modules.dropna(subset=["first", "second"], how="all").fillna("")
