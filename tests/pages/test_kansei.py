import io

import numpy as np
import pandas as pd
import pytest

from core import samples
from core.kansei import DraftPlan
from core.kansei.forms.phone import PHONE_LEVELS
from core.paths import SAMPLES
from tests.kansei.edits import rated, rows
from tests.kansei.mugs import mug_choices, mug_ratings
from tests.pages.selling import add_rule

FOLDER = SAMPLES / "kansei_phone"
ELEMENTS = "Elements and their levels, one a line"
JARS = "Shape: Tall, Round, Square\nLid: Tin, Cork\nGlass: Clear, Brown"


@pytest.fixture
def file(tmp_path):
    def written(table, name="survey.csv"):
        table.to_csv(tmp_path / name, index=False)
        return tmp_path / name

    return written


def downloaded(page, label):
    return pd.read_csv(io.BytesIO(page.download(label)))


def best_forms(page):
    return downloaded(page.run("Best forms"), "Numbers")


def test_the_page_shows_the_models_best_form(visit):
    page = visit("kansei").clear("Simple–Complex", "no wish")
    best = samples.sample("kansei").model.recommend({"Plain–Elegant": "high"}).iloc[0]
    assert f"Elegant ({best['Plain–Elegant']:.1f})" in page.headline
    assert f"{best['Plain–Elegant low']:.1f} to {best['Plain–Elegant high']:.1f}" in page.text
    assert best_forms(page).loc[0, list(PHONE_LEVELS)].tolist() == best[:6].tolist()
    assert "pull against each other" not in page.text
    assert "pull against each other" in page.drag("Formal–Sportive", -1).text


def test_no_wish_is_no_stop_of_a_slider(visit):
    page = visit("kansei")
    assert page.control("Cheap–Expensive", "range")[2]["data-unset"]
    assert page.drag("Cheap–Expensive", 0).value("Cheap–Expensive") == "◂ most"


def test_a_link_and_a_restart_keep_wishes_rules_and_the_form_on_show(visit):
    page = visit("kansei").enter("Plain–Elegant", 4.3).enter("Lock a level", "Top shape: Line")
    add_rule(page, ("Top shape", "Line"), "excludes", ("Body ratio", "Slender")).click("Form 2")
    for other in (visit("kansei", page.link), page.restarted()):
        assert (other.headline, other.value("Plain–Elegant")) == (page.headline, "4.3")
        forms = best_forms(other)
        assert (set(forms["Top shape"]), set(forms["Body ratio"])) == ({"Line"}, {"Wide"})


def test_a_single_level_is_ruled_out_at_a_click_and_let_in_again(visit):
    page = visit("kansei")
    best = best_forms(page).loc[0, "Top shape"]
    page.enter("Rule out a level", f"Top shape: {best}")
    assert best not in set(best_forms(page)["Top shape"])
    page.click(f"× Top shape: {best} is ruled out")
    assert best_forms(page).loc[0, "Top shape"] == best


def test_a_dead_end_is_explained_and_can_be_left(visit):
    page = visit("kansei").enter("Lock a level", "Keys: Regular").enter("Lock a level", "Top shape: Arc")
    add_rule(page, ("Keys", "Regular"), "excludes", ("Top shape", "Arc"))
    assert page.headline == "No form keeps the rules"
    page.click("Pick a form").enter("Keys", "Regular").enter("Top shape", "Arc")
    assert "This form breaks a rule: Keys: Regular excludes Top shape: Arc" in page.text
    page.click("Wish a feeling")
    assert page.click("× Keys is Regular").headline.startswith("The best form")
    page.clear("Plain–Elegant", "no wish").clear("Simple–Complex", "no wish")
    assert page.headline == "No feeling is wished for"
    page.click("× Keys: Regular excludes Top shape: Arc")
    assert page.click("Reset").headline == visit("kansei").headline


def test_a_picked_form_starts_as_the_best_one_and_gets_its_feelings(visit):
    page, model = visit("kansei"), samples.sample("kansei").model
    form = best_forms(page).loc[[0], list(PHONE_LEVELS)].assign(Thickness="Thick")
    page.click("Pick a form").enter("Thickness", "Thick").run("Form")
    np.testing.assert_allclose(downloaded(page, "Numbers")["Predicted"], model.predict(form).iloc[0])


@pytest.mark.parametrize(
    ("tab", "text"),
    [
        ("Segments", "Segment 2 · 19 people"),
        ("Part-worths", "The average form rates"),
        ("KE-PSO", "within 0.1% of least squares"),
        ("Plan a survey", "8 products: a balanced orthogonal array"),
        ("Data", "Straight-lined"),
        ("Model", "held-out products"),
    ],
)
def test_every_tab_has_its_result(visit, tab, text):
    assert text in visit("kansei").run(tab).settle().text


