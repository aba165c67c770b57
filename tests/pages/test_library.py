import subprocess
import sys
from pathlib import Path

from streamlit.testing.v1 import AppTest

from core.samples import sample_model
from core.store import library
from tests.helpers import model_bytes

ROOT = Path(__file__).parents[2]


def import_dialog():
    from pages.shared import library

    library._import()


def click(app, label):
    next(button for button in app.button if button.label == label).click().run()
    assert not app.exception


def test_an_import_replaces_with_the_file_now_chosen_and_only_if_it_is_a_model():
    first, second = (model_bytes(sample_model(key)) for key in ("configurator", "performance"))
    library.add("line", b"saved")
    app = AppTest.from_function(import_dialog, default_timeout=60).run()

    def choose(data):
        app.file_uploader[0].set_value(("line.dwm", data, "application/zip")).run()

    choose(first)
    click(app, "Import it")
    choose(b"not a model")
    click(app, "Replace it")
    assert "damaged" in app.error[0].value
    assert library.locate("line").read_bytes() == b"saved"
    choose(second)
    click(app, "Replace it")
    assert library.locate("line").read_bytes() == second


def test_the_home_page_s_first_paint_imports_no_study():
    program = (
        "import sys, core.samples, core.charts, pages.shared.welcome, core.studies as s;"
        "print([key for key in s.KEYS if f'core.{key}' in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", program], cwd=ROOT, text=True).strip() == "[]"
