"""Watches calls into C, which can keep state that no walk of the heap finds, or bring in chance."""

from __future__ import annotations

import sys
import threading
from collections.abc import Callable
from functools import cache
from types import FrameType, ModuleType
from typing import Any

# Whatever these keep is in their objects, or among the settings that heap.py reads.
_KEEPS_NOTHING_HIDDEN = {
    *("builtins", "_abc", "_ast", "_asyncio", "_bisect", "_blake2", "_codecs", "_collections", "collections", "_contextvars"),
    *("_datetime", "datetime", "_decimal", "decimal", "_functools", "functools", "_hashlib", "_heapq", "_imp", "_io", "io"),
    *("_json", "_locale", "_md5", "_operator", "operator", "_pickle", "_random", "_sha2", "_sha256", "_signal", "_socket"),
    *("_sre", "re", "_stat", "_statistics", "_string", "_struct", "_thread", "_tokenize", "_typing", "typing", "_uuid"),
    *("_warnings", "_weakref", "weakref", "_zoneinfo", "zoneinfo", "array", "binascii", "cmath", "itertools", "marshal"),
    *("math", "posix", "select", "sys", "time", "types", "unicodedata", "zlib", "numpy", "pydantic_core", "markupsafe"),
}
_CHANGES_A_SETTING = (
    "set",
    "_set",
    "add_",
    "addaudit",
    "register",
    "unregister",
    "_abc_register",
    "seed",
    "kill",
    "tzset",
    "nice",
    "alarm",
)
_BRINGS_CHANCE = {
    *("now", "utcnow", "today", "urandom", "getrandom", "getpid", "seed", "generate_time_safe"),
    *("start_new_thread", "start_joinable_thread"),
}
_HEAP_TYPE, _IMMUTABLE_TYPE = 1 << 9, 1 << 8


@cache
def native_base(kind: type) -> type:
    """The nearest base that is written in C."""
    while kind.__base__ and kind.__flags__ & _HEAP_TYPE and not kind.__flags__ & _IMMUTABLE_TYPE:
        added = kind.__basicsize__ - kind.__base__.__basicsize__
        if added > 0 and "__slots__" not in vars(kind) and not (added <= 16 and {"__dict__", "__weakref__"} & set(vars(kind))):
            break
        kind = kind.__base__
    return kind


def _origin(function: Any) -> tuple[str, bool]:
    """The top-level module of a built-in function, and whether it is a method."""
    owner = function.__self__
    if owner is None or issubclass(type(owner), ModuleType):
        return str(function.__module__ or "builtins").partition(".")[0], False
    kind: Any = owner if issubclass(type(owner), type) else type(owner)
    return str(native_base(kind).__module__).partition(".")[0], True


def may_keep_state(function: Any) -> bool:
    module, is_method = _origin(function)
    name = function.__name__
    return module not in _KEEPS_NOTHING_HIDDEN or (
        not is_method and name.startswith(_CHANGES_A_SETTING) and name not in ("setattr", "setlocale", "set_wakeup_fd")
    )


def may_vary(function: Any) -> bool:
    module = _origin(function)[0]
    return function.__name__ in _BRINGS_CHANCE or module in ("time", "select") or module not in _KEEPS_NOTHING_HIDDEN


class Watch:
    """Finds whether any call made by the tests, rather than by pytest, is suspect."""

    def __init__(self, is_suspect: Callable[[Any], bool], patience: int) -> None:
        self.clear = True
        self._is_suspect, self._patience = is_suspect, patience

    def __enter__(self) -> Watch:
        self._previous = sys.getprofile(), threading.getprofile()
        threading.setprofile(self._on_event)
        sys.setprofile(self._on_event)
        return self

    def __exit__(self, *_: object) -> None:
        self.clear = self.clear and sys.getprofile() == self._on_event
        sys.setprofile(self._previous[0])
        threading.setprofile(self._previous[1])

    def _on_event(self, frame: FrameType, event: str, function: Any) -> None:
        if event == "c_call":
            self._patience -= 1
            if self._patience < 0 or (self._is_suspect(function) and not _made_by_runner(frame)):
                self.clear = False
                sys.setprofile(None)


def _made_by_runner(frame: FrameType | None) -> bool:
    while frame:
        package = str(frame.f_globals.get("__name__")).partition(".")[0]
        if package not in sys.stdlib_module_names:
            return package in ("_pytest", "pluggy", "_diffcatch") and frame.f_code.co_name != "runtest"
        frame = frame.f_back
    return False
