from playwright.sync_api import expect

from core import samples, save_model
from sample_data.air_conditioning.generate import orders
from tests.browser.driving import open_page, settle, upload


def test_a_table_gets_a_suggestion_and_can_go_to_another_page(page, dashboard, tmp_path):
    orders(0).to_csv(path := tmp_path / "orders.csv", index=False)
    open_page(page, dashboard)
    upload(page, path)
    expect(page.get_by_role("heading", name="Suggested: Recommend a package")).to_be_visible()
    page.get_by_role("button", name="Guided selling").first.click()
    expect(page.get_by_role("button", name="Fit", exact=True)).to_be_visible()
    settle(page)
    assert "/nursing-bed?source=draft" in page.url
    open_page(page, dashboard)
    expect(page.get_by_role("button", name="Continue")).to_have_count(1)


def test_a_model_file_goes_straight_to_its_page_and_a_bad_file_is_named(page, dashboard, tmp_path):
    (empty := tmp_path / "empty.csv").write_bytes(b"\n")
    save_model(samples.sample_model("performance"), model := tmp_path / "frames.dwm")
    open_page(page, dashboard)
    upload(page, empty)
    expect(page.get_by_role("alert")).to_contain_text("empty.csv")
    page.locator('input[type="file"]').set_input_files(model)
    expect(page.get_by_role("heading", name="frames", exact=True)).to_be_visible()
    assert "/press" in page.url
