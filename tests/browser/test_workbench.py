"""What the script promises: the answer follows a drag, the last value wins, and trouble is shown."""

import json
import time
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import pytest
from playwright.sync_api import expect

from tests.browser.driving import WINDOW, open_page, serving, settle


@pytest.fixture
def slider(page, dashboard):
    open_page(page, f"{dashboard}/configurator")
    return page.get_by_role("slider", name="Simplicity")


def headline(page):
    return page.get_by_role("heading", level=3).first


def test_answer_and_chart_follow_before_the_mouse_is_released(page, slider):
    chart, steps = page.locator(".chart .barlayer").first, page.evaluate("history.length")
    before, bars, track = headline(page).inner_text(), chart.inner_html(), slider.bounding_box()
    page.mouse.move(track["x"] + 8, y := track["y"] + track["height"] / 2)
    page.mouse.down()
    page.mouse.move(track["x"] + track["width"], y, steps=5)
    expect(headline(page)).not_to_have_text(before)
    expect(slider).to_have_attribute("aria-valuetext", "H")
    assert chart.inner_html() != bars
    page.mouse.up()
    settle(page)
    assert "in.Simplicity=H" in page.url
    assert page.evaluate("history.length") == steps


def test_the_last_value_wins_over_a_slow_answer(page, slider):
    held = []
    page.route("**/live/move", lambda route: route.continue_() if held else held.append(route))
    for key in ("End", "Home", "ArrowRight", "ArrowRight"):
        slider.press(key)
    held[0].continue_()
    settle(page)
    assert (slider.input_value(), slider.get_attribute("aria-valuetext")) == ("2", "M")
    shown = headline(page).inner_text()
    open_page(page, page.url.partition("?")[0])
    expect(headline(page)).to_have_text(shown)


def test_a_lost_connection_is_shown_and_the_move_is_made_once_it_is_back(page, slider):
    page.route("**/live/move", lambda route: route.abort())
    slider.press("End")
    expect(page.get_by_role("alert")).to_contain_text("connection to Designwise is lost")
    page.unroute("**/live/move")
    expect(slider).to_have_attribute("aria-valuetext", "H")
    expect(page.get_by_role("alert")).to_have_count(0)


def test_a_finger_moves_a_slider(browser, dashboard):
    page = browser.new_page(viewport={"width": 390, "height": 800}, has_touch=True)
    open_page(page, f"{dashboard}/configurator")
    slider = page.get_by_role("slider", name="Simplicity")
    slider.tap(position={"x": slider.bounding_box()["width"] - 4, "y": 8})
    expect(slider).to_have_attribute("aria-valuetext", "H")
    page.close()


def test_a_move_reaches_only_the_draft_of_its_own_cookie(page, slider, dashboard):
    with page.expect_request("**/live/move") as sent:
        slider.press("End")
    settle(page)
    move = sent.value.post_data_json
    move["events"][0] |= {"value": 0, "number": 10**6}

    def post(**headers):
        return urlopen(Request(sent.value.url, json.dumps(move).encode(), headers))

    assert json.load(post(Cookie=f"designwise_visitor={'c' * 32}"))["address"] == {"in.Simplicity": "L"}
    with pytest.raises(HTTPError, match="401"):
        post()
    open_page(page, f"{dashboard}/configurator")
    expect(slider).to_have_attribute("aria-valuetext", "H")


def test_an_open_page_keeps_its_moves_when_the_server_restarts(browser, tmp_path_factory):
    home, page = tmp_path_factory.mktemp("restarted"), browser.new_page(viewport=WINDOW)
    slider = page.get_by_role("slider", name="Simplicity")
    with serving(home) as (address, _):
        open_page(page, f"{address}/configurator?in.Safety=L")
        slider.press("End")
        settle(page)
    with page.expect_websocket(timeout=120_000), serving(home, port=int(address.rpartition(":")[2])):
        expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-connection-state", "CONNECTED")
        time.sleep(1)
        settle(page)
        expect(slider).to_have_attribute("aria-valuetext", "H")
        slider.press("ArrowLeft")
        expect(slider).to_have_attribute("aria-valuetext", "MH")
    page.close()
