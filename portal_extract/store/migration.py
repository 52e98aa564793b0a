"""Bringing a store of an earlier format up to schema.sql.

A format only ever adds tables, indexes and trailing columns, so the steps are found by comparing the two schemas.
A writer applies them to the file. A reader never writes: it covers the file with temporary tables and views.
"""

import re
import sqlite3
from contextlib import closing
from functools import cache
from importlib.resources import files
from typing import NamedTuple

FORMAT_VERSION = 3
APPLICATION_ID = 0x50585452
SEARCH_TABLE = "search"  # derived from the texts, so it is rebuilt and not migrated
_OBJECTS = """SELECT name, type, sql FROM main.sqlite_master
    WHERE name NOT GLOB 'search_*' AND name NOT GLOB 'sqlite_*' ORDER BY rowid"""
LATEST = 2**62  # past any log entry and any run


class SchemaObject(NamedTuple):
    kind: str  # table, index, view or trigger
    sql: str
    columns: tuple[tuple[str, str, int, int], ...]  # of a table: name, type, NOT NULL, place in the primary key


def schema_script() -> str:
    return (files(__package__) / "schema.sql").read_text("utf-8")


def schema_of(connection: sqlite3.Connection) -> dict[str, SchemaObject]:
    columns = "SELECT name, type, \"notnull\", pk FROM pragma_table_info(?, 'main')"
    return {
        name: SchemaObject(kind, sql, tuple(connection.execute(columns, (name,))) if _is_plain_table(sql) else ())
        for name, kind, sql in connection.execute(_OBJECTS).fetchall()
    }


@cache
def current_schema() -> dict[str, SchemaObject]:
    with closing(sqlite3.connect(":memory:")) as model:
        model.executescript(schema_script())
        return schema_of(model)


def _is_plain_table(sql: str) -> bool:
    return sql.startswith("CREATE TABLE")


def migrate(connection: sqlite3.Connection, old_format: int) -> None:
    """Call it inside a transaction, so that a kill leaves the old format whole. The search table is left empty."""
    connection.execute(f"DROP TABLE IF EXISTS {SEARCH_TABLE}")
    found = schema_of(connection)
    for name, wanted in current_schema().items():
        if name not in found:
            connection.execute(wanted.sql)
            continue
        for column, kind, _, _ in wanted.columns[len(found[name].columns) :]:
            connection.execute(f"ALTER TABLE {name} ADD COLUMN {column} {kind}")
    connection.execute("INSERT INTO earlier_formats SELECT ?, coalesce(max(seq), 0) FROM log", (old_format,))
    connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")


def present_as_current(connection: sqlite3.Connection) -> None:
    """Show new tables as empty and new columns as NULL. SQLite looks for a name among the temporary ones first."""
    found = schema_of(connection)
    for name, wanted in current_schema().items():
        if not wanted.columns:
            continue
        if name not in found:
            connection.execute(as_temporary(wanted.sql))
        elif missing := wanted.columns[len(found[name].columns) :]:
            nulls = ", ".join(f"NULL AS {column[0]}" for column in missing)
            connection.execute(f"CREATE TEMP VIEW {name} AS SELECT *, {nulls} FROM main.{name}")
    if "earlier_formats" not in found:  # only format 1 lacks it, and then every entry is of that format
        connection.execute("INSERT INTO temp.earlier_formats VALUES (1, ?)", (LATEST,))


def as_temporary(create_table: str) -> str:
    return re.sub(r"TABLE (?=\w)", "TABLE temp.", create_table, count=1)
