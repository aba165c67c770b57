import io
import zipfile

import numpy as np
import pandas as pd
import pytest

from core.errors import InputError
from core.kansei import KanseiModel
from core.kansei.forms.phone import PHONE_LEVELS
from core.kansei.study import STUDY
from core.kansei.surveys.scales import ends_of
from core.paths import SAMPLES
from core.store import write_model
from core.study import Task
from core.tables import Schema, read_table

FOLDER = SAMPLES / "kansei_phone"
PRODUCTS = read_table(FOLDER / "synthetic_products.csv")
ANSWERS = read_table(FOLDER / "synthetic_form_export.csv").astype("Int64")
CELLS = [(heading[13:].split(" feel? ")[0], heading.split("[")[1][:-1]) for heading in ANSWERS]
PEOPLE = [f"Private{at} Person" for at in range(len(ANSWERS))]
MAILS = [f"private{at}@example.org" for at in range(len(ANSWERS))]


def uploaded(table, products=None, roles=None, **options):
    """The model that an upload of the table gives with the suggested roles."""
    text = table if isinstance(table, str) else table.to_csv(index=False)
    read = read_table(io.BytesIO(text.encode()))
    extras = {} if products is None else {"products": products}
    return STUDY.fit(Task(read, STUDY.suggest_roles(read, Schema.infer(read), roles or {}), options, extras))


def wide(heading, **before):
    return pd.concat(
        [pd.DataFrame(before), ANSWERS.set_axis([heading(*cell) for cell in CELLS], axis=1)], axis=1
    )


def google():
    table = wide(
        lambda phone, word: f"{word} [{phone}]", Timestamp=["2026/03/01 10:00:00"] * 60, Username=MAILS
    )
    return table.assign(**{"How many phones have you owned?": np.arange(60) % 4, "Comments": PEOPLE})


def microsoft():
    table = wide(
        lambda _, word: word,
        ID=range(1, 61),
        **{"Start time": "3/1/26 10:00", "Email": MAILS, "Name": PEOPLE},
    )
    phone = np.arange(40) // 5
    table.columns = [
        *table.columns[:4],
        *(f"{word}{at + 1 if at else ''}" for (_, word), at in zip(CELLS, phone, strict=True)),
    ]
    return table


def qualtrics():
    before = {"Start Date": "2026-03-01 10:00:00", "Progress": 100, "Duration (in seconds)": range(200, 260)}
    before |= {
        "Response ID": [f"R_{at}x" for at in range(60)],
        "Recipient Email": MAILS,
        "Location Latitude": 51.5,
    }
    table = wide(lambda phone, word: f"How does the {phone} feel? - {word.replace('–', ':')}", **before)
    codes = [
        "StartDate",
        "Progress",
        "Duration (in seconds)",
        "ResponseId",
        "RecipientEmail",
        "LocationLatitude",
    ]
    codes += [f"Q{at // 5 + 1}_{at % 5 + 1}" for at in range(40)]
    head = pd.DataFrame([table.columns, [f'{{"ImportId":"{code}"}}' for code in codes]], columns=codes)
    return pd.concat([head, table.set_axis(codes, axis=1)])


def same_numbers(model, expected):
    columns = ["estimate", "low", "high"]
    np.testing.assert_allclose(model.part_worths_[columns], expected.part_worths_[columns], atol=1e-9)
    assert model.survey_.scales == expected.survey_.scales


@pytest.mark.parametrize("export", [google, microsoft, qualtrics, lambda: ANSWERS])
def test_wide_exports_equal_the_long_table_and_keep_no_names(export, phone_model):
    model = uploaded(export(), PRODUCTS)
    same_numbers(model, phone_model)
    assert "private" not in everything_in(model)


def everything_in(model):
    file = io.BytesIO()
    write_model(model, "kansei", file)
    with zipfile.ZipFile(file) as archive:
        return b"".join(map(archive.read, archive.namelist())).decode("latin-1").replace("\x00", "").lower()


def test_a_qualtrics_frame_with_its_extra_headings_is_read(phone_model):
    same_numbers(KanseiModel().fit(qualtrics(), products=PRODUCTS), phone_model)


def test_matching_products_by_order_is_a_warning():
    assert "products_by_order" in {notice.name for notice in uploaded(microsoft(), PRODUCTS).notices_}


