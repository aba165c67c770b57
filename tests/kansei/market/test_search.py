from copy import copy
from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest

from core.errors import InputError
from core.kansei import ChoiceModel, KanseiModel
from core.kansei.market import best_forms, search, space
from core.rules import Rule, Rules
from tests.kansei.market.surveys import KETTLES, choice_table, fitted
from tests.kansei.mugs import mug_choices

RULES = Rules.of(
    [
        Rule("Body", "Glass", "excludes", "Colour", ("Red",)),
        Rule("Body", "Steel", "requires", "Lid", ("Screw",)),
    ]
)
FORMS = pd.DataFrame(product(*KETTLES.values()), columns=list(KETTLES))


def allowed(forms):
    return forms.query(
        "not (Body == 'Glass' and Colour == 'Red') and not (Body == 'Steel' and Lid == 'Flip')"
    )


def cost_of(forms):
    return 10 + forms["Body"].map({"Glass": 5, "Plastic": 0, "Steel": 8}) + 2 * (forms["Lid"] == "Flip")


def enumerated(model, rivals, products, count, margins=None):
    """The most that any line of different forms gains, by the logit's own formula in double precision."""

    def odds(values):
        return np.exp(model.coding_.matrix(values) @ model.tastes_.reshape(-1, model.coding_.width).T)

    own, weights = odds(model.schema_.encode(products).values), model.people_weights().ravel()
    others = odds(np.vstack([model.schema_.encode(rivals).values, np.full(4, np.nan)])).sum(axis=0)
    margins = np.ones(len(products)) if margins is None else np.asarray(margins)
    kinds = products.groupby(list(KETTLES)).ngroup().to_numpy()
    lines = (
        list(line) for line in combinations(range(len(own)), count) if len(set(kinds[list(line)])) == count
    )
    gains = (margins[line] @ own[line] / (others + own[line].sum(axis=0)) @ weights for line in lines)
    return max(gains) / len(model.tastes_)


@pytest.fixture
def ruled(kettles):
    model = copy(kettles)
    model.rules_ = RULES
    return model


@pytest.fixture
def rated(kettles):
    """The same kettles, of which plastic feels cheap and red feels loud."""
    rng, table = np.random.default_rng(0), pd.concat([FORMS] * 12, ignore_index=True)
    rich = (
        4
        + table["Body"].map({"Glass": 0.2, "Plastic": -1.5, "Steel": 1.3})
        - 0.6 * (table["Colour"] == "Red")
    )
    table["Cheap–Rich"] = (rich + rng.normal(0, 0.5, len(table))).round().clip(1, 7)
    return (
        KanseiModel()
        .fit(table, elements=list(KETTLES), words=["Cheap–Rich"], scale=(1, 7))
        .with_choices(kettles)
    )


@pytest.mark.parametrize("count", [1, 2, 3])
def test_most_share_at_a_price_equals_enumeration(ruled, rivals, count):
    found = best_forms(ruled, rivals, price=33, forms=count)
    assert found.attrs["proven"] and len(allowed(found)) == count and set(found["Price"]) == {33}
    assert found["share"].sum() == pytest.approx(
        enumerated(ruled, rivals, allowed(FORMS).assign(Price=33), count)
    )


@pytest.mark.parametrize("count", [1, 2])
def test_most_share_at_a_margin_equals_enumeration(ruled, rivals, costs, count):
    found, forms = best_forms(ruled, rivals, costs=costs, margin=9, forms=count), allowed(FORMS)
    surveyed = forms.assign(Price=cost_of(forms) + 9).query("Price >= 20")
    assert (found["Price"] == cost_of(found) + 9).all() and len(surveyed) < len(forms)
    assert found["share"].sum() == pytest.approx(enumerated(ruled, rivals, surveyed, count))


@pytest.mark.parametrize(("count", "locked"), [(1, {}), (2, {"Colour": "Black", "Lid": "Screw"})])
def test_most_profit_equals_enumeration(ruled, rivals, costs, count, locked):
    found = best_forms(ruled, rivals, costs=costs, forms=count, locked=locked, size=500)
    forms = allowed(FORMS).merge(pd.DataFrame({"Price": range(20, 51)}), how="cross")
    forms = forms[(forms[list(locked)] == pd.Series(locked)).all(axis=1)]
    assert found.attrs["proven"] and (found["cost"] == cost_of(found)).all()
    most = enumerated(ruled, rivals, forms, count, forms["Price"] - cost_of(forms))
    assert found["profit"].sum() == pytest.approx(500 * most, rel=1e-5)


@pytest.mark.parametrize(("count", "price"), [(1, None), (3, 33)])
def test_the_climbs_reach_what_enumeration_proves(ruled, rivals, costs, monkeypatch, count, price):
    proven = best_forms(ruled, rivals, costs=costs, forms=count, price=price)
    monkeypatch.setattr(space, "_MOST_LISTED", 0)
    monkeypatch.setattr(space, "_DRAWN", 2)
    monkeypatch.setattr(search, "_STARTS", 4)
    climbed = best_forms(ruled, rivals, costs=costs, forms=count, price=price)
    assert not climbed.attrs["proven"] and "not proven" in " ".join(climbed.attrs["notices"])
    pd.testing.assert_frame_equal(climbed, proven, rtol=1e-4)


