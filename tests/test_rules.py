from itertools import product

import numpy as np
import pandas as pd
import pytest

from core import InputError
from core.rules import (
    RULES_TABLE,
    Rule,
    Rules,
    Validity,
    Variables,
    breaches,
    implied_rules,
    read_rules,
    still_new,
)

TABLE = Variables({"Frame": ["Oak", "Steel"], "Top": ["Glass", "Cork", "Slate"], "Legs": [3, 4]})


def read(*rows):
    return read_rules(pd.DataFrame(rows, columns=RULES_TABLE.headings), TABLE)


def keeps(rule, chosen):
    if chosen[rule.node] != rule.option:
        return True
    return rule.kind != "withdrawn" and (chosen[rule.other] in rule.others) == (rule.kind == "requires")


def valid(rules, variables, allowed):
    options = [allowed.get(name, own) for name, own in variables.options.items()]
    products = (dict(zip(variables.options, each, strict=True)) for each in product(*options))
    return [chosen for chosen in products if all(keeps(rule, chosen) for rule in rules)]


@pytest.mark.parametrize("seed", range(40))
def test_valid_options_their_reasons_and_the_fewest_changes_equal_enumeration(seed, monkeypatch):
    if seed % 8 == 0:
        monkeypatch.setattr("core.rules._validity._MOST_STEPS", 2)
    random = np.random.default_rng(seed)
    variables = Variables({f"v{at}": "abc"[: random.integers(2, 4)] for at in range(5)})

    def some(name, count):
        return random.choice(variables.options[name], count).tolist()

    drawn = []
    for _ in range(random.integers(3, 14)):
        one, other = random.permutation(list(variables.options))[:2].tolist()
        kind = str(random.choice(["requires", "excludes", "withdrawn"], p=[0.5, 0.45, 0.05]))
        drawn.append(Rule(one, some(one, 1)[0], kind, other, tuple(some(other, 2))).spelled(variables))
    rules = Rules.of(drawn)
    if not (everything := valid(rules, variables, {})):
        with pytest.raises(InputError, match="contradict each other"):
            Validity(rules, variables)
        return
    validity = Validity(rules, variables)
    allowed = {name: some(name, 1 + seed % 2) for name in ("v0", "v2", "v3")}
    start = next(iter(valid(rules, variables, allowed)), None)
    outlook = validity.outlook(allowed, start)
    assert bool(validity.against(allowed)) == (start is None)
    for name, option in variables.choices:
        wanted, reasons = allowed | {name: [option]}, outlook.blocked.get((name, option), ())
        assert bool(reasons) == (not valid(rules, variables, wanted))
        if not reasons:
            assert (
                start is None or start | {name: option} | outlook.forced.get((name, option), {}) in everything
            )
            continue
        assert not valid(reasons, variables, wanted)
        assert all(valid(set(reasons) - {rule}, variables, wanted) for rule in reasons)
        counts = [sum(one[n] not in wanted[n] for n in wanted) for one in everything if one[name] == option]
        changes = validity.fewest_changes(allowed, (name, option))
        assert (changes and len(changes)) == min(counts, default=None)
        assert not changes or valid(rules, variables, wanted | {n: [new] for n, new in changes.items()})


def test_several_rows_allow_any_of_their_options_however_they_are_spelled():
    rules = read(
        ("frame", "OAK", "Requires", "Top", "cork"),
        ("Frame", "Oak", "requires", "top", "Glass"),
        ("Legs", 3.0, "withdrawn", None, None),
    )
    assert [rule.text for rule in rules] == ["Frame: Oak requires Top: Cork or Glass", "Legs: 3 is ruled out"]
    assert read_rules(rules.table(), TABLE) == rules


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (("Frame", "Pine", "requires", "Top", "Cork"), "'Frame' has no option 'Pine'"),
        (("Frame", "Oak", "likes", "Top", "Cork"), "'likes' is no kind of rule"),
        (("Frame", "Oak", "requires", "Top", None), "Say what"),
        (("Top", "Cork", "excludes", "Top", "Glass"), "belong to 'Top'"),
    ],
)
def test_a_faulty_rule_is_refused_by_its_row(row, message):
    with pytest.raises(InputError, match=f"row 2: .*{message}"):
        read(("Legs", 3, "withdrawn", None, None), row)


def test_an_option_that_rules_kill_is_named_with_them():
    rules = read(("Top", "Slate", "requires", "Legs", 4), ("Legs", 4, "withdrawn", None, None))
    (notice,) = Validity(rules, TABLE).notices()
    assert (
        notice.text
        == "No valid product has 'Top: Slate', because Top: Slate requires Legs: 4; Legs: 4 is ruled out."
    )


def test_orders_suggest_the_rule_that_they_keep_and_count_against_one_that_they_break():
    codes = np.random.default_rng(0).integers(0, [[2], [3], [2]], (3, 600))
    assert not implied_rules(TABLE, codes, TABLE.options)
    codes[2, codes[1] == 2] = 1
    (found,) = still_new(implied_rules(TABLE, codes, TABLE.options), Rules(), TABLE, 5)
    assert found.rule.text in ("Top: Slate requires Legs: 4", "Legs: 3 excludes Top: Slate")
    codes[0, :100] = -1
    counted = breaches(read(("Top", "Cork", "requires", "Frame", "Oak")), TABLE, codes)
    assert counted.orders == ((codes[1] == 1) & (codes[0] == 1)).sum()


@pytest.mark.parametrize("word", ["ruled out", "Is ruled out", "withdrawn"])
def test_one_level_is_ruled_out_in_a_designers_words(word):
    table = pd.DataFrame({"Element": ["Top"], "Level": ["Glass"], "Rule": [word]})
    assert list(read_rules(table, TABLE)) == [Rule("Top", "Glass", "withdrawn")]
