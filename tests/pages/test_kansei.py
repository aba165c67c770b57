import pandas as pd
import pytest

from core import samples
from core.kansei.forms.phone import PHONE_LEVELS
from core.paths import SAMPLES

FOLDER = SAMPLES / "kansei_phone"


def headline(page):
    return page.app.subheader[0].value.replace("\\", "")


def test_the_page_shows_the_models_best_form(visit):
    page = visit("kansei", {"in.wish.Simple–Complex": "no wish"})
    best = samples.sample_model("kansei").recommend({"Plain–Elegant": "high"}).iloc[0]
    assert f"Elegant ({best['Plain–Elegant']:.1f})" in headline(page)
    assert page.app.dataframe[0].value["Best"][:6].tolist() == best[:6].tolist()
    assert "pull against each other" not in page.text
    assert "pull against each other" in page.set("select_slider", "Formal–Sportive", "most Sportive ▸").text


def test_a_link_carries_wishes_and_rules(visit):
    # Levels 0 and 1 are the top shapes Arc and Line, and 2 is the slender body.
    page = visit("kansei", {"in.wish.Plain–Elegant": "4.25", "in.locked": "1", "in.forbidden": "1-2"})
    forms = page.app.dataframe[0].value
    assert (set(forms.loc["Top shape"]), set(forms.loc["Body ratio"])) == ({"Line"}, {"Wide"})
    assert page.widget("select_slider", "Plain–Elegant").value == "4.25"


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ({"in.locked": "1,2", "in.forbidden": "1-2"}, "No form meets"),
        ({"in.locked": "99"}, "does not fit this model"),
        ({"in.wish.Plain–Elegant": "nan"}, "does not fit this model"),
        (
            {"in.wish.Plain–Elegant": "no wish", "in.wish.Simple–Complex": "no wish"},
            "No feeling is wished for",
        ),
    ],
)
def test_a_dead_end_is_explained_and_leaves_the_sliders(visit, query, message):
    page = visit("kansei", query)
    assert message in page.text
    assert len(page.app.select_slider) == 5


def test_a_picked_form_gets_its_feelings(visit):
    page = visit("kansei", {"in.mode": "Pick a form"}).set("selectbox", "Keys", "Irregular")
    form = {name: levels[0] for name, levels in PHONE_LEVELS.items()} | {"Keys": "Irregular"}
    assert f"({samples.sample_model('kansei').predict(form).min(axis=None):.1f})" in headline(page)


@pytest.mark.parametrize(
    ("tab", "text"),
    [
        ("Segments", "Each segment's best form"),
        ("Part-worths", "The average form rates"),
        ("KE-PSO", "within 0.1% of least squares"),
        ("Plan a survey", "8 products: a balanced orthogonal array"),
        ("Data", "Straight-lined"),
        ("Model", "held-out products"),
    ],
)
def test_every_tab_has_its_result(visit, tab, text):
    assert text in visit("kansei").run(tab).settle().text


def test_a_mistyped_plan_is_explained(visit):
    assert "not 'Shape'" in visit("kansei", {"in.tab.elements": "Shape"}).run("Plan a survey").settle().text


def test_a_wide_export_is_fitted_once_its_product_table_is_there(visit):
    page = visit("kansei")
    expected = headline(page)
    page.set("selectbox", "Source", "Upload your own file…").upload(FOLDER / "synthetic_form_export.csv")
    assert "add a product table" in page.text
    assert "Confirm what each end" in page.upload(FOLDER / "synthetic_products.csv").text
    assert headline(page.click("Fit")) == expected


def test_rankings_ask_for_their_best_end(visit, tmp_path):
    forms = pd.DataFrame({"Shape": ["Round", "Round", "Square", "Square"], "Lid": ["Cork", "Tin"] * 2})
    table = pd.DataFrame({"Respondent": range(12)}).merge(forms.assign(Rank=[1, 2, 3, 4]), how="cross")
    table.to_csv(tmp_path / "jars.csv", index=False)
    page = visit("kansei").fit(tmp_path / "jars.csv")
    assert "holds rankings" in page.text
    page.set("radio", "'Rank' holds rankings. Which end is best?", "1 is the best").click("Fit")
    assert page.app.dataframe[0].value["Best"][:2].tolist() == ["Round", "Cork"]


def test_the_product_tables_elements_can_be_chosen(visit):
    page = visit("kansei").set("selectbox", "Source", "Upload your own file…")
    page.upload(FOLDER / "synthetic_form_export.csv").upload(FOLDER / "synthetic_products.csv")
    page.set("multiselect", "Form elements in the product table", ["Keys", "Thickness"]).click("Fit")
    assert page.app.dataframe[0].value.index.intersection(list(PHONE_LEVELS)).tolist() == [
        "Keys",
        "Thickness",
    ]