def test_a_line_takes_share_from_itself(kettles, rivals):
    line = best_forms(kettles, rivals, price=30, forms=2)
    market = pd.concat([line, rivals, pd.DataFrame([{}])])[kettles.schema_.names]
    assert line[["share", "low", "high"]].to_numpy() == pytest.approx(kettles.shares(market).to_numpy()[:2])
    assert (line["share"] < line["share alone"]).all()


def test_a_line_is_shorter_where_the_locks_leave_too_few_forms(kettles, rivals):
    line = best_forms(kettles, rivals, forms=3, locked={"Body": "Glass", "Colour": "Red"})
    assert sorted(line["Lid"]) == ["Flip", "Screw"] and "only 2 forms" in " ".join(line.attrs["notices"])


@pytest.mark.parametrize("wish", ["high", "low"])
def test_keeping_a_feeling_equals_enumeration_and_tells_its_cost(rated, kettles, rivals, wish):
    found = best_forms(rated, rivals, price=33, wishes={"Cheap–Rich": wish}, near=0.3)
    felt = rated.predict(FORMS)["Cheap–Rich"] * (1 if wish == "high" else -1)
    kept = enumerated(kettles, rivals, FORMS[felt >= felt.max() - 0.3].assign(Price=33), 1)
    lost = enumerated(kettles, rivals, FORMS.assign(Price=33), 1) - kept
    assert found["share"][0] == pytest.approx(kept, rel=1e-5)
    told = f"costs {100 * lost:.1f} points of share" if lost else "costs nothing"
    assert told in " ".join(found.attrs["notices"])


def test_the_lead_is_over_another_form_and_not_another_price(kettles, rivals, costs):
    found = best_forms(kettles, rivals, costs=costs)
    (lead,) = (text for text in found.attrs["notices"] if text.startswith("The next best"))
    assert any(f"{element}:" in lead for element in KETTLES) and "% sure" in lead


def test_confounded_elements_stay_in_the_surveyed_combinations(rivals):
    table = choice_table(people=15)
    table["Handle"] = table["Lid"].map({"Flip": "Top", "Screw": "Side"})
    line = best_forms(fitted(table), rivals.assign(Handle=["Top", "Side"]), price=30, forms=3)
    assert set(zip(line["Lid"], line["Handle"], strict=True)) <= {("Flip", "Top"), ("Screw", "Side")}


def test_levels_that_the_survey_kept_apart_are_named(rivals):
    table = choice_table(people=15)
    table.loc[(table["Body"] == "Glass") & (table["Colour"] == "Red"), "Colour"] = "White"
    model = fitted(table)
    for colour, warned in (("Red", True), ("Black", False)):
        found = best_forms(model, rivals, locked={"Body": "Glass", "Colour": colour})
        assert any("shown Body: Glass with Colour" in text for text in found.attrs["notices"]) == warned


def test_without_a_price_the_goal_is_share(rivals):
    model = fitted(choice_table(people=15).drop(columns="Price"))
    found = best_forms(model, rivals)
    assert "profit" not in found and found["share"][0] > 0
    with pytest.raises(InputError, match="No element is known to be the price"):
        best_forms(model, rivals, price=30)


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"locked": {"Body": "Steel", "Lid": "Flip"}}, "No form meets"),
        ({"locked": {"Body": "Wood"}}, "Body is locked at Wood"),
        ({"locked": {"Spout": "Long"}}, "no element 'Spout'"),
        ({"forms": 4}, "1 to 3 forms"),
        ({"margin": 5}, "A margin needs costs"),
        ({"price": "cheap"}, "price must be"),
        ({"price": 30, "margin": 5}, "not both"),
        ({"wishes": {"Rich": "high"}}, "only choices"),
        ({"price_element": "Body"}, "cannot be the price"),
        (
            {"costs": pd.DataFrame({"Element": ["Lid"], "Level": ["Flip"], "Cost": [2]})},
            "a cost for 'Lid: Screw'",
        ),
    ],
)
def test_a_question_without_an_answer_says_why(ruled, rivals, asked, message):
    with pytest.raises(InputError, match=message):
        best_forms(ruled, rivals, **asked)


def test_levels_that_the_survey_kept_apart_stay_apart_unless_both_are_locked():
    table = mug_choices(40)
    table["Grip"] = np.random.default_rng(5).choice(list("ABCDEF"), len(table))
    table.loc[table["Body"] == "Clay", "Lid"] = "Open"
    model, rival = ChoiceModel().fit(table), [{"Body": "Glass", "Lid": "Lid", "Grip": "A", "Price": 1500}]
    best = best_forms(model, rival, price=1500)
    assert (best.at[0, "Body"], best.at[0, "Lid"]) != ("Clay", "Lid")
    assert any("'Body: Clay + Lid: Lid' apart" in text for text in best.attrs["notices"])
    locked = best_forms(model, rival, price=1500, locked={"Body": "Clay", "Lid": "Lid"})
    assert locked.at[0, "share"] > best.at[0, "share"]
    assert any("Nobody was shown" in text for text in locked.attrs["notices"])
