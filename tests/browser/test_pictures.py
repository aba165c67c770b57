from PIL import Image

from tests.browser.driving import open_page, open_tab


def test_an_uploaded_layer_is_drawn_for_its_own_visitor_only(page, browser, dashboard, tmp_path):
    for name, colour in (("base", "blue"), ("Arc", "red")):
        Image.new("RGBA", (30, 40), colour).save(tmp_path / f"{name}.png")
    open_page(page, f"{dashboard}/kansei?tab=Pictures")
    page.locator('input[type="file"]').set_input_files(sorted(tmp_path.iterdir()))
    page.get_by_text("What each file shows").wait_for()
    open_tab(page, "Form")
    page.wait_for_function("document.querySelector('img.portrait').naturalWidth === 30")
    address = dashboard + page.locator("img.portrait").first.get_attribute("src")
    assert "private" in page.request.get(address).headers["cache-control"]
    with browser.new_context() as other:
        open_page(other.new_page(), dashboard)
        assert other.request.get(address).status == 404
