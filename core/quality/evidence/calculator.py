"""Tables of evidence from people and gauges: reading them, and setting the rules side by side."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.errors import InputError, Notice, quoted
from core.quality.evidence.combination import RULES, SUM_TOLERANCE, Combination, combine, first_fault
from core.tables import as_labels, as_numbers, find_column, label_key, place

CASE, SOURCE, RELIABILITY = "Case", "Source", "Reliability"
MOST_SETS = 200
_WHOLE_FRAME = {"any", "all", "unknown", "don't know", "don’t know", "θ", "ω", "frame", "whole frame"}
_OR = re.compile(r"\s+or\s+|\s*[|∪;]\s*|,\s+", re.IGNORECASE)
_HIGH_CONFLICT = 0.95


@dataclass(frozen=True)
class Evidence:
    """Masses, a row a source, and the rows that make up each case."""

    cases: dict[str, np.ndarray]
    masses: np.ndarray
    reliability: np.ndarray
    focal_sets: list[list[str]]

    def combined(self, case: str, rule: str) -> Combination:
        rows = self.cases[case]
        return combine(self.masses[None, rows], self.focal_sets, rule, reliability=self.reliability[rows])

    def intervals(self, case: str) -> pd.DataFrame:
        """Each rule's belief, pignistic probability and plausibility of each grade."""
        tables = {}
        for rule, name in RULES.items():
            result = self.combined(case, rule)
            tables[name] = pd.DataFrame(
                {
                    "Belief": result.belief()[0],
                    "Probability": result.pignistic()[0],
                    "Plausibility": result.plausibility()[0],
                },
                result.grades,
            )
        return pd.concat(tables, names=["Rule", "Grade"])

    def fused_masses(self, case: str) -> pd.DataFrame:
        """Each rule's mass on every set that has some."""
        rows = {}
        for rule, name in RULES.items():
            result = self.combined(case, rule)
            names = [
                "any"
                if len(one) == len(result.grades)
                else " or ".join(str(grade) for grade in result.grades if grade in one)
                for one in result.focal_sets
            ]
            rows[name] = pd.Series(result.masses[0], names)
        table = pd.DataFrame(rows).fillna(0.0).T.rename_axis(index="Rule", columns="Set")
        return table.loc[:, table.any()]

    def verdict(self, case: str) -> tuple[str, list[Notice]]:
        """A sentence on what the rules favour, and a warning when conflict makes Dempster's unsafe."""
        favoured: dict[str, list[str]] = {}
        for rule, probabilities in self.intervals(case)["Probability"].groupby("Rule", sort=False):
            best = probabilities.index.get_level_values("Grade")[probabilities >= probabilities.max() - 1e-3]
            favoured.setdefault(
                "no grade" if len(best) == len(probabilities) else " or ".join(best), []
            ).append(rule)
        parts = []
        for grades, rules in favoured.items():
            who = "All three rules" if len(rules) == len(RULES) else " and ".join(rules)
            parts.append(f"{who} {'favours' if len(rules) == 1 else 'favour'} {grades}")
        result, notices = self.combined(case, "dempster"), []
        if result.total_conflict[0]:
            text = (
                "Total conflict: no grade is allowed by every source. Dempster's rule is undefined, and is shown "
                "as knowing nothing. Lower a source's reliability, or check the sources."
            )
            notices.append(Notice("total_conflict", text))
        elif result.conflict[0] >= _HIGH_CONFLICT:
            text = (
                "Dempster's rule throws away nearly all of the evidence as conflict and scales up the rest, so a "
                "grade that no source believes in can win. Yager's and Murphy's rules show the doubt."
            )
            notices.append(Notice("high_conflict", text))
        return f"{'; '.join(parts)}. The conflict is {result.conflict[0]:.4g}.", notices

    def summary(self) -> pd.DataFrame:
        """Every case's intervals under every rule, with its conflict."""
        tables = {
            case: self.intervals(case).assign(Conflict=self.combined(case, "dempster").conflict[0])
            for case in self.cases
        }
        return pd.concat(tables, names=[CASE])


