import io
from decimal import Decimal
from itertools import product

import numpy as np
import pandas as pd
import pytest

from core import Configurator, load_model, read_table
from core.cli import main
from core.configurator import STUDY, offer, recommend
from core.errors import InputError
from core.rules import Rule, Rules
from tests.helpers import fitted, model_bytes, opened

LEVELS = {"Site": ["city", "coast", "hills"], "Use": ["home", "shop"], "Noise": ["calm", "loud"]}
PARTS = {
    "A": {"Fan": {"F1"}, "Filter": {"G1", "G2"}},
    "B": {"Fan": {"F2"}, "Filter": {"G1"}},
    "C": {"Fan": {"F2"}},
    "D": {"Fan": {"F3"}, "Filter": {"G2"}},
}
CATALOGUE = pd.DataFrame(
    [
        (name, module, code, 3 if module == "Filter" else 1)
        for name, own in PARTS.items()
        for module, codes in own.items()
        for code in sorted(codes)
    ],
    columns=["Package", "Module", "Code", "Qty"],
)
OPTIONS = LEVELS | {"Package": list(PARTS), "Fan": ["F1", "F2", "F3"], "Filter": ["G1", "G2"]}
PRICES = (
    "Node,Option,Price\nBase price,,10\nFan,F1,100\nFan,F2,50\nFan,F3,200\nFilter,G1,0.10\nFilter,G2,0.20\n"
)


def table(text):
    return pd.read_csv(io.StringIO(text), dtype=str)


@pytest.fixture(scope="module")
def orders():
    random = np.random.default_rng(0)
    rows = pd.DataFrame({name: random.choice(levels, 80) for name, levels in LEVELS.items()})
    number = 2 * (rows["Site"] == "city") + (rows["Use"] == "shop") + (random.random(80) < 0.2)
    return rows.assign(Package=np.array(list(PARTS))[number % 4])


@pytest.fixture(scope="module")
def model(orders):
    return Configurator(particles=2, iterations=1).fit(
        orders[list(LEVELS)], orders["Package"], catalogue=CATALOGUE
    )


def keeps(rules, scheme, customer):
    held = (
        {"Package": {scheme}, "Filter": set()}
        | PARTS[scheme]
        | {name: {own} for name, own in customer.items()}
    )
    return all(
        rule.kind != "withdrawn" and bool(held[rule.other] & set(rule.others)) == (rule.kind == "requires")
        for rule in rules
        if rule.option in held[rule.node]
    )


def random_rule(random):
    node, other = map(str, random.choice(list(OPTIONS), 2, replace=False))
    option, kind = str(random.choice(OPTIONS[node])), str(random.choice(["requires", "excludes"]))
    if random.random() < 0.1:
        return Rule(node, option, "withdrawn")
    return Rule(
        node, option, kind, other, tuple(map(str, random.choice(OPTIONS[other], random.integers(1, 3))))
    )


@pytest.mark.parametrize("seed", range(25))
def test_rankings_valid_options_and_fewest_changes_equal_enumeration(model, seed):
    random = np.random.default_rng(seed)
    rules = Rules.of(random_rule(random) for _ in range(random.integers(1, 8)))
    customers = [dict(zip(LEVELS, levels, strict=True)) for levels in product(*LEVELS.values())]
    sound = [(scheme, own) for scheme in PARTS for own in customers if keeps(rules, scheme, own)]
    priced = model.with_prices(table(PRICES))
    if not sound:
        with pytest.raises(InputError, match="leave no"):
            priced.with_terms(rules, priced.prices_)
        return
    ruled = priced.with_terms(rules, priced.prices_)
    costs = dict(zip(PARTS, map(Decimal, ("110.9", "60.3", "60", "210.6")), strict=True))
    rows = pd.DataFrame({name: random.choice([*levels, None], 8) for name, levels in LEVELS.items()})
    budgets = random.choice(["", "59.99", "60.3", "110.9", "500"], 8)
    batch, free = STUDY.answer(ruled, rows.assign(Budget=budgets)), model.predict_proba(rows).round(12)

    def valid_for(stated):
        return {scheme for scheme, own in sound if stated.items() <= own.items()}

    for at, row in enumerate(model.schema_.encode(rows).values):
        stated, budget = rows.iloc[at].dropna().to_dict(), Decimal(budgets[at]) if budgets[at] else None
        valid = sorted(sorted(valid_for(stated)), key=lambda scheme: -free[at, list(PARTS).index(scheme)])
        within = [scheme for scheme in valid if budget is None or costs[scheme] <= budget]
        found, in_force = recommend(ruled, row, budget), ruled.terms.rules
        assert (found.schemes[: found.affordable], set(found.schemes[: found.valid])) == (within, set(valid))
        if valid:
            best = within[0] if within else min(valid, key=costs.get)
            assert found.schemes[0] == batch["prediction"][at] == best
            assert offer(ruled, row, found).price == costs[best] == Decimal(str(batch["price"][at]))
            assert found.shortfall == (None if within else costs[best] - budget)
            dead_ends = {
                (name, level)
                for name in LEVELS
                for level in LEVELS[name]
                if not valid_for(stated | {name: level})
            }
            assert set(in_force.blocked_levels(in_force.stated(row))) == dead_ends
        else:
            assert pd.isna(batch["prediction"][at])
        for scheme in sorted(PARTS.keys() - valid)[:1]:
            culprits = in_force.against(in_force.stated(row), scheme)
            assert not any(keeps(culprits, scheme, own) for own in customers if stated.items() <= own.items())
            gaps = [len(stated.items() - own.items()) for name, own in sound if name == scheme]
            changes = in_force.fewest_changes(in_force.stated(row), ("Package", scheme))
            assert (None if changes is None else len(changes)) == min(gaps, default=None)
            assert changes is None or scheme in valid_for(stated | changes)


