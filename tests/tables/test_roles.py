import numpy as np
import pandas as pd
import pytest

from core.tables import Schema, giveaways, suggest_group, suggest_inputs, suggest_target


def inputs_of(table):
    return suggest_inputs(table, Schema.infer(table), {"responses": [table.columns[-1]]})


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("shuffled", [False, True])
def test_a_sweep_is_an_input_and_a_counter_is_not(seed, shuffled):
    random = np.random.default_rng(seed)
    step = random.permutation(28) + 1 if shuffled else np.arange(1, 29)
    load, noise = random.uniform(0, 9, 28), random.normal(0, 0.2, 28)
    assert inputs_of(pd.DataFrame({"Teeth": step, "Hum": np.sin(step)})) == ["Teeth"]
    swept = pd.DataFrame({"Teeth": step, "Load": load, "Hum": load + np.sqrt(step) + noise})
    assert inputs_of(swept) == ["Teeth", "Load"]
    assert inputs_of(pd.DataFrame({"Probe": step, "Load": load, "Hum": load + noise})) == ["Load"]


@pytest.mark.parametrize("name", ["StdOrder", "RunOrder", "Std", "Run", "run_order", "Trial"])
def test_run_orders_are_identifiers_in_any_order(name):
    table = pd.DataFrame({name: [4, 7, 2, 6, 8, 1, 3, 5], "Heat": [1, 2] * 4})
    assert Schema.infer(table)[name].kind == "id"


def test_the_target_is_known_by_what_it_holds():
    random = np.random.default_rng(0)
    numbers = pd.DataFrame(random.normal(size=(40, 4)), columns=["X", "Y", "Pin offset Y (mm)", "Sag"])
    assert suggest_target(Schema.infer(numbers), classes=False) == ["Sag"]
    gauge = numbers.assign(Oven=random.choice([180.1, 180.2, 180.3], 40))
    for first in (["Pass", "Fail"], ["Gold", "Tin"]):
        table = pd.concat([pd.Series(first * 20, name="Call"), gauge], axis=1)
        assert suggest_target(Schema.infer(table), classes=True) == ["Call"]


@pytest.mark.parametrize("nothing", ["None", None])
@pytest.mark.parametrize("classes", [2, 3])
def test_a_reason_that_only_failures_have_is_a_leak(nothing, classes):
    random = np.random.default_rng(0)
    y = np.where(np.arange(400) < 14, random.integers(1, classes, 400), 0)
    reasons = np.where(y > 0, random.choice(["Burr", "Void", "Warp"], 400), nothing)
    table = pd.DataFrame({"Why": reasons, "Shift": random.choice(["None", "Day", "Night"], 400)})
    schema = Schema.infer(table)
    (notice,) = giveaways(schema.encode(table).values, schema, y)
    assert notice.text.startswith("'Why' alone")


@pytest.mark.parametrize(
    ("name", "values", "is_group"),
    [
        ("Batch", np.repeat(np.arange(701, 716), 4), True),
        ("Lot no", np.tile(list("ABCDE"), 12), True),
        ("Melt", np.repeat([f"M-{number:03}" for number in range(15)], 4), True),
        ("Batch size", np.repeat([10, 20, 50], 20), False),
        ("Heat", np.tile([160, 180, 200], 20), False),
        ("Heat", np.repeat([100, 150, 200], 20), False),
        ("Cement", np.repeat(np.arange(200, 350, 10), 4), False),
    ],
)
def test_batches_are_suggested_as_the_group(name, values, is_group):
    table = pd.DataFrame({name: values, "Gap": np.linspace(0, 1, 60)})
    assert suggest_group(table, Schema.infer(table)) == ([name] if is_group else [])
