"""Stops pytest at the two points from which diffcatch forks it: before the project is imported, and after collection.

PYTEST_DONT_REWRITE
"""

from __future__ import annotations

import atexit
import gc
import os
import random
import threading
from typing import Any

import pytest

from _diffcatch import children, databases, effects, marks, redirect, shortcuts
from _diffcatch.channel import channel
from _diffcatch.server import Server
from _diffcatch.suite import Suite

_RARELY = 1_000_000

_suite = Suite()
_server = Server(_suite)
_thresholds = gc.get_threshold()

channel.connect(os.environ.pop("DIFFCATCH_ADDRESS"))
# A pytest that the tests start is not ours to drive.
os.environ["PYTEST_PLUGINS"] = os.environ["PYTEST_PLUGINS"].removesuffix(__name__).rstrip(",")
if not os.environ["PYTEST_PLUGINS"]:
    del os.environ["PYTEST_PLUGINS"]


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config, args: list[str]) -> Any:
    shortcuts.adjust_options(early_config, args)
    shortcuts.relocate_cached_tests()
    children.install()
    early_config.pluginmanager.register(_suite)
    random.seed(int(seed) if (seed := os.environ.get("PYTHONHASHSEED", "")).isdigit() else 1)
    command = _server.serve()
    if not command["all"]:
        _suite.limit_to(command["files"])
    if _server.is_fork:
        # Imports and collection make many objects and little garbage.
        gc.freeze()
        gc.set_threshold(_RARELY)
    yield


@pytest.hookimpl(tryfirst=True)
def pytest_runtestloop(session: pytest.Session) -> bool:
    _suite.index(session)
    databases.install()
    effects.note_native_clients()
    if _server.is_fork:
        shortcuts.silence_progress(session.config)
        gc.freeze()
        if gc.get_threshold()[0] == _RARELY:
            gc.set_threshold(*_thresholds)
    databases.marks_at_import = marks.peek()
    channel.send("done", unloaded=_suite.unloaded)
    effects.outside_tests = False
    _server.serve()
    effects.outside_tests = True
    return True


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_cmdline_main() -> Any:
    outcome = yield
    channel.send("finished", bypassed=redirect.bypassed_targets())
    if _server.is_fork and not outcome.excinfo:
        # All that an exit does that a test can notice, without the slow freeing of every object.
        threading._shutdown()  # type: ignore[attr-defined]
        atexit._run_exitfuncs()
        os._exit(int(outcome.get_result()))
