"""What a shop's page declares about its product, since scripts often write the price and the description."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

_NOT_DIGITS = re.compile(r"\D")
_NUMBER = re.compile(r"\d[\d.,\xa0 ]*")
_PRICE = re.compile(r"([0-9]{1,12})(?:\.([0-9]{1,4}))?")
_CURRENCY = re.compile("[A-Z]{3}")


class Offer(NamedTuple):
    description: str
    price: str
    """Such as `12.50`; empty unless the product has exactly one."""
    currency: str


def declared_offer(scripts: list[str]) -> Offer | None:
    """The one product in a page's JSON-LD."""
    products = [item for script in scripts for item in _items(script) if item.get("@type") == "Product"]
    if len(products) != 1:
        return None
    offers = products[0].get("offers")
    prices = {
        (str(offer.get("price")), str(offer.get("priceCurrency")))
        for offer in (offers if isinstance(offers, list) else [offers])
        if isinstance(offer, dict)
    }
    price, currency = prices.pop() if len(prices) == 1 else ("", "")
    is_price = _PRICE.fullmatch(price) and float(price) > 0 and _CURRENCY.fullmatch(currency)
    description = products[0].get("description")
    return Offer(description if isinstance(description, str) else "", price if is_price else "", currency)


def _items(script: str) -> Iterator[dict[str, object]]:
    with suppress(ValueError, RecursionError):
        data = json.loads(script, strict=False)
        items = data.get("@graph", data) if isinstance(data, dict) else data
        yield from (
            item for item in (items if isinstance(items, list) else [items]) if isinstance(item, dict)
        )


def shows_price(text: str, price: str) -> bool:
    """Whether the price is in the text, with any separators, and with or without zeros at its end."""
    digits = _NOT_DIGITS.sub("", price).rstrip("0")
    return any(_NOT_DIGITS.sub("", number).rstrip("0") == digits for number in _NUMBER.findall(text))
