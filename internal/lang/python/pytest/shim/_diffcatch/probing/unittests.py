"""Serves the prober in a project that has no pytest. It stops where plugin.py does, and runs unittest's and Django's tests."""

from __future__ import annotations

import importlib
import os
import sys
import unittest
from collections.abc import Iterator
from contextlib import AbstractContextManager, suppress
from typing import TYPE_CHECKING, Any, cast

from _diffcatch import databases
from _diffcatch.channel import Message, channel
from _diffcatch.server import Server

if TYPE_CHECKING:
    from _diffcatch.suite import Suite


def _flatten(tests: Any) -> Iterator[unittest.TestCase]:
    for test in tests:
        yield from _flatten(test) if isinstance(test, unittest.TestSuite) else [test]


def _load(file: str) -> Any:
    folder, parts = os.path.dirname(file), [os.path.basename(file)[: -len(".py")]]
    while os.path.exists(os.path.join(folder, "__init__.py")):
        folder, package = os.path.split(folder)
        parts.insert(0, package)
    sys.path.insert(0, folder)
    return importlib.import_module(".".join(parts))


class _Result(unittest.TestResult):
    failure: BaseException | None = None

    def __init__(self, during: AbstractContextManager[object]) -> None:
        super().__init__()
        self._during = during

    def startTest(self, test: unittest.TestCase) -> None:
        self._during.__enter__()

    def stopTest(self, test: unittest.TestCase) -> None:
        self._during.__exit__(None, None, None)

    def addError(self, test: unittest.TestCase, err: Any) -> None:
        self.failure = self.failure or err[1]

    addFailure = addError


class _Cases:
    """Has as much of a Suite as the prober calls."""

    slow_fixture = False

    def __init__(self) -> None:
        self._cases: dict[str, tuple[str, unittest.TestCase]] = {}

    def collect(self, files: list[str]) -> None:
        for file in filter(os.path.isfile, files):
            with suppress(Exception):
                for case in _flatten(unittest.defaultTestLoader.loadTestsFromModule(_load(file))):
                    self._cases[f"{os.path.relpath(file)}::{type(case).__name__}::{case._testMethodName}#0"] = file, case

    def tests(self) -> list[Message]:
        return [{"key": key, "name": key, "file": file, "line": 0} for key, (file, _) in self._cases.items()]

    def forget_deselected(self) -> None:
        """There are none."""

    def parameters(self, _key: str) -> set[str]:
        return set()

    def rehearse(self, key: str, _following: str, during: AbstractContextManager[object]) -> BaseException | None:
        result = _Result(during)
        if key in self._cases:
            case = self._cases[key][1]
            unittest.TestSuite([type(case)(case._testMethodName)]).run(result)
        return result.failure


def _set_up_django() -> None:
    import django
    from django.test import utils

    django.setup()
    databases.install()
    utils.setup_test_environment(debug=False)
    # Which mutants could shape a database is not known here, so only the first process, which has none, saves its own.
    databases.may_save = True
    utils.setup_databases(0, False)


def main() -> None:
    cases = _Cases()
    server = Server(cast("Suite", cases))
    channel.connect(os.environ.pop("DIFFCATCH_ADDRESS"))
    files = server.serve()["files"]
    if "DJANGO_SETTINGS_MODULE" in os.environ:
        _set_up_django()
    cases.collect(files)
    channel.send("done", unloaded=[])
    server.serve()
    channel.send("finished")
    os._exit(0)


main()