def read_evidence(table: pd.DataFrame, *, rest_unknown: bool = False) -> Evidence:
    """A row a source and a column a set, such as '2', '2 or 3' or 'any'. An empty cell is no mass.

    `Source` names the rows, `Case` groups them and `Reliability` discounts them; each is optional. Without
    `Source`, a first column of text names the rows. Masses may all be percentages. With `rest_unknown`,
    what a row lacks of one goes to the whole frame.
    """
    table = table.dropna(how="all")
    case, source, reliability = (find_column(name, table.columns) for name in (CASE, SOURCE, RELIABILITY))
    columns = [name for name in table.columns if name not in (case, source, reliability)]
    if source is None and columns and table[columns[0]].astype("str").str.match(r"\s*[^\W\d]").all():
        source = columns.pop(0)
    if table.empty:
        raise InputError("The table has no sources. Add a row for each inspector or gauge.")
    focal_sets = _read_sets(columns)
    masses = np.nan_to_num(np.column_stack([as_numbers(table[name]) for name in columns]))
    if abs(np.median(masses.sum(axis=1)) / 100 - 1) <= SUM_TOLERANCE:
        masses /= 100
    if rest_unknown:
        grades = list(dict.fromkeys(grade for members in focal_sets for grade in members))
        if all(len(set(members)) < len(grades) for members in focal_sets):
            focal_sets, masses = [*focal_sets, grades], np.pad(masses, ((0, 0), (0, 1)))
        whole = max(range(len(focal_sets)), key=lambda at: len(set(focal_sets[at])))
        masses[:, whole] += (1 - masses.sum(axis=1)).clip(0)
    cases = as_labels(table[case]).ffill().fillna("Unnamed") if case else pd.Series("The case", table.index)
    if fault := first_fault(masses[None]):
        _, row, cause = fault
        named = source is not None and pd.notna(table[source].iloc[row])
        who = f"source '{table[source].iloc[row]}'" if named else f"source {row + 1}"
        where = f"Case '{cases.iloc[row]}', {who}" if case else who[0].upper() + who[1:]
        raise InputError(f"{where}: {cause.replace('the whole frame', 'a column named any')}")
    trust = _read_reliability(table[reliability]) if reliability else np.ones(len(table))
    rows = cases.groupby(cases.to_numpy()).indices
    return Evidence({name: rows[name] for name in cases.unique()}, masses, trust, focal_sets)


def _read_reliability(cells: pd.Series) -> np.ndarray:
    trust = as_numbers(cells)
    # Percentages, unless some value could as well be a mistyped share.
    if np.all(np.isnan(trust) | (trust == 0) | (trust >= 10)):
        trust = trust / 100
    if len(outside := np.flatnonzero((trust < 0) | (trust > 1))):
        raise InputError(
            f"{place(cells, outside[0])}: expected a reliability from 0 to 1, found {cells.iloc[outside[0]]}."
        )
    return np.nan_to_num(trust, nan=1.0)


def _read_sets(columns: list[str]) -> list[list[str]]:
    if len(columns) > MOST_SETS:
        raise InputError(f"The table has {len(columns):,} sets; the limit is {MOST_SETS}. Merge some.")
    spellings: dict[str, str] = {}
    listed: dict[str, list[str]] = {}
    for name in columns:
        if label_key(name) not in _WHOLE_FRAME:
            inner = re.fullmatch(r"\s*\{(.*)\}\s*", name)
            parts = [part.strip() for part in (inner[1].split(",") if inner else _OR.split(name))]
            listed[name] = [spellings.setdefault(label_key(part), part) for part in parts if part]
    if len(spellings) < 2:
        raise InputError(
            f"The columns {quoted(columns)} name fewer than two grades. Head a column with each grade or set, "
            "such as '2', '3' and '2 or 3'."
        )
    sets = {name: listed.get(name, list(spellings.values())) for name in columns}
    seen: dict[frozenset[str], str] = {}
    for name, members in sets.items():
        if (first := seen.setdefault(frozenset(members), name)) != name:
            raise InputError(
                f"Columns '{first}' and '{name}' are the same set. Keep one, or add a column for a missing grade."
            )
    return list(sets.values())
