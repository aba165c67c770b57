"""Answers that pull against each other: the customer's choice, and the manufacturer's tally."""

from dataclasses import replace
from functools import partial

from core.errors import InputError
from core.network import Advice, NetworkBrief, tally
from pages import live
from pages.nursing_bed_views import View, questions
from pages.shared.source import SAMPLE


def _form(view: View) -> str | None:
    """The key of the tally that all visitors share. Unsaved work and the story have none."""
    if view.source.name == SAMPLE:
        return SAMPLE
    return tally.form_of(view.model) if view.source.saved_name else None


def _keep(view: View, entry: tally.Kept) -> None:
    if entry in view.fresh().brief.kept:
        return
    if form := _form(view):
        try:
            tally.record(form, entry, f"{view.space.visitor} {view.fresh().brief.customer}")
        except OSError as error:
            raise InputError(f"The conflict could not be tallied: {error}") from error

    def keep(brief: NetworkBrief) -> NetworkBrief:
        return replace(brief, kept=(*brief.kept, entry), tally=brief.tally if form else (*brief.tally, entry))

    view.change("keeping both answers", keep)


def dilemma(view: View, advice: Advice) -> live.Content:
    """The strongest conflict that this customer has not yet kept."""
    # Further answers can move a conflict to another component, but it is still the one that was kept.
    settled = {kept[:2] for kept in view.brief.kept}
    conflict = next((one for one in advice.conflicts if one.entry[:2] not in settled), None)
    if conflict is None:
        text = "This customer keeps both answers, which is tallied. Reset starts the next customer."
        return live.caption(text) if advice.conflicts else None
    wishes = [
        name for name in (conflict.against, conflict.backing) if name not in view.model.tiers["customer"]
    ]
    choices = [
        live.button(
            "Keep both", partial(_keep, view, conflict.entry), key="keep:" + "|".join(conflict.entry)
        ),
        *(live.button(f"Withdraw {name}", partial(questions.give, view, name, None)) for name in wishes),
    ]
    return live.node("div.warning.stack", live.text(conflict.text), live.row(choices), role="status")


@live.part
def kept(view: View) -> live.Content:
    """How often each conflict was kept."""
    form = _form(view)
    try:
        entries = [*view.brief.tally, *(tally.recorded(form) if form else ())]
    except OSError as error:
        raise InputError(str(error)) from error
    about = live.caption(
        "Wishes that customers kept although they pull against each other point to gaps in the range. ",
        "All visitors add to this tally." if form else "This tally is yours, and is saved with the model.",
    )
    if not entries:
        return [about, live.text("No customer has kept a conflict yet.")]
    table = tally.summary(entries)
    return [about, live.table(table), live.download(table, "kept conflicts")]
