"""Gives Django's own test runner databases that belong to this worker, so that the user's are not touched."""

from __future__ import annotations

import sys

from _diffcatch import settings

TYPE_CHECKING = False  # Importing typing would slow every child process.
if TYPE_CHECKING:
    from collections.abc import Sequence
    from importlib.machinery import ModuleSpec
    from types import ModuleType
    from typing import Any


class _Finder:
    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name == "django.test.runner":
            sys.meta_path.remove(self)
            _rename_databases()
        return None


def _rename_databases() -> None:
    from django.db import connections
    from django.test import utils

    set_up = utils.setup_databases

    def set_up_own(verbosity: int, interactive: bool, **options: Any) -> Any:
        for connection in connections.all():
            if connection.vendor != "sqlite":
                connection.settings_dict["TEST"]["NAME"] = settings.own_database(connection.creation._get_test_db_name())
        return set_up(verbosity, False, **{**options, "keepdb": False})

    utils.setup_databases = set_up_own


def install() -> None:
    sys.meta_path.insert(0, _Finder())