def test_a_mistyped_plan_is_explained_and_kept(visit):
    page = visit("kansei").run("Plan a survey").set("text_area", ELEMENTS, "Shape")
    assert "not 'Shape'" in page.text
    assert page.restarted().run("Plan a survey").widget("text_area", ELEMENTS).value == "Shape"


@pytest.mark.parametrize("online", [False, True])
def test_a_plan_made_on_the_sample_goes_with_its_survey(visit, file, online):
    page = visit("kansei").run("Plan a survey").set("text_area", ELEMENTS, JARS).settle()
    page.set("text_area", "Words or word pairs, one a line", "Plain–Rich\nHard–Soft").set(
        "number_input", "Respondents", 12
    )
    planned, random = downloaded(page, "Product table"), np.random.default_rng(0)
    assert planned.equals(DraftPlan(JARS).planned().product_table())
    blank = (
        downloaded(page, "Headings for an online form").reindex(range(12))
        if online
        else downloaded(page, "As CSV")
    )
    filled = blank.apply(lambda cells: cells if cells.notna().any() else random.integers(1, 8, len(cells)))
    page.set("selectbox", "Source", "Upload your own file…").upload(file(filled))
    if online:
        page.click("Use the 12 products of your plan")
    page.click("Fit").run("Plan a survey")
    assert page.headline.startswith("The best form feels")
    assert (page.widget("text_area", ELEMENTS).value, page.widget("number_input", "Respondents").value) == (
        JARS,
        12,
    )
    assert downloaded(page, "Product table").equals(planned)


def test_a_users_names_never_meet_ours(visit, file):
    forms = rows(0).iloc[:12, 1:4].set_axis(["form", "Low", "High"], axis=1)
    page = visit("kansei").fit(file(rated(forms, ["Wish", "Element"], 0)))
    assert page.click("Form 2").headline.startswith("Form 2")
    assert page.click("Reset").save("ours").headline.startswith("The best form")
    for tab in ("Best forms", "Segments", "Plan a survey", "Data", "Model", "Part-worths", "KE-PSO"):
        assert not page.run(tab).settle().errors
    assert page.click("Pick a form").enter("form", "Square").headline.startswith("This form")


def test_a_wide_export_is_fitted_once_its_product_table_is_there(visit):
    page = visit("kansei")
    expected = page.headline
    page.set("selectbox", "Source", "Upload your own file…").upload(FOLDER / "synthetic_form_export.csv")
    assert "add a product table" in page.text
    assert "Confirm what each end" in page.upload(FOLDER / "synthetic_products.csv").text
    assert expected.startswith(page.click("Fit").headline)


def test_rankings_ask_for_their_best_end(visit, file):
    forms = pd.DataFrame({"Shape": ["Round", "Round", "Square", "Square"], "Lid": ["Cork", "Tin"] * 2})
    page = visit("kansei").fit(
        file(pd.DataFrame({"Respondent": range(12)}).merge(forms.assign(Rank=[1, 2, 3, 4]), how="cross"))
    )
    assert "holds rankings" in page.text
    page.set("radio", "'Rank' holds rankings. Which end is best?", "1 is the best").click("Fit")
    assert best_forms(page).loc[0, ["Shape", "Lid"]].tolist() == ["Round", "Cork"]


def test_the_product_tables_elements_can_be_chosen(visit):
    page = visit("kansei").set("selectbox", "Source", "Upload your own file…")
    page.upload(FOLDER / "synthetic_form_export.csv").upload(FOLDER / "synthetic_products.csv")
    page.set("multiselect", "Form elements in the product table", ["Keys", "Thickness"]).click("Fit")
    assert best_forms(page).columns.intersection(list(PHONE_LEVELS)).tolist() == ["Keys", "Thickness"]


def test_choices_alone_have_a_page_of_their_own_views(visit, file):
    page = visit("kansei").set("selectbox", "Source", "Upload your own file…")
    assert "240 choices by 30 people" in page.upload(file(mug_choices(none=True))).text
    before = page.click("Fit").headline
    assert before.startswith("This form wins")
    assert page.enter("Price", 1100).headline != before
    assert not {"Best forms", "KE-PSO"} & {tab.label for tab in page.app.tabs}
    for tab in ("Form", "Shares", "Segments", "Plan a survey", "Data", "Rules", "Model", "Method"):
        assert not page.run(tab).settle().errors
        assert "phone" not in page.text.replace("Mobile phones", "")


@pytest.mark.parametrize("first", [0, 1])
def test_the_second_survey_of_a_product_is_fitted_together_with_the_first(visit, file, first):
    files = {"ratings": file(mug_ratings(), "ratings.csv"), "choices": file(mug_choices(), "choices.csv")}
    kind = list(files)[first]
    page = visit("kansei").fit(files.pop(kind)).click("Upload").upload(*files.values())
    headline = page.click(f"Fit together with the {kind}").headline
    assert "for liking and wins" in headline
    assert page.click("Pick a form").click("Wish a score").headline == headline
