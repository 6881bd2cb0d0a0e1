"""Gives each worker its own Django test databases, migrated once and put back in that state for each run."""

from __future__ import annotations

import contextlib
import json
import sys
import weakref
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from _diffcatch import effects, marks, settings
from _diffcatch.channel import channel

# Set for a mutant that could shape the schema or the first rows, and for its control.
must_rebuild = False
# Set if the code is such that a database built by it is good for every other run.
may_save = False
marks_at_import: list[int] = []

_RECORDS = Path(settings.PRIVATE, "databases")


def install() -> None:
    if "django.db" not in sys.modules or not sys.modules["django.conf"].settings.configured:
        return
    from django.db.backends.base.creation import BaseDatabaseCreation
    from django.db.backends.signals import connection_created

    create, destroy = BaseDatabaseCreation.create_test_db, BaseDatabaseCreation.destroy_test_db

    def create_own(creation: Any, *_: object, **options: Any) -> Any:
        options.update(verbosity=0, autoclobber=True, keepdb=False)
        return _create(creation, lambda: create(creation, **options))

    def keep(creation: Any, old_database_name: str | None = None, *_: object, **__: object) -> None:
        destroy(creation, old_database_name, verbosity=0, keepdb=True)

    BaseDatabaseCreation.create_test_db, BaseDatabaseCreation.destroy_test_db = create_own, keep
    # Django tells of each connection, so its drivers need not be taken on suspicion.
    effects.native_clients -= {"psycopg", "psycopg2", "MySQLdb", "oracledb", "cx_Oracle"}
    connection_created.connect(_on_connection)


def _on_connection(connection: Any, **_: object) -> None:
    name = connection.settings_dict["NAME"]
    if connection.vendor != "sqlite" and name and settings.WORKER not in str(name):
        effects.note_sharing()


@contextlib.contextmanager
def _replaced(owner: Any, name: str, value: object) -> Iterator[None]:
    original = getattr(owner, name)
    setattr(owner, name, value)
    try:
        yield
    finally:
        setattr(owner, name, original)


def _create(creation: Any, create: Callable[[], Any]) -> Any:
    from django.core import management

    from _diffcatch import templates

    connection, name = creation.connection, str(creation._get_test_db_name())
    if connection.vendor != "sqlite":
        name = settings.own_database(name)
    elif not creation.is_in_memory_db(name):
        name = str(Path(settings.PRIVATE, f"{connection.alias}.sqlite3"))
    connection.settings_dict["TEST"]["NAME"] = name
    _RECORDS.mkdir(exist_ok=True)
    if connection.vendor != "sqlite":
        (_RECORDS / f"{connection.alias}.json").write_text(json.dumps(name))

    template = templates.of(connection, name, _RECORDS / f"{connection.alias}.template")
    call_command = management.call_command

    def migrate_and_save(command: str, *args: object, **options: object) -> Any:
        if command != "migrate":
            return call_command(command, *args, **options)
        earlier = marks.take()
        call_command(command, *args, **options)
        channel.send("migrated", marks=marks.peek() + (marks_at_import if _definitions_shape_data(connection) else []))
        for slot in earlier:
            marks.slots[slot] = 1
        return template.save() if may_save else None

    def restore(command: str, *args: object, **options: object) -> Any:
        return template.restore() if command == "migrate" else call_command(command, *args, **options)

    if must_rebuild or not template.exists():
        template.make_way()
        with _replaced(management, "call_command", migrate_and_save):
            return create()
    with _replaced(management, "call_command", restore), _replaced(creation, "_create_test_db", template.open_database):
        return create()


def _definitions_shape_data(connection: Any) -> bool:
    """Whether the project's models and constants, and not only its migrations, decide what a new database holds."""
    from django.apps import apps
    from django.db.migrations.loader import MigrationLoader
    from django.db.models.signals import post_migrate

    loader = MigrationLoader(None)
    unmigrated = any(list(apps.get_app_config(label).get_models()) for label in loader.unmigrated_apps)
    receivers = (entry[1]() if isinstance(entry[1], weakref.ref) else entry[1] for entry in post_migrate.receivers)
    seeded = any(not str(getattr(receiver, "__module__", "")).startswith("django.") for receiver in receivers)
    modules = [".".join(Path(target).with_suffix("").parts[-2:]) for target in settings.TARGETS]
    files = (sys.modules[migration.__module__].__file__ or "" for migration in loader.disk_migrations.values())
    sources = [Path(file).read_text(errors="replace") for file in files if file.startswith(settings.COPY)]
    imported = any(
        form in source for source in sources for module in modules for form in (module, module.replace(".", " import "))
    )
    return unmigrated or seeded or imported or connection.settings_dict["TEST"]["MIGRATE"] is False


def drop_all() -> None:
    from django.db import connections

    from _diffcatch import templates

    for record in _RECORDS.glob("*.json"):
        templates.of(connections[record.stem], json.loads(record.read_text()), record).drop()
