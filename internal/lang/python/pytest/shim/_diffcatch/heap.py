"""Digests all that a fork has changed in the objects it inherited, those of libraries included.

Forks of one process have their old objects at the same addresses, so their digests are equal if they left the
same state. Any doubt must make digests differ, which costs only a run of the whole suite.
"""

from __future__ import annotations

import contextlib
import contextvars
import ctypes
import gc
import hashlib
import locale
import os
import signal
import types
from collections.abc import Iterable
from functools import cache
from itertools import chain, compress, repeat
from operator import is_
from typing import Any

from _diffcatch.natives import native_base

_ATOMS = {str, bytes, int, float, bool, complex, type(None), type(...), type(NotImplemented)}
_NEVER_CHANGE = {
    *(tuple, frozenset, types.BuiltinFunctionType, types.MethodType, types.MappingProxyType, types.GetSetDescriptorType),
    *(types.MemberDescriptorType, types.MethodDescriptorType, types.WrapperDescriptorType),
}
# The garbage collector sees all that these hold.
_TRANSPARENT = {
    *("object", "dict", "list", "tuple", "set", "frozenset", "deque", "defaultdict", "OrderedDict", "SimpleNamespace"),
    *("function", "method", "builtin_function_or_method", "module", "type", "cell", "property", "classmethod"),
    *("staticmethod", "partial", "mappingproxy", "getset_descriptor", "member_descriptor", "method_descriptor"),
    *("wrapper_descriptor", "method-wrapper", "_lru_cache_wrapper", "ReferenceType", "weakref", "weakproxy", "slice"),
    *("_tuplegetter", "GenericAlias", "UnionType", "Union", "TypeVar", "Generic", "ContextVar", "Context", "hamt"),
    *("hamt_bitmap_node", "hamt_array_node", "_local", "_localdummy", "itemgetter", "attrgetter", "traceback"),
}
_SHOWN_BY_REPR = {
    "datetime",
    "date",
    "time",
    "timedelta",
    "timezone",
    "ZoneInfo",
    "Decimal",
    "range",
    "str",
    "int",
    "float",
    "bytes",
}
_KNOWN_MODULES = {
    *("builtins", "collections", "_collections", "functools", "types", "typing", "weakref", "operator", "_contextvars"),
    *("_thread", "datetime", "zoneinfo", "re", "_io", "array", "numpy"),
}
# Records of the run itself, and caches that no behaviour depends on.
_NOT_STATE = {
    "code",
    "frame",
    "_abc_data",
    "TestReport",
    "CallInfo",
    "Instant",
    "LogCaptureHandler",
    "EncodedFile",
    "TempPathFactory",
}
_CHUNK = 32
_BOUNDARY = (None,)
_COLLECTED = 1 << 14


@cache
def _nature(kind: type) -> str:
    module = str(getattr(kind, "__module__", ""))
    if module.startswith("_diffcatch") or (kind.__name__ in _NOT_STATE and module.startswith(("_pytest", "builtins", "_abc"))):
        return "ignored"
    base = native_base(kind)
    if _known_name(base) in _TRANSPARENT or issubclass(base, BaseException):
        return "transparent"
    return "value" if _known_name(base) in (*_SHOWN_BY_REPR, "Pattern") else "opaque"


def _known_name(base: type) -> str:
    """The name of a native type, unless it is another module's namesake of one listed here."""
    known = base.__module__ in _KNOWN_MODULES or (base.__module__, base.__name__) == ("decimal", "Decimal")
    return base.__name__ if known else ""


def _payload(found: Any) -> object:
    """What an object holds besides references to others."""
    kind: type = type(found)
    base: Any = native_base(kind)
    name = _known_name(base)
    try:
        if name in _SHOWN_BY_REPR:
            return base.__repr__(found)
        if name in ("lock", "RLock"):  # A fork makes some anew, wherever there is room.
            return base.__repr__(found).partition(" at 0x")[0]
        if name == "Pattern":
            return found.pattern, found.flags
        if name in ("generator", "coroutine"):
            frame = found.gi_frame if name == "generator" else found.cr_frame
            return frame and frame.f_lasti
        if name in ("StringIO", "BytesIO"):
            return base.getvalue(found), base.tell(found)
        if name == "ndarray":
            return str(found.dtype), found.shape, hashlib.sha1(base.tobytes(found)).digest()
        if name in ("bytearray", "array", "memoryview"):
            return hashlib.sha1(bytes(found)).digest()
    except ValueError as error:  # It is closed.
        return str(error)
    header = object.__basicsize__
    return ctypes.string_at(id(found) + header, max(0, base.__basicsize__ - header))


@cache
def _slots(kind: type) -> list[Any]:
    owners = [base for base in kind.__mro__ if "__slots__" in vars(base)]
    return [slot for base in owners for slot in vars(base).values() if type(slot) is types.MemberDescriptorType]


