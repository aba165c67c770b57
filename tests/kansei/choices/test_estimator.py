import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax
from sklearn.base import clone

from core import ChoiceModel, InputError, load_model, save_model
from core.kansei import STUDY
from core.kansei.choices import sections, validation
from core.study import Checks
from tests.kansei.mugs import ELEMENTS, mug_choices

ROLES = {"respondent": "Respondent", "task": "Task", "chosen": "Chosen"}
MARKET = pd.DataFrame(
    [["Clay", "Open", 1500], ["Steel", "Lid", 2000], [None] * 3], ["A", "B", "None"], ELEMENTS
)


def fitted(table, elements=ELEMENTS, **settings):
    return ChoiceModel(**settings).fit(table, **ROLES, elements=elements)


def chosen_by(table, utility, seed=0):
    noisy = utility + np.random.default_rng(seed).gumbel(size=len(table))
    best = noisy.groupby([table["Respondent"], table["Task"]]).transform("max")
    return table.assign(Chosen=(noisy == best).astype(int))


@pytest.fixture(scope="module")
def survey():
    return mug_choices(150, 14, none=True, contrary=50)


@pytest.fixture(scope="module")
def model(survey):
    return fitted(survey[survey["Task"] <= 12])


def test_shares_hold_the_true_ones_of_two_opposite_tastes(model):
    truth = np.average([softmax([taste + 0.25, 0.75 - taste, 0.5]) for taste in (-1.5, 1.5)], 0, [1, 2])
    shares = model.shares(MARKET)
    assert list(shares.index) == ["A", "B", "None"] and shares["share"].sum() == pytest.approx(1)
    assert (shares["low"] < truth).all() and (truth < shares["high"]).all()
    assert (shares["high"] - shares["low"]).max() < 0.14
    assert all(notice.severity == "info" for notice in model.notices_)


def test_part_worths_are_in_the_users_units_and_tell_where_people_differ(model):
    worths = model.part_worths().set_index(["element", "level"])
    for level, truth in {("Lid", "Lid"): 0.5, ("Price", "per unit"): -0.001, ("Body", "Clay"): 0.5}.items():
        assert worths.at[level, "low"] < truth < worths.at[level, "high"]
    assert worths.at[("Body", "Clay"), "spread"] > 3 * worths.at[("Lid", "Lid"), "spread"]
    likes_clay = model.individual_part_worths(range(150, 0, -1))["Body", "Clay"] > 0
    assert np.mean(likes_clay == (likes_clay.index > 50)) > 0.95


def test_a_respondent_is_recognised_in_rows_of_any_order(model, survey):
    later = survey[survey["Task"] > 12].sample(frac=1, random_state=0)
    own = model.predict_proba(later.drop(columns="Chosen"))
    strangers = model.predict_proba(later.assign(Respondent=later["Respondent"] + 1000))
    assert pd.Series(own, later.index).groupby(
        [later["Respondent"], later["Task"]]
    ).sum().to_numpy() == pytest.approx(1)
    chosen = later["Chosen"] == 1
    assert np.log(own[chosen]).mean() > np.log(strangers[chosen]).mean() + 0.15
    assert model.predict_proba(MARKET.assign(Task=1)) == pytest.approx(
        model.shares(MARKET)["share"], abs=0.02
    )


def test_the_unit_of_a_price_changes_no_share():
    table, market = mug_choices(), MARKET.iloc[:2]
    in_thousands = fitted(table.assign(Price=table["Price"] / 1000))
    assert in_thousands.shares(market.assign(Price=market["Price"] / 1000)).to_numpy() == pytest.approx(
        fitted(table).shares(market).to_numpy(), abs=0.02
    )


def test_a_number_that_is_best_in_the_middle_bends():
    table = mug_choices(60).rename(columns={"Price": "Size"})
    table = chosen_by(table, table["Size"].map({1000: 0, 1500: 1.5, 2000: 1.5, 2500: 0}))
    sizes = pd.DataFrame({"Size": [1000, 1750, 2500]})
    assert fitted(table, ["Size"]).shares(sizes)["share"].to_numpy() == pytest.approx(
        softmax([0, 1.5, 0]), abs=0.06
    )
    assert fitted(table, ["Size"], straight=True).shares(sizes)["share"].iloc[1] < 0.34


def test_elements_that_never_vary_alone_are_named_and_give_wide_intervals():
    table = mug_choices(60)
    model = fitted(
        table.assign(Handle=table["Lid"].map({"Lid": "Loop", "Open": "Bar"})), ["Body", "Lid", "Handle"]
    )
    assert "'Lid', 'Handle'" in next(each.text for each in model.notices_ if each.name == "confounded")
    market = pd.DataFrame({"Body": "Clay", "Lid": ["Open", "Lid", "Lid"], "Handle": ["Bar", "Loop", "Bar"]})
    assert model.estimable(model.schema_.encode(market).values).tolist() == [True, True, False]
    shown, unseen = (model.shares(market.iloc[[0, at]]).eval("high - low").iloc[0] for at in (1, 2))
    assert shown < 0.15 and unseen > 0.6


