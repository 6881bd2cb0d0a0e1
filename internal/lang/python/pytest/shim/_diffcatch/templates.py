"""Saves a freshly migrated database, and brings a used one back to that state."""

from __future__ import annotations

import contextlib
import json
import sqlite3
from collections.abc import Iterator
from pathlib import Path
from typing import Any


def of(connection: Any, name: str, record: Path) -> Template:
    kind = {"postgresql": _PostgreSQL, "sqlite": _SQLite}.get(connection.vendor, Template)
    return kind(connection, name, record)


class Template:
    """For a server that cannot copy a database quickly. Nothing is saved, so each run migrates."""

    def __init__(self, connection: Any, name: str, record: Path) -> None:
        self._connection, self._name, self._record = connection, name, record

    def exists(self) -> bool:
        return self._record.exists()

    def make_way(self) -> None:
        """Prepare for the database to be made anew."""

    def save(self) -> None:
        """Keep the database as it is now."""

    def open_database(self, *args: object) -> object:
        """Stand in for Django's creation of an empty database."""
        return type(self._connection.creation)._create_test_db(self._connection.creation, *args)

    def restore(self) -> None:
        """Stand in for the migrations."""

    def drop(self) -> None:
        with self._server() as cursor:
            cursor.execute(f"DROP DATABASE IF EXISTS {self._connection.ops.quote_name(self._name)}")

    @contextlib.contextmanager
    def _server(self) -> Iterator[Any]:
        options = {key: value for key, value in self._connection.settings_dict["OPTIONS"].items() if key != "pool"}
        server = type(self._connection)({**self._connection.settings_dict, "NAME": None, "OPTIONS": options}, "__no_db__")
        server.ensure_connection = lambda: None  # pytest-django makes the class's refuse outside tests.
        server.connect()
        with contextlib.closing(server), server.cursor() as cursor:
            yield cursor


class _SQLite(Template):
    def save(self) -> None:
        unfinished = self._record.with_suffix(".new")
        self._connection.ensure_connection()
        with contextlib.closing(sqlite3.connect(unfinished)) as saved:
            self._connection.connection.backup(saved)
        unfinished.replace(self._record)

    def restore(self) -> None:
        self._connection.ensure_connection()
        with contextlib.closing(sqlite3.connect(self._record)) as saved:
            saved.backup(self._connection.connection)


class _PostgreSQL(Template):
    """Most tests roll back, so the database is copied again only if something was committed."""

    @property
    def _template(self) -> str:
        return self._name + "_saved"

    def _clear(self, cursor: Any, name: str, *, drop: bool) -> None:
        # The server may still be at work on a query of a mutant that was killed.
        cursor.execute(
            "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = %s AND usename = current_user", [name]
        )
        if drop:
            cursor.execute(f"DROP DATABASE IF EXISTS {self._connection.ops.quote_name(name)}")

    def _copy(self, source: str, destination: str) -> None:
        self._connection.close()
        getattr(self._connection, "close_pool", lambda: None)()
        quote = self._connection.ops.quote_name
        with self._server() as cursor:
            self._clear(cursor, destination, drop=True)
            self._clear(cursor, source, drop=False)
            cursor.execute(f"CREATE DATABASE {quote(destination)} TEMPLATE {quote(source)}")

    def _fingerprint(self, cursor: Any) -> list[list[Any]]:
        """Each committed write changes a table's count of rows, or the newest transaction that made one."""
        cursor.execute(
            "SELECT oid::regclass::text FROM pg_class WHERE relkind IN ('r', 'm') AND relpersistence <> 't'"
            " AND has_table_privilege(oid, 'SELECT')"
            " AND (relnamespace::regnamespace::text NOT IN ('pg_catalog', 'information_schema')"
            " OR relname IN ('pg_class', 'pg_attribute', 'pg_constraint', 'pg_trigger')) ORDER BY 1"
        )
        tables = [name for (name,) in cursor.fetchall()]
        cursor.execute(
            " UNION ALL ".join(f"SELECT {at}, count(*), max(xmin::text::bigint) FROM {name}" for at, name in enumerate(tables))
        )
        return sorted(map(list, cursor.fetchall()))

    def exists(self) -> bool:
        if not self._record.exists():
            return False
        with self._server() as cursor:
            self._clear(cursor, self._name, drop=False)
            cursor.execute("SELECT count(*) FROM pg_database WHERE datname IN (%s, %s)", [self._name, self._template])
            return bool(cursor.fetchone()[0] == 2)

    def make_way(self) -> None:
        with self._server() as cursor:
            self._clear(cursor, self._name, drop=True)

    def save(self) -> None:
        with self._connection.cursor() as cursor:
            cursor.execute(
                "SELECT format('%I.%I', schemaname, sequencename), coalesce(last_value, start_value), last_value IS NOT NULL"
                " FROM pg_sequences"
            )
            saved = {"sequences": cursor.fetchall(), "fingerprint": self._fingerprint(cursor)}
        self._copy(self._name, self._template)
        self._record.write_text(json.dumps(saved))

    def open_database(self, *args: object) -> object:
        return self._name

    def restore(self) -> None:
        saved = json.loads(self._record.read_text())
        with self._connection.cursor() as cursor:
            untouched = self._fingerprint(cursor) == saved["fingerprint"]
            if untouched and saved["sequences"]:
                # A rollback does not give back the numbers that a sequence has handed out.
                cursor.execute(
                    "SELECT setval(name::regclass, value, used)"
                    " FROM unnest(%s::text[], %s::bigint[], %s::boolean[]) AS s(name, value, used)",
                    [list(column) for column in zip(*saved["sequences"], strict=True)],
                )
        if not untouched:
            self._copy(self._template, self._name)

    def drop(self) -> None:
        with self._server() as cursor:
            for name in (self._name, self._template):
                self._clear(cursor, name, drop=True)
