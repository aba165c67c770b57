"""The address says what the page shows, so that a link shows the same or names what it cannot."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import streamlit as st

from core import records
from core.errors import InputError, Notice, quoted
from core.records import Opened, links
from core.service import MOVED_COOKIE
from core.store import drafts, library, quotes
from core.store.record import Record
from core.study import Study
from pages.shared import look
from pages.shared.source import SAMPLE, SAVED, STORY, UPLOAD, Source, choose, chosen
from pages.shared.visitor import Workspace

_SOURCE, _VERSION, _STAMP = "source", "model", "saved"
_PAGE = "page"


def resolve(study: Study[Any, Any], space: Workspace) -> Source:
    """The source that the visitor chose or a link names, after whatever others have done to it meanwhile."""
    # Only on arrival is the address a link. From then on it follows the page.
    arriving = st.session_state.get(_PAGE) != study.key
    link = {name: text for name, text in st.query_params.items() if arriving and _is_ours(name)}
    name = link.get(_SOURCE, SAMPLE) if link else chosen(study.key) or SAMPLE
    if name == UPLOAD or (
        link and name.startswith(drafts.OWN) and name not in drafts.listed(space.visitor, study.key)
    ):
        name, link = _instead(space, _PRIVATE) if _VERSION in link else drafts.new_name(), {}
    elif name != SAMPLE and not name.startswith((drafts.OWN, SAVED)):
        name, link = _instead(space, f"The link's source, '{name[:60]}', is unknown."), {}

    source = Source.of(study, space, STORY if name == SAMPLE and look.presenting() else name)
    if name.startswith(SAVED):
        source = _caught_up(source, link.get(_VERSION))
    # A page that reconnects reports the address as Streamlit last saw it, which moves have since overtaken.
    overtaken = "overtaken" not in st.session_state and st.context.cookies.get(MOVED_COOKIE) == "1"
    st.session_state["overtaken"] = False
    if link and not overtaken and source.base and (name == SAMPLE or source.saved_name):
        source = _following(source, source.base, link)
    choose(study.key, SAMPLE if source.name == STORY else source.name)
    st.session_state[_PAGE] = study.key
    write(source)
    return source


_PRIVATE = (
    "This link is to unsaved work, which only its own browser can see, and only until it is discarded or has lain "
    f"unopened for {drafts.KEPT_DAYS} days. Ask for the model to be saved."
)


def _is_ours(parameter: str) -> bool:
    return parameter in (_SOURCE, _VERSION, _STAMP) or links.is_part_of_brief(parameter)


def leave() -> None:
    """Called by a page that is no study's, so that the next address counts as a link."""
    st.session_state.pop(_PAGE, None)


def _instead(space: Workspace, reason: str) -> str:
    space.messages.append(Notice("missing_model", f"{reason} The sample is shown instead."))
    return SAMPLE


def parameters(source: Source) -> dict[str, str]:
    """The source, its version and the changes to its brief, as an address has them."""
    record, base, wanted = source.record, source.base, {}
    if not source.is_sample:
        wanted[_SOURCE] = source.name
    if record.current and not (source.is_sample and base and record.current == base.current):
        wanted[_VERSION] = record.current
    if base and record.brief and base.brief:
        wanted |= {} if source.is_sample else {_STAMP: base.stamp}
        wanted |= links.parameters(record.brief, base.brief)
    return wanted


def write(source: Source) -> None:
    """Bring the address up to date. Between Streamlit's runs, `workbench.js` does that."""
    wanted = parameters(source)
    present = {name: text for name, text in st.query_params.items() if _is_ours(name)}
    if wanted != present:
        for name in present.keys() - wanted.keys():
            del st.query_params[name]
        st.query_params.update(wanted)


def name_tab(name: str) -> None:
    """Put the open view, tab or part of a tab in the address. The first view goes without saying."""
    if not name:
        st.query_params.pop("tab", None)
    elif st.query_params.get("tab") != name:
        st.query_params["tab"] = name


def _caught_up(source: Source, linked_version: str | None) -> Source:
    """Follow a saved model that has been renamed or replaced, and say so."""
    name, seen_key = source.name.removeprefix(SAVED), f"seen-{source.study.key}"
    seen_name, seen_version, seen_stamp = st.session_state.get(seen_key, ("", "", ""))
    if seen_name != name:
        seen_version = seen_stamp = ""
    if source.base is None:
        versions = {linked_version, seen_version, *(version.id for version in source.record.versions)}
        source = _without_base(source, name, versions)
    elif not source.edited and {source.state.origin, seen_stamp or source.base.stamp} != {source.base.stamp}:
        source.space.messages.append(
            Notice(
                "replaced_model", f"'{name}' has been saved again since you last saw it. This is the new one."
            )
        )
        source.go_back_to_base()
        source = Source.of(source.study, source.space, source.name)
    if source.base and source.saved_name:
        st.session_state[seen_key] = (source.saved_name, source.base.current, source.base.stamp)
    return source


