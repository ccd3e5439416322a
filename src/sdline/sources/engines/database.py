"""A database table by URL and name. No message ever holds the password."""

import re
from collections.abc import Collection, Iterable
from contextlib import closing, suppress
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from sdline.core.errors import SdlineError
from sdline.core.options import option
from sdline.sources.engines.passwords import hide_password, without_secrets

_URL = re.compile(r"[a-z][a-z0-9+]+://", re.I)
_NOT_DATABASES = ("http", "https", "ftp", "file", "s3", "gs")
_POSTGRES_RELATIONS = """SELECT nspname, relname, pg_table_is_visible(c.oid)
    FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = relnamespace
    WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND nspname !~ '^(pg_|information_schema$)'
    ORDER BY 3 DESC, 1, 2"""


@dataclass(frozen=True, slots=True)
class SqliteTable:
    path: Path
    name: str
    columns: list[str]

    @staticmethod
    def connect(path: Path) -> Any:
        import sqlite3

        return sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)


def is_database_url(text: object) -> bool:
    return isinstance(text, str) and bool(_URL.match(text)) and _scheme(text) not in _NOT_DATABASES


def _scheme(url: str) -> str:
    return url.partition(":")[0].lower()


def open_table(url: str, table: str | None) -> Any:
    """The table called `table`, or `schema.table`. The name is only ever an identifier."""
    if _scheme(url) != "sqlite" and find_spec("ibis") is None:
        raise SdlineError.missing_extra("sql", "Reading a database")
    try:
        return _OPENERS.get(_scheme(url), _from_ibis)(url, table)
    except SdlineError:
        raise
    except Exception as error:  # each driver has its own family of errors
        cause = without_secrets(first_line(error), url)
    # Raised outside the handler, so that the driver's error is not kept as its context.
    raise SdlineError(f"Cannot open {hide_password(url)}: {cause}")


def _from_ibis(url: str, table: str | None) -> Any:
    import ibis

    connection = ibis.connect(url)
    if connection.name == "postgres":  # Ibis lists no materialized view, and only one schema
        with connection.begin() as cursor:
            schema, name = _find(table, cursor.execute(_POSTGRES_RELATIONS))
        return connection.table(name, database=(schema,))
    names = connection.list_tables()
    if table in names:
        return connection.table(table)
    schema, _, name = (table or "").rpartition(".")
    schemas = connection.list_databases() if hasattr(connection, "list_databases") else []
    if schema in schemas and name in connection.list_tables(database=(schema,)):
        return connection.table(name, database=(schema,))
    raise _no_such_table(table, names)


def _from_duckdb(url: str, table: str | None) -> Any:
    """Ibis 12 cannot open DuckDB 2, and a relation needs no go-between."""
    import duckdb

    connection = duckdb.connect(_file(url), read_only=True)
    listed = "SELECT table_schema, table_name, table_schema = 'main' FROM information_schema.tables"
    path = _find(table, connection.sql(listed).fetchall())
    return connection.sql("FROM " + ".".join(map(quoted, path)))


def _from_sqlite(url: str, table: str | None) -> SqliteTable:
    path = _file(url)
    with closing(SqliteTable.connect(path)) as connection:
        listed = "SELECT 'main', name, 1 FROM sqlite_master WHERE type IN ('table', 'view')"
        _, name = _find(table, connection.execute(listed))
        columns = connection.execute(f"SELECT * FROM {quoted(name)} LIMIT 0").description
    return SqliteTable(path, name, [column[0] for column in columns])


_OPENERS = {"duckdb": _from_duckdb, "sqlite": _from_sqlite}


def _find(table: str | None, listed: Iterable[tuple[str, str, bool]]) -> tuple[str, str]:
    """Among each table's schema, its name, and whether the name alone means it."""
    shown, paths = [], {}
    for schema, name, in_reach in listed:
        shown.append(name if in_reach else f"{schema}.{name}")
        paths[f"{schema}.{name}"] = paths[shown[-1]] = schema, name
    if table not in paths:
        raise _no_such_table(table, shown)
    return paths[table]


def ibis_backend(data: Any) -> str | None:
    """The kind of database that holds `data`, if it is an Ibis table."""
    if type(data).__module__.partition(".")[0] == "ibis":
        with suppress(Exception):  # a table that no database holds is refused later
            return str(data.get_backend().name)
    return None


def check_columns(roles: dict[str, Any], columns: Collection[str]) -> None:
    for role, name in roles.items():
        if not isinstance(name, str):
            raise SdlineError(f"Give {role} as a column's name; the columns are {list(columns)}.")
        if name not in columns:
            raise SdlineError.unknown("column", name, columns)


def quoted(name: str, quote: str = '"') -> str:
    return quote + name.replace(quote, quote * 2) + quote


def _no_such_table(table: str | None, names: list[str]) -> SdlineError:
    if table is None or not names:
        listed = ", ".join(names[:12]) or "none"
        return SdlineError(f"Name a table with {option('table')}. The database has: {listed}.")
    return SdlineError.unknown("table", table, names)


def _file(url: str) -> Path:
    """Connecting would create a missing file, so look first."""
    path = unquote(url.partition("://")[2])
    # After three slashes, Ibis reads an absolute path and SQLAlchemy a relative one.
    for candidate in map(Path, (path, path.removeprefix("/"))):
        if candidate.is_file():
            return candidate
    raise SdlineError(f"There is no database file {hide_password(url).partition('://')[2]}.")


def first_line(error: Exception) -> str:
    return (str(error).strip() or type(error).__name__).splitlines()[0][:300]
