"""Tells an endless loop from a long one, by watching its steps when diffcatch signals that a test is slow.

A count of steps alone would prove nothing. A loop is endless here only if it calls no code that could end it, and
either nothing in it changes or each of its conditions is constant or moves ever faster away from flipping.
Every other loop is left to the clock.
"""

from __future__ import annotations

import ast
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator
from itertools import pairwise
from types import CodeType, FrameType
from typing import Any

from _diffcatch import settings

_STEPS = 200
_HARMLESS_CALLS = {
    *("len", "abs", "min", "max", "int", "float", "str", "bytes", "bytearray", "isinstance", "ord", "print", "round"),
    *("append", "appendleft", "extend", "add", "ljust", "rjust", "join", "format", "encode", "strip", "lower", "upper"),
}
_HIDES_AN_EXIT = (ast.Yield, ast.YieldFrom, ast.Await, ast.For, ast.comprehension, ast.Try, ast.With, ast.Delete, ast.Match)
_SCALARS = (int, float, bool, str, bytes, type(None))
_CONTAINERS = (list, deque, set, dict, tuple, bytearray)
_UNKNOWN = object()


def _names(node: ast.AST) -> set[str]:
    return {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}


def _callee(call: ast.Call) -> str:
    return str(getattr(call.func, "id", None) or getattr(call.func, "attr", ""))


def _conditions(test: ast.expr) -> Iterator[list[ast.expr]]:
    """Split a test into pairs that are compared and values whose truth is asked."""
    if isinstance(test, ast.BoolOp):
        for value in test.values:
            yield from _conditions(value)
    elif isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not):
        yield from _conditions(test.operand)
    elif isinstance(test, ast.Compare):
        yield from map(list, pairwise([test.left, *test.comparators]))
    else:
        yield [test]


def _code(expressions: list[ast.expr]) -> CodeType:
    return compile("[" + ", ".join(f"({ast.unparse(part)})" for part in expressions) + "]", "<loop>", "eval")


def _gap(values: list[Any]) -> object:
    """How far a condition is from flipping."""
    sizes = [len(value) if len(values) == 1 and type(value) in (*_CONTAINERS, str, bytes) else value for value in values]
    if all(type(size) in (int, float) for size in sizes):
        return abs(sizes[0] - sum(sizes[1:]))
    return _UNKNOWN


def _state(value: Any) -> object:
    if type(value) in _SCALARS:
        return value
    return [id(item) for item in value] if type(value) in (list, deque, set, tuple) and len(value) < 1000 else object()


class _Watch:
    def __init__(self, loop: ast.While, on_endless: Callable[[], None]) -> None:
        parts = list(ast.walk(loop))
        calls = [part for part in parts if isinstance(part, ast.Call)]
        written = [part for part in parts if isinstance(part, ast.expr) and isinstance(getattr(part, "ctx", None), ast.Store)]
        written += [call.func.value for call in calls if isinstance(call.func, ast.Attribute)]
        changing = set().union(*map(_names, written))
        tests = [part.test for part in parts if isinstance(part, (ast.While, ast.If, ast.IfExp, ast.Assert))]
        tests += [part for part in parts if isinstance(part, (ast.Compare, ast.BoolOp))]
        conditions = [condition for test in tests for condition in _conditions(test)]
        observed = [part for expression in tests + written for part in ast.walk(expression)]

        self.provable = (
            not any(isinstance(part, _HIDES_AN_EXIT) for part in parts)
            and all(_callee(call) in _HARMLESS_CALLS for call in calls)
            and not any(
                isinstance(part, ast.NamedExpr) or (isinstance(part, ast.Call) and _callee(part) != "len") for part in observed
            )
        )
        # A remainder comes round again, and a moving index runs off its list.
        self._can_turn = any(
            isinstance(part, (ast.Mod, ast.BitAnd)) or (isinstance(part, ast.Subscript) and _names(part.slice) & changing)
            for part in parts
        )
        self._loop, self._on_endless = loop, on_endless
        self._written = _code(written)
        self._moving = [_code(condition) for condition in conditions if any(_names(part) & changing for part in condition)]
        self._fixed = [_code(condition) for condition in conditions if not any(_names(part) & changing for part in condition)]
        self._steps: list[tuple[object, object, list[Any]]] = []
        self._warm_up = 3

    def on_call(self, *_: object) -> None:
        """A property or an operator can hide any state."""
        sys.settrace(None)

    def on_line(self, frame: FrameType, event: str, _arg: object) -> Any:
        try:
            if event != "line" or not self._loop.lineno <= frame.f_lineno <= (self._loop.end_lineno or 0):
                sys.settrace(None)
            elif frame.f_lineno == self._loop.body[0].lineno:
                self._step(frame)
        except Exception:  # Some expression makes sense only in a branch that was not taken.
            sys.settrace(None)
        return self.on_line

    def _step(self, frame: FrameType) -> None:
        # Evaluating is safe only once a few steps have shown that the loop calls nothing.
        if self._warm_up:
            self._warm_up -= 1
            return

        def read(code: CodeType) -> Any:
            return eval(code, frame.f_globals, frame.f_locals)

        fixed = [[len(value) if type(value) in _CONTAINERS else _state(value) for value in read(code)] for code in self._fixed]
        self._steps.append(([*map(_state, read(self._written))], fixed, [_gap(read(code)) for code in self._moving]))
        if len(self._steps) == _STEPS:
            sys.settrace(None)
            if self._is_endless():
                self._on_endless()

    def _is_endless(self) -> bool:
        written, fixed, gaps = zip(*self._steps, strict=True)
        if any(state != fixed[0] for state in fixed):
            return False
        return all(state == written[0] for state in written) or (
            not self._can_turn and all(map(_diverges, zip(*gaps, strict=True)))
        )


def _diverges(gaps: tuple[Any, ...]) -> bool:
    if _UNKNOWN in gaps:
        return False
    speeds = [after - before for before, after in pairwise(gaps)]
    return speeds[0] > 0 and all(after >= before for before, after in pairwise(speeds))


def install(on_endless: Callable[[], None]) -> None:
    def examine(_signal: int, frame: FrameType | None) -> None:
        if not frame or not frame.f_code.co_filename.startswith(settings.COPY + os.sep):
            return
        if threading.active_count() > 1 or sys.gettrace():
            return
        try:
            with open(frame.f_code.co_filename, "rb") as file:
                source = file.read()
            if b"while" not in b"".join(source.splitlines()[frame.f_code.co_firstlineno - 1 : frame.f_lineno]):
                return
            whiles = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.While)]
            around = [loop for loop in whiles if loop.lineno <= frame.f_lineno <= (loop.end_lineno or 0)]
            watch = _Watch(max(around, key=lambda loop: loop.lineno), on_endless)
        except Exception:  # No loop is there. Whatever went wrong must not surface in the test.
            return
        if watch.provable:
            frame.f_trace = watch.on_line
            sys.settrace(watch.on_call)

    signal.signal(signal.SIGURG, examine)
    signal.siginterrupt(signal.SIGURG, False)
