from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from core.errors import InputError
from core.kansei import market
from core.kansei.market import Market, contest
from core.rules import Rules
from tests.kansei.market.surveys import KETTLES, choice_table, fitted

OURS = {"Body": "Glass", "Lid": "Flip", "Colour": "Red", "Price": 32.0}


@pytest.fixture
def stated(kettles, rivals, costs):
    return market.read_market(kettles, {"rivals": rivals, "costs": costs})


def curve_of(model, stated, product=OURS):
    contest, values = (
        market.standing(model, stated, product).rivals.contest(model),
        model.schema_.encode(pd.DataFrame([product])),
    )
    return market.price_curve(contest, stated.pricing(model), stated.size, values.values[0])


def shares_by_the_model(model, rivals, product):
    return model.shares(
        pd.concat([pd.DataFrame([product]), rivals, pd.DataFrame([{}])])[model.schema_.names]
    ).to_numpy()


def test_the_market_has_the_models_shares_with_none_of_these(kettles, rivals, stated):
    told = market.standing(kettles, stated, OURS | {"Unasked": "x"})
    assert told.names == ["Our product", "Acme", "Brew", "None of these"]
    assert np.array(told.shares) == pytest.approx(shares_by_the_model(kettles, rivals, OURS))
    assert told.clause.startswith(f"wins {told.share:.0%} against 2 rivals (") and not told.notices


@pytest.mark.parametrize("cells", [250_000, 100])
def test_the_price_curve_is_the_market_at_each_price(kettles, rivals, stated, monkeypatch, cells):
    monkeypatch.setattr(contest, "CACHED_CELLS", cells)
    curve = curve_of(kettles, replace(stated, size=5000))
    assert (curve.prices[0], curve.prices[-1], curve.cost) == (20, 50, 17)
    for at in (0, 7, -1):
        shares = shares_by_the_model(kettles, rivals, OURS | {"Price": curve.prices[at]})[0]
        assert curve.shares[:, at] == pytest.approx(shares, rel=1e-4)
        assert curve.profits[:, at] == pytest.approx(shares * (curve.prices[at] - 17) * 5000, rel=1e-4)
    assert 0 < curve.best < len(curve.prices) - 1 and not curve.notices


def test_a_batch_gives_each_row_the_share_that_it_has_alone(kettles, rivals, stated):
    rows = pd.DataFrame([OURS, OURS | {"Body": None}, OURS | {"Lid": "Screw"}, OURS])
    found = market.shares_alone(kettles, stated, kettles.schema_.encode(rows).values)
    assert np.isnan(found[:, 1]).all()
    for at in (0, 2, 3):
        assert found[:, at] == pytest.approx(shares_by_the_model(kettles, rivals, rows.iloc[at])[0], rel=1e-4)


@pytest.mark.parametrize(
    ("base", "notice"),
    [(0, "lowest that was surveyed"), (41, "highest that was surveyed"), (60, "no profit")],
)
def test_a_best_price_at_the_edge_is_said_to_be_so(kettles, stated, base, notice):
    listed = market.read_market(
        kettles, {"costs": pd.DataFrame({"Element": [""], "Level": ["Base cost"], "Cost": [base]})}
    )
    curve = curve_of(kettles, replace(stated, costs=listed.costs))
    assert notice in curve.notices[0].text and (curve.profits[1] <= curve.profits[2]).all()


def test_no_price_is_recommended_where_people_did_not_mind_it(rivals):
    model = fitted(choice_table(people=15, minding=-0.01))
    curve = curve_of(model, market.read_market(model, {"rivals": rivals}))
    assert curve.best is None and [notice.name for notice in curve.notices] == ["price_not_minded"]
    assert "Do not set a price" in " ".join(market.best_forms(model, rivals).attrs["notices"])


def test_a_price_with_levels_counts_as_its_amounts(rivals, costs):
    table = choice_table(people=15)
    table["Price"] = table["Price"].map("€{:.0f}".format, na_action="ignore")
    model = fitted(table, continuous=[])
    best = market.best_forms(
        model, rivals.assign(Price=["€30", "€40"]), costs=costs, price_element="Price"
    ).iloc[0]
    assert best["profit"] == pytest.approx(
        (float(best["Price"].strip("€")) - best["cost"]) * best["share"] * 1000
    )


