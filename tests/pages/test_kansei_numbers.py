import io

import pandas as pd

from tests.kansei.test_continuous import mugs


def test_a_price_is_locked_or_picked_on_a_slider(visit, tmp_path):
    mugs().to_csv(tmp_path / "mugs.csv", index=False)
    page = visit("kansei").click("Upload").upload(tmp_path / "mugs.csv").click("Fit").enter("Price", 17.5)
    forms = pd.read_csv(io.BytesIO(page.run("Best forms").download("Numbers")))
    assert set(forms["Price"]) == {17.5}
    assert page.click("Pick a form").value("Price") == "17.5"
    assert "beyond the surveyed" not in page.text
    assert "Price = 45 lies beyond the surveyed" in page.enter("Price", 45).text
