import io

import numpy as np
import pandas as pd
from PIL import Image

from core import records
from core.report import report
from core.store import record_bytes

ELEMENTS = "Elements and their levels, one a line"


def png(colour):
    Image.new("RGBA", (8, 8), colour).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def planning(visit, asks):
    page = (
        visit("kansei")
        .run("Plan")
        .set("text_area", ELEMENTS, "Lid: Cork, Tin\nCost: $900, $1,200\nJar: Low, High")
    )
    page.settle().widget("button_group", "Ask for").set_value(asks)
    return page.run().settle()


def answered(page, table, tmp_path):
    table.to_csv(tmp_path / "answers.csv", index=False)
    return page.fit(tmp_path / "answers.csv")


def test_pictures_go_with_a_choice_plan_to_its_model_file_and_report(visit, tmp_path):
    page = planning(visit, "choices")
    assert "With 30 people" in page.text
    table = pd.read_csv(io.BytesIO(page.download("As CSV")))
    files = {"cost 900.png": png("red"), "photo.png": png("blue"), "notes.png": b"text"}
    page.run("Pictures").app.file_uploader[0].set_value([(*file, "image/png") for file in files.items()])
    assert "'notes.png' is not a whole PNG" in page.run().text
    assert "Choose what is shown in 'photo.png'" in page.text
    album = page.enter("photo.png shows", "Cost: $1,200").record.brief.pictures

    luck = pd.Series(np.random.default_rng(0).random(len(table)))
    table.loc[luck.groupby([table["Respondent"], table["Task"]]).idxmax(), "Chosen"] = 1
    page = answered(page, table, tmp_path).restarted().run("Form")
    assert page.record.brief.pictures == album
    assert any(each[2].get("src", "").startswith("/live/picture/") for each in page.nodes())
    (tmp_path / "jars.dwm").write_bytes(record_bytes(page.record))
    assert b'<img src="data:image/webp' in report(records.load_record(tmp_path / "jars.dwm"), "Jars")
    assert not page.run("Pictures").click("Remove all").record.brief.pictures


def test_looking_at_the_samples_plan_changes_nothing(visit):
    assert visit("kansei").run("Plan").settle().draft.read() is None


def test_the_points_of_a_plans_scale_go_with_its_answers(visit, tmp_path):
    page = planning(visit, "ratings").set("number_input", "Points of the scale", 6)
    page.set("text_area", "Words or word pairs, one a line", "Liking")
    table = pd.read_csv(io.BytesIO(page.download("As CSV")))
    table["Liking"] = np.random.default_rng(0).integers(2, 6, len(table))
    scale = records.open_record(answered(page, table, tmp_path).record).model.survey_.scales[0]
    assert (scale.low, scale.high) == (1, 6)
