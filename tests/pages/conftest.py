import json
import secrets
import time
from contextlib import suppress
from pathlib import Path

import cloudpickle
import pytest
from streamlit.testing.v1 import AppTest

from core import workers
from core.store.drafts import Draft
from pages.live import moves
from pages.shared import visitor
from pages.shared.site import PAGES


def words(tree):
    return tree if isinstance(tree, str) else "".join(map(words, tree[2]))


def elements(tree):
    if not isinstance(tree, str):
        yield tree[0], tree[1], words(tree)
        for child in tree[2]:
            yield from elements(child)


class Visit:
    """One visitor on one study's page. Every step fails on a traceback."""

    def __init__(self, study, query, visitor=None):
        self.study = study
        self.app = AppTest.from_file(PAGES[study].script, default_timeout=180)
        self.app.query_params.update(query)
        self.app.session_state["visitor"] = self.visitor = visitor or secrets.token_hex(16)
        self.run()

    def run(self, tab=None):
        """Run the page, from now on with this tab, or this part of Data or Model, open."""
        self.tab = tab or getattr(self, "tab", None)
        if self.tab:
            self.app.query_params["tab"] = self.tab
            if "tab" in self.app.session_state:
                del self.app.session_state["tab"]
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
        """One of Streamlit's own widgets."""
        return next(widget for widget in getattr(self.app, kind) if widget.label.replace("\\", "") == label)

    def set(self, kind, label, value):
        self.widget(kind, label).set_value(value)
        return self.run()

    def nodes(self):
        """Every element of the live parts and charts, as (part, tag, attributes, text)."""
        for element in self.app.get("bidi_component"):
            message = json.loads(element.proto.json)
            message = json.loads(message) if isinstance(message, str) else message
            if "tree" in message:
                yield from ((message.get("part"), *each) for each in elements(message["tree"]))

    def control(self, label, *kinds):
        """The first live control with this name, as (part, tag, attributes, text). Kinds are tags or input types."""
        for part, tag, attributes, text in self.nodes():
            kind = attributes.get("type") if tag == "input" else tag
            named = label in (attributes.get("aria-label"), text.lstrip("↓↶↷ "), attributes.get("key"))
            if named and kind in kinds and "key" in attributes:
                return part, tag, attributes, text
        raise LookupError(label)

    def send(self, control, value=None):
        """What the browser does with a control's new value, followed by a run of the page."""
        part, _, attributes, _ = control
        assert not attributes.get("disabled")
        place = self.draft.name if self.draft.name != "sample" or not self.presenting else "story"
        event = moves.Event(part=part, key=attributes["key"], value=value, number=time.time_ns())
        move = moves.Move(
            study=self.study, source=place, presenting=self.presenting, events=[event], parts=[part]
        )
        self.refusals = moves.answer(self.visitor, move)["messages"]
        return self.run()

    @property
    def presenting(self):
        return bool(self.app.session_state["present"])

    def value(self, label):
        """What a live slider, list or box shows."""
        for kinds in (["range"], ["select", "number", "text"]):
            with suppress(LookupError):
                attributes = self.control(label, *kinds)[2]
                return attributes.get("aria-valuetext", attributes["value"])
        raise LookupError(label)

    def drag(self, label, position):
        """Move a live slider to a stop, counted from 0, or from -1 at the right."""
        control = self.control(label, "range")
        return self.send(control, position % (control[2]["max"] + 1))

    def enter(self, label, value):
        """Choose in a live list, type in a live box, or tick one."""
        control = self.control(label, "select", "number", "text", "textarea", "checkbox")
        return self.send(control, value if isinstance(value, bool) else str(value))

    def clear(self, label, unset="not stated"):
        return self.click(f"{label}: {unset}")

    def download(self, label):
        part, _, attributes, _ = self.control(label, "a")
        place = moves.Place(study=self.study, source=self.draft.name)
        return moves.download(self.visitor, place, moves.Event(part=part, key=attributes["key"])).content

    def click(self, label):
        """Press a live button, or one of Streamlit's."""
        try:
            control = self.control(label, "button")
        except LookupError:
            self.widget("button", label).click()
            return self.run().settle()
        return self.send(control).settle()

    @property
    def headline(self):
        return next(text for _, tag, _, text in self.nodes() if tag == "h3")

    @property
    def errors(self):
        own = [text for _, _, attributes, text in self.nodes() if attributes.get("class") == "error"]
        return [*(error.value for error in self.app.error), *own]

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
        blocks = ("h3", "h4", "p", "li", "span", "dt", "dd", "th", "td", "figcaption")
        live = " ".join(text for _, tag, _, text in self.nodes() if tag in blocks)
        return words.replace("\\", "").replace("\u2060", "") + " " + live


@pytest.fixture
def visit():
    return lambda study, query=None: Visit(study, query or {})


@pytest.fixture(autouse=True)
def work_in_this_process(monkeypatch):
    """Work and its result are still pickled, but no test waits for a worker to start."""

    def copied(value):
        return cloudpickle.loads(cloudpickle.dumps(value))

    monkeypatch.setattr(workers, "run", lambda work, progress: copied(copied(work)(progress)))
