"""Options that rules block, and the way to one if the customer insists."""

import json
from functools import partial

from core import network
from core.network import NetworkBrief
from core.rules import Choice, because
from pages import live
from pages.nursing_bed_views import View
from pages.nursing_bed_views.advice import choices_of, memo
from pages.shared.quoting.quote import INSISTED

_MOST_EXPLAINED = 2


def reasons(view: View, name: str) -> dict[str, str]:
    """A question's blocked options, each with the rules that block it."""
    blocked, options = choices_of(view).blocked, view.model.variables.options[name]
    return {option: because(blocked[name, option]) for option in options if (name, option) in blocked}


def explained(view: View, name: str, blocked: dict[str, str], key: str) -> live.Content:
    """Why options are blocked, and the means to insist on those that other answers would allow."""

    def insist(option: str) -> None:
        view.show(INSISTED, json.dumps([name, option]))

    possible = [option for option in blocked if (name, option) not in view.model.inference.validity.dead]
    if len(blocked) > _MOST_EXPLAINED:
        label, prompt = f"{name}: insist on", "Insist on a blocked option…"
        chooser = live.select(
            f"insist.{key}", label, possible, None, insist, placeholder=prompt, labelled=False
        )
        return chooser if possible else None
    return [
        live.node(
            "div.blocked",
            live.caption(f"Not {option}, because {why}."),
            live.button("Insist", partial(insist, option), key=f"insist.{key}={option}", look="quiet")
            if option in possible
            else None,
        )
        for option, why in blocked.items()
    ]


def settle(view: View, what: str, answers: dict[str, str]) -> None:
    """Give several answers in one step."""

    def answered(brief: NetworkBrief) -> NetworkBrief:
        for name, option in answers.items():
            brief = brief.answering(name, option)
        return brief.put("shown", {INSISTED: None}) if brief.shown.get(INSISTED) else brief

    view.change(what, answered)


def way_out(view: View) -> live.Content:
    """The fewest changes that allow the option which the customer insists on."""
    if not (asked := view.brief.shown.get(INSISTED)):
        return None
    wanted: Choice | None = next((one for one in choices_of(view).blocked if json.dumps(one) == asked), None)
    if wanted is None:
        return None
    find = partial(network.fewest_changes, view.model.inference, wanted=wanted)
    if (changes := memo(view, f"fewest changes {asked}", find)) is None:
        return None
    name, option = wanted
    steps = " and ".join(f"{other} to '{new}'" for other, new in changes.items())
    accept = partial(settle, view, name, changes | {name: option})
    return live.node(
        "div.warning.stack",
        live.text(f"To have '{name}: {option}', change {steps}. That is the least that it takes."),
        live.row(
            live.button(
                "Make this change" if len(changes) == 1 else "Make these changes", accept, key="insist"
            ),
            live.button("Leave it", partial(view.show, INSISTED, None)),
        ),
        role="status",
    )