def test_numbered_products_are_not_mistaken_for_one_another(phone_model):
    numbers = dict(zip(PRODUCTS["Phone"], [1, 2, 7, 10, 11, 12, 21, 111], strict=True))
    table = wide(lambda phone, word: f"3. Rate phone {numbers[phone]} (1 = left, 7 = right) [{word}]")
    same_numbers(uploaded(table, PRODUCTS.assign(Phone=numbers.values())), phone_model)


def test_a_long_table_keeps_no_names_and_ignores_what_describes_people(phones, phone_model):
    who = phones["Respondent"] - 1
    table = phones.drop(columns="Respondent").assign(
        Name=who.map(dict(enumerate(PEOPLE))), Contact=who.map(dict(enumerate(MAILS))), Income=who % 5
    )
    model = uploaded(table)
    same_numbers(model, phone_model)
    assert "private" not in everything_in(model)
    with pytest.raises(InputError, match="names or addresses"):
        KanseiModel().fit(table, elements=["Contact"], words=["Plain–Elegant"])


def test_a_long_table_can_take_its_forms_from_a_product_table(phones, phone_model):
    table = phones.drop(columns=list(PHONE_LEVELS))
    same_numbers(uploaded(table, PRODUCTS), phone_model)
    with pytest.raises(InputError, match="no product 'Nokia 6070'"):
        uploaded(table, PRODUCTS.head(7))


def test_elements_coded_as_numbers_are_recognised(phones):
    coded = phones.assign(**{name: pd.factorize(phones[name])[0] + 1 for name in PHONE_LEVELS})
    typed = coded.assign(**{name: "Type " + coded[name].astype(str) for name in PHONE_LEVELS})
    for table in (coded.rename(columns={"Phone": "Product"}), coded, coded.drop(columns="Phone"), typed):
        assert uploaded(table).survey_.design.elements == list(PHONE_LEVELS)


def test_panel_means_need_no_respondent(phones):
    means = phones.drop(columns="Respondent").groupby(["Phone", *PHONE_LEVELS]).mean().reset_index()
    model = uploaded(means)
    assert (model.regression_.errors, model.survey_.design.elements) == ("means", list(PHONE_LEVELS))


@pytest.mark.parametrize("style", ["{} - {}", "{} ({})", "{1} ({0})", "{}={}"])
def test_labelled_answers_are_read_and_outrank_the_heading(phones, phone_model, style):
    labels = {1: style.format(1, "Plain"), 7: style.format(7, "Elegant"), 4: style.format(4, "Neither")}
    table = phones.assign(
        **{"Plain–Elegant": phones["Plain–Elegant"].map(lambda value: labels.get(value, value))}
    )
    same_numbers(uploaded(table.rename(columns={"Plain–Elegant": "Elegant vs Plain"})), phone_model)


def test_agreement_scales_keep_their_steps_when_one_is_unused():
    table = pd.DataFrame({"shape": ["a", "b"] * 2, "It is elegant": ["Strongly agree", "Disagree"] * 2})
    model = KanseiModel().fit(table, elements=["shape"], words=["It is elegant"])
    assert model.part_worths_["estimate"].tolist() == pytest.approx([1.5, -1.5])


@pytest.mark.parametrize(("low", "high"), [(1, 5), (1, 7), (1, 9), (0, 10), (-3, 3), (0, 100)])
def test_scales_are_recognised(phones, low, high):
    table = phones.assign(rating=(low + (phones["Plain–Elegant"] - 1) * (high - low) / 6).round())
    scale = KanseiModel().fit(table, elements=["Keys"], words=["rating"]).survey_.scales[0]
    assert (scale.low, scale.high) == (low, high)


@pytest.mark.parametrize(
    ("heading", "ends"),
    [
        ("Old-fashioned - High-tech", ("Old-fashioned", "High-tech")),
        ("plain/elegant", ("plain", "elegant")),
        ("High-tech", ("Low High-tech", "High High-tech")),
        ("Q1_2", ("Low Q1_2", "High Q1_2")),
    ],
)
def test_headings_suggest_the_ends(heading, ends):
    assert ends_of(heading, {}, 1, 7) == ends


def test_the_user_can_correct_the_ends(phones):
    assert uploaded(phones, ends="Plain–Elegant=Elegant:Plain").survey_.scales[1].ends == ("Elegant", "Plain")


