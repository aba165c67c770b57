import re
from decimal import Decimal

import pytest

from core.quotes import Line, Offer, Quote
from pages.shared.quoting.sheet import document
from tests.browser.driving import open_page, settle


def sheets_of_paper(page, paper):
    return len(re.findall(rb"/Type /Page\b", page.pdf(format=paper)))


@pytest.mark.parametrize("count", [27, 48, 100])
def test_a_long_quote_prints_on_one_page(page, count):
    lines = [
        Line(f"Module {at}", "a part with a long name " * (1 + at % 3), unit=Decimal(1999))
        for at in range(count)
    ]
    needs = tuple((f"Requirement {at}", "MH") for at in range(30))
    quote = Quote(
        Offer("Press", needs, tuple(lines)), "2027-01-02", "Firm", "Street\nTown", "Ada", Decimal(5), 1
    )
    page.set_content(document(quote, None).decode())
    assert sheets_of_paper(page, "Letter") == sheets_of_paper(page, "A4") == 1


def test_at_the_counter_only_the_quote_is_printed(page, dashboard):
    open_page(page, f"{dashboard}/nursing-bed")
    page.get_by_text("Customer view").click()
    page.get_by_label("Quote for").fill("Ada")
    page.get_by_role("button", name="Issue the quote").click()
    page.get_by_role("button", name="Print").wait_for()
    settle(page)
    assert not page.get_by_role("link", name="Guided selling").is_visible()
    page.emulate_media(media="print")
    printed = page.locator("body").inner_text()
    assert "For Ada" in printed
    assert printed.strip() == page.locator(".sheet").inner_text().strip()
    assert sheets_of_paper(page, "A4") == 1
