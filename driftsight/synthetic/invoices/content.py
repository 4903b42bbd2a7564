"""What an invoice says. Money is counted in cents, so that the sums are exact."""

from dataclasses import dataclass
from datetime import date, timedelta
from random import Random
from typing import NamedTuple

from driftsight.synthetic.invoices import vocabulary as words

MOST_ITEMS = 24


class Party(NamedTuple):
    brand: str
    name: str
    person: str
    street: str
    town: str


class Item(NamedTuple):
    code: str
    name: str
    quantity: int
    price: int

    @property
    def amount(self) -> int:
        return self.quantity * self.price


@dataclass(frozen=True)
class Content:
    title: str
    seller: Party
    buyer: Party
    details: list[tuple[str, str]]
    contact: list[str]
    bank: list[str]
    notes: str
    terms: str
    # A template shows the first few.
    items: list[Item]
    tax_percent: int
    currency: str
    has_decimal_comma: bool

    def money(self, cents: int) -> str:
        text = f"{cents / 100:,.2f}"
        return text.translate({ord(","): ".", ord("."): ","}) if self.has_decimal_comma else text

    def totals(self, count: int) -> list[tuple[str, str]]:
        net = sum(item.amount for item in self.items[:count])
        tax = (net * self.tax_percent + 50) // 100
        return [
            ("Subtotal", self.money(net)),
            (f"VAT {self.tax_percent}%", self.money(tax)),
            ("Total", f"{self.currency} {self.money(net + tax)}"),
        ]


def make_up(rng: Random) -> Content:
    trade = rng.choice(list(words.GOODS))
    seller, buyer = _party(rng, trade), _party(rng, rng.choice(list(words.GOODS)))
    domain = f"{seller.brand.split()[0].lower()}.example"
    goods = rng.sample(words.GOODS[trade], len(words.GOODS[trade]))
    return Content(
        title=rng.choice(words.TITLES),
        seller=seller,
        buyer=buyer,
        details=_details(rng),
        contact=[f"Tel. 0{_digits(rng, 3)} {_digits(rng, 6)}", f"mail@{domain}", f"www.{domain}"],
        bank=[f"{rng.choice(words.NAMES)} Bank", f"Account {_digits(rng, 8)}", f"VAT no. {_digits(rng, 8)}"],
        notes=" ".join(rng.sample(words.NOTES, rng.randint(1, 3))),
        terms=" ".join(rng.sample(words.TERMS, rng.randint(2, 4))),
        items=[_item(rng, goods[index % len(goods)]) for index in range(MOST_ITEMS)],
        tax_percent=rng.choice([5, 7, 10, 19, 20, 21, 22, 25]),
        currency=rng.choice(words.CURRENCIES),
        has_decimal_comma=rng.random() < 0.3,
    )


def _party(rng: Random, trade: str) -> Party:
    brand = f"{rng.choice(words.NAMES)} {trade}"
    return Party(
        brand,
        f"{brand} {rng.choice(words.LEGAL_FORMS)}",
        f"{rng.choice(words.FIRST_NAMES)} {rng.choice(words.LAST_NAMES)}",
        f"{rng.randint(1, 240)} {rng.choice(words.NAMES)} {rng.choice(words.STREET_KINDS)}",
        f"{_digits(rng, 5)} {rng.choice(words.NAMES)}{rng.choice(words.TOWN_ENDS)}",
    )


def _details(rng: Random) -> list[tuple[str, str]]:
    issued = date(2024, 1, 1) + timedelta(rng.randrange(1000))
    spelling = rng.choice(["%Y-%m-%d", "%d/%m/%Y", "%d.%m.%Y"])
    details = [
        (
            rng.choice(["Invoice no.", "Number"]),
            rng.choice(["", "INV-", f"{issued.year}/"]) + _digits(rng, 5),
        ),
        (rng.choice(["Date", "Issued"]), issued.strftime(spelling)),
        ("Due", (issued + timedelta(rng.choice([14, 30, 60]))).strftime(spelling)),
        ("Order", f"PO-{_digits(rng, 4)}"),
        ("Customer", _digits(rng, 6)),
    ]
    return details[: rng.randint(3, 5)]


def _item(rng: Random, name: str) -> Item:
    return Item(f"{name[0]}-{_digits(rng, 3)}", name, int(40 ** rng.random()), int(150 * 200 ** rng.random()))


def _digits(rng: Random, count: int) -> str:
    return str(rng.randrange(10 ** (count - 1), 10**count))
