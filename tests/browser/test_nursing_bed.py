import pandas as pd
from playwright.sync_api import expect

from core.paths import SAMPLES
from tests.browser.driving import WINDOW, open_page, open_tab, settle, upload


def test_a_customer_answers_and_an_analyst_completes_a_batch(page, dashboard):
    open_page(page, f"{dashboard}/nursing-bed")
    for question in ("Upper limb dysfunction", "Lower limb dysfunction"):
        page.get_by_role("group", name=question).first.get_by_role("button", name="yes").click()
    offer = page.get_by_role("heading", name="Offer linear actuator, stainless steel, double board")
    expect(offer).to_be_visible()
    expect(page.get_by_text("It is the choice of 60%").first).to_be_visible()
    rivals = page.locator(".live .share").last.bounding_box()
    assert rivals["y"] + rivals["height"] <= WINDOW["height"]

    settle(page)
    open_page(page, page.url)
    expect(page.get_by_text("It is the choice of 60%").first).to_be_visible()

    open_tab(page, "Data")
    open_tab(page, "Batch")
    upload(page, SAMPLES / "nursing_bed" / "synthetic_enquiries.csv")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download CSV").click()
    scored = pd.read_csv(download.value.path())
    assert scored["Board (completed)"].notna().all()
    assert scored["Board"].isna().any()
