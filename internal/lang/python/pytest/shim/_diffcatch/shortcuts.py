"""Adjusts pytest for running in parts. The project's other options and plugins stay as they are."""

from __future__ import annotations

import _imp
import gc
import os
import sys
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pytest

_MANY_TESTS = 2000


def adjust_options(config: pytest.Config, args: list[str]) -> None:
    known = config.known_args_namespace
    added = []
    # A coverage gate fails every partial run, and xdist would move the tests out of our sight.
    if hasattr(known, "no_cov"):
        known.no_cov = True
        added.append("--no-cov")
    if hasattr(known, "numprocesses"):
        added.append("-n0")
    # The same tests must run in the same order, on the same examples, with and without a mutant.
    if getattr(known, "randomly_seed", None) in ("default", "last"):
        added.append("--randomly-seed=1")
    if getattr(known, "random_order_enabled", False) and str(known.random_order_seed).startswith("default"):
        added.append("--random-order-seed=1")
    if getattr(known, "hypothesis_seed", "") is None:
        added.append("--hypothesis-seed=1")
    # A command that lists its files one by one cannot know of those that diffcatch has added.
    new_files = os.environ.pop("DIFFCATCH_ADDED", "").splitlines()
    if known.file_or_dir and all(os.path.isfile(name.partition("::")[0]) for name in known.file_or_dir):
        added += [file for file in new_files if os.path.basename(file).startswith("test") or file.endswith("_test.py")]
    at = args.index("--") if "--" in args else len(args)
    args[at:at] = added
    args[:] = [arg for arg in args if arg not in ("--pdb", "--trace", "--snapshot-update")]


def relocate_cached_tests() -> None:
    """The copy has the user's compiled tests, in which older versions of pytest leave the user's paths."""
    from _pytest.assertion import rewrite

    read = rewrite._read_pyc

    def read_here(source: Any, *args: Any, **kwargs: Any) -> Any:
        code = read(source, *args, **kwargs)
        if code:
            _imp._fix_co_filename(code, str(source))  # type: ignore[attr-defined]
        return code

    rewrite._read_pyc = read_here


def silence_progress(config: pytest.Config) -> None:
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    hooks: Any = config.hook
    for hook in (
        hooks.pytest_runtest_logstart,
        hooks.pytest_runtest_logreport,
        hooks.pytest_runtest_logfinish,
        hooks.pytest_warning_recorded,
    ):
        if any(implementation.plugin is reporter for implementation in hook.get_hookimpls()):
            hook._remove_plugin(reporter)


def forget_deselected(config: pytest.Config) -> None:
    """Thousands of deselected tests would make up most of the heap that each fork has to look through."""
    stats = getattr(config.pluginmanager.get_plugin("terminalreporter"), "stats", {})
    if len(stats.pop("deselected", ())) > _MANY_TESTS:
        gc.collect()


def skip_failure_diffs() -> None:
    """A diff of two long values is made before the assertion fails, and can take minutes."""
    if rewrite := sys.modules.get("_pytest.assertion.rewrite"):
        vars(rewrite).update(_call_reprcompare=lambda *_: "")
    if case := sys.modules.get("unittest.case"):
        vars(case).update(difflib=SimpleNamespace(ndiff=lambda *_: []), pprint=SimpleNamespace(pformat=lambda _: ""))
