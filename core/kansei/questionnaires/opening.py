"""From a plan and its pictures to a questionnaire, which later edits to either leave as it is."""

from dataclasses import replace

from core.errors import InputError, quoted
from core.kansei.brief import KanseiBrief
from core.kansei.pictures.album import Pictures
from core.kansei.plans.draft import DraftPlan
from core.kansei.surveys.encoding import MOST_WORDS
from core.kansei.surveys.exports import RANK, is_named
from core.pictures import Drawing
from core.rules import Rules, Variables
from core.store import questionnaires
from core.store.questionnaires import Questionnaire
from core.store.questions import Card, Questions, Word
from core.study import Progress, silent

MOST_TITLE, MOST_INTRODUCTION = 100, 2000
MOST_PICTURES = 2000


def questions_of(plan: DraftPlan, pictures: Pictures) -> tuple[Questions, dict[str, Drawing]]:
    """What a plan asks, under no title yet, and the pictures that it shows by their keys."""
    if plan.outdated:
        raise InputError("The plan has changed. Open its step, so that its products are chosen.")
    drawings: dict[str, Drawing] = {}

    def card(form: dict[str, str], album: Pictures) -> Card:
        if (drawing := album.of(form)) is None:
            return Card(form)
        drawings[drawing.key] = drawing
        return Card(form, drawing.key)

    ratings, choices, words = plan.standing(), plan.choice_plan(), plan.word_list if plan.rates else []
    if len(words) > MOST_WORDS:
        raise InputError(f"The plan has {len(words):,} words; the limit is {MOST_WORDS}. Remove some.")
    if ranked := [word for word in words if is_named(word, RANK)]:
        raise InputError(f"{quoted(ranked)} would be read as a ranking, but people will rate it. Rename it.")
    if ratings:
        # It refuses words that could not head the table of answers.
        ratings.questionnaire(words, 1)
    versions = [choices.tasks_of(version) for version in range(choices.versions)] if choices else []
    alike = pictures.for_choices(plan)
    questions = Questions(
        "",
        products={name: card(form, pictures) for name, form in plan.products.items()} if ratings else {},
        words=tuple(_word(name, *plan.ends(name)) for name in words),
        points=plan.points,
        versions=tuple(
            tuple(tuple(card(form, alike) for form in task) for task in tasks) for tasks in versions
        ),
        none=bool(choices and choices.none),
    )
    if len(drawings) > MOST_PICTURES:
        raise InputError(
            f"The plan has {len(drawings):,} different pictures; the limit is {MOST_PICTURES:,}. Plan fewer versions."
        )
    return questions, drawings


def _word(name: str, low: str, high: str) -> Word:
    """One word, such as Liking, has no opposite to name its low end."""
    return Word(name, "Not at all", "Very much") if low == f"Low {name}" else Word(name, low, high)


def open_questionnaire(
    visitor: str,
    plan: DraftPlan,
    pictures: Pictures,
    progress: Progress = silent,
) -> Questionnaire:
    """Freeze a plan and its pictures under a new link, which belongs to this visitor."""
    title, introduction = " ".join(plan.title.split()), plan.introduction.strip()
    if not 0 < len(title) <= MOST_TITLE:
        raise InputError(f"Give the questionnaire a title, of at most {MOST_TITLE} characters.")
    if len(introduction) > MOST_INTRODUCTION:
        raise InputError(f"Shorten the introduction to {MOST_INTRODUCTION:,} characters.")
    questions, drawings = questions_of(plan, pictures)
    files: dict[str, questionnaires.Picture] = {}
    for key, drawing in drawings.items():
        progress(len(files) / len(drawings), "Drawing the products")
        files[key] = drawing.media_type, drawing.content()
    frozen = {"plan": plan, "pictures": pictures}
    return questionnaires.create(
        visitor, replace(questions, title=title, introduction=introduction), files, frozen
    )


def frozen_brief(questionnaire: Questionnaire, current: KanseiBrief) -> KanseiBrief:
    """The plan and pictures that it was opened with, and what the current brief wishes of its words and levels."""
    origin = questionnaire.origin()
    plan: DraftPlan = origin["plan"]
    levels = plan.levels(choices=plan.chooses)
    return KanseiBrief(
        **origin,
        wishes={word: wish for word, wish in current.stated.items() if plan.rates and word in plan.word_list},
        locked={name: level for name, level in current.locked.items() if level in levels.get(name, ())},
        rules=Rules.of([*plan.rules(), *current.rules.applicable(Variables(levels))[0]]),
    )
