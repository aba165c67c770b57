import secrets
import time
from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

from core.store.drafts import Draft
from pages.shared import visitor
from pages.shared.site import PAGES


class Visit:
    """One visitor on one study's page. Every step fails on a traceback."""

    def __init__(self, study, query, visitor=None):
        self.study = study
        self.app = AppTest.from_file(PAGES[study].script, default_timeout=180)
        self.app.query_params.update(query)
        self.app.session_state["visitor"] = self.visitor = visitor or secrets.token_hex(16)
        self.run()

    def run(self, tab=None):
        self.tab = tab or getattr(self, "tab", None)
        if self.tab:
            self.app.session_state["tab"] = self.app.query_params["tab"] = self.tab
        self.app.run()
        assert not self.app.exception, self.app.exception[0].stack_trace
        return self

    @property
    def link(self):
        """The address, without the open tab."""
        found = self.app.query_params.items()
        return {name: value if isinstance(value, str) else value[0] for name, value in found if name != "tab"}

    @property
    def draft(self):
        return Draft(self.visitor, self.study, self.app.session_state[f"source-{self.study}"])

    @property
    def record(self):
        return self.draft.read().record

    def restarted(self):
        """The same browser at the same address, on a server that has nothing in memory."""
        visitor._workspaces.clear()
        return Visit(self.study, self.link, self.visitor)

    def save(self, name):
        self.app.session_state[f"save-{self.study}"] = True
        self.run().widget("text_input", "Save as…").set_value(name)
        self.app.session_state[f"save-{self.study}"] = True
        self.click("Save to the library")
        if any(button.label == "Replace it" for button in self.app.button):
            self.app.session_state[f"save-{self.study}"] = True
            self.click("Replace it")
        return self

    def widget(self, kind, label):
        return next(widget for widget in getattr(self.app, kind) if widget.label.replace("\\", "") == label)

    def set(self, kind, label, value):
        self.widget(kind, label).set_value(value)
        return self.run()

    def click(self, label):
        self.widget("button", label).click()
        return self.run().settle()

    def upload(self, path, slot=0):
        self.app.file_uploader[slot].set_value((Path(path).name, Path(path).read_bytes(), "text/csv"))
        return self.run().settle()

    def fit(self, path):
        self.set("selectbox", "Source", "Upload your own file…")
        return self.upload(path).click("Fit")

    def settle(self):
        """Wait until no progress bar is left."""
        while any(button.label == "Stop" for button in self.app.button):
            time.sleep(0.2)
            self.run()
        return self

    @property
    def text(self):
        kinds = ("title", "subheader", "markdown", "caption", "info", "success", "warning", "error")
        words = " ".join(str(element.value) for kind in kinds for element in getattr(self.app, kind))
        return words.replace("\\", "").replace("\u2060", "")


@pytest.fixture
def visit():
    return lambda study, query=None: Visit(study, query or {})
