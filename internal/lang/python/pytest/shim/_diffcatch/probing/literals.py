"""Turns into trees the values that a test can write down."""

from __future__ import annotations

import collections
import dataclasses
import datetime
import enum
import sys
import types
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from _diffcatch.probing import names

Tree = dict[str, Any]
Convert = Callable[[Any], Tree]

LONGEST_TEXT, MOST_ITEMS, LARGEST_NUMBER = 100_000, 100, 10**400
_SEQUENCES = (list, tuple, set, frozenset)


class UnknownError(Exception):
    """A value has no tree."""


def keyed(key: str, tree: Tree) -> Tree:
    return {**tree, "n": key} if key else tree


def scalar(value: object) -> Tree | None:
    if value is None:
        return {"k": "null"}
    if isinstance(value, enum.Enum):
        return None
    if value is True or value is False:
        return {"k": "bool", "s": "true" if value else "false"}
    if isinstance(value, int) and abs(value) < LARGEST_NUMBER:
        return {"k": "int", "s": int.__repr__(value)}
    if isinstance(value, float):
        return {"k": "float", "s": float.__repr__(value)}
    if isinstance(value, str) and len(value) <= LONGEST_TEXT:
        return {"k": "text", "s": str.encode(value).decode()}
    if isinstance(value, bytes) and len(value) <= LONGEST_TEXT:
        return {"k": "bytes", "s": bytes.decode(value, "latin-1")}
    return None


def call(name: str, convert: Convert, args: Iterable[object] = (), keywords: Mapping[str, object] | None = None) -> Tree:
    items = [*map(convert, args), *(keyed(key, convert(item)) for key, item in (keywords or {}).items())]
    return {"k": "call", "t": name, "s": name, "i": items}


def container(value: Any, convert: Convert) -> Tree | None:
    if not isinstance(value, (dict, *_SEQUENCES)):
        return None
    if len(value) > MOST_ITEMS:
        raise UnknownError
    if isinstance(value, dict):
        return {"k": "map", "i": [convert(part) for pair in dict.items(value) for part in pair]}
    kind = next(kind for kind in _SEQUENCES if isinstance(value, kind))
    items = [convert(item) for item in value]
    return {
        "k": "list",
        "t": "" if kind is list else kind.__name__,
        "i": sorted(items, key=str) if kind in (set, frozenset) else items,
    }


def _clock(value: Any) -> list[int]:
    parts = [value.hour, value.minute, value.second, value.microsecond]
    while parts and not parts[-1]:
        parts.pop()
    return parts


def _zone(value: Any) -> dict[str, object]:
    return {"tzinfo": value.tzinfo} if value.tzinfo else {}


def _nonzero(value: object, *fields: str) -> dict[str, object]:
    return {field: getattr(value, field) for field in fields if getattr(value, field)}


# The arguments that make a value of the standard library again.
_ARGUMENTS: dict[str, Callable[[Any], tuple[Iterable[object], dict[str, object]]]] = {
    "datetime:date": lambda v: ((v.year, v.month, v.day), {}),
    "datetime:datetime": lambda v: ((v.year, v.month, v.day, *_clock(v)), _zone(v)),
    "datetime:time": lambda v: (_clock(v), _zone(v)),
    "datetime:timedelta": lambda v: ((), _nonzero(v, "days", "seconds", "microseconds")),
    "datetime:timezone": lambda v: ((v.utcoffset(None),), {}),
    "zoneinfo:ZoneInfo": lambda v: ((v.key,), {}),
    "fractions:Fraction": lambda v: ((v.numerator, v.denominator), {}),
    "builtins:range": lambda v: ((v.start, v.stop) if v.step == 1 else (v.start, v.stop, v.step), {}),
    "builtins:complex": lambda v: ((v.real, v.imag), {}),
    "builtins:bytearray": lambda v: ((bytes(v),), {}),
    "collections:deque": lambda v: ((list(v),), _nonzero(v, "maxlen")),
    "types:SimpleNamespace": lambda v: ((), vars(v)),
    **dict.fromkeys(("decimal:Decimal", "uuid:UUID", "pathlib:PosixPath", "pathlib:PurePosixPath"), lambda v: ((str(v),), {})),
}
_NAMED = (type, types.FunctionType, types.BuiltinFunctionType)


