"""Carries out diffcatch's commands. All decisions are made there; protocol.go describes each command."""

from __future__ import annotations

import contextlib
import gc
import os
from collections.abc import Iterator
from typing import TYPE_CHECKING

from _diffcatch import branch, databases, effects, forking, libraries, loops, natives, redirect, shortcuts, swap
from _diffcatch.channel import Message, channel

if TYPE_CHECKING:
    from _diffcatch.heap import Census
    from _diffcatch.suite import Suite

_MOST_NATIVE_CALLS = 20_000


@contextlib.contextmanager
def _whole_heap() -> Iterator[None]:
    """Old objects are otherwise kept from the collector, which would make each fork copy them all."""
    enabled = gc.isenabled()
    gc.disable()
    gc.unfreeze()
    yield
    gc.freeze()
    if enabled:
        gc.enable()


class Server:
    def __init__(self, suite: Suite) -> None:
        self.is_fork = False
        self._suite = suite
        self._unreaped: list[int] = []
        self._swapper: swap.Swapper
        self._census: Census | None = None

    def serve(self) -> Message:
        """Answer commands until one says to let pytest go on, and return that one."""
        while (command := channel.receive())["do"] != "proceed":
            getattr(self, "_" + command["do"])(command)
        return command

    def _fork(self, command: Message) -> None:
        pid = forking.fork()
        if pid:
            self._unreaped = [child for child in self._unreaped if not os.waitpid(child, os.WNOHANG)[0]]
            self._unreaped.append(pid)
            channel.send("done", pid=pid)
            return
        self.is_fork, self._unreaped = True, []
        channel.connect(command["address"])

    def _wait(self, command: Message) -> None:
        code = 0
        if command["pid"] in self._unreaped:
            self._unreaped.remove(command["pid"])
            code = os.waitstatus_to_exitcode(os.waitpid(command["pid"], 0)[1])
        channel.send("done", status=code if code >= 0 else 128 - code)

    def _inspect(self, _command: Message) -> None:
        channel.send("done", forkable=forking.is_safe(), loaded=bool(redirect.loaded_targets()), pid=os.getpid())

    def _compile(self, command: Message) -> None:
        channel.send("done", fault=swap.syntax_error(command["mutated"]))

    def _list(self, _command: Message) -> None:
        channel.send("done", tests=self._suite.tests(), libraries=libraries.imported())

    def _preload(self, command: Message) -> None:
        channel.send("done", forkable=libraries.preload(command["libraries"]) and forking.is_safe())

    def _prepare(self, command: Message) -> None:
        with _whole_heap():
            self._suite.forget_deselected()
            self._swapper = swap.Swapper(command["functions"])
        channel.send("done")

    def _run(self, command: Message) -> None:
        databases.must_rebuild, databases.may_save = command["rebuild"], command["maySave"]
        if command["swap"]:
            self._swapper.swap(command["mutated"])
        if command["brief"]:
            shortcuts.skip_failure_diffs()
        if command["isMutant"]:
            loops.install(self._on_endless_loop)
        watch = natives.Watch(natives.may_vary, _MOST_NATIVE_CALLS)
        with watch if command["watchChance"] else contextlib.nullcontext():
            self._suite.run(command)
        effects.note_native_clients()
        channel.send("done", repeatable=command["watchChance"] and watch.clear)

    def _set_up(self, command: Message) -> None:
        databases.may_save = True
        passed = all(map(self._suite.set_up_session_fixtures, command["tests"]))
        effects.note_native_clients()
        channel.send("done", result="passed" if passed else "failed")

    def _record(self, command: Message) -> None:
        from _diffcatch.probing import commands

        databases.may_save = True
        commands.record(self._suite, command)

    def _replay(self, command: Message) -> None:
        from _diffcatch.probing import commands

        databases.may_save = command["maySave"]
        if command["swap"]:
            self._swapper.swap(command["mutated"])
        shortcuts.skip_failure_diffs()
        commands.replay(self._suite, command)

    def _on_endless_loop(self) -> None:
        self._suite.give_up("endless")
        raise KeyboardInterrupt

    def _count(self, _command: Message) -> None:
        from _diffcatch import heap  # Only runs with survivors need it, and it is slow to import.

        with _whole_heap():
            self._census = heap.take_census()
        channel.send("done")

    def _branch(self, command: Message) -> None:
        self._swapper.swap(command["mutated"])
        channel.send("done", digest=branch.run(self._suite, self._census, command))

    def _drop_databases(self, _command: Message) -> None:
        databases.drop_all()
        channel.send("done")
