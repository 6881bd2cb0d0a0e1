"""Probes report by setting a byte in memory that diffcatch and all of a worker's processes share."""

from __future__ import annotations

import builtins
import mmap
import os

from _diffcatch import settings

# After these come one slot a target, set when it is read as text, and then the mutants' slots.
STARTED_PROGRAM, SHARED_RESOURCE, FIRST_TARGET = range(3)

with open(os.path.join(settings.PRIVATE, "marks"), "r+b") as _file:
    slots = mmap.mmap(_file.fileno(), 0)

_COMPARE = {
    "<": lambda a, b: a < b,
    "<=": lambda a, b: a <= b,
    ">": lambda a, b: a > b,
    ">=": lambda a, b: a >= b,
    "==": lambda a, b: a == b,
    "!=": lambda a, b: a != b,
}
_NUMBERS = (int, float, bool)
_left_operands: dict[int, object] = {}


def peek() -> list[int]:
    data = slots[:]
    found = []
    at = data.find(1)
    while at >= 0:
        found.append(at)
        at = data.find(1, at + 1)
    return found


def take() -> list[int]:
    found = peek()
    for slot in found:
        slots[slot] = 0
    return found


def _is_plain(value: object) -> bool:
    """Whether comparing a value once more is sure to run none of the project's code."""
    kind = type(value)
    if kind.__module__ == "datetime" and not kind.__flags__ & 1 << 9:
        return type(getattr(value, "tzinfo", None)).__module__ in ("builtins", "datetime", "zoneinfo")
    return kind is str or kind is bytes


def _left(slot: int, value: object) -> object:
    if not slots[slot]:
        # With recursion or threads, two comparisons can be under way and their operands get mixed.
        if slot not in _left_operands and (type(value) in _NUMBERS or _is_plain(value)):
            _left_operands[slot] = value
        else:
            _left_operands.pop(slot, None)
            slots[slot] = 1
    return value


def _right(slot: int, value: object, was: str, becomes: str, bump_left: int, bump_right: int) -> object:
    left = _left_operands.pop(slot, None)
    if slots[slot]:
        return value
    try:
        if type(left) in _NUMBERS and type(value) in _NUMBERS:
            same = _COMPARE[was](left, value) == _COMPARE[becomes](left + bump_left, value + bump_right)  # type: ignore[operator]
        else:
            same = left is not None and _is_plain(value) and _COMPARE[was](left, value) == _COMPARE[becomes](left, value)
    except TypeError:
        same = False
    if not same:
        slots[slot] = 1
    return value


def install_probes() -> None:
    vars(builtins).update(__diffcatch__=slots.__setitem__, __diffcatch_left__=_left, __diffcatch_right__=_right)
