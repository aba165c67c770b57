"""What a customer is offered, and the quote that they take away. Money is exact decimal."""

from dataclasses import dataclass, field
from decimal import ROUND_HALF_UP, Decimal

from core.errors import InputError, quoted
from core.pictures import decoded, encoded

_LOGO_SIZE = (480, 160)
_WITHOUT_CENTS = {"JPY", "KRW", "CLP", "ISK", "VND"}


def rounded(amount: Decimal, currency: str) -> Decimal:
    """To the currency's smallest coin, with halves upwards."""
    return amount.quantize(Decimal(1 if currency.upper() in _WITHOUT_CENTS else "0.01"), ROUND_HALF_UP)


@dataclass(frozen=True)
class Line:
    """One item, such as a module, and what was chosen for it."""

    item: str
    choice: str = ""
    quantity: Decimal = Decimal(1)
    unit: Decimal | None = None
    """The price of one. None is missing, never zero."""
    estimated: bool = False
    included: bool = False
    """Whether another line's price covers it."""


@dataclass(frozen=True)
class Offer:
    """A product for one customer. It holds nothing about other customers or the model."""

    title: str
    needs: tuple[tuple[str, str], ...]
    lines: tuple[Line, ...]
    currency: str = ""
    order: dict[str, str] = field(default_factory=dict)
    """The row that the sales table gains if the customer buys, by column."""

    def amount(self, line: Line) -> Decimal | None:
        """What a line adds to the sum."""
        if line.included:
            return Decimal(0)
        return None if line.unit is None else line.quantity * line.unit

    @property
    def unpriced(self) -> list[str]:
        """The lines that lack a price."""
        lacking = [line for line in self.lines if self.amount(line) is None]
        return [": ".join(filter(None, (line.item, line.choice))) for line in lacking]

    @property
    def price(self) -> Decimal | None:
        """The sum of the lines, if each has a price."""
        if self.unpriced:
            return None
        return sum(filter(None, map(self.amount, self.lines)), Decimal(0))


@dataclass(frozen=True)
class Quote:
    """An offer from a seller to a customer. It has a number once it is issued, and never changes after that."""

    offer: Offer
    date: str
    seller: str = ""
    details: str = ""
    """The seller's address and terms."""
    customer: str = ""
    discount: Decimal = Decimal(0)
    """In percent."""
    number: int | None = None

    @property
    def name(self) -> str:
        """Its number as it is printed."""
        return "Draft" if self.number is None else quote_name(self.number)

    @property
    def reduction(self) -> Decimal:
        """The discount as money."""
        return rounded((self.offer.price or 0) * self.discount / 100, self.offer.currency)

    @property
    def total(self) -> Decimal | None:
        """What the customer pays, if every line has a price."""
        price = self.offer.price
        return None if price is None else price - self.reduction

    def check(self) -> None:
        """Refuse what cannot be handed to a customer."""
        check_discount(float(self.discount))
        if self.total is None:
            raise InputError(
                f"There is no price for {quoted(self.offer.unpriced)}. Add it to the price list."
            )
        if self.total < 0:
            raise InputError(f"The total is negative, {self.total:,}. Correct the negative prices.")


def quote_name(number: int) -> str:
    """A quote's number as it is printed."""
    return f"Q-{number:05}"


def check_discount(percent: float) -> None:
    """Refuse a discount that would raise the price or make it negative."""
    if not 0 <= percent <= 100:
        raise InputError(f"Discount: expected 0 to 100 percent, found {percent:g}.")


def logo_png(content: bytes, name: str) -> bytes:
    """A picture's pixels as a small PNG."""
    return encoded(decoded(content, name, _LOGO_SIZE)[0], "PNG")
