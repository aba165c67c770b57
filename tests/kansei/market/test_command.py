import io

import pandas as pd
import pytest

from core import load_model
from core.cli import main
from core.kansei.market import best_forms
from tests.kansei.market.surveys import choice_table


def test_best_prints_the_line_for_the_rivals_and_costs_of_the_fit(tmp_path, capsys, rivals, costs):
    for name, table in (("choices", choice_table(people=15)), ("rivals", rivals), ("costs", costs)):
        table.to_csv(tmp_path / f"{name}.csv", index=False)
    model, extras = (
        str(tmp_path / "m.dwm"),
        [f"--{name}={tmp_path / name}.csv" for name in ("rivals", "costs")],
    )
    assert main(["fit", "kansei", str(tmp_path / "choices.csv"), *extras, "--out", model]) == 0
    for flags, asked in (([], {}), (["--price", "33", "--forms", "2"], {"price": 33, "forms": 2})):
        capsys.readouterr()
        assert main(["best", model, *flags]) == 0
        printed = capsys.readouterr()
        expected = best_forms(load_model(model), rivals, costs=costs, **asked)
        assert pd.read_csv(io.StringIO(printed.out))["profit"].to_numpy() == pytest.approx(expected["profit"])
        assert "against 2 rivals" in printed.err and "not a sales forecast" in printed.err
    assert main(["best", model, "--goal", "lowest cost"]) != 0
