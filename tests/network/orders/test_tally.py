import shutil
from pathlib import Path

from core.network.orders import tally


def test_a_released_tally_still_opens(home):
    home.mkdir()
    shutil.copy(Path(__file__).parents[2] / "released" / "format-1" / "conflicts.sqlite", home)
    assert tally.recorded("form") == [("Incline angle", "Safety protection", "Board")]
