import pandas as pd
from playwright.sync_api import expect

from tests.browser.driving import WINDOW, open_page, open_tab, settle


def test_the_verdict_and_the_curves_follow_a_drag_and_the_link_keeps_it(page, dashboard):
    open_page(page, f"{dashboard}/press")
    verdict = page.get_by_role("heading", level=3).first
    expect(verdict).to_have_text("This design meets the limit")
    chart = page.locator(".live .chart").first.bounding_box()
    assert chart["y"] + chart["height"] < WINDOW["height"]
    slider = page.get_by_role("slider", name="Stiffness ratio").bounding_box()
    curves = page.locator(".live .chart .js-line").last
    before = curves.get_attribute("d")
    page.mouse.move(slider["x"] + slider["width"] / 2, slider["y"] + 8)
    page.mouse.down()
    page.mouse.move(slider["x"], slider["y"] + 8, steps=4)
    expect(verdict).to_have_text("This design fails the limit")
    expect(curves).not_to_have_attribute("d", before)
    page.mouse.up()
    settle(page)
    open_page(page, page.url)
    expect(verdict).to_have_text("This design fails the limit")


def test_a_click_on_a_curve_moves_its_slider(page, dashboard):
    open_page(page, f"{dashboard}/press")
    curve = page.locator(".live .chart .js-line").last.bounding_box()
    dot = page.locator(".live .chart .point").first.bounding_box()
    page.mouse.click(curve["x"] + 4, dot["y"] + 30, delay=200)
    expect(page.get_by_role("heading", level=3).first).to_have_text(
        "This design fails the limit", timeout=20_000
    )


def test_a_typed_candidate_counts_and_outlives_a_reload(page, dashboard):
    open_page(page, f"{dashboard}/press?tab=Candidates")
    first = page.locator(".live tbody tr").first
    expect(first).to_contain_text("meets")
    page.get_by_test_id("stDataFrame").first.dblclick(position={"x": 200, "y": 52}, delay=100)
    page.locator("#portal input").fill("0.34")
    page.keyboard.press("Enter")
    expect(first).to_contain_text("fails")
    settle(page)
    open_page(page, page.url)
    expect(first).to_contain_text("fails")


def test_a_plan_downloads(page, dashboard):
    open_page(page, f"{dashboard}/press")
    open_tab(page, "Next trials")
    page.get_by_role("combobox", name="Plan").select_option(label="Fill the gaps in the data")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the 20 runs").click()
    sheet = pd.read_csv(download.value.path(), index_col="Run")
    assert sheet.shape == (20, 15)
