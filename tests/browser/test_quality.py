"""The quality page in Chromium."""

from playwright.sync_api import expect

from core.quality import NEW_RUNS
from tests.browser.driving import WINDOW, open_page, open_tab, settle, upload


def test_the_answer_fits_the_window_and_follows_a_slider(page, dashboard):
    open_page(page, f"{dashboard}/quality")
    expect(page.get_by_text("Needs review").first).to_be_visible()
    for part in (page.get_by_test_id("stPlotlyChart").nth(1), page.get_by_test_id("stDataFrame").first):
        box = part.bounding_box()
        assert box["y"] + box["height"] <= WINDOW["height"]
    page.get_by_role("slider").first.press("ArrowRight")
    expect(page.get_by_text("Readings changed").first).to_be_visible()
    settle(page)
    open_page(page, page.url)
    expect(page.get_by_text("Readings changed").first).to_be_visible()


def test_a_tick_in_the_queue_opens_that_run(page, dashboard):
    open_page(page, f"{dashboard}/quality?in.review.accuracy=99.9&in.review.run=R197")
    page.get_by_test_id("stDataFrame").last.click(position={"x": 16, "y": 52})
    expect(page.get_by_role("heading", name="R197")).to_have_count(0)
    settle(page)
    assert "R197" not in page.url


def test_new_runs_can_be_loaded_and_survive_a_reload(page, dashboard, tmp_path):
    (tmp_path / "today.csv").write_bytes(
        b"".join(NEW_RUNS.read_bytes().replace(b"\nR", b"\nLot ").splitlines(True)[:6])
    )
    open_page(page, f"{dashboard}/quality")
    page.get_by_role("button", name="Load").first.click()
    upload(page, tmp_path / "today.csv")
    expect(page.get_by_text("of 5 runs to review").first).to_be_visible()
    open_page(page, page.url)
    expect(page.get_by_role("heading", name="Lot ").first).to_be_visible()


def test_an_edit_to_the_evidence_changes_the_answer_and_outlives_its_tab(page, dashboard):
    open_page(page, f"{dashboard}/quality?in.tab.evidence=Zadeh's+paradox")
    open_tab(page, "Evidence calculator")
    expect(page.get_by_text("Dempster favours Tumour").first).to_be_visible()
    editor = page.get_by_test_id("stDataFrame").nth(1)
    editor.dblclick(position={"x": editor.bounding_box()["width"] - 30, "y": 50})
    page.locator("#portal input").fill("0.5")
    page.keyboard.press("Enter")
    settle(page)
    for tab in ("Method", "Evidence calculator"):
        open_tab(page, tab)
    expect(page.get_by_text("favour Concussion").first).to_be_visible()
