"""Finds the probes that would do harm as tests, which run outside the sandbox."""

from __future__ import annotations

import os
import tempfile

from _diffcatch import effects, settings

_HARMLESS = (os.path.realpath(tempfile.gettempdir()) + os.sep, settings.PRIVATE + os.sep)


class Watch:
    """Notes where code writes or removes outside the temp folder, whether or not it is let."""

    def __init__(self) -> None:
        self.paths: set[str] = set()

    def __enter__(self) -> set[str]:
        effects.on_write = self._note
        return self.paths

    def __exit__(self, *_: object) -> None:
        effects.on_write = None

    def _note(self, path: str) -> None:
        if not path.startswith(_HARMLESS):
            self.paths.add(path)
