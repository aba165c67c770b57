"""A questionnaire's answers as the tables that an upload reads, and the people who gave them carelessly."""

from collections.abc import Sequence
from statistics import median

import pandas as pd

from core.kansei.conjoint.panel import FEWEST_FOR_STRAIGHT_LINE
from core.kansei.plans.planning import PRODUCT, RESPONDENT
from core.kansei.plans.tasks import ALTERNATIVE, CHOSEN, TASK
from core.store.questionnaires import Person
from core.store.questions import Questions
from core.study import Task

# A speeder's usual screen takes under this share of other people's time, or under a second.
_SPEEDING, _FEWEST_SECONDS = 1 / 3, 1.0
_FEWEST_TIMED = 3
# Alternatives are shuffled, so a careful person keeps to one position only by a chance that can be worked out.
_BY_CHANCE = 0.01


def ratings_table(questions: Questions, people: Sequence[Person]) -> pd.DataFrame:
    """A row for each person and product that they rated, in the plan's order."""
    rows = []
    for person in people:
        rated = {screen.product: given for screen, given in zip(person.screens, person.given, strict=False)}
        rows += [
            [person.number, name, *card.form.values(), *rated[name]]
            for name, card in questions.products.items()
            if name in rated
        ]
    elements = next(iter(questions.products.values())).form
    return pd.DataFrame(
        rows, columns=[RESPONDENT, PRODUCT, *elements, *(word.name for word in questions.words)]
    )


def choices_table(questions: Questions, people: Sequence[Person]) -> pd.DataFrame:
    """A row for each alternative, as and when it was shown. The elements of "none of these" are empty."""
    elements, rows = list(questions.versions[0][0][0].form), []
    for person in people:
        made = list(zip(person.screens, person.given, strict=False))[len(questions.products) :]
        for task, (screen, (chosen,)) in enumerate(made, 1):
            forms = [card.form for card in questions.cards(person.version, screen)]
            for at, form in enumerate([*forms, {}] if questions.none else forms, 1):
                rows.append([person.number, task, at, *map(form.get, elements), int(at == chosen)])
    return pd.DataFrame(rows, columns=[RESPONDENT, TASK, ALTERNATIVE, *elements, CHOSEN])


def task_of(questions: Questions, people: Sequence[Person]) -> Task:
    """These people's answers, ready to fit. Nothing is left to guess: roles and scales are as they were asked."""
    if not questions.products:
        table = choices_table(questions, people)
        roles = {"respondent": [RESPONDENT], "task": [TASK], "chosen": [CHOSEN]}
        return Task(table, roles | {"elements": list(questions.versions[0][0][0].form)})
    words, elements = (
        [word.name for word in questions.words],
        list(next(iter(questions.products.values())).form),
    )
    roles = {"respondent": [RESPONDENT], "product": [PRODUCT], "elements": elements, "words": words}
    extras = {"choices": choices_table(questions, people)} if questions.versions else {}
    options = {"scale": {word: [1, questions.points] for word in words}}
    return Task(
        ratings_table(questions, people),
        roles,
        options,
        {name: rows for name, rows in extras.items() if len(rows)},
    )


def flags_of(questions: Questions, people: Sequence[Person]) -> dict[int, str]:
    """By a respondent's number, why their answers are doubtful."""
    rated = len(questions.products)
    # Ratings take longer than choices. Medians ignore the break that someone took between two screens.
    parts = slice(rated), slice(rated, None)
    own = [[median(person.seconds[part]) for person in people if person.seconds[part]] for part in parts]
    usual = [median(seconds or [0]) for seconds in own]
    least = [max(_SPEEDING * usual[at >= rated], _FEWEST_SECONDS) for at in range(questions.length)]

    flags = {}
    for person in people:
        found = [_same_rating(person.given[:rated]), _same_position(person, rated)]
        hurried = sum(took < enough for took, enough in zip(person.seconds, least, strict=False))
        if person.answered >= _FEWEST_TIMED and hurried > person.answered / 2:
            found.insert(0, "Speeder")
        if any(found):
            flags[person.number] = "; ".join(filter(None, found))
    return flags


def _same_rating(given: list[list[int]]) -> str:
    ratings = [rating for screen in given for rating in screen]
    straight = len(ratings) >= FEWEST_FOR_STRAIGHT_LINE and len(set(ratings)) == 1
    return f"Answered {ratings[0]} throughout" if straight else ""


def _same_position(person: Person, rated: int) -> str:
    """Someone who always takes "none of these" may well mean it."""
    positions = [position for (position,) in person.given[rated:]]
    offered = len(person.screens[-1].order)
    if len(set(positions)) != 1 or positions[0] > offered or offered ** (1 - len(positions)) > _BY_CHANCE:
        return ""
    return f"Chose position {positions[0]} throughout"


def people_table(people: Sequence[Person], flags: dict[int, str]) -> pd.DataFrame:
    """A row for each person who started."""
    rows = [
        (
            person.number,
            person.answered,
            "Yes" if person.finished else "No",
            round(median(person.seconds), 1) if person.seconds else None,
            flags.get(person.number, ""),
        )
        for person in people
    ]
    return pd.DataFrame(rows, columns=[RESPONDENT, "Screens", "Finished", "Seconds a screen", "Flag"])
