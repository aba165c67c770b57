"""The picture of a form, and the step of a survey's plan in which pictures are uploaded."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import streamlit as st

from core.kansei import KanseiBrief, pictures
from core.kansei.pictures import Picture, Place
from core.pictures import MOST_BYTES
from pages import live
from pages.kansei_views import KanseiView
from pages.kansei_views.plan import up_to_date
from pages.shared import files

_HINT = (
    "Name each file for its product ('Product 3.jpg') or for a level ('Lid Cork.png'). Levels are transparent layers "
    "of one size, and stack into any form in the order of the elements, over 'Base.png' if there is one. "
    f"PNG, JPEG, GIF or WebP, up to {MOST_BYTES // 2**20} MB each."
)
_UNUSED = "Not used"
_A_PAGE, _MOST_PREVIEWS = 24, 12


def portrait(view: KanseiView, form: Mapping[str, object], height: float) -> live.Node | None:
    """A form's picture, so many rem high, if it has one."""
    drawing = view.brief.pictures.of(form)
    return live.picture(view, drawing, ", ".join(map(str, form.values())), height) if drawing else None


def step(view: KanseiView) -> None:
    """Take many files at once, and show where each went."""
    if up_to_date(view):
        with st.container(key="pictures"):
            files.drop_many(
                "pictures", _HINT, lambda chosen: view.source.attempt(partial(_take, view, chosen))
            )
        album(view)


def _take(view: KanseiView, chosen: list[tuple[str, bytes]]) -> None:
    plan = view.brief.plan_for(view.model)
    upload = pictures.Upload.of(chosen, plan, view.brief.pictures)
    view.space.messages += upload.refused

    def add(brief: KanseiBrief) -> KanseiBrief:
        # An upload of the answers finds the pictures through their plan.
        return replace(brief, plan=brief.plan or plan, pictures=upload.added_to(brief.pictures))

    if upload.pictures:
        view.change("adding pictures", add)


def _place(view: KanseiView, name: str, place: Place | None) -> None:
    view.change(
        f"what {name} shows", lambda brief: replace(brief, pictures=brief.pictures.placed(name, place))
    )


def _remove(view: KanseiView, what: str, *names: str) -> None:
    view.change(f"removing {what}", lambda brief: replace(brief, pictures=brief.pictures.without(*names)))


def _file(view: KanseiView, picture: Picture, places: Mapping[str, Place]) -> live.Node:
    offered: dict[str, Place | None] = {_UNUSED: None, **places}
    label = next((label for label, place in offered.items() if place == picture.place), None)
    if label is None and picture.place:
        # A form that this plan does not show, or a layer for several levels.
        label = " + ".join(picture.place.levels.values())
        offered = {label: picture.place} | offered
    place = partial(_place, view, picture.name)
    remove = partial(_remove, view, picture.name, picture.name)
    return live.node(
        "div.file",
        live.picture(view, view.brief.pictures.drawing(picture), picture.name, 4.5),
        live.node(
            "div.line",
            live.node("span", picture.name, title=picture.name),
            live.button("×", remove, key=f"remove-{picture.name}", look="clear", hint="Remove"),
        ),
        live.select(f"place-{picture.name}", f"{picture.name} shows", offered, label, place, labelled=False),
        key=f"picture-{picture.name}",
    )


def _files(view: KanseiView, places: Mapping[str, Place]) -> live.Content:
    # Those that need a place come first.
    held = sorted(view.brief.pictures.files, key=lambda each: each.place is not None)
    pages = {f"{at + 1}–{min(at + _A_PAGE, len(held))}": at for at in range(0, len(held), _A_PAGE)}
    turn, page = live.choice(view, "pictures", "Files", list(pages), next(iter(pages)), labelled=False)
    clear = live.button("Remove all", partial(_remove, view, "the pictures", *(each.name for each in held)))
    return (
        live.node("div.tier", live.heading("What each file shows"), turn if len(pages) > 1 else None, clear),
        live.node("div.gallery.files", [_file(view, each, places) for each in held[pages[page] :][:_A_PAGE]]),
    )


@live.part
def album(view: KanseiView) -> live.Content:
    """The files beside the products that they make."""
    plan, held = view.brief.plan_for(view.model), view.brief.pictures
    forms = plan.products
    if not plan.rates and (choices := view.memo("choice plan", plan.choice_plan, plan)):
        tasks = enumerate(choices.tasks_of(0), 1)
        forms = {f"Task {at}, {place}": form for at, task in tasks for place, form in enumerate(task, 1)}
    previews = [
        live.node("figure", drawn, live.caption(name))
        for name, form in list(forms.items())[:_MOST_PREVIEWS]
        if (drawn := portrait(view, form, 7))
    ]
    seen = [live.heading("As people will see them"), live.node("div.gallery", previews)] if previews else None
    if not held:
        return seen or live.caption("Without pictures, people see each product as a list of its levels.")
    listed = _files(view, view.memo("places", partial(pictures.places_in, plan), plan))
    return (
        live.notices(view.memo("review", partial(pictures.review, held, plan), held, plan)),
        live.columns(listed, seen, widths=(3, 1)) if seen else listed,
    )
