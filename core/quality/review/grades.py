"""The grades in words. Names decide only wording and colour, never how much evidence a grade needs."""

import re
from dataclasses import dataclass

import pandas as pd

_BAD = re.compile(r"fail\w*|fault[ys]?|defect\w*|reject\w*|scrap\w*|bad|broken|nok|ng|nio|nonconform\w*")
_GOOD = re.compile(r"pass(ed)?|ok(ay)?|good|accept(ed)?|conform\w*|io")
_NEGATIONS = {"no", "not", "non"}
_NO_AND_YES = ({"0": 0, "1": 1}, {"false": 0, "true": 1}, {"no": 0, "yes": 1}, {"n": 0, "y": 1})


@dataclass(frozen=True)
class Grades:
    """The grades' names, and the heading of their column."""

    names: list[str]
    column: str

    @property
    def failures(self) -> tuple[int, ...]:
        """The grades that are plainly failures: 'scrap' beside 'good', or 1 under 'Machine failure'."""
        merits = [_merit(name) for name in self.names]
        if answers := self._answers():
            merits = [_merit(self.column) * (1 if answer else -1) for answer in answers]
        if min(merits) == max(merits) or (len(merits) > 2 and max(merits) < 1):
            return ()
        return tuple(grade for grade, merit in enumerate(merits) if merit < 0)

    def label(self, grade: int) -> str:
        """'grade 3' and 'grade B', but 'scrap', and 'Machine failure = 1'."""
        name = self.names[grade]
        if self._answers() and self.column.casefold() != "grade":
            return f"“{self.column} = {name}”"
        return f"grade {name}" if len(name) < 2 or name[0].isdigit() else name

    def heading(self, grade: int) -> str:
        return self.label(grade).replace("grade ", "Grade ", 1).strip("“”")

    def headings(self) -> pd.Index:
        return pd.Index(map(self.heading, range(len(self.names))), name="Grade")

    def _answers(self) -> list[int]:
        """Each grade as 0 or 1, if the column is a question that they answer."""
        names = [name.casefold() for name in self.names]
        return next(([pair[name] for name in names] for pair in _NO_AND_YES if set(names) == set(pair)), [])


def _merit(name: str) -> int:
    """1 for a name such as 'OK' or 'No fault', -1 for 'Not OK' or 'Fault', and 0 if it says neither or both."""
    words = [word.casefold() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)]
    merit = any(map(_GOOD.fullmatch, words)) - any(map(_BAD.fullmatch, words))
    return merit if _NEGATIONS.isdisjoint(words) else -merit
