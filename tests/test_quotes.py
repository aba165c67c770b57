import io
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import pytest
from PIL import Image, PngImagePlugin

from core.errors import InputError
from core.quotes import Line, Offer, Quote, logo_png
from core.store import library, quotes
from core.store.drafts import Draft
from core.store.quotes import Book
from core.store.record import Record
from pages.shared.quoting.sheet import document


def quote(*units, **more):
    lines = tuple(Line(f"Part {at}", "", Decimal(3), unit and Decimal(unit)) for at, unit in enumerate(units))
    return Quote(Offer("Desk", (("Room", "small"),), lines, "EUR"), "2027-01-02T10:00:00+00:00", **more)


def test_money_is_exact_and_halves_round_up():
    made = quote("0.10", "0.20", "33.05", discount=Decimal(10))
    assert (made.offer.price, made.reduction, made.total) == tuple(map(Decimal, ("100.05", "10.01", "90.04")))


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (quote("5", None), "no price for 'Part 1'"),
        (quote("5", "-6"), "negative"),
        (quote("5", discount=Decimal(101)), "0 to 100"),
    ],
)
def test_a_quote_without_a_sound_total_is_not_issued(bad, message):
    with pytest.raises(InputError, match=message):
        Book("Desks", "network").issue(bad, {})


def test_numbers_never_collide_or_return():
    books = [Book(name, "network") for name in ("A", "B")] * 10
    with ThreadPoolExecutor(8) as pool:
        numbers = list(pool.map(lambda book: book.issue(quote("1.10"), {"design": {"Room": 2.0}}), books))
    assert sorted(numbers) == list(range(1, 21))
    assert books[0].find(numbers[1]) is None
    kept = books[0].find(numbers[0])
    assert (kept.quote.total, kept.sale) == (Decimal("3.30"), {"design": {"Room": 2.0}})
    for name in ("A", "B"):
        quotes.move(name, None)
    assert books[0].issue(quote("1"), {}) == 21


def test_quotes_follow_their_model_and_end_with_their_draft():
    library.add("Old", b"a model")
    Book("Old", "network").issue(quote("1", customer="Ada"), {}, b"logo")
    library.rename("Old", "New")
    library.delete("New")
    assert not Book("New", "network").latest()
    library.restore(library.earlier()[0])
    assert [each.quote.name for each in Book("New", "network").latest(customer="ada")] == ["Q-00001"]
    assert Book("New", "network").logo(1) == b"logo"

    draft = Draft("someone", "network", "draft:1")
    draft.change("a title", lambda record: Record("network", title="Mine"), Record("network"))
    (book := Book(draft.book, "network")).issue(quote("1"), {})
    draft.discard()
    assert not book.latest()


def test_a_logo_keeps_only_its_pixels():
    notes = PngImagePlugin.PngInfo()
    notes.add_text("Author", "private")
    Image.new("RGB", (2000, 500), "red").save(file := io.BytesIO(), "PNG", pnginfo=notes)
    png = logo_png(file.getvalue() + b"trailing", "logo.png")
    assert b"private" not in png
    assert b"trailing" not in png
    assert Image.open(io.BytesIO(png)).size == (480, 120)
    for content in (b"<svg/>", file.getvalue()[:200], b""):
        with pytest.raises(InputError, match="not a whole PNG"):
            logo_png(content, "logo.png")


def test_the_file_shows_text_as_text():
    page = document(quote("1234.5", seller="<b>A & B</b>", discount=Decimal("12.5"), number=7), None).decode()
    for text in (
        "&lt;b&gt;A &amp; B&lt;/b&gt;",
        "Q-00007",
        "2027-01-02",
        "3,703.50",
        "−462.94",
        "3,240.56 EUR",
    ):
        assert text in page
