from playwright.sync_api import expect

from tests.browser.driving import open_page


def test_a_phone_answers_by_keyboard_and_resumes_while_the_researcher_watches(dashboard, browser, page):
    open_page(page, f"{dashboard}/kansei?tab=Ask people")
    page.get_by_role("textbox", name="Title").fill("Phones")
    page.get_by_role("button", name="Open the questionnaire").click()
    link = page.get_by_test_id("stCode").inner_text()

    small = {"viewport": {"width": 360, "height": 640}}
    with browser.new_context(**small) as before:
        phone = before.new_page()
        phone.goto(link)
        phone.get_by_role("button", name="Start").click()
        phone.get_by_role("button", name="Next").click()
        expect(phone.get_by_text("1 of 18")).to_be_visible()
        phone.get_by_role("radio").first.focus()
        for _ in range(phone.get_by_role("radiogroup").count()):
            phone.keyboard.press("ArrowRight")
            phone.keyboard.press("Tab")
        phone.keyboard.press("Enter")
        expect(phone.get_by_text("2 of 18")).to_be_visible()
        assert phone.evaluate("document.documentElement.scrollWidth") == 360
        assert phone.get_by_role("img").evaluate("picture => picture.decode().then(() => true)")
        kept = before.storage_state()
    assert [cookie["name"] for cookie in kept["cookies"]] == ["designwise_respondent"]
    with browser.new_context(storage_state=kept, **small) as after:
        phone = after.new_page()
        phone.goto(link)
        expect(phone.get_by_text("2 of 18")).to_be_visible()

    expect(page.get_by_test_id("stMetricValue")).to_have_text(["1", "0", "0"])
    page.get_by_role("button", name="Delete").click()
    page.get_by_role("button", name="Delete it for good").click()
    expect(page.get_by_role("button", name="Open the questionnaire")).to_be_visible()
    assert page.request.get(link).status == 404