def test_a_market_names_an_unknown_level_and_a_none_that_was_never_offered(model):
    with pytest.raises(InputError, match=r"Body.*row 2.*Wood"):
        model.shares(MARKET.replace("Steel", "Wood"))
    with pytest.raises(InputError, match=r"Row 3 is empty.*never offered"):
        fitted(mug_choices(5)).shares(MARKET)


def test_a_market_refuses_an_empty_cell_and_names_a_price_beyond_the_survey(model):
    with pytest.raises(InputError, match="'Price', row 2 is empty"):
        model.shares(MARKET.replace(2000, np.nan))
    assert "9,000" in model.shares(MARKET.replace(2000, 9000)).attrs["notices"][0]


def test_a_slip_in_a_price_and_marks_that_could_mean_either_are_refused():
    table = mug_choices()
    with pytest.raises(InputError, match=r"'Price', row 8 .*from 1000 to 2500.*found 15000"):
        fitted(table.assign(Price=table["Price"].mask(table.index == 7, 15_000)))
    pairs = chosen_by(table[table["Alt"] < 3], 0 * table["Price"][table["Alt"] < 3])
    with pytest.raises(InputError, match=r"expected a mark such as 1 or 0, found '2'"):
        fitted(pairs.assign(Chosen=pairs["Chosen"] + 1))


def test_false_or_a_profiles_number_beside_empty_cells_is_still_none_of_these():
    table = mug_choices(none=True)
    profile = table.groupby(ELEMENTS, dropna=False).ngroup()
    model = ChoiceModel().fit(table.assign(Lid=table["Lid"] == "Lid", ProfileID=profile))
    assert model.schema_.names == ELEMENTS
    assert model.plain_logit().attrs == pytest.approx(fitted(table).plain_logit().attrs)


def test_a_rating_that_people_gave_is_no_element_but_one_that_they_were_shown_is():
    table, random = mug_choices(), np.random.default_rng(0)
    given = (3 + 2 * table["Chosen"] + random.normal(size=len(table))).round()
    assert ChoiceModel().fit(table.assign(Rating=given)).schema_.names == ELEMENTS
    shown = random.choice([3.5, 4.0, 4.5], len(table))
    assert ChoiceModel().fit(table.assign(Rating=shown)).schema_.names == [*ELEMENTS, "Rating"]


def test_an_update_in_another_unit_is_refused():
    model, later = fitted(mug_choices(10)), mug_choices(10, seed=1)
    with pytest.raises(InputError, match="'Price' runs from 10 to 25, but before from 1000 to 2500"):
        STUDY.appended(STUDY.task_of(model), later.assign(Price=later["Price"] / 100))


def test_names_are_recognised_but_never_saved(tmp_path):
    table = mug_choices(10, contrary=5)
    table["Respondent"] = [f"person{who}@example.com" for who in table["Respondent"]]
    model = clone(ChoiceModel(random_state=3)).fit(table)
    assert model.individual_part_worths(["person2@example.com"]).iloc[0]["Body", "Clay"] < 0
    save_model(model, tmp_path / "mugs.dwm")
    with pytest.raises(InputError, match="knows no respondent"):
        load_model(tmp_path / "mugs.dwm").individual_part_worths(["person2@example.com"])


def test_too_many_part_worths_are_refused():
    table = mug_choices(40)
    with pytest.raises(InputError, match="159 free part-worths; the limit is 150"):
        fitted(
            table.assign(A=[f"a{at % 80}" for at in table.index], B=[f"b{at % 81}" for at in table.index]),
            ["A", "B"],
        )


def test_held_out_choices_rank_the_methods_and_fill_the_tabs():
    model = fitted(mug_choices(40, 10, contrary=20))
    checks = Checks(validation.validate(model), validation.compare(model))
    ours, plain, chance = checks.validation.tables["scores"].to_dict("records")
    assert ours["Hit rate"] > plain["Hit rate"] + 0.1 and ours["Log loss"] < plain["Log loss"]
    assert (chance["Hit rate"], chance["Log loss"]) == pytest.approx((1 / 3, np.log(3)))
    assert checks.comparison.tables["scores"]["Log loss"].iloc[0] > ours["Log loss"] + 0.1
    shown = {
        each.title: each for each in sections.data_sections(model) + sections.model_sections(model, checks)
    }
    assert shown["Importance in choosing"].table.index[0] == "Body"
    assert shown["Has the sampler converged?"].text.startswith("Yes")
    assert shown["How often each level was chosen when it was shown"].table["Shown"].sum() == 3 * 1200


def test_choices_at_random_are_called_so():
    table = mug_choices(30)
    notices = validation.validate(fitted(chosen_by(table, 0 * table["Price"]))).notices
    assert [each.name for each in notices] == ["no_better_than_chance"]
