"""Lets a fork run a few tests from the middle of the suite, without disturbing the process that it came from."""

from __future__ import annotations

import fcntl
import os
import shutil
import stat
import tempfile
import threading
from pathlib import Path
from typing import TYPE_CHECKING, Any

from _diffcatch import effects, forking, natives, settings
from _diffcatch.channel import Message

if TYPE_CHECKING:
    from _diffcatch.heap import Census
    from _diffcatch.suite import Suite

_LARGEST_OPEN_FILE = 16 << 20
_MOST_NATIVE_CALLS = 1_000_000


def run(suite: Suite, census: Census | None, command: Message) -> str:
    """Run the tests and digest the state that they leave. Exit instead of having any effect outside this process."""
    _forget_own_identity()
    earlier_paths = len(effects.made_up_paths)
    own_folder = Path(tempfile.mkdtemp(dir=settings.PRIVATE))
    named_files = _unshare_open_files(own_folder, _capture_files(suite))
    factory: Any = getattr(suite.session.config, "_tmp_path_factory", None)
    if factory:
        factory._basetemp = own_folder

    def veto(path: str) -> None:
        if not path.startswith(tuple(effects.made_up_paths[earlier_paths:])):
            os._exit(0)

    effects.veto = veto
    if not census:
        suite.run(command)
        return ""
    with natives.Watch(natives.may_keep_state, _MOST_NATIVE_CALLS) as watch:
        suite.run(command)
    effects.veto = None

    for folder in suite.tmp_paths:
        shutil.rmtree(folder, ignore_errors=True)
    left_files = [path for path in own_folder.iterdir() if not path.is_symlink()]
    left_files += filter(Path.exists, map(Path, effects.made_up_paths[earlier_paths + 1 :]))
    written = any(os.fstat(fd).st_mtime for fd in named_files)
    if not watch.clear or left_files or written or not forking.is_safe():
        return ""
    del effects.made_up_paths[earlier_paths:]
    _forget_own_identity()
    return census.digest(own_folder.name)


def _forget_own_identity() -> None:
    """Each process has its own thread id and generator of names, which are no state that a test could depend on."""
    vars(tempfile).update(_name_sequence=None)
    vars(threading.main_thread()).update(_native_id=os.getppid())


def _capture_files(suite: Suite) -> set[int]:
    """The inodes of the files that catch the tests' output, which pytest empties after each test."""
    capture = getattr(suite.session.config.pluginmanager.get_plugin("capturemanager"), "_global_capturing", None)
    streams = (getattr(capture, name, None) for name in ("out", "err"))
    return {os.fstat(stream.tmpfile.fileno()).st_ino for stream in streams if stream and hasattr(stream, "targetfd")}


def _unshare_open_files(folder: Path, captures: set[int]) -> list[int]:
    """Give this process its own copy of each open file. Return those that a later test could read."""
    readable_later = []
    copies: dict[int, int] = {}
    for fd, info in list(forking.open_files()):
        if not stat.S_ISREG(info.st_mode) or _is_marks(info):
            continue
        if info.st_size > _LARGEST_OPEN_FILE:
            os._exit(0)
        if info.st_ino not in copies:
            copies[info.st_ino] = _copy_of(fd, info.st_size, folder)
        os.dup2(copies[info.st_ino], fd, inheritable=os.get_inheritable(fd))
        if info.st_ino not in captures:
            readable_later.append(fd)
    for copy in copies.values():
        os.close(copy)
    return readable_later


def _is_marks(info: os.stat_result) -> bool:
    return os.path.samestat(info, os.stat(os.path.join(settings.PRIVATE, "marks")))


def _copy_of(fd: int, size: int, folder: Path) -> int:
    copy = os.open(folder / "copy", os.O_RDWR | os.O_CREAT)
    os.unlink(folder / "copy")
    if fcntl.fcntl(fd, fcntl.F_GETFL) & os.O_ACCMODE != os.O_WRONLY:
        os.write(copy, os.pread(fd, size, 0))
    os.lseek(copy, os.lseek(fd, 0, os.SEEK_CUR), os.SEEK_SET)
    # A time of zero shows that nothing has been written since.
    os.utime(copy, (0, 0))
    return copy
