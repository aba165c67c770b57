"""No text is cut off or overprinted, on any view at any usual width."""

from pathlib import Path

import pytest

from pages.shared.site import PAGES
from tests.browser.driving import WINDOW, open_page, open_tab

WIDTHS = (390, 768, 1024, 1366, 1920)
FAULTS = Path(__file__).with_name("text_faults.js").read_text()


def faults_at_each_width(page):
    found = []
    for width in WIDTHS:
        page.set_viewport_size({"width": width, "height": 1080 if width > 1900 else 768})
        page.wait_for_timeout(250)
        page.wait_for_function(
            "[...document.querySelectorAll('.chart > * > .svg-container')].every("
            "chart => Math.abs(chart.clientWidth - chart.closest('.chart').clientWidth) < 2)"
        )
        found += [f"{width} px, {fault}" for fault in page.evaluate(FAULTS)]
    page.set_viewport_size(WINDOW)
    return found


@pytest.mark.parametrize("key", PAGES)
def test_every_view_is_legible(page, dashboard, key):
    open_page(page, f"{dashboard}/{PAGES[key].url}")
    first = page.locator(".st-key-views").bounding_box()
    assert first["y"] + first["height"] <= WINDOW["height"]
    found = {}
    for name in page.get_by_role("tablist").first.get_by_role("tab").all_inner_texts():
        open_tab(page, name)
        found[name] = faults_at_each_width(page)
    assert {name: faults for name, faults in found.items() if faults} == {}


def test_the_home_page_is_legible(page, dashboard):
    open_page(page, dashboard)
    assert faults_at_each_width(page) == []


def test_the_check_sees_both_faults(page):
    page.set_content(
        '<div data-testid="stMain"><p style="width:20px;overflow:hidden">0.0792</p>'
        '<p>legend</p><p style="margin-top:-32px">title</p></div>'
    )
    assert page.evaluate(FAULTS) == ["cut off: 0.0792", "overprinted: legend / title"]
