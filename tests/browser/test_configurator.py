import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect
from sklearn.datasets import load_wine

from tests.browser.driving import WINDOW, choose, open_page, open_tab, settle, upload

MARKUP = "**b** [l](http://x.test) www.x.test <i>i</i> :smile: $x$"


@pytest.fixture
def wines(tmp_path):
    table = load_wine(as_frame=True).frame.rename(columns={"proline": MARKUP})
    table["target"] = MARKUP + " " + table["target"].astype(str)
    table.to_csv(tmp_path / "wines.csv", index=False)
    return tmp_path / "wines.csv"


def answer(page):
    return page.get_by_role("heading", level=3).first


def press(page, label):
    page.get_by_role("button", name=label).first.click()
    settle(page)


def fit(page, dashboard, path):
    open_page(page, f"{dashboard}/configurator")
    choose(page, "Source", "Upload")
    upload(page, path)
    page.get_by_role("button", name="Fit", exact=True).click()


def test_the_keyboard_moves_a_slider_and_the_link_reproduces_the_answer(page, dashboard):
    open_page(page, f"{dashboard}/configurator")
    chart = page.locator(".chart").first.bounding_box()
    assert chart["y"] + chart["height"] < WINDOW["height"]
    before = answer(page).inner_text()
    page.get_by_role("slider").first.press("End")
    expect(answer(page)).not_to_have_text(before)
    settle(page)
    moved = answer(page).inner_text()
    open_page(page, page.url)
    expect(answer(page)).to_have_text(moved)


def test_upload_fit_reload_and_download_a_scored_batch(page, dashboard, wines, browser):
    fit(page, dashboard, wines)
    page.get_by_role("button", name="Stop").or_(answer(page)).first.wait_for()
    open_page(page, page.url)
    expect(answer(page)).to_contain_text(MARKUP.split()[0])
    assert MARKUP in answer(page).inner_text().replace("\u2060", "")
    expect(page.get_by_test_id("stMain").locator('a[href*="x.test"], i, .katex')).to_have_count(0)

    stranger = browser.new_page()
    open_page(stranger, page.url)
    expect(stranger.get_by_text("only its own browser can see")).to_be_visible()
    stranger.close()

    open_tab(page, "Data")
    open_tab(page, "Batch")
    upload(page, wines)
    with page.expect_download() as download:
        page.get_by_role("button", name="Download CSV").click()
    scored = pd.read_csv(download.value.path())
    assert len(scored) == 178
    assert (scored["prediction"] == scored["target"]).mean() > 0.95


@pytest.fixture
def noise(tmp_path):
    """A table that takes a while to fit."""
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(20_000, 20))).add_prefix("n")
    table.assign(Scheme=random.choice(list("abc"), 20_000)).to_csv(tmp_path / "noise.csv", index=False)
    return tmp_path / "noise.csv"


def test_stopping_a_fit_leaves_a_working_page(page, dashboard, noise):
    fit(page, dashboard, noise)
    press(page, "Stop")
    expect(page.get_by_role("button", name="Fit", exact=True).first).to_be_visible()
    # Fit is below the fold, and a menu that opens while the page scrolls back closes again.
    page.get_by_test_id("stMain").evaluate("main => main.scrollTo({top: 0, behavior: 'instant'})")
    settle(page)
    choose(page, "Source", "Sample")
    expect(answer(page)).to_contain_text("Scheme 3")


def test_a_file_chosen_during_a_fit_stays_in_view_and_both_models_stay_in_reach(
    page, dashboard, noise, wines
):
    fit(page, dashboard, noise)
    # Streamlit drops a click if another follows before its script has reached the button.
    expect(page.get_by_role("button", name="Stop")).to_be_visible(timeout=60_000)
    page.get_by_role("button", name="Choose another file").click()
    page.get_by_role("region", name="A row is a past order").locator("input").set_input_files(wines)
    expect(answer(page)).to_contain_text("likely", timeout=300_000)
    settle(page)
    open_tab(page, "Data")
    expect(page.get_by_text("178 rows, 14 columns").first).to_be_visible()
    page.get_by_role("button", name="Fit", exact=True).click()
    expect(answer(page)).to_contain_text(MARKUP.split()[0], timeout=300_000)
    settle(page)
    press(page, "Undo")
    expect(page.get_by_role("slider", name="n0", exact=True)).to_be_attached()


def test_save_report_rename_open_and_delete(page, dashboard, tmp_path):
    open_page(page, f"{dashboard}/configurator")
    press(page, "Save")
    with page.expect_download() as download:
        page.get_by_role("button", name="Report").click()
    download.value.save_as(tmp_path / "report.html")
    page.get_by_label("Save as…").fill("Draft")
    page.get_by_label("Notes").fill("Typed just before the click, which must still save.")
    press(page, "Save to the library")

    open_page(page, dashboard)
    press(page, "Rename")
    page.get_by_label("New name").fill("Spring range")
    press(page, "Rename it")
    press(page, "Open")
    assert "source=saved%3ASpring" in page.url
    expect(answer(page)).to_contain_text("Scheme")
    open_page(page, dashboard)
    press(page, "Delete")
    press(page, "Delete it")
    expect(page.get_by_text("None yet.").first).to_be_visible()

    page.goto((tmp_path / "report.html").as_uri())
    expect(page.get_by_text("Scheme 3 fits best").first).to_be_visible()
    expect(page.locator(".js-plotly-plot").nth(5)).to_be_attached()
