from playwright.sync_api import expect

from core.paths import SAMPLES
from tests.browser.driving import WINDOW, open_page, open_tab, settle, upload


def drawing(page):
    return page.locator("img.portrait").first.get_attribute("src")


def test_the_phone_follows_a_drag_and_its_link_shows_the_same(page, dashboard):
    open_page(page, f"{dashboard}/kansei")
    before, track = drawing(page), page.get_by_role("slider", name="Formal–Sportive").bounding_box()
    page.mouse.move(track["x"] + track["width"] / 2, middle := track["y"] + track["height"] / 2)
    page.mouse.down()
    page.mouse.move(track["x"] + track["width"], middle, steps=5)
    page.get_by_text("pull against each other").first.wait_for()
    assert drawing(page) != before
    page.mouse.up()
    settle(page)
    after = drawing(page)
    for box in (page.locator(part).first.bounding_box() for part in (".live .chart", ".live .table")):
        assert box["y"] + box["height"] <= WINDOW["height"]
    open_page(page, page.url)
    assert drawing(page) == after


def test_rules_bind_the_recommendation(page, dashboard):
    open_page(page, f"{dashboard}/kansei")
    page.locator("summary", has_text="Rules").click()
    page.get_by_role("combobox", name="Any of these", exact=True).select_option("Top shape")
    page.get_by_role("checkbox", name="Arc").first.click()
    page.get_by_role("button", name="excludes").click()
    page.get_by_role("combobox", name="All of these", exact=True).select_option("Thickness")
    page.get_by_role("checkbox", name="Thin").click()
    page.get_by_role("button", name="Add the rule").click()
    page.get_by_role("combobox", name="Lock a level").select_option("Thickness: Thin")
    expect(page.get_by_role("button", name="Thickness is Thin")).to_be_visible()
    expect(page.get_by_role("row", name="Top shape Line")).to_be_visible()


def test_the_blank_questionnaire_downloads_and_asks_to_be_filled_in(page, dashboard, tmp_path):
    open_page(page, f"{dashboard}/kansei")
    open_tab(page, "Plan a survey")
    with page.expect_download() as download:
        page.get_by_text("Blank questionnaire").click()
    download.value.save_as(tmp_path / "blank.xlsx")
    open_page(page, f"{dashboard}/kansei?source=upload")
    upload(page, tmp_path / "blank.xlsx")
    expect(page.get_by_text("has no answers yet").first).to_be_visible()


def test_the_ends_of_an_uploaded_scale_can_be_swapped(page, dashboard):
    open_page(page, f"{dashboard}/kansei?source=upload")
    upload(page, SAMPLES / "kansei_phone" / "synthetic_survey.csv")
    editor = page.get_by_test_id("stDataFrame").last
    editor.scroll_into_view_if_needed()
    editor.click(position={"x": 40, "y": 50})
    for key in (*["ArrowRight"] * 4, "Space"):
        page.wait_for_timeout(100)
        page.keyboard.press(key)
    settle(page)
    page.get_by_role("button", name="Fit", exact=True).click()
    expect(page.get_by_role("slider", name="Cheap–Expensive (1 = Expensive, 7 = Cheap)")).to_be_visible(
        timeout=60_000
    )