def test_rankings_are_not_fitted_until_the_best_end_is_known(phones):
    ranks = (
        phones["Plain–Elegant"].fillna(4).groupby(phones["Respondent"]).rank(method="first", ascending=False)
    )
    table = phones.iloc[:, :8].assign(Rank=ranks)
    with pytest.raises(InputError, match="'Rank' holds rankings"):
        uploaded(table)
    assert uploaded(table, best_rank="lowest").survey_.scales[0].describe() == "1 = Best, 8 = Worst"


@pytest.mark.parametrize(("cell", "message"), [("99", "99 lies outside"), ("five", "expected a number")])
def test_a_stray_answer_is_refused_with_its_place(phones, cell, message):
    table = phones.astype({"Plain–Elegant": object})
    table.loc[4, "Plain–Elegant"] = cell
    with pytest.raises(InputError, match=f"'Plain–Elegant', row 5: {message}"):
        KanseiModel().fit(table, elements=list(PHONE_LEVELS), respondent="Respondent")


def test_rows_that_are_left_out_are_counted(phones):
    model = uploaded(phones.assign(Keys=phones["Keys"].mask(phones.index < 3)))
    assert model.n_rows_ == 477
    assert "empty form element: 3 of 480" in model.notices_[0].text


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda table: table.head(0), "no rows"),
        (lambda table: table.head(1), "same form"),
        (lambda table: table.assign(**{"Plain–Elegant": np.nan}), "no answers yet"),
        (lambda table: table.assign(**{"Plain–Elegant": np.inf}), "expected a number"),
        (lambda table: table.drop(columns="Keys"), "no column 'Keys'"),
        (lambda table: table.assign(Keys=range(480)), "limit is 300"),
    ],
)
def test_unusable_tables_are_refused(phones, change, message):
    with pytest.raises(InputError, match=message):
        KanseiModel().fit(change(phones), elements=list(PHONE_LEVELS), words=["Plain–Elegant"])


def test_a_wide_table_without_its_product_table_is_refused():
    for table in (microsoft(), ANSWERS.assign(Region=["North", "South"] * 30)):
        with pytest.raises(InputError, match="add a product table"):
            uploaded(table)


@pytest.fixture
def jars():
    """Twenty people rate eight numbered jars on two words."""
    random = np.random.default_rng(0)
    forms = pd.MultiIndex.from_product([["Round", "Square"], ["Glass", "Tin"], ["Tall", "Squat"]])
    table = pd.concat(
        [forms.to_frame(index=False, name=["Shape", "Material", "Height"])] * 20, ignore_index=True
    )
    table.insert(0, "Respondent", np.repeat(np.arange(1, 21), 8))
    return table.assign(**{word: 1 + random.binomial(6, 0.55, 160) for word in ("Plain–Rich", "Hard–Soft")})


def test_narrow_answers_in_a_wide_survey_stay_ratings():
    narrow = ANSWERS.clip(4, 6)
    model = uploaded(narrow.assign(Respondent=PEOPLE), PRODUCTS)
    pd.testing.assert_frame_equal(model.part_worths_, uploaded(narrow, PRODUCTS).part_worths_)
    assert not np.isnan(model.survey_.ratings[narrow.notna().all(axis=1).to_numpy().argmax()]).any()


def test_a_three_point_word_is_no_element(jars):
    assert (
        uploaded(jars.assign(**{"Plain–Rich": jars["Plain–Rich"].clip(3, 5)})).survey_.words
        == list(jars)[-2:]
    )


def test_numbered_products_and_respondents_named_once_change_nothing(jars):
    once = jars.assign(Respondent=jars["Respondent"].mask(jars["Respondent"].duplicated()))
    for table in (once, jars.assign(Jar=np.tile(np.arange(1, 9), 20))):
        pd.testing.assert_frame_equal(uploaded(table).part_worths_, uploaded(jars).part_worths_)


@pytest.mark.parametrize("code", [-1, 0, 9])
def test_a_code_for_skipped_beside_the_scale_is_refused(jars, code):
    jars.loc[0, "Plain–Rich"], jars.loc[3:20, "Hard–Soft"] = 1, code
    with pytest.raises(InputError, match=f"{code} lies outside the scale of 1 to 7"):
        uploaded(jars)
