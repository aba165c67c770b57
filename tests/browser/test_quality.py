"""The quality page in Chromium."""

from playwright.sync_api import expect

from core.quality import NEW_RUNS
from tests.browser.driving import WINDOW, open_page, open_tab, settle, upload


def test_the_first_view_fits_the_window_and_the_counts_follow_a_drag(page, dashboard):
    open_page(page, f"{dashboard}/quality")
    chart = page.locator(".live .chart").last.bounding_box()
    assert chart["y"] + chart["height"] <= WINDOW["height"]
    track = page.get_by_role("slider", name="Accuracy needed").bounding_box()
    page.mouse.move(track["x"] + track["width"] / 2, middle := track["y"] + track["height"] / 2)
    page.mouse.down()
    page.mouse.move(track["x"] + track["width"], middle, steps=5)
    expect(page.get_by_text("all runs reviewed").first).to_be_visible()
    page.mouse.up()


def test_new_runs_survive_a_reload_and_open_beside_the_queue(page, dashboard, tmp_path):
    (tmp_path / "today.csv").write_bytes(
        b"".join(NEW_RUNS.read_bytes().replace(b"\nR", b"\nLot ").splitlines(True)[:6])
    )
    open_page(page, f"{dashboard}/quality?set.accuracy=0.999&tab=Review+queue")
    page.get_by_role("button", name="Load new runs").first.click()
    upload(page, tmp_path / "today.csv")
    open_page(page, page.url)
    expect(page.get_by_text("5 of 5 runs to review")).to_be_visible()
    last = page.locator(".live td button").last
    last.click()
    expect(page.get_by_role("heading", name=last.inner_text(), level=3)).to_be_in_viewport()
    expect(page.locator(".live .chart").first).to_be_in_viewport()


def test_typed_masses_outlive_another_table_and_another_tab(page, dashboard):
    def choose(title):
        page.get_by_role("button", name=title).click()
        settle(page)

    open_page(page, f"{dashboard}/quality?tab=Evidence+calculator")
    choose("Zadeh's paradox")
    expect(page.get_by_text("Dempster favours Tumour").first).to_be_visible()
    editor = page.get_by_test_id("stDataFrame").first
    editor.dblclick(position={"x": editor.bounding_box()["width"] - 30, "y": 50})
    page.locator("#portal input").fill("0.5")
    page.keyboard.press("Enter")
    expect(page.get_by_text("favour Concussion").first).to_be_visible()
    choose("Your own table")
    for tab in ("Method", "Evidence calculator"):
        open_tab(page, tab)
    choose("Zadeh's paradox")
    expect(page.get_by_text("favour Concussion").first).to_be_visible()
