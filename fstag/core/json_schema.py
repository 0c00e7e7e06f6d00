"""Labels from a JSON Schema. A pydantic model is read by way of its own, so pydantic is never imported here."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any, NamedTuple

from fstag.core import limits
from fstag.core.errors import InputError, excerpt, expect, located

JsonSchema = Mapping[str, Any]

# Under this keyword, a field holds options that JSON Schema has no word for.
_OWN_OPTIONS = "fstag"
_TYPES_BY_FORMAT = {"date": "date", "time": "time", "date-time": "datetime", "duration": "duration", "phone": "phone"}
_TYPES_BY_KEYS = {frozenset({"amount", "currency"}): "money", frozenset({"amount", "unit"}): "quantity"}
_NUMBERS = {"integer", "number"}
_MOST_NESTING = 20


class _Field(NamedTuple):
    name: str
    options: dict[str, Any]


def is_json_schema(given: Mapping[str, Any]) -> bool:
    return given.get("type") == "object" and isinstance(given.get("properties"), Mapping)


def options_by_label(schema: JsonSchema) -> dict[str, dict[str, Any]]:
    """What `labels=` takes. A record's field whose name is also used elsewhere becomes the label `record.name`."""
    fields = list(islice(_fields(_resolved(schema, schema), schema), limits.LABELS + 1))
    limits.check_limit(len(fields), limits.LABELS, "or more fields")
    uses = Counter(field.name for field in fields)
    return {
        f"{options['record']}.{name}" if uses[name] > 1 and "record" in options else name: options
        for name, options in fields
    }


def _fields(model: JsonSchema, root: JsonSchema, record: str | None = None) -> Iterator[_Field]:
    required = expect(model.get("required", []), list, "a list of the required fields")
    for name, given in expect(model.get("properties", {}), Mapping, "the fields by name").items():
        with located(f"field {excerpt(name)}"):
            field = _resolved(given, root)
            many = field.get("type") == "array"
            item = _resolved(field.get("items", {}), root) if many else field
            if many and record is None and "properties" in item and _value_type(item) is None:
                yield from _fields(item, root, name)
                continue
            may_be_empty = field.get("minItems", 0) in (0, "0") if many else field.get("nullable", False)
            options = {
                "description": field.get("description"),
                "many": many,
                "required": name in required and not may_be_empty,
                "record": record,
                **_value_options(item, expect(field.get(_OWN_OPTIONS, {}), Mapping, "a dict of a label's options")),
            }
        yield _Field(name, {key: value for key, value in options.items() if value is not None})


def _value_options(item: JsonSchema, own: Mapping[str, Any]) -> dict[str, Any]:
    kind = own.get("type") or _value_type(item)
    if kind is None and item.get("type", "string") != "string":
        raise InputError(
            f"the type {excerpt(item['type'])} cannot be read from a span; a field holds text, a number, a date, a "
            "time, a duration or a choice, or a list of those, and the outer model may hold lists of flat models"
        )
    choices = expect(item.get("enum", [item["const"]] if "const" in item else []), list, "a list of choices")
    spellings = {str(choice): str(choice).replace("_", " ") for choice in choices if choice not in (None, "")}
    values = {canonical: [spelling] for canonical, spelling in spellings.items()}
    return {"type": kind, "values": values or None, **own}


def _value_type(item: JsonSchema) -> str | None:
    if str(item.get("type")) in _NUMBERS:
        return "number"
    keys = frozenset(expect(item.get("properties", {}), Mapping, "the fields by name"))
    return _TYPES_BY_KEYS.get(keys) or _TYPES_BY_FORMAT.get(str(item.get("format")))


def _resolved(given: object, root: JsonSchema) -> JsonSchema:
    """The schema with references followed. Of a union it is the first member, and `nullable` if null is another."""
    schema = dict(expect(given, Mapping, "a JSON Schema"))
    for _ in range(_MOST_NESTING):
        if "$ref" in schema:
            # A class's docstring describes the class, not the field that holds one.
            schema = {**_referred(str(schema.pop("$ref")), root), "description": None, **schema}
        elif members := _take_members(schema):
            others = [member for member in members if member.get("type") != "null"]
            nullable = {"nullable": True} if len(others) < len(members) else {}
            schema = {**(others or members)[0], **nullable, **schema}
        else:
            return schema
    raise InputError("its schema refers to itself")


def _take_members(schema: dict[str, Any]) -> list[JsonSchema]:
    """Remove a union from the schema, and return its members."""
    if isinstance(schema.get("type"), list):
        return [{"type": kind} for kind in schema.pop("type")]
    members = schema.pop("anyOf", None) or schema.pop("oneOf", None) or schema.pop("allOf", [])
    return [expect(member, Mapping, "a JSON Schema") for member in expect(members, list, "a list of schemas")]


def _referred(reference: str, root: JsonSchema) -> JsonSchema:
    start, *path = reference.split("/")
    found: Any = root if start == "#" else None
    for key in path:
        found = found.get(key) if isinstance(found, Mapping) else None
    if not isinstance(found, Mapping):
        raise InputError(f"the reference {excerpt(reference)} is to nothing in this schema")
    return found
