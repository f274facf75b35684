from typing import Annotated, Literal

import pytest
from msgspec import Meta

from mcplay.errors import McplayError
from mcplay.schemas import Strict, convert


class Item(Strict):
    name: Annotated[str, Meta(max_length=5)]
    count: Annotated[int, Meta(ge=1, le=2000)] = 1

    def __post_init__(self):
        if self.name == "none":
            raise McplayError("That name is taken.")


class Order(Strict):
    item: Annotated[list[Item], Meta(min_length=1, max_length=2)] | None = None
    size: Literal["small", "large"] = "small"
    prices: dict[str, Annotated[float, Meta(ge=0, description="a price")]] = {}  # noqa: RUF012


def test_what_fits_is_converted():
    assert convert({"item": [{"name": "tea"}]}, Order) == Order([Item("tea", 1)])


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ([], "It must be a table of keys, not a list of 0."),
        ({"sise": 1}, "Unknown key 'sise'. Did you mean size? Choose from item, size, prices."),
        ({"size": "big"}, "In size: It must be large or small, not 'big'."),
        ({"item": []}, "In item: It must be a list of 1 to 2 items, not a list of 0."),
        ({"item": [{"name": "a"}, {}]}, "In item 2: The key name is missing."),
        ({"item": [{"name": "none"}]}, "In item 1: That name is taken."),
        (
            {"item": [{"name": "a", "count": True}]},
            "In item 1, count: It must be a whole number from 1 to 2,000, not True.",
        ),
        ({"prices": {"tea": -1}}, "In prices, tea: It must be a price, not -1."),
    ],
)
def test_a_fault_is_named_with_its_place(data, message):
    with pytest.raises(McplayError) as refusal:
        convert(data, Order)
    assert str(refusal.value) == message


@pytest.mark.parametrize(
    "data",
    [
        {"k" * 900_000: 1},
        {"prices": {"k" * 900_000: None}},
        {"size": "k" * 900_000},
        {"size": 10**5000},
        {"size": "\ud800"},
    ],
    ids=range(5),
)
def test_a_refusal_is_short(data):
    with pytest.raises(McplayError) as refusal:
        convert(data, Order)
    assert len(str(refusal.value)) < 150


def test_no_error_echoes_a_long_text_whole():
    message = str(McplayError(f"In page 1: {'k' * 900_000} is wrong."))
    assert message.startswith("In page 1") and message.endswith("is wrong.")
    assert len(message) <= 1000
