"""Continuous elements in ratings."""

import itertools

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats

from core import load_model, save_model
from core.errors import InputError
from core.kansei import STUDY, KanseiBrief, KanseiModel, answer_to, sections
from core.kansei.willingness import willingness_sections
from core.study import Checks, Task
from tests.kansei.uploading import same_numbers, uploaded

BODIES = {"Steel": 0.8, "Glass": -0.2, "Clay": -0.6}


def mugs(prices="drawn", people=40, seed=0, slopes=(-0.12,)):
    """Each person rates twelve mugs. A unit of price costs 0.12 points, so a lid's 0.9 points are worth 7.5."""
    random = np.random.default_rng(seed)
    levels = {
        "Respondent": range(1, people + 1),
        "Body": BODIES,
        "Lid": ["Lid", "Open"],
        "Size": ["Big", "Small"],
    }
    table = pd.DataFrame(itertools.product(*levels.values()), columns=list(levels))
    table["Price"] = {
        "drawn": random.uniform(10, 30, len(table)).round(2),
        "own": np.tile([12, 27, 19, 14, 30, 22, 10, 25, 17, 28, 15, 21], people),
        "few": random.choice([10, 15, 20, 30], len(table)),
    }[prices]
    person = table["Respondent"] - 1
    slope = np.resize(slopes, people)[person] + random.normal(0, 0.02, people)[person]
    liking = 5.5 + table["Body"].map(BODIES) + 0.9 * (table["Lid"] == "Lid") + slope * (table["Price"] - 20)
    liking += random.normal(0, 0.5, people)[person] + random.normal(0, 0.7, len(table))
    return table.assign(Liking=liking.round().clip(1, 10))


@pytest.fixture(scope="module")
def model():
    return uploaded(mugs())


@pytest.mark.parametrize("prices", ["drawn", "own", "few"])
def test_slope_and_predictions_equal_statsmodels_with_clustered_errors(prices):
    table = mugs(prices)
    model = KanseiModel(lack_of_fit=False).fit(table, continuous=["Price"])
    peer = smf.ols("Liking ~ Body + Lid + Size + Price", table).fit(
        cov_type="cluster", cov_kwds={"groups": table["Respondent"]}, use_t=True
    )
    expected = [peer.params["Price"], peer.bse["Price"], *peer.conf_int().loc["Price"]]
    np.testing.assert_allclose(model.slopes()[["estimate", "error", "low", "high"]].iloc[0], expected)
    forms = table.head(4).assign(Price=[-3, 11.111, 17.505, 45])
    theirs = peer.get_prediction(forms)
    np.testing.assert_allclose(model.predict(forms)["Liking"], theirs.predicted_mean)
    margins = model.predict_interval(forms)[:, 0, 1] - theirs.predicted_mean
    np.testing.assert_allclose(margins, stats.t.ppf(0.975, 39) * theirs.se_mean)


@pytest.mark.parametrize(("prices", "continuous"), [("drawn", ["Price"]), ("own", ["Price"]), ("few", [])])
@pytest.mark.parametrize("named", [False, True])
def test_only_a_number_with_many_values_is_continuous_by_default(prices, continuous, named):
    table = mugs(prices)
    if named:
        table.insert(1, "Product", np.tile(list("ABCDEFGHIJKL"), 40))
    model = uploaded(table)
    assert model.survey_.design.elements == ["Body", "Lid", "Size", "Price"]
    assert (model.survey_.words, list(model.survey_.design.numbers)) == (["Liking"], continuous)
    assert model.part_worths_["estimate"].notna().all()


def test_codes_and_ratings_are_not_taken_for_quantities(jars):
    random = np.random.default_rng(0)
    model = uploaded(jars.assign(Price=random.integers(1, 8, 160), Overall=random.integers(0, 101, 160)))
    assert model.survey_.words == ["Plain–Rich", "Hard–Soft", "Price", "Overall"]
    coded = KanseiModel().fit(jars.assign(Colour=random.integers(1, 16, 160)), elements=["Shape", "Colour"])
    assert len(coded.schema_["Colour"].levels) == 15


def test_the_option_overrules_the_default_either_way():
    assert list(uploaded(mugs("few"), continuous="price").survey_.design.numbers) == ["Price"]
    assert len(uploaded(mugs("own"), continuous=[]).schema_["Price"].levels) == 12


def test_a_product_table_may_hold_the_number():
    table = mugs("own").assign(Mug=np.tile(list("ABCDEFGHIJKL"), 40))
    products = table.head(12)[["Mug", "Body", "Lid", "Size", "Price"]]
    model = KanseiModel().fit(table[["Respondent", "Mug", "Liking"]], products=products, continuous=["Price"])
    same_numbers(model, uploaded(mugs("own")))


