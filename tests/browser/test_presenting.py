import pytest
from playwright.sync_api import expect

from tests.browser.driving import open_page, settle

SWARM = "figure:has([data-play])"
PLACES = "points => points.map(point => point.getAttribute('transform')).join()"


@pytest.mark.parametrize(("url", "tab"), [("configurator", "Model"), ("kansei", "KE-PSO")])
def test_the_swarm_flies_from_the_keyboard(page, dashboard, url, tab):
    open_page(page, f"{dashboard}/{url}?tab={tab}")
    points = page.locator(f"{SWARM} .scatterlayer .point")
    expect(points.first).to_be_attached()
    at_rest = points.evaluate_all(PLACES)
    page.get_by_role("button", name="Play").press("Enter")
    page.wait_for_function(
        f"([points, before]) => ({PLACES})([...document.querySelectorAll(points)]) != before",
        arg=[f"{SWARM} .scatterlayer .point", at_rest],
    )


def test_present_and_its_step_last_through_a_reload_and_on_the_next_page(page, dashboard):
    open_page(page, f"{dashboard}/press")
    page.get_by_text("Present", exact=True).click()
    page.get_by_text("5. Limits").click()
    expect(page.get_by_text("Needs a test").first).to_be_visible()
    settle(page)
    open_page(page, page.url)
    expect(page.get_by_text("Needs a test").first).to_be_visible()
    page.get_by_role("button", name="Reset").press("Enter")
    expect(page.get_by_role("heading", name="This design meets the limit").first).to_be_visible()
    page.get_by_role("link", name="Recommend a package").click()
    expect(page.get_by_text("A hospital rates")).to_be_visible()
    settle(page)
    open_page(page, page.url)
    expect(page.get_by_text("A hospital rates")).to_be_visible()


def test_the_save_menu_takes_the_keyboard_s_focus(page, dashboard):
    open_page(page, f"{dashboard}/configurator")
    page.get_by_test_id("stPopoverButton").filter(has_text="Save").first.press("Enter")
    expect(page.locator('[data-testid="stPopoverBody"] :focus')).to_have_count(1)
