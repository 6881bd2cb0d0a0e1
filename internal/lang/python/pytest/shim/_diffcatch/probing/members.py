"""Finds the project's functions and methods, and which of them are near the mutants."""

from __future__ import annotations

import functools
import inspect
import os
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from types import CodeType, FunctionType
from typing import Any

from _diffcatch import redirect, settings
from _diffcatch.channel import Message
from _diffcatch.probing import names

_MOST_CALLERS = 40


@dataclass(eq=False)
class Member:
    function: FunctionType
    # The text of a call to it. With an owner that is a method's, or else the owner's own or one of its class methods.
    text: str
    owner: type | None = None
    is_method: bool = False
    # Whether its first parameter is the instance or the class.
    is_bound: bool = False

    @property
    def name(self) -> str:
        return self.owner.__name__ if self.owner and self.function.__name__ in ("__init__", "__new__") else self.function.__name__

    def text_for(self, kind: type | None) -> str:
        """The text when it is called through a subclass, or "" if that cannot be imported."""
        if self.is_method or not kind:
            return self.text
        name = names.importable(kind)
        return name and self.text.replace("%", name)


def _raw(thing: Any) -> FunctionType | None:
    for _ in range(8):
        inner = inspect.getattr_static(thing, "__wrapped__", None) if callable(thing) else None
        thing = inner if isinstance(inner, FunctionType) else thing
    return thing if type(thing) is FunctionType and names.is_own(thing.__code__.co_filename) else None


def _awaited(function: FunctionType, text: str) -> str:
    return "await " + text if inspect.iscoroutinefunction(function) else text


@functools.cache
def of_class(kind: type) -> list[Member]:
    found = []
    for name, member in vars(kind).items():
        forms: list[tuple[Any, str, bool, bool]] = [(member, name, True, True)]
        if isinstance(member, (classmethod, staticmethod)):
            forms = [
                (
                    member.__func__,
                    "%" if name == "__new__" else f"%.{name}",
                    False,
                    name == "__new__" or type(member) is classmethod,
                )
            ]
        elif isinstance(member, property):
            forms = [(member.fget, f".{name}", True, True), (member.fset, f".{name}=", True, True)]
        elif isinstance(member, functools.cached_property):
            forms = [(member.func, f".{name}", True, True)]
        elif name == "__init__":
            forms = [(member, "%", False, True)]
        found += [Member(raw, _awaited(raw, text), kind, *flags) for thing, text, *flags in forms if (raw := _raw(thing))]
    return found


def _classes_in(kind: type, module: str) -> Iterator[type]:
    """Yield a class that a module defines, and those defined in it."""
    if kind.__module__ == module:
        yield kind
        for inner in vars(kind).values():
            if issubclass(type(inner), type) and inner.__qualname__.startswith(kind.__qualname__ + "."):
                yield from _classes_in(inner, module)


def _of_project() -> Iterator[Member]:
    for module_name, module in list(sys.modules.items()):
        if not names.is_own(redirect.file_of(module)):
            continue
        for name, thing in list(vars(module).items()):
            if issubclass(type(thing), type):
                yield from (member for kind in _classes_in(thing, module_name) for member in of_class(kind))
            elif (raw := _raw(thing)) and raw.__module__ == module_name:
                yield Member(raw, _awaited(raw, names.offered(module_name, name, thing)))


def codes_in(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from codes_in(constant)


def _mentions(member: Member) -> set[str]:
    return {name for code in codes_in(member.function.__code__) for name in code.co_names}


class Index:
    def __init__(self, command: Message) -> None:
        self.by_code = {member.function.__code__: member for member in _of_project()}
        members = list(self.by_code.values())
        starts = {(settings.TARGETS[function["target"]], function["line"]) for function in command["functions"]}
        # Code outside functions is reached through whatever names it.
        self.words = words = set(command["words"])
        modules = (module for module in list(sys.modules.values()) if redirect.file_of(module) in settings.TARGETS)
        outer = (
            (thing, module.__name__) for module in modules for thing in vars(module).values() if issubclass(type(thing), type)
        )
        self.classes = [kind for thing, name in outer for kind in _classes_in(thing, name) if kind.__name__ in words - {"Meta"}]

        def holds_mutant(member: Member) -> bool:
            code = member.function.__code__
            in_target = os.path.realpath(code.co_filename) in settings.TARGETS
            named = in_target and {member.name, getattr(member.owner, "__name__", "")} & words
            return bool((os.path.realpath(code.co_filename), code.co_firstlineno) in starts or named or words & _mentions(member))

        self.focus = [member for member in members if holds_mutant(member)]
        self.focus_codes = {code for member in self.focus for code in codes_in(member.function.__code__)}
        self.near = list(self.focus)
        members.sort(key=lambda member: os.path.realpath(member.function.__code__.co_filename) not in settings.TARGETS)
        callees = self.focus
        for _ in range(3):
            called = {member.name for member in callees}
            callees = [member for member in members if member not in self.near and called & _mentions(member)][:_MOST_CALLERS]
            self.near += callees
            # The search goes on only to find a public way in.
            callees = [member for member in callees if names.is_private(member.text)]
