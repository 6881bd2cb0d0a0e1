"""Forks a process, and tells when a fork would not behave as the process itself would."""

from __future__ import annotations

import contextlib
import os
import random
import stat
import threading
from collections.abc import Iterator

from _diffcatch import effects
from _diffcatch.channel import channel


def fork() -> int:
    # A fork reseeds the random module, which would undo the suite's own seed.
    state = random.getstate()
    pid = effects.unnoticed_fork()
    if pid == 0:
        os.setpgid(0, 0)
        random.setstate(state)
    return pid


def open_files() -> Iterator[tuple[int, os.stat_result]]:
    for fd in map(int, os.listdir("/dev/fd")):
        with contextlib.suppress(OSError):
            if fd != channel.fd:
                yield fd, os.fstat(fd)


def _connections() -> set[int]:
    return {info.st_ino for _, info in open_files() if stat.S_ISSOCK(info.st_mode) or stat.S_ISFIFO(info.st_mode)}


_inherited_connections = _connections()


def _has_child() -> bool:
    try:
        os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
    except (ChildProcessError, AttributeError):  # macOS has waitid only since Python 3.13.
        return False
    return True


def _has_native_thread() -> bool:
    def found() -> bool:
        return os.path.isdir("/proc/self/task") and len(os.listdir("/proc/self/task")) > 1

    if not found():
        return False
    # A library that is safe to fork, as numpy's OpenBLAS is, stops its threads at the first fork.
    pid = fork()
    if pid == 0:
        os._exit(0)
    os.waitpid(pid, 0)
    return found()


def is_safe() -> bool:
    """Whether this process has nothing that a fork would lose, or would have to share."""
    return not (threading.active_count() > 1 or _connections() - _inherited_connections or _has_child() or _has_native_thread())
