"""The hooks that diffcatch has put into some tests, to vary their literals and see what they compute."""

from __future__ import annotations

import contextlib
import functools
import inspect
from collections.abc import Callable, Iterator
from typing import Any

from _diffcatch.probing import calls, literals, names, views
from _diffcatch.probing.literals import Tree, keyed


class Stage:
    """Stands among the built-ins as `__diffcatch_scene__`."""

    def __init__(self) -> None:
        # What the test that hosts calls is to do.
        self.play: Callable[[], None] = lambda: None
        self.begin(None)

    def begin(self, items: list[Tree] | None) -> None:
        """With no items the test runs as it is written, and its own are noted."""
        self.recording = items is None
        self.items: dict[str, Tree] = {item["n"]: item for item in items or ()}
        self.seen: dict[str, Tree] = {}
        self.params: set[str] = set()
        self.callees: dict[str, Any] = {}
        self.is_writable, self.ran = True, False
        self._at = ""
        # A written test would end at a step that goes otherwise than the test expects.
        self._writable_up_to: int | None = None

    def hole(self, key: str, value: object) -> Any:
        if not self.recording:
            return calls.make(self.items[key]) if key in self.items else value
        if key not in self.items and (tree := literals.try_recipe(value)):
            self.items[key] = keyed(key, tree)
        return value

    def param(self, name: str, value: object, *, used: bool) -> Any:
        self.params.add(name)
        value = self.hole(name, value) if used else value
        self.is_writable &= name in self.items or not used
        return value

    def callee(self, key: str, function: Any, *, positional: int, named: tuple[str, ...]) -> Any:
        """Let a call into the project take further keyword arguments."""
        if (
            self.recording
            and (inspect.isroutine(function) or inspect.isclass(function))
            and names.is_own(names.file_of(function))
        ):
            self.callees[key] = function, positional, named
        elif self.items.get(key, {}).get("i"):
            return functools.partial(function, **calls.make(self.items[key]))
        return function

    def at(self, key: str) -> str:
        self._at = key
        return key

    def see(self, key: str, value: object, *, last_use: bool = False) -> None:
        if not self.recording:
            self.seen[key] = keyed(key, views.Observer(consumes=last_use).see(value))

    def see_stored(self, key: str) -> None:
        self.ran = True
        for name, tree in () if self.recording else views.stored():
            self.seen[key + name] = keyed(key + name, tree)

    @contextlib.contextmanager
    def attempt(self, step: str, key: str, *, raises: bool = False) -> Iterator[bool]:
        """Run a statement that the test can go on without. One that is no step will be left out, whatever it does."""
        if self.recording and step:
            self.items[step] = {"k": "bool", "t": "step", "s": "true", "n": step}
        on, raising = self.items.get(step, {}).get("s") != "false", False
        try:
            yield on
        except BaseException as raised:
            raising = True
            tree = views.error(raised, views.Observer(consumes=False))
            if step or tree["k"] == "raised":
                self.seen[key] = keyed(key, tree)
        if step and on and raising != raises and self._writable_up_to is None:
            self._writable_up_to = len(self.seen)

    def end(self, failure: BaseException | None) -> list[Tree]:
        if failure:
            self.seen[self._at] = keyed(self._at, views.error(failure, views.Observer(consumes=False)))
        return list(self.seen.values())[: self._writable_up_to]