def _attribute_names(found: Any) -> list[str]:
    """The collector gives the values of an instance's attributes, but not whose values they are."""
    kind: type = type(found)
    names = []
    for slot in _slots(kind):
        with contextlib.suppress(AttributeError):
            slot.__get__(found)
            names.append(slot.__name__)
    if kind.__dictoffset__ and native_base(kind) is not kind:
        with contextlib.suppress(AttributeError, TypeError):
            names += object.__getattribute__(found, "__dict__")
    return names


def _of_kinds(objects: list[Any], kinds: set[type]) -> list[Any]:
    return list(compress(objects, map(kinds.__contains__, map(type, objects))))


def _untracked(tracked: list[Any]) -> Iterable[Any]:
    """The collector does not list containers of simple values, nor objects that hold no references."""
    seen: dict[int, Any] = {}
    holders = tracked
    while holders:
        held = gc.get_referents(*holders)
        kinds = {kind for kind in set(map(type, held)) if kind in (dict, tuple) or not kind.__flags__ & _COLLECTED}
        fresh = {id(found): found for found in _of_kinds(held, kinds - _ATOMS - {types.CodeType}) if not gc.is_tracked(found)}
        holders = [found for address, found in fresh.items() if address not in seen]
        seen.update(fresh)
    return seen.values()


class _Chunk:
    """Some old objects, whose references can be compared in a few calls into C."""

    __slots__ = ("before", "dicts", "separated")

    def __init__(self, objects: list[Any], dict_kinds: set[type]) -> None:
        self.separated = list(chain.from_iterable(zip(objects, repeat(_BOUNDARY))))
        self.dicts = _of_kinds(objects, dict_kinds)
        self.before = self.references()

    def references(self) -> list[Any]:
        references = gc.get_referents(*self.separated)
        references += chain.from_iterable(map(dict.keys, self.dicts))
        return references

    def changed(self) -> bool:
        now = self.references()
        return len(now) != len(self.before) or not all(map(is_, now, self.before))


def take_census() -> Census:
    contextvars.copy_context()  # A thread has no context to count until one is asked for.
    # Listed here, the objects do not include the census's own variables.
    return Census(gc.get_objects())


class Census:
    def __init__(self, objects: list[Any]) -> None:
        objects += _untracked(objects)
        kinds = set(map(type, objects))
        ignored = _of_kinds(objects, {kind for kind in kinds if _nature(kind) == "ignored"})
        their_parts = {id(part) for part in gc.get_referents(*ignored) if type(part) in (dict, list, set)}
        changeable = _of_kinds(objects, {kind for kind in kinds if _nature(kind) in ("transparent", "opaque")} - _NEVER_CHANGE)
        changeable = [found for found in changeable if id(found) not in their_parts]
        dict_kinds = {kind for kind in kinds if issubclass(kind, dict)}

        self._objects = objects
        self._old = set(map(id, objects))
        self._chunks = [_Chunk(changeable[at : at + _CHUNK], dict_kinds) for at in range(0, len(changeable), _CHUNK)]
        self._opaque = _of_kinds(changeable, {kind for kind in kinds if _nature(kind) == "opaque"})

    def digest(self, own_name: str) -> str:
        """Each fork has a temp folder of another name, which does not count."""
        gc.collect()
        mask = os.umask(0)
        settings = [os.getcwd(), mask, locale.setlocale(locale.LC_ALL), *map(signal.getsignal, range(1, 32))]
        changed = [(index, chunk) for index, chunk in enumerate(self._chunks) if chunk.changed()]
        changes = [[index, chunk.references(), [*map(_attribute_names, chunk.separated)]] for index, chunk in changed]
        tokens = [*self._describe([settings, changes]), *map(_payload, self._opaque)]
        return hashlib.sha1(ascii(tokens).replace(own_name, "").encode()).hexdigest()

    def _describe(self, pending: list[Any]) -> Iterable[object]:
        """Spell out new objects by their content, and old ones by their address."""
        numbered: dict[int, tuple[int, Any]] = {}
        while pending:
            found = pending.pop()
            kind: type = type(found)
            if kind in _ATOMS:
                yield (hex(found),) if kind is int else found
            elif _nature(kind) == "ignored":
                yield ()
            elif id(found) in self._old:
                yield id(found)
            elif id(found) in numbered:
                yield -numbered[id(found)][0]
            else:
                numbered[id(found)] = len(numbered), found
                held = [*gc.get_referents(found), *_attribute_names(found)]
                if issubclass(kind, dict):
                    held += dict.keys(found)
                elif kind in (set, frozenset):
                    held.sort(key=lambda member: ascii(member) if type(member) in _ATOMS else str(id(member)))
                yield kind.__name__, len(held), _nature(kind) != "transparent" and _payload(found)
                pending += held
