"""One process's line to diffcatch: a JSON object a line, each way."""

from __future__ import annotations

import _socket
import fcntl
import os
import resource
from json import JSONDecoder, JSONEncoder
from os import read, write
from typing import Any

Message = dict[str, Any]

_encode, _decode = JSONEncoder().encode, JSONDecoder().decode


class Channel:
    def __init__(self) -> None:
        self.fd = -1
        self._held = b""
        os.register_at_fork(after_in_child=self._close)

    def connect(self, address: str) -> None:
        socket = _socket.socket(_socket.AF_UNIX)
        socket.setblocking(True)
        socket.connect(address)
        # A high number stays clear of tests that close or count the low ones.
        lowest = min(resource.getrlimit(resource.RLIMIT_NOFILE)[0] // 2, 200)
        self.fd = fcntl.fcntl(socket.fileno(), fcntl.F_DUPFD_CLOEXEC, lowest)
        socket.close()

    def _close(self) -> None:
        # diffcatch learns that a process is gone when its line closes, so no child may hold it.
        if self.fd >= 0:
            os.close(self.fd)
            self.fd = -1

    def hold(self, event: str, **fields: object) -> None:
        """Keep an event back for the next, which must follow at once. Each write wakes diffcatch, and that is slow."""
        self._held += (_encode({"event": event, **fields}) + "\n").encode()

    def send(self, event: str, **fields: object) -> None:
        self.hold(event, **fields)
        data, self._held = self._held, b""
        while data and self.fd >= 0:
            data = data[write(self.fd, data) :]

    def receive(self) -> Message:
        """Wait for a command. diffcatch sends the next only after this one's answer."""
        chunks = [b""]
        while not chunks[-1].endswith(b"\n"):
            chunks.append(read(self.fd, 1 << 16))
            if not chunks[-1]:
                os._exit(0)
        command: Message = _decode(b"".join(chunks).decode())
        return command


channel = Channel()