def test_a_missing_price_is_never_zero(model):
    priced = model.with_prices(table(PRICES.replace("Filter,G2,0.20\n", "")))
    assert priced.terms.prices == [None, Decimal("60.3"), 60, None]
    assert "No price for 'Filter: G2'" in priced.notices_[-1].text
    found = recommend(priced, np.full(3, np.nan), Decimal(1000))
    assert set(found.schemes[: found.affordable]) == {"B", "C"}


def test_a_schemes_price_covers_its_parts_and_a_modules_holds_for_each(model):
    priced = model.with_prices(table("Module,Price\nA,99\nFan,20\nG1,1\nG2,2\n"))
    assert priced.terms.prices == [99, 23, 20, 26]


def test_quantities_can_make_a_total_negative(model):
    with pytest.raises(InputError, match=r"Filter: G1.*negative"):
        model.with_prices(table(PRICES.replace("0.10", "-30")))


def test_the_alternatives_are_the_likeliest_on_each_side(model):
    priced = model.with_prices(table(PRICES))
    found = recommend(
        priced, model.schema_.encode(pd.DataFrame([["coast", "home", "calm"]], columns=[*LEVELS])).values[0]
    )
    named = {label: found.schemes[at] for label, at in found.alternatives.items()}
    assert (found.schemes[0], named) == ("A", {"Cheaper": "B", "Richer": "D"})
    assert load_model(io.BytesIO(model_bytes(priced))).terms.prices == priced.terms.prices


def test_totals_are_the_price_and_not_a_requirement(orders):
    sales = orders.assign(Price=orders["Package"].map({"A": 1200, "B": 1200, "C": 950, "D": 2400}))
    fit = opened(fitted("configurator", sales)).model
    assert fit.schema_.names == list(LEVELS)
    assert [(line.price, line.estimated) for line in fit.estimates_] == [
        (p, True) for p in (1200, 1200, 950, 2400)
    ]
    assert not fit.prices_


def test_the_command_line_takes_rules_prices_and_budgets(orders, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    orders.to_csv("orders.csv", index=False)
    CATALOGUE.to_csv("catalogue.csv", index=False)
    (tmp_path / "prices.csv").write_text(PRICES)
    (tmp_path / "rules.csv").write_text(
        "Node,Option,Rule,Other node,Other option\nSite,coast,excludes,Fan,F2\n"
    )
    (tmp_path / "new.csv").write_text("Site,Use,Noise,Budget\ncoast,shop,calm,100\nhills,shop,calm,\n")
    extras = [word for name in ("catalogue", "rules", "prices") for word in (f"--{name}", f"{name}.csv")]
    main(["fit", "configurator", "orders.csv", "--out", "m.dwm", *extras])
    main(["predict", "m.dwm", "new.csv", "--out", "scored.csv"])
    scored = read_table("scored.csv")
    assert scored[["prediction", "price"]].to_numpy().tolist() == [["A", 110.9], ["B", 60.3]]
    assert scored["shortfall"].iloc[0] == 10.9
    assert "B would fit best, but Site: coast excludes Fan: F2" in scored["notices"].iloc[0]