def _without_base(source: Source, name: str, versions: set[str | None]) -> Source:
    study, space = source.study, source.space
    gone = [model for model in library.earlier() if model.deleted and model.name == name]
    holders = [
        entry.name for entry in library.entries() if entry.header and versions & set(entry.header.fits)
    ]
    if holders and not gone:
        source.space.messages.append(Notice("renamed_model", f"'{name}' has been renamed '{holders[0]}'."))
        move(source, SAVED + holders[0], source.state.origin)
        return Source.of(study, space, SAVED + holders[0])
    if gone:
        reason = f"'{name}' has been deleted. The home page can restore it."
    else:
        try:
            records.saved(name)
            reason = f"'{name}' is a model for another page."
        except InputError as error:
            reason = str(error)
    if not (source.record.versions and source.edited):
        return Source.of(study, space, _instead(space, reason))
    source.space.messages.append(
        Notice("missing_model", f"{reason} Your edited copy is shown, and stays among your drafts.")
    )
    source.change("", lambda record: replace(record, title=record.title or name))
    move(source, own := drafts.new_name(), "")
    return Source.of(study, space, own)


def move(source: Source, name: str, origin: str) -> None:
    """Give a draft another name, also for a fit that is under way."""
    quotes.move(
        source.draft.book,
        name.removeprefix(SAVED) if name.startswith(SAVED) else replace(source.draft, name=name).book,
    )
    source.draft.rename(name, origin)
    for job, draft in source.space.fitting.items():
        if draft == source.draft:
            source.space.fitting[job] = replace(draft, name=name)
    choose(source.study.key, name)
    st.session_state.pop(f"seen-{source.study.key}", None)


def _following(source: Source, base: Record, link: Mapping[str, str]) -> Source:
    """The source as a link describes it, in a step that can be undone."""
    own, asked = source.record, {name: text for name, text in link.items() if links.is_part_of_brief(name)}
    if not asked and _VERSION not in link:
        return source
    sent = _as_sent(source, base, link.get(_STAMP))
    assert own.brief and sent.brief
    version = link.get(_VERSION, base.current)
    if asked == links.parameters(own.brief, sent.brief) and (
        version == own.current or (source.edited and own.find(version))
    ):
        # The visitor's own address, as after a reload, or one from before their latest fit.
        if version != own.current and (named := own.find(version)):
            text = (
                f"The link names version {named.number}, but your unsaved copy uses version {own.version.number}, "
                "which is shown. The history in Data › Update switches between them."
            )
            source.space.messages.append(Notice("other_version", text))
        return source
    if found := sent.find(version) or own.find(version):
        sent = replace(sent, versions=(*sent.versions, found), current=version, data=found.data)
    else:
        text = "The link was made with a version that is not saved here, so the answer may differ from the sender's."
        source.space.messages.append(Notice("changed_model", text))
    opened: Opened[Any, Any] = records.open_record(sent)
    brief, unread = links.brief_in(asked, opened.brief, opened.study.inputs(opened.fitted))
    linked = records.open_record(replace(sent, brief=brief), opened)
    if unread := [*unread, *linked.dropped]:
        text = f"The link's {'; '.join(unread[:5])} does not fit this model and was not used."
        source.space.messages.append(Notice("rejected_value", text))
    if unsent := asked.get(links.UNSENT):
        names = quoted(name.replace("_", " ") for name in unsent[:200].split(","))
        text = f"The sender's {names} did not fit in a link, so what you see may differ. Ask for the model to be saved."
        source.space.messages.append(Notice("unsent_settings", text))
    brief = links.with_unsent(asked, linked.brief, own.brief) if source.edited else linked.brief
    if source.edited and source.name != STORY and brief != own.brief:
        source.space.messages.append(
            Notice(
                "link_applied",
                "The link's settings have taken the place of yours. Undo brings yours back.",
                "info",
            )
        )

    def follow(record: Record) -> Record:
        versions = {each.id: each for each in (*record.versions, *sent.versions)}
        ordered = tuple(sorted(versions.values(), key=lambda each: each.date))
        data = record.data if record.current == sent.current else sent.data
        return replace(record, versions=ordered, current=sent.current, data=data, brief=brief)

    source.change("opening the link", follow)
    return Source.of(source.study, source.space, source.name)


def _as_sent(source: Source, base: Record, stamp: str | None) -> Record:
    """The saved model as it was when a link was made, if it is still kept."""
    if stamp in (None, base.stamp):
        return base
    for model in library.earlier():
        try:
            if (model.header.stamp, model.header.study) == (stamp, base.study):
                text = "The model has been saved again since this link was made. This is what its sender saw."
                record = records.load_record(model.path)
                source.space.messages.append(Notice("earlier_model", text))
                return record
        except (InputError, OSError):
            continue
    source.space.messages.append(
        Notice(
            "changed_model",
            "The model has changed since this link was made, so the answer may differ from the sender's.",
        )
    )
    return base