def constant(value: Any, convert: Convert) -> Tree | None:
    """The tree of an enum's member, a class, a function or a value of the standard library."""
    if value is datetime.timezone.utc:
        return {"k": "name", "s": "datetime:timezone.utc"}
    if isinstance(value, _NAMED) and (name := names.importable(value)):
        return {"k": "name", "s": name}
    kind = names.type_name(type(value))
    if isinstance(value, enum.Enum) and names.importable(type(value)) and value.name in type(value).__members__:
        return {"k": "name", "t": kind, "s": f"{kind}.{value.name}"}
    if kind in _ARGUMENTS:
        return call(kind.replace(":PosixPath", ":Path"), convert, *_ARGUMENTS[kind](value))
    if kind == "re:Pattern":
        return {
            **call("re:compile", convert, (value.pattern,) if value.flags in (0, 32) else (value.pattern, value.flags)),
            "t": kind,
        }
    return None


def fields(value: Any) -> dict[str, object] | None:
    """The arguments that make a dataclass or a named tuple again."""
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        return dict(zip(value._fields, value, strict=False))
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        given = ((field, getattr(value, field.name)) for field in dataclasses.fields(value) if field.init)
        return {field.name: item for field, item in given if item is not field.default}
    return None


# The objects that the recording has seen made, by id. It holds them, so that no id is used again.
recipes: dict[int, tuple[object, Tree]] = {}


def recipe(value: Any, depth: int = 0) -> Tree:
    """Say how to make an equal value, or raise UnknownError."""
    if depth > 6:
        raise UnknownError
    if id(value) in recipes:
        return recipes[id(value)][1]

    def convert(part: object) -> Tree:
        return recipe(part, depth + 1)

    kind = type(value)
    if kind.__module__ == "builtins" and (tree := scalar(value) or container(value, convert)):
        return tree
    if tree := constant(value, convert):
        return tree
    if (
        is_instance(value, "django.db.models", "Manager")
        and not hasattr(value, "instance")
        and (model := names.importable(value.model))
    ):
        return {"k": "name", "t": names.type_name(kind), "s": f"{model}.{value.name}"}
    if name := names.importable(kind):
        if (given := fields(value)) is not None:
            return call(name, convert, (), given)
        if kind in (collections.OrderedDict, collections.Counter):
            return call(name, convert, (dict(value),))
        if name in ("io:StringIO", "io:BytesIO"):
            return call(name, convert, (value.getvalue(),))
        if isinstance(value, BaseException) and kind.__module__ == "builtins":
            return call(name, convert, value.args)
    if kind is types.FunctionType and (source := _lambda_source(value)):
        return {"k": "name", "s": ":" + source}
    raise UnknownError


def _lambda_source(function: Any) -> str:
    """The text of a lambda that needs nothing but its arguments and built-ins, and has its line to itself."""
    import ast
    import linecache

    code = function.__code__
    if code.co_name != "<lambda>" or code.co_freevars or any(name in function.__globals__ for name in code.co_names):
        return ""
    line = linecache.getline(code.co_filename, code.co_firstlineno)
    text = line[line.find("lambda") :].strip() if line.count("lambda") == 1 and "__diffcatch" not in line else ""
    for end in range(len(text), len("lambda"), -1):
        try:
            if isinstance(ast.parse(text[:end], mode="eval").body, ast.Lambda):
                return text[:end]
        except SyntaxError:
            continue
    return ""


def try_recipe(value: object) -> Tree | None:
    try:
        return recipe(value)
    except (UnknownError, UnicodeError, ValueError, AttributeError):
        return None


def is_instance(value: object, module: str, name: str) -> bool:
    """Like isinstance, for a class of a library that may not be loaded."""
    kind = getattr(sys.modules.get(module), name, None)
    return isinstance(kind, type) and issubclass(type(value), kind)
