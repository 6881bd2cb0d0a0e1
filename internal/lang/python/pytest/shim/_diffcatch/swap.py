"""Replaces the code of functions that are already loaded, wherever they have been captured.

A function that cannot be matched keeps its old code. That code has probes, so diffcatch sees it if it matters.
"""

from __future__ import annotations
import __future__

import contextlib
import gc
import io
import os
import tokenize
import warnings
from binascii import a2b_base64
from collections import defaultdict
from collections.abc import Iterator
from importlib.machinery import SourceFileLoader
from types import CodeType, FunctionType

from _diffcatch import settings
from _diffcatch.channel import Message

# The way from a function down to code nested in it. Each step is a name, and which of how many with that name.
Route = tuple[tuple[str, int, int], ...]
# A target's index, and a function's first line and name.
Place = tuple[int, int, str]


def _nested(code: CodeType, route: Route = ()) -> Iterator[tuple[Route, CodeType]]:
    yield route, code
    namesakes = defaultdict(list)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            namesakes[constant.co_name].append(constant)
    for name, codes in namesakes.items():
        for index, inner in enumerate(codes):
            yield from _nested(inner, (*route, (name, index, len(codes))))


def _place(function: Message) -> Place:
    return function["target"], function["line"], function["name"]


def _outermost(module: CodeType, place: Place) -> CodeType | None:
    return next((code for _, code in _nested(module) if (code.co_firstlineno, code.co_name) == place[1:]), None)


def _encoding(target: int) -> str:
    with io.FileIO(settings.TARGETS[target]) as file:
        return tokenize.detect_encoding(io.BytesIO(file.read(1024)).readline)[0]


@contextlib.contextmanager
def _quietly() -> Iterator[None]:
    """The project's filters may turn the compiler's warnings into errors."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        yield


@_quietly()
def syntax_error(function: Message) -> Message | None:
    source = a2b_base64(function["module"])
    try:
        # Only a whole file has the line that names its encoding. Any will do to check a part of one.
        compile(source.decode("utf-8", "ignore") if function["name"] else source, "mutant", "exec", dont_inherit=True)
    except (SyntaxError, ValueError) as error:
        return {"line": getattr(error, "lineno", 1) or 1, "message": str(getattr(error, "msg", error))}
    return None


class Swapper:
    """Finds the live functions once, so that each fork has only to assign to them."""

    @_quietly()
    def __init__(self, functions: list[Message]) -> None:
        self._live: dict[Place, list[tuple[Route, FunctionType]]] = defaultdict(list)
        self._encodings: dict[int, str] = {}
        self._plain: list[tuple[FunctionType, CodeType]] = []
        loaded = _functions_by_target()
        for target, live in loaded.items():
            self._encodings[target] = _encoding(target)
            self._match(target, live, [_place(function) for function in functions if function["target"] == target])
        for function in functions:
            self._plain += self._replacements(function)

    def _match(self, target: int, live: list[FunctionType], places: list[Place]) -> None:
        module = SourceFileLoader("target", settings.TARGETS[target]).get_code("target")
        starts = {(code.co_firstlineno, code.co_name): code for _, code in reversed(list(_nested(module)))} if module else {}
        # Equality leaves out code that a decorator or an import hook has rewritten.
        known = {code: (place, route) for place in places if place[1:] in starts for route, code in _nested(starts[place[1:]])}
        for function in live:
            if found := known.get(function.__code__):
                self._live[found[0]].append((found[1], function))

    def _replacements(self, function: Message) -> list[tuple[FunctionType, CodeType]]:
        place = _place(function)
        live = self._live.get(place)
        if not live:
            return []
        old = live[0][1].__code__
        try:
            source = "\n" * function["blank"] + a2b_base64(function["module"]).decode(self._encodings[place[0]])
            module = compile(
                source, old.co_filename, "exec", old.co_flags & __future__.annotations.compiler_flag, dont_inherit=True
            )
        except (SyntaxError, ValueError):
            return []
        outermost = _outermost(module, place)
        codes = dict(_nested(outermost)) if outermost else {}
        return [(f, codes[route]) for route, f in live if route in codes and codes[route].co_freevars == f.__code__.co_freevars]

    @_quietly()
    def swap(self, mutated: Message | None) -> None:
        """Take the probes out, and put a mutated function in."""
        untouched = {f for _, f in self._live.get(_place(mutated), ())} if mutated else set()
        plain = [(function, code) for function, code in self._plain if function not in untouched]
        for function, code in plain + (self._replacements(mutated) if mutated else []):
            function.__code__ = code


def _functions_by_target() -> dict[int, list[FunctionType]]:
    by_file = defaultdict(list)
    for function in [found for found in gc.get_objects() if type(found) is FunctionType]:
        by_file[function.__code__.co_filename].append(function)
    indexes = {target: index for index, target in enumerate(settings.TARGETS)}
    names = {os.path.basename(target) for target in indexes}
    by_target: dict[int, list[FunctionType]] = defaultdict(list)
    for file, functions in by_file.items():
        if os.path.basename(file) in names and (real := os.path.realpath(file)) in indexes:
            by_target[indexes[real]] += functions
    return by_target
