"""What a label says of its field, through every way in and out."""

import datetime
import enum
import json
from decimal import Decimal
from typing import Literal

import pytest
from pydantic import BaseModel, Field

from fstag.core.binding import Binding
from fstag.core.errors import InputError
from fstag.core.labels import Label, labels_to_plain, to_labels
from fstag.io.label_files import read_labels

OPTIONS = {
    "customer": {"many": False, "required": True},
    "due": {"description": "due date", "type": "date"},
    "product": {"record": "item"},
    "extra": {"many": True, "record": "item"},
}
AS_YAML = """
customer: {many: no, required: True}
due: {description: due date, type: date}
product: {record: item}
extra: {many: true, record: item}
"""


def test_options_come_back_as_they_were_given():
    labels = to_labels(OPTIONS)
    assert labels_to_plain(labels) == OPTIONS
    assert [label.holds_many for label in labels] == [False, True, False, True]


@pytest.mark.parametrize(("name", "content"), [("labels.yml", AS_YAML), ("labels.json", json.dumps(OPTIONS))])
def test_options_in_a_file(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    assert read_labels(tmp_path / name) == to_labels(OPTIONS)


def test_a_description_leaves_the_other_options():
    binding = Binding(labels=to_labels(OPTIONS), descriptions={"customer": "buyer"})
    assert Label("customer", "buyer", many=False, required=True) in binding.schema.labels


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ({"due": {"type": "day"}}, "label 'due': type must be one of 'date'"),
        ({"due": {"many": "no"}}, "True or False for many"),
        ({"due": {"required": 1}}, "True or False for required"),
        ({"due": {"record": True}}, "a name for record"),
        ({"item": None, "price": {"record": "item"}}, "both a label and a record"),
    ],
)
def test_bad_options(labels, message):
    with pytest.raises(InputError, match=message):
        to_labels(labels)


class Size(enum.Enum):
    """Not a description of any field."""

    SMALL = "small"
    EXTRA_LARGE = "extra_large"


class Money(BaseModel):
    amount: Decimal
    currency: str | None


class Item(BaseModel):
    product: str
    size: Size | None = None
    extras: list[Literal["ham"]] = []
    total: Decimal | None


class Order(BaseModel):
    due: datetime.date = Field(description="due date")
    wait: datetime.timedelta | None = None
    total: Money
    discount: float = Field(0, json_schema_extra={"fstag": {"type": "percent"}})
    contacts: list[str] = Field(min_length=1)
    items: list[Item]


def test_a_pydantic_model_and_its_json_schema(tmp_path):
    assert labels_to_plain(to_labels(Order)) == {
        "due": {"description": "due date", "type": "date", "many": False, "required": True},
        "wait": {"type": "duration", "many": False},
        "total": {"type": "money", "many": False, "required": True},
        "discount": {"type": "percent", "many": False},
        "contacts": {"many": True, "required": True},
        "product": {"many": False, "required": True, "record": "items"},
        "size": {"values": {"small": [], "extra_large": ["extra large"]}, "many": False, "record": "items"},
        "extras": {"values": {"ham": []}, "many": True, "record": "items"},
        "items.total": {"type": "number", "many": False, "record": "items"},
    }
    (tmp_path / "order.json").write_text(json.dumps(Order.model_json_schema()))
    assert read_labels(tmp_path / "order.json") == to_labels(Order)


class Paid(BaseModel):
    paid: bool


class Nested(BaseModel):
    item: Item


class Tree(BaseModel):
    children: list["Tree"]


@pytest.mark.parametrize(("model", "field"), [(Paid, "paid"), (Nested, "item"), (Tree, "children")])
def test_a_field_that_no_span_can_fill_is_named(model, field):
    with pytest.raises(InputError, match=f"field '{field}': the type"):
        to_labels(model)
