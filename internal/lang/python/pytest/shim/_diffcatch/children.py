"""Keeps the shim in child processes that are started with another environment, or that ignore theirs."""

from __future__ import annotations

import os
import re
import site
import subprocess
import sys
import sysconfig
from pathlib import Path
from typing import Any

from _diffcatch import settings

_IGNORES_ENVIRONMENT = re.compile(r"-[bBdiOqsuv]*[IE][A-Za-z]*")


def install() -> None:
    execute = subprocess.Popen._execute_child  # type: ignore[attr-defined]

    def execute_with_shim(self: Any, args: Any, program: Any, *rest: Any) -> Any:
        before_env, env, after_env = rest[:4], rest[4], rest[5:]
        words = [os.fsdecode(arg) for arg in (args if isinstance(args, (list, tuple)) else [args])]
        current = {os.fsdecode(name): value for name, value in (os.environ if env is None else env).items()}
        path = os.fsdecode(current.get("PYTHONPATH", ""))
        if settings.SHIM not in path and _may_run_python(words):
            env = {**current, "PYTHONPATH": os.pathsep.join(filter(None, [settings.SHIM, path]))}
        if words[:1] == [sys.executable] and any(map(_IGNORES_ENVIRONMENT.fullmatch, words[1:4])):
            args = [_python_with_shim(), *args[1:]]
        return execute(self, args, program, *before_env, env, *after_env)

    subprocess.Popen._execute_child = execute_with_shim  # type: ignore[attr-defined]


def _may_run_python(words: list[str]) -> bool:
    """Only a program that shows its environment and does nothing else is sure not to."""
    return [os.path.basename(word) for word in words if not word.startswith("-")] not in (["env"], ["printenv"])


def _python_with_shim() -> str:
    """Make a virtual environment that has this one's packages and loads the shim by itself."""
    root = Path(settings.PRIVATE, "python")
    python = root / "bin" / "python"
    if not python.exists():
        base = Path(sys.executable).resolve()
        packages = Path(sysconfig.get_path("purelib", "posix_prefix", {"base": root}))
        packages.mkdir(parents=True, exist_ok=True)
        python.parent.mkdir(exist_ok=True)
        (root / "pyvenv.cfg").write_text(f"home = {base.parent}\ninclude-system-site-packages = false\n")
        (packages / "shim.pth").write_text(
            f"import site, sys; list(map(site.addsitedir, {site.getsitepackages()!a})); sys.path.insert(0, {settings.SHIM!a})\n"
        )
        python.symlink_to(base)
    return str(python)
