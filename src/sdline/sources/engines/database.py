"""A database table by URL and name, through Ibis. No message ever holds the password."""

import re
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from sdline.core.errors import SdlineError

_URL = re.compile(r"[a-z][a-z0-9+]+://", re.I)
_NOT_DATABASES = ("http", "https", "ftp", "file", "s3", "gs")
# A password may itself hold @, / or :, so the first pattern runs to the last @.
_PASSWORDS = (
    re.compile(r"(://[^:/]*:)(.*)(?=@)", re.S),
    re.compile(r"([?&;][\w.-]*(?:password|passwd|pwd|secret|token|key)[\w.-]*=)([^&]*)", re.I),
)


def is_database_url(text: object) -> bool:
    return isinstance(text, str) and bool(_URL.match(text)) and _scheme(text) not in _NOT_DATABASES


def _scheme(url: str) -> str:
    return url.partition(":")[0].lower()


def hide_password(text: str) -> str:
    """
    >>> hide_password("postgresql://reader:p@ss@localhost/shop?sslpassword=abc")
    'postgresql://reader:***@localhost/shop?sslpassword=***'
    """
    for pattern in reversed(_PASSWORDS) if "://" in text else ():
        text = pattern.sub(r"\1***", text)
    return text


def open_table(url: str, table: str | None) -> Any:
    """The table called `table`, or `schema.table`. The name is only ever an identifier."""
    if find_spec("ibis") is None:
        raise SdlineError.missing_extra("sql", "Reading a database")
    try:
        return _from_duckdb(url, table) if _scheme(url) == "duckdb" else _from_ibis(url, table)
    except SdlineError:
        raise
    except Exception as error:  # each driver has its own family of errors
        cause = _without_secrets(first_line(error), url)
    # Raised outside the handler, so that the driver's error is not kept as its context.
    raise SdlineError(f"Cannot open {hide_password(url)}: {cause}")


def _from_ibis(url: str, table: str | None) -> Any:
    import ibis

    connection = ibis.sqlite.connect(_file(url)) if _scheme(url) == "sqlite" else ibis.connect(url)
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
    listed = connection.sql("SELECT table_schema, table_name FROM information_schema.tables")
    paths = {".".join(path).removeprefix("main."): path for path in listed.fetchall()}
    if table not in paths:
        raise _no_such_table(table, list(paths))
    return connection.sql("FROM " + ".".join(quoted(part) for part in paths[table]))


def quoted(name: str, quote: str = '"') -> str:
    return quote + name.replace(quote, quote * 2) + quote


def _no_such_table(table: str | None, names: list[str]) -> SdlineError:
    if table is None or not names:
        listed = ", ".join(names[:12]) or "none"
        return SdlineError(f"Name a table with --table. The database has: {listed}.")
    return SdlineError.unknown("table", table, names)


def _file(url: str) -> Path:
    """Connecting would create a missing file, so look first."""
    path = unquote(url.partition("://")[2])
    # After three slashes, Ibis reads an absolute path and SQLAlchemy a relative one.
    for option in map(Path, (path, path.removeprefix("/"))):
        if option.is_file():
            return option
    raise SdlineError(f"There is no database file {hide_password(url).partition('://')[2]}.")


def first_line(error: Exception) -> str:
    return (str(error).strip() or type(error).__name__).splitlines()[0][:300]


def _without_secrets(message: str, url: str) -> str:
    """A driver that misparses a URL may quote any piece of the password as a host or a port."""
    secrets = [match[2] for pattern in _PASSWORDS for match in pattern.finditer(url)]
    pieces = {piece for secret in secrets for piece in re.split(r"[@/:?#\[\]]", secret)}
    pieces |= set(map(unquote, pieces))
    for piece in sorted(filter(None, pieces), key=len, reverse=True):
        message = re.sub(rf"(?<!\w){re.escape(piece)}(?!\w)", "***", message, flags=re.I)
    return message