def test_what_is_no_number_is_refused_with_its_place(model):
    table = mugs().astype({"Price": "str"})
    table.loc[6, "Price"] = "1o.5"
    with pytest.raises(InputError, match=r"Column 'Price', row 7: expected a number, found '1o.5'"):
        KanseiModel().fit(table, elements=["Body", "Price"], words=["Liking"])
    with pytest.raises(InputError, match="no column 'Cost'"):
        KanseiModel().fit(mugs(), continuous=["Cost"])
    with pytest.raises(InputError, match="Column 'Price', row 1: expected a number"):
        model.predict(mugs().head(1).assign(Price=np.nan))
    with pytest.raises(InputError, match="Lock it at a number, not at 'cheap'"):
        model.recommend({"Liking": "high"}, locked={"Price": "cheap"})


def test_every_answer_says_when_a_number_lies_beyond_the_survey(model):
    forms = mugs().head(3).assign(Price=[20.123, 45, np.nan])
    batch = STUDY.answer(model, forms)
    np.testing.assert_allclose(batch["prediction"], [*model.predict(forms[:2])["Liking"], np.nan])
    picked = KanseiBrief(forms.iloc[1, 1:5].to_dict(), picking=True)
    for text in (
        batch["notices"][1],
        model.predict(forms[:2]).attrs["notices"][0],
        answer_to(model, picked).notices[0].text,
        model.recommend({"Liking": "high"}, locked={"Price": 45}).attrs["notices"][0],
    ):
        assert text.startswith("Price = 45 lies beyond the surveyed 10")
    assert batch["notices"][0] == ""


@pytest.mark.parametrize("wish", [3.3, 6.1, 12])
@pytest.mark.parametrize("locked", [{}, {"Price": 17.25}, {"Lid": "Open"}])
def test_best_forms_equal_enumeration_and_differ_in_more_than_their_numbers(wish, locked):
    table = mugs().assign(Weight=np.random.default_rng(1).integers(200, 400, 480))
    model = KanseiModel().fit(table, continuous=["Price", "Weight"])
    options = {each.name: each.levels or each.stops for each in model.schema_.columns}
    options |= {name: [value] for name, value in locked.items()}
    forms = pd.DataFrame(itertools.product(*options.values()), columns=list(options))
    forms = forms[forms["Body"] != "Clay"]
    gaps = (
        (model.predict(forms)["Liking"] - wish)
        .abs()
        .groupby([forms[name] for name in ("Body", "Lid", "Size")])
    )
    best = model.recommend({"Liking": wish}, k=4, locked=locked, forbidden=[("Body", "Clay")])
    np.testing.assert_allclose(best["distance"], gaps.min().nsmallest(4), atol=1e-6)
    np.testing.assert_allclose(model.predict(best)["Liking"], best["Liking"])


def test_a_number_that_follows_a_level_is_offered_only_as_surveyed():
    table = mugs()
    table["Price"] = table["Lid"].map({"Lid": 25, "Open": 10})
    best = KanseiModel().fit(table, continuous=["Price"]).recommend({"Liking": "high"}, k=20)
    assert set(zip(best["Lid"], best["Price"], strict=True)) == {("Lid", 25), ("Open", 10)}


def test_importance_and_segments_follow_the_slope(model):
    shares = model.importance().set_index("element")["pooled_share"]
    assert shares["Price"] == pytest.approx(100 * 2.4 / (2.4 + 1.4 + 0.9), abs=4)
    segments = uploaded(mugs(slopes=(-0.25, 0.1))).segments()
    assert sorted(each.slopes()["estimate"][0] for each in segments) == pytest.approx([-0.25, 0.1], abs=0.03)


def test_held_out_products_equal_refits():
    table = mugs("own")
    held = STUDY.validate(uploaded(table)).tables["products"]
    rest = KanseiModel().fit(table[table["Price"] != 12], continuous=["Price"])
    assert held["predicted"][0] == pytest.approx(rest.predict(table.head(1))["Liking"][0])


def test_the_swarm_finds_the_same_slope(model):
    swarm = KanseiModel.as_published().fit(mugs())
    assert swarm.slopes()["estimate"][0] == pytest.approx(model.slopes()["estimate"][0], rel=1e-3)


@pytest.mark.parametrize("later", [[12.5, 40], [35]])
def test_an_update_takes_new_values(later):
    old, new = mugs("few"), mugs("few", people=10, seed=1)
    new["Price"] = np.resize(later, len(new))
    kept = STUDY.task_of(KanseiModel().fit(old, continuous=["Price"]))
    updated = STUDY.fit(Task(STUDY.appended(kept, new.astype("str")), kept.roles, kept.options))
    both = pd.concat([old, new.assign(Respondent=new["Respondent"] + 40)])
    same_numbers(updated, KanseiModel().fit(both, continuous=["Price"]))
    assert updated.schema_["Price"].high == max(later)


