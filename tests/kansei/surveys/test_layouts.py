import io
import zipfile

import numpy as np
import pandas as pd
import pytest

from core.errors import InputError
from core.kansei import KanseiModel
from core.kansei.forms.phone import PHONE_LEVELS
from core.paths import SAMPLES
from core.tables import read_table
from tests.helpers import model_bytes
from tests.kansei.uploading import same_numbers, uploaded

FOLDER = SAMPLES / "kansei_phone"
PRODUCTS = read_table(FOLDER / "synthetic_products.csv")
ANSWERS = read_table(FOLDER / "synthetic_form_export.csv").astype("Int64")
CELLS = [(heading[13:].split(" feel? ")[0], heading.split("[")[1][:-1]) for heading in ANSWERS]
PEOPLE = [f"Private{at} Person" for at in range(len(ANSWERS))]
MAILS = [f"private{at}@example.org" for at in range(len(ANSWERS))]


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


@pytest.mark.parametrize("export", [google, microsoft, qualtrics, lambda: ANSWERS])
def test_wide_exports_equal_the_long_table_and_keep_no_names(export, phone_model):
    model = uploaded(export(), PRODUCTS)
    same_numbers(model, phone_model)
    assert "private" not in everything_in(model)


def everything_in(model):
    file = io.BytesIO()
    file.write(model_bytes(model))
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


def test_narrow_answers_in_a_wide_survey_stay_ratings():
    narrow = ANSWERS.clip(4, 6)
    model = uploaded(narrow.assign(Respondent=PEOPLE), PRODUCTS)
    pd.testing.assert_frame_equal(model.part_worths_, uploaded(narrow, PRODUCTS).part_worths_)
    assert not np.isnan(model.survey_.ratings[narrow.notna().all(axis=1).to_numpy().argmax()]).any()


def notice(model, name):
    return next(each.text for each in model.notices_ if each.name == name)


@pytest.mark.parametrize("export", [google, qualtrics])
def test_the_product_tables_order_changes_nothing(export, phone_model):
    same_numbers(uploaded(export(), PRODUCTS[::-1]), phone_model)


def test_the_order_of_unnamed_products_can_be_given(phone_model):
    order = PRODUCTS["Phone"].tolist()
    same_numbers(uploaded(microsoft(), PRODUCTS[::-1], product_order="; ".join(order)), phone_model)
    same_numbers(KanseiModel().fit(microsoft(), products=PRODUCTS[::-1], product_order=order), phone_model)
    with pytest.raises(InputError, match="must name each one once"):
        uploaded(microsoft(), PRODUCTS, product_order="Nokia 6070; Nokia 6070")


def test_previews_and_tests_are_no_responses(phone_model):
    table = qualtrics().assign(Status=["Response Type", '{"ImportId":"status"}', *["IP Address"] * 60])
    trials = table.iloc[2:5].assign(Status=["Survey Preview", "Survey Test", "Spam"], Q1_1=1)
    model = uploaded(pd.concat([table[:2], trials, table[2:]]), PRODUCTS)
    same_numbers(model, phone_model)
    assert "3 of 63 rows" in notice(model, "trial_responses")


def test_likelihoods_in_words_are_ratings():
    steps = ["Very unlikely", "Unlikely", "Neutral", "Likely", "Very likely"]
    numbers = ANSWERS.iloc[:, ::5].fillna(4).clip(2, 6).astype(int) - 1
    numbers.columns = [f"How likely are you to buy the {phone}?" for phone in PRODUCTS["Phone"]]
    model = uploaded(numbers.map(lambda number: steps[number - 1]), PRODUCTS)
    pd.testing.assert_frame_equal(model.part_worths_, uploaded(numbers, PRODUCTS).part_worths_)
    assert model.survey_.scales[0].describe() == "1 = Very unlikely, 5 = Very likely"


@pytest.mark.parametrize("export", [google, microsoft])
def test_asking_which_product_people_own_leaves_a_wide_table_wide(export, phone_model):
    same_numbers(uploaded(export().assign(Phone=np.resize(PRODUCTS["Phone"], 60)), PRODUCTS), phone_model)


def test_the_product_tables_elements_are_shown_and_can_be_set(phone_model):
    products = PRODUCTS.assign(
        Price=[90, 90, 110, 125, 140, 160, 199, 240], Note=["Prototype"] * 2 + [None] * 6
    )
    products.insert(0, "No", range(1, 9))
    model = uploaded(ANSWERS, products)
    same_numbers(model, phone_model)
    assert "'Phone' names the products" in notice(model, "product_table")
    assert "Left out: 'No', 'Price', 'Note'" in notice(model, "product_table")
    chosen = uploaded(ANSWERS, products, product_elements="Keys; Thickness")
    assert chosen.survey_.design.elements == ["Keys", "Thickness"]
    same_numbers(KanseiModel().fit(ANSWERS, products=products, elements=["Keys", "Thickness"]), chosen)
    with pytest.raises(InputError, match="product table has no column 'Colour'"):
        uploaded(ANSWERS, products, product_elements="Colour")


def test_elements_can_come_from_both_tables(phones, phone_model):
    table = phones.drop(columns=list(PHONE_LEVELS)[:-1])
    same_numbers(uploaded(table, PRODUCTS.iloc[:, :-1]), phone_model)


def test_questions_above_their_words_name_the_products(phone_model):
    questions = [f"How does the {phone} feel?" if at % 5 == 0 else "" for at, (phone, _) in enumerate(CELLS)]
    head = pd.DataFrame([["Respondent ID", *questions], ["", *(word for _, word in CELLS)]])
    body = ANSWERS.set_axis(range(9000, 9060)).to_csv(header=False)
    same_numbers(uploaded(head.to_csv(index=False, header=False) + body, PRODUCTS[::-1]), phone_model)
