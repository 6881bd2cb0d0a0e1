"""Imports, ahead of the project, the libraries that it was seen to use."""

from __future__ import annotations

import contextlib
import os
import sys
import warnings

from _diffcatch import redirect, settings


def _is_projects(file: str) -> bool:
    return file.startswith(settings.COPY + os.sep) and "-packages" + os.sep not in file


def imported() -> list[str]:
    files = {name: redirect.file_of(module) for name, module in list(sys.modules.items())}
    return [name for name, file in files.items() if file and not _is_projects(file) and not name.endswith("__main__")]


def preload(names: list[str]) -> bool:
    """Return whether the project itself is still to be imported."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for name in names:
            # Some modules, such as a Django app's models, load only once the project has set them up.
            with contextlib.suppress(Exception):
                __import__(name)
    return not any(_is_projects(redirect.file_of(module)) for module in list(sys.modules.values()))
