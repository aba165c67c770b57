"""What a visitor has uploaded and started. It is kept by browser cookie, so a reload finds it and nobody else does."""

import secrets
import threading
from collections import OrderedDict
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from core.jobs import Job
from core.service import visitor_of

MOST_WORKSPACES = 60
MOST_EARLIER = 2


@dataclass(frozen=True)
class File:
    """An uploaded file. `stamp` differs for every upload."""

    name: str
    data: bytes
    stamp: str = field(default_factory=lambda: secrets.token_hex(4))


@dataclass
class Workspace:
    """One visitor's work on one page."""

    files: dict[str, File] = field(default_factory=dict)
    """By slot: 'data', 'batch', or the name of a study's extra table."""
    choices: dict[str, Any] = field(default_factory=dict)
    """The upload panel's corrections and settings."""
    model: Any = None
    model_name: str = ""
    model_stamp: str = ""
    earlier: list[tuple[Any, str, str]] = field(default_factory=list)
    """Unsaved models that another has displaced, latest first, each with its name and stamp."""
    jobs: dict[str, tuple[object, Job]] = field(default_factory=dict)
    """By purpose, with what each was started for."""
    memos: dict[str, tuple[object, Any]] = field(default_factory=dict)

    def adopt(self, model: Any, name: str, stamp: str = "", *, revises: bool = False) -> None:
        """Make a model this visitor's own, unsaved one. The present one stays in reach, unless this `revises` it."""
        displaced = [] if self.model is None or revises else [(self.model, self.model_name, self.model_stamp)]
        self.earlier = [*displaced, *(kept for kept in self.earlier if kept[2] != stamp)][:MOST_EARLIER]
        self.model, self.model_name, self.model_stamp = model, name, stamp or secrets.token_hex(4)


_workspaces: OrderedDict[tuple[str, str], Workspace] = OrderedDict()
_lock = threading.Lock()


def workspace(study_key: str) -> Workspace:
    """This visitor's workspace. Past the limit the longest unused goes, and one without an upload goes first."""
    visitor = visitor_of(st.context.cookies) or st.session_state.setdefault("visitor", secrets.token_hex(16))
    with _lock:
        space = _workspaces.setdefault((visitor, study_key), Workspace())
        _workspaces.move_to_end((visitor, study_key))
        if len(_workspaces) > MOST_WORKSPACES:
            older = list(_workspaces)[:-1]
            unused = min(
                older, key=lambda key: bool(_workspaces[key].files) or _workspaces[key].model is not None
            )
            for _, job in _workspaces.pop(unused).jobs.values():
                job.stop()
    return space
