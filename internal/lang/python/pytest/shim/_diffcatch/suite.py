"""Names the collected tests, runs some of them through pytest's own protocol, and reports on each."""

from __future__ import annotations

import os
from collections import Counter
from contextlib import AbstractContextManager
from pathlib import Path
from time import monotonic
from types import SimpleNamespace
from typing import Any

import pytest

from _diffcatch import effects, marks, shortcuts
from _diffcatch.channel import Message, channel

_SLOW_FIXTURE_SECONDS = 0.1


class _Rehearsal:
    """A plugin that only the prober needs, and so other runs do not pay for."""

    during: AbstractContextManager[object]
    failure: BaseException | None

    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_runtest_call(self) -> Any:
        with self.during:
            yield

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_makereport(self, item: Any, call: Any) -> Any:
        # A unittest case keeps its errors apart, until pytest's own hook has run.
        failure = call.excinfo or next(iter(getattr(item, "_excinfo", None) or ()), None)
        if failure and call.when != "teardown":
            self.failure = failure.value
        yield


class Suite:
    """A pytest plugin."""

    session: pytest.Session

    def __init__(self) -> None:
        self.files: set[Path] | None = None
        self.unloaded: list[Message] = []
        self.tmp_paths: list[Path] = []
        self._folders: set[Path] = set()
        self._as_collected: list[pytest.Item] = []
        self._items: dict[str, pytest.Item] = {}
        self._result = self._message = self._key = ""
        self._stops = self.slow_fixture = False
        self._rehearsal: _Rehearsal | None = None

    def limit_to(self, files: list[str]) -> None:
        self.files = set(map(Path, files))
        self._folders = {folder for file in self.files for folder in file.parents}

    @pytest.hookimpl(tryfirst=True)
    def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
        # Leaving out, where naming files would add, keeps to the tests that the suite itself would run.
        wanted = self.files is None or collection_path in self.files or collection_path in self._folders
        return None if wanted or collection_path.name == "__init__.py" else True

    def pytest_itemcollected(self, item: pytest.Item) -> None:
        self._as_collected.append(item)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Any:
        before = set(marks.peek())
        report = (yield).get_result()
        if not report.passed:
            test = {"key": report.nodeid, "name": report.nodeid, "file": str(collector.path)}
            reached = sorted(set(marks.peek()) - before)
            self.unloaded.append({"test": test, "result": report.outcome, "message": _explain(report), "marks": reached})

    def index(self, session: pytest.Session) -> None:
        """Key tests by their place among their function's parameters, since ids can hold the time or chance."""
        self.session = session
        functions = {item.nodeid.partition("[")[0] for item in session.items}
        counts: Counter[str] = Counter()
        keys = {}
        for item in [*self._as_collected, *session.items]:
            function = item.nodeid.partition("[")[0]
            if function in functions and id(item) not in keys:
                keys[id(item)] = f"{function}#{counts[function]}"
                counts[function] += 1
        self._items = {keys[id(item)]: item for item in session.items}
        self._as_collected.clear()

    def tests(self) -> list[Message]:
        return [self._describe(key) for key in self._items]

    def _describe(self, key: str) -> Message:
        item: Any = self._items[key]
        function = getattr(item, "function", None)
        while hasattr(function, "__wrapped__"):
            function = function.__wrapped__  # type: ignore[union-attr]
        code = getattr(function, "__code__", None)
        line = code.co_firstlineno if code and code.co_filename == str(item.path) else 0
        return {"key": key, "name": item.nodeid, "file": str(item.path), "line": line}

    def run(self, command: Message) -> None:
        keys = list(self._items) if command["all"] else [key for key in command["tests"] if key in self._items]
        keys = [key for key in keys if key not in command["omitted"]]
        excused = set(command["excused"])
        for key, following in zip(keys, [*keys[1:], command["following"]], strict=False):
            item = self._items[key]
            self._key, self._result, self._message = key, "passed", ""
            self._stops = not command["survey"] and key not in excused
            if not command["survey"]:
                # Nobody reads the failure, and formatting one can take longer than the whole suite.
                item.repr_failure = item._repr_failure_py = _exception_name  # type: ignore[method-assign,assignment]
            channel.send("started", key=key)
            item.config.hook.pytest_runtest_protocol(item=item, nextitem=self._items.get(following))
            item._report_sections.clear()
            vars(item).pop("repr_failure", None)
            vars(item).pop("_repr_failure_py", None)
            if command["survey"]:
                effects.note_native_clients()
                outcome = {"result": self._result, "message": self._message, "slowFixture": self.slow_fixture}
                channel.hold("ended", test=self._describe(key), marks=marks.take(), **outcome)
                self.slow_fixture = False
            elif self._stops and self._result == "failed":
                return

    @pytest.hookimpl(hookwrapper=True)
    def pytest_fixture_setup(self, fixturedef: Any) -> Any:
        started = monotonic()
        yield
        if fixturedef.scope == "session" and monotonic() - started > _SLOW_FIXTURE_SECONDS:
            self.slow_fixture = True

    def set_up_session_fixtures(self, key: str) -> bool:
        """Go through a test with its body left out, and tear down all but the session."""
        item: Any = self._items[key]
        self._result, self._stops, item.runtest = "passed", False, lambda: None
        item.config.hook.pytest_runtest_protocol(item=item, nextitem=SimpleNamespace(listchain=lambda: [self.session]))
        del item.runtest
        return self._result == "passed"

    def forget_deselected(self) -> None:
        shortcuts.forget_deselected(self.session.config)

    def parameters(self, key: str) -> set[str]:
        return set(getattr(getattr(self._items[key], "callspec", None), "params", ()))

    def rehearse(self, key: str, following: str, during: AbstractContextManager[object]) -> BaseException | None:
        """Run a test for what it does, and keep the fixtures that the next can use. Return what it failed with."""
        if key not in self._items:
            return None
        if self._rehearsal is None:
            self._rehearsal = _Rehearsal()
            self.session.config.pluginmanager.register(self._rehearsal)
        item: Any = self._items[key]
        kept = self._items[following].listchain()[:-1] if following in self._items else [self.session]
        self._result, self._stops, self.slow_fixture = "passed", False, False
        self._rehearsal.during, self._rehearsal.failure = during, None
        item.repr_failure = item._repr_failure_py = _exception_name
        item.config.hook.pytest_runtest_protocol(item=item, nextitem=SimpleNamespace(listchain=lambda: kept))
        item._report_sections.clear()
        return self._rehearsal.failure

    def pytest_runtest_teardown(self, item: pytest.Item) -> None:
        if effects.veto and (path := (getattr(item, "funcargs", None) or {}).get("tmp_path")):
            self.tmp_paths.append(path)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if self._result == "failed" or not (report.failed or report.skipped):
            return
        if report.skipped and hasattr(report, "context"):  # One skipped subtest does not skip its test.
            return
        self._result, self._message = report.outcome, _explain(report)
        if report.failed and self._stops:
            self.give_up("failed")

    def give_up(self, event: str) -> None:
        effects.note_native_clients()
        channel.send(event, test=self._describe(self._key), message=self._message)
        # A test that holds something outside this process gets its teardown, so as not to spoil it for the next.
        if effects.veto or not (marks.slots[marks.STARTED_PROGRAM] or marks.slots[marks.SHARED_RESOURCE]):
            os._exit(1)


def _exception_name(excinfo: pytest.ExceptionInfo[BaseException], *_: object, **__: object) -> str:
    return excinfo.typename


def _explain(report: Any) -> str:
    details = report.longrepr
    if isinstance(details, tuple):
        return str(details[-1])
    crash = getattr(details, "reprcrash", None)
    if crash and report.when != "collect":
        return str(crash.message)[:1000]
    errors = [line[1:].strip() for line in str(details).splitlines() if line.startswith("E ")]
    places = [line for line in str(details).splitlines() if ": in " in line]
    return "\n".join(places[-1:] + errors)[-1000:] if errors else str(details)[-1000:]
