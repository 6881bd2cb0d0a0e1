"""Notes, through Python's audit events, what the tests do outside their own process."""

from __future__ import annotations

import os
import sys
from os import fsdecode, getcwd, stat
from posixpath import join, normpath
from stat import S_ISDIR

from _diffcatch import marks, settings

TYPE_CHECKING = False  # Importing typing would slow every child process.
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

# While set, this is told of each effect before it happens: of a write by its path, of any other by "".
veto: Callable[[str], None] | None = None
# While set, this is told of each write too, and cannot stop it.
on_write: Callable[[str], None] | None = None
outside_tests = True
# The files and folders that the tempfile module made up a name for.
made_up_paths: list[str] = []

# These reach their servers from C, where no event is raised.
native_clients = {
    *("psycopg", "psycopg2", "MySQLdb", "mariadb", "_mysql_connector", "pyodbc", "pymssql", "oracledb", "cx_Oracle"),
    *("grpc", "zmq", "pycurl", "confluent_kafka", "pylibmc", "_ldap", "uvloop"),
}

_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
_TARGET_NAMES = tuple({os.path.basename(target) for target in settings.TARGETS})
_own_sockets: list[Any] = []


def note_sharing() -> None:
    marks.slots[marks.SHARED_RESOURCE] = 1
    # A wary trial runs beside tests that may be using the same thing.
    if _mode_of(settings.WARY):
        os._exit(1)


def _imported(name: str, *_: object) -> None:
    if name in native_clients and _mode_of(settings.WARY):
        note_sharing()


def _wrote(path: Any) -> None:
    if isinstance(path, int):
        return
    path = normpath(join(getcwd(), fsdecode(path)))
    if path.startswith("/dev/") or "/__pycache__" in path:
        return
    for listener in filter(None, (on_write, veto)):
        listener(path)
    if not path.startswith((settings.BOX, *made_up_paths[-8:])):
        note_sharing()


def _mark(slot: int) -> None:
    if veto:
        veto("")
    marks.slots[slot] = 1


def _mode_of(path: Any) -> int:
    try:
        return stat(path).st_mode
    except OSError:
        return 0


def _opened(path: Any, _mode: object, flags: int) -> None:
    if flags & _WRITING:
        # The tempfile module opens a folder, for a file that has no name or not yet.
        if not S_ISDIR(_mode_of(path)):
            _wrote(path)
    elif not isinstance(path, int) and fsdecode(path).endswith(_TARGET_NAMES):
        real = os.path.realpath(fsdecode(path))
        reader = sys._getframe(2).f_globals.get("__name__", "")
        # Outside tests, linecache reads for warnings, doctests and reports. Code made from what it reads has the probes.
        incidental = "importlib._bootstrap" in reader or "_frozen_importlib" in reader or (reader == "tokenize" and outside_tests)
        if real in settings.TARGETS and (veto or not incidental):
            _mark(marks.FIRST_TARGET + settings.TARGETS.index(real))


def _made_folder(path: Any, *_: object) -> None:
    if not _mode_of(path):
        _wrote(path)


def _removed(path: Any, folder: int | None) -> None:
    # Only shutil.rmtree names paths from an open folder, and it has an event of its own.
    if folder in (None, -1):
        _wrote(path)


def _renamed(source: Any, destination: Any, *_: object) -> None:
    _wrote(source)
    _wrote(destination)


def _opened_database(path: Any) -> None:
    name = fsdecode(path)
    if name and ":memory:" not in name and "mode=memory" not in name:
        _wrote(name.removeprefix("file:"))


def _bound(socket: Any, address: Any) -> None:
    if isinstance(address, tuple) and address[1] == 0:
        from weakref import ref

        _own_sockets.append(ref(socket))
    else:
        _connected(socket, address)


def _connected(_socket: Any, address: Any) -> None:
    if veto:
        veto("")
    if isinstance(address, tuple):
        live = [socket for socket in (known() for known in _own_sockets) if socket and socket.fileno() >= 0]
        own = any(socket.getsockname()[1] == address[1] for socket in live)
    else:
        own = address is None or fsdecode(address).startswith(settings.BOX)
    if not own:
        note_sharing()


_HANDLERS: dict[str, Callable[..., object]] = {
    "open": _opened,
    "import": _imported,
    "os.mkdir": _made_folder,
    "os.rename": _renamed,
    "sqlite3.connect": _opened_database,
    "socket.bind": _bound,
    **dict.fromkeys(("os.remove", "os.rmdir"), _removed),
    **dict.fromkeys(("os.link", "os.symlink"), lambda _, path, *rest: _wrote(path)),
    **dict.fromkeys(("os.truncate", "os.chmod", "os.chown", "os.utime", "shutil.rmtree"), lambda path, *_: _wrote(path)),
    **dict.fromkeys(("tempfile.mkstemp", "tempfile.mkdtemp"), lambda path: made_up_paths.append(fsdecode(path))),
    **dict.fromkeys(("socket.connect", "socket.sendto", "socket.sendmsg"), _connected),
    **dict.fromkeys(
        ("subprocess.Popen", "os.system", "os.exec", "os.posix_spawn", "os.spawn", "os.fork", "os.forkpty"),
        lambda *_: _mark(marks.STARTED_PROGRAM),
    ),
}


def _audit(event: str, args: tuple[object, ...]) -> None:
    if event in _HANDLERS:
        try:
            _HANDLERS[event](*args)
        except Exception:  # The call is about to fail on its own, with the error that the test expects.
            return


def unnoticed_fork() -> int:
    handler = _HANDLERS.pop("os.fork")
    try:
        return os.fork()
    finally:
        _HANDLERS["os.fork"] = handler


def note_native_clients() -> None:
    if not native_clients.isdisjoint(sys.modules):
        note_sharing()


def install() -> None:
    if "DIFFCATCH_ADDRESS" not in os.environ:
        marks.slots[marks.STARTED_PROGRAM] = 1
    sys.addaudithook(_audit)