def test_a_saved_model_predicts_alike(model, tmp_path):
    save_model(model, tmp_path / "mugs.dwm")
    forms = mugs(seed=3).head(5)
    pd.testing.assert_frame_equal(load_model(tmp_path / "mugs.dwm").predict(forms), model.predict(forms))


@pytest.mark.parametrize("elements", [["Price"], ["Body", "Price"]])
def test_every_section_can_be_drawn(elements):
    model = KanseiModel().fit(mugs(), elements=elements, words=["Liking"], respondent="Respondent")
    brief, dropped = KanseiBrief.of(model).put("locked", {"Price": "17.5"}).applicable(model)
    answer = answer_to(model, brief)
    assert (answer.levels["Price"], dropped) == ("17.5", [])
    assert sections.level_table(model, answer).iloc[-1].tolist() == ["Price", "17.5", "+0.3"]
    assert "1 more adds -0.1" in sections.part_worth_section(model, "Liking").text
    for tab in ("data", "model"):
        assert all(each.title for each in STUDY.sections(model, tab, Checks(STUDY.validate(model))))


def test_willingness_to_pay_has_fiellers_interval():
    table = mugs()
    worth = KanseiModel(lack_of_fit=False).fit(table).willingness_to_pay().set_index("level").loc["Lid"]
    peer = smf.ols("Liking ~ Body + Lid + Size + Price", table).fit(
        cov_type="cluster", cov_kwds={"groups": table["Respondent"]}
    )
    names = ["Lid[T.Open]", "Price"]
    doubt = stats.t.ppf(0.975, 39) ** 2 * peer.cov_params().loc[names, names].to_numpy()
    form = np.outer(peer.params[names], peer.params[names]) - doubt
    assert worth["estimate"] == pytest.approx(peer.params[names[0]] / peer.params["Price"], rel=1e-4)
    limits = np.sort(np.roots([form[1, 1], -2 * form[0, 1], form[0, 0]]))
    assert [worth["low"], worth["high"]] == pytest.approx(limits, rel=0.01)
    assert worth["low"] < 7.5 < worth["high"]


def test_willingness_to_pay_knows_which_end_is_wanted(model):
    table = mugs()
    reverse = uploaded(table.assign(**{"Like–Dislike": 11 - table.pop("Liking")}))
    np.testing.assert_allclose(
        reverse.willingness_to_pay()["estimate"], model.willingness_to_pay()["estimate"], atol=1e-3
    )
    assert willingness_sections(model)[0].table.index[2] == "Lid: Lid over Open"


@pytest.mark.parametrize(
    ("table", "continuous", "reason"),
    [
        (mugs(slopes=[0]), "", "did not clearly mind it"),
        (mugs(slopes=[0.1]), "", "preferred higher values"),
        (mugs("few"), "", "'Price' has levels"),
        (mugs().rename(columns={"Liking": "Plain–Elegant"}), "", "needs a word such as Liking"),
        (mugs().assign(Price=np.tile([25, 25, 10, 10], 120)), "Price", "confound the price"),
    ],
)
def test_a_survey_that_cannot_give_a_willingness_to_pay_says_why(table, continuous, reason):
    (section,) = willingness_sections(uploaded(table, continuous=continuous))
    assert section.table is None
    assert reason in section.text


def test_a_word_on_which_all_agree_does_not_blow_up_the_others_intervals():
    table = mugs("own")
    table["Plain–Bold"] = 2 + table["Price"] % 4 + (table.index == 0)
    worths = uploaded(table).part_worths_.query("word == 'Liking'")
    assert (worths["high"] - worths["low"]).max() < 4


def test_intervals_allow_for_products_that_depart_when_prices_are_drawn():
    covered = []
    for seed in range(40):
        table = mugs(seed=seed)
        table["Liking"] += np.tile(np.random.default_rng(seed).normal(0, 0.4, 12), 40)
        model = KanseiModel().fit(
            table, elements=table.columns[1:5], words=["Liking"], respondent="Respondent"
        )
        worths = model.part_worths_.set_index("level").loc[[*BODIES, "Lid", "Big"]]
        truth = [*BODIES.values(), 0.45, 0]
        covered += list((worths["low"] < truth) & (truth < worths["high"]))
    assert np.mean(covered) > 0.9
    assert len(STUDY.validate(model).tables["products"]) == 12
