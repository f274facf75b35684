"""Checking what a file or a person gives against a msgspec schema, with faults in plain words.

msgspec decides what fits. When something does not, `_fault` finds the smallest part that is wrong,
and says what the schema wants there. `Meta(description=...)` replaces the words for a type.
"""

import contextlib
import datetime
import types
import typing
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, TypeVar, overload

import msgspec
from msgspec import inspect

from mcplay.errors import McplayError, shortened, shown, unknown

T = TypeVar("T")

_REFUSALS = (msgspec.ValidationError, UnicodeError)  # the second, for half a surrogate pair
_DATES = (datetime.date, datetime.time, datetime.datetime)  # which TOML has, and are not text


class Strict(msgspec.Struct, forbid_unknown_fields=True):
    """The base of a schema for what people type, where an unknown key is a slip of the hand."""


@overload
def convert(data: object, schema: type[T], place: str = "") -> T: ...
@overload
def convert(data: object, schema: object, place: str = "") -> Any: ...
def convert(data: object, schema: Any, place: str = "") -> Any:
    """`data` as `schema`, or else a McplayError. `place` says where `data` is, as in "page 2"."""
    with contextlib.suppress(*_REFUSALS):
        return msgspec.convert(data, schema)
    # msgspec knows no numbers of NumPy's, so make them Python's and try again.
    with contextlib.suppress(TypeError, RecursionError, *_REFUSALS):
        data = msgspec.to_builtins(data, enc_hook=_plain, builtin_types=_DATES)
    try:
        return msgspec.convert(data, schema)
    except _REFUSALS as error:
        raise _fault(data, schema, place, error) from None


def _plain(value: Any) -> Any:
    if not hasattr(value, "tolist"):
        raise TypeError
    return value.tolist()


def lower_keys(table: Mapping[str, Any], place: str = "") -> dict[str, Any]:
    """With its keys as schemas spell them, in lower case and with _ for -."""
    keys = {}
    for typed, value in table.items():
        key = typed.lower().replace("-", "_")
        if key in keys:
            raise placed(place, f"The key {shortened(key)} is given twice.")
        keys[key] = value
    return keys


def placed(place: str, cause: object) -> McplayError:
    return McplayError(f"In {place}: {cause}" if place else str(cause))


def _fault(data: Any, schema: Any, place: str, error: Exception) -> McplayError:
    if isinstance(error.__cause__, McplayError) and " - at `$" not in str(error):
        return placed(place, error.__cause__)  # from this struct's own __post_init__
    bare = _bare(schema)
    if _is_struct(bare) and isinstance(data, Mapping) and (fault := _key_fault(data, bare)):
        return placed(place, fault)
    for part, part_schema, part_place in _parts(data, bare, place):
        try:
            msgspec.convert(part, part_schema)
        except _REFUSALS as part_error:
            return _fault(part, part_schema, part_place, part_error)
    return placed(place, f"It must be {wanted(schema)}, not {_described(data)}.")


def _bare(schema: Any) -> Any:
    """Without its limits, and without `| None`."""
    origin, inner = typing.get_origin(schema), typing.get_args(schema)
    if origin is Annotated:
        return _bare(inner[0])
    if origin in (typing.Union, types.UnionType):
        others = [one for one in inner if one is not types.NoneType]
        return _bare(others[0]) if len(others) == 1 else schema
    return schema


def _is_struct(schema: Any) -> bool:
    return isinstance(schema, type) and issubclass(schema, msgspec.Struct)


def _key_fault(data: Mapping[Any, Any], struct: type[msgspec.Struct]) -> str:
    fields = {field.encode_name: field for field in msgspec.structs.fields(struct)}
    if struct.__struct_config__.forbid_unknown_fields:
        for key in data:
            if key not in fields:
                return str(unknown("key", key, fields))
    for key, field in fields.items():
        if field.required and key not in data:
            return f"The key {key} is missing."
    return ""


def _parts(data: Any, schema: Any, place: str) -> Iterator[tuple[Any, Any, str]]:
    """What is inside `data`: each part with its schema and its place. Items count from 1."""
    origin, inner = typing.get_origin(schema), typing.get_args(schema)
    within = f"{place}, " if place else ""
    if _is_struct(schema) and isinstance(data, Mapping):
        for field in msgspec.structs.fields(schema):
            if field.encode_name in data:
                yield data[field.encode_name], field.type, within + field.encode_name
    elif origin is dict and isinstance(data, Mapping):
        for key, value in data.items():
            yield key, inner[0], f"{within}a key"
            yield value, inner[1], within + shortened(str(key))
    elif origin in (list, tuple, set) and isinstance(data, list | tuple):
        alike = origin is not tuple or inner[-1] is ...
        schemas = [inner[0]] * len(data) if alike else inner
        for number, (item, item_schema) in enumerate(zip(data, schemas, strict=False), 1):
            yield item, item_schema, f"{place or 'item'} {number}"


def wanted(schema: Any) -> str:
    """What fits, as in "a whole number from 1 to 5"."""
    return _words(inspect.type_info(schema))


def _words(kind: inspect.Type) -> str:
    match kind:
        case inspect.Metadata():
            return (kind.extra_json_schema or {}).get("description") or _words(kind.type)
        case inspect.UnionType():
            others = (one for one in kind.types if not isinstance(one, inspect.NoneType))
            return " or ".join(map(_words, others))
        case inspect.LiteralType():
            return " or ".join(map(str, kind.values))
        case inspect.BoolType():
            return "true or false"
        case inspect.IntType():
            return f"a whole number{_range(kind)}"
        case inspect.FloatType():
            return f"a number{_range(kind)}"
        case inspect.StrType():
            return f"text in quotes{_length(kind, 'character')}"
        case inspect.CollectionType():
            return f"a list{_length(kind, 'item')}"
        case inspect.TupleType():
            return f"a list of {len(kind.item_types)} items"
        case inspect.DictType():
            return f"a table{_length(kind, 'key') or ' of keys'}"
        case inspect.StructType() | inspect.DataclassType() | inspect.TypedDictType():
            return "a table of keys"
    return "something else"


def _range(kind: inspect.IntType | inspect.FloatType) -> str:
    to = "up to" if kind.ge is None else "to"
    bounds = (("from", kind.ge), ("above", kind.gt), (to, kind.le), ("below", kind.lt))
    return "".join(
        f" {word} {bound:{',' if isinstance(bound, int) else 'g'}}"
        for word, bound in bounds
        if bound is not None
    )


def _length(kind: inspect.StrType | inspect.CollectionType | inspect.DictType, noun: str) -> str:
    least, most = kind.min_length, kind.max_length
    if most is None:
        return f" of at least {least:,} {noun}{'' if least == 1 else 's'}" if least else ""
    return f" of {least:,} to {most:,} {noun}s" if least else f" of at most {most:,} {noun}s"


def _described(data: object) -> str:
    if isinstance(data, Mapping):
        return f"a table of {len(data):,}"
    if isinstance(data, list | tuple):
        return f"a list of {len(data):,}"
    if isinstance(data, str) and len(data) > 20:
        return f"text of {len(data):,} characters"
    return shown(data)