def test_a_numbers_cost_runs_straight_between_those_listed():
    table = choice_table(people=15)
    model = fitted(
        table.assign(
            Watts=np.random.default_rng(0).choice([1000, 2000, 3000], len(table)) + 0 * table["Price"]
        )
    )
    listed = pd.DataFrame({"Element": "Watts", "Level": [1000, 3000], "Cost": [4, 10]})
    pricing = market.read_market(model, {"costs": listed}).pricing(model)
    assert pricing.costs(np.array([[0, 0, 0, 30, watts] for watts in (1000, 2500, 4000)])).tolist() == [
        4,
        8.5,
        13,
    ]


def test_numbers_beyond_the_survey_are_named(kettles, stated):
    far = replace(stated, rivals=stated.rivals | {"Posh": OURS | {"Price": 90.0}})
    ours, theirs = market.standing(kettles, far, OURS | {"Price": 5.0}).notices
    assert "Our product: Price = 5 lies beyond" in ours.text and "Posh: Price = 90" in theirs.text


def test_an_absurd_number_gets_no_share(kettles, stated):
    told = market.standing(kettles, stated, OURS | {"Price": 1e300})
    assert not told.shares and "never showed Price" in told.detail


def test_the_search_and_the_curve_agree_on_a_forms_profit(kettles, stated):
    question = market.Question.of(kettles, replace(stated, kept=tuple(KETTLES)), OURS, {}, Rules(), {})
    curve = curve_of(kettles, stated)
    assert market.best_line(kettles, question).profit == pytest.approx(curve.profits[:, curve.best], rel=1e-4)


def test_a_fresh_market_has_examples_from_the_survey(kettles):
    fresh, dropped = Market.of(kettles).applicable(kettles)
    surveyed = kettles.schema_.decode(kettles.choices_.products).to_dict("records")
    assert (
        len(fresh.rivals) == 3 and all(rival in surveyed for rival in fresh.rivals.values()) and not dropped
    )
    assert "against 3 example rivals" in market.standing(kettles, fresh, OURS).clause
    assert market.standing(kettles, Market({}).applicable(kettles)[0], OURS).rivals.text == (
        "against buying nothing"
    )


def test_a_survey_that_lacks_a_level_sets_it_aside_by_name(stated):
    other = fitted(choice_table(KETTLES | {"Body": ["Glass", "Plastic"]}, people=15, none=False))
    usable, dropped = replace(stated, price="Fee").applicable(other)
    assert dropped == ["Body = Steel of the rival 'Acme'", "the cost of 'Body: Steel'", "Fee as the price"]
    told = market.standing(other, usable, OURS)
    assert told.names == ["Our product", "Brew"] and "'Acme' is left out" in told.notices[0].text
    assert "never showed Body: Steel" in market.standing(other, usable, OURS | {"Body": "Steel"}).detail
    assert "Add a rival" in market.standing(other, Market({}), OURS).detail


def test_rivals_come_back_from_their_own_template(kettles, stated):
    assert (
        market.read_rivals(market.rivals_table(stated.rivals, kettles.schema_), kettles.schema_)
        == stated.rivals
    )


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (
            lambda table: table.replace("Glass", "Wood"),
            "Column 'Body', row 2 of the rivals: expected one of 'Glass'.*found 'Wood'",
        ),
        (
            lambda table: table.assign(Price=[30, None]),
            "Column 'Price', row 2 of the rivals: expected a number, found an empty",
        ),
        (lambda table: table.assign(Price=["n.a.?", "3"]), "Column 'Price', row 1"),
        (lambda table: table.assign(Rival="Acme"), "row 2 of the rivals: 'Acme' is there twice"),
        (lambda table: table.drop(columns="Lid"), "lacks 'Lid'"),
        (lambda table: table[:0], "needs 1 to 30 rows"),
    ],
)
def test_a_fault_in_a_table_of_rivals_is_placed(kettles, rivals, spoil, message):
    with pytest.raises(InputError, match=message):
        market.read_rivals(spoil(rivals), kettles.schema_)


def test_a_fault_in_a_table_of_costs_is_placed(kettles, costs):
    with pytest.raises(InputError, match="The cost list, row 4: 'Body' has no option 'Wood'"):
        market.read_market(kettles, {"costs": costs.replace("Steel", "Wood")})


def test_the_report_draws_the_curves_and_keeps_what_is_to_stay(kettles, stated):
    found = market.sections(
        kettles, replace(stated, kept=("Body", "Price")), OURS, wishes={}, rules=Rules(), locked={}
    )
    assert [section.figure is not None for section in found] == [False, True, True, False]
    assert found[-1].table.loc[["Body", "Price"], "Form 1"].tolist() == ["Glass", "32"]
