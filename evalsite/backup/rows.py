"""Tables as JSON lines, by the models of a given migration state and not by today's."""

import io
import json
from collections.abc import Iterable, Iterator
from typing import IO, Any

from django.core.management.color import no_style
from django.db import connection
from django.db.migrations.loader import MigrationLoader

from evaluations.models.common import analyze_tables
from evaluations.services.migrate import Step

Models = dict[str, Any]  # By table.
_PIECE_BYTES = 1 << 20


def models_at(steps: Iterable[Step], loader: MigrationLoader) -> Models:
    nodes = [step for step in steps if step in loader.graph.nodes]
    models = loader.project_state(nodes).apps.get_models(include_auto_created=True) if nodes else []
    return {model._meta.db_table: model for model in models if model._meta.managed and not model._meta.proxy}


def _plain(value: Any) -> str:
    return str(value.isoformat() if hasattr(value, "isoformat") else value)


def pieces(model: Any) -> Iterator[tuple[io.BytesIO, int]]:
    """Yield each piece, with its number of rows. Its first line names the columns."""
    fields = model._meta.local_concrete_fields
    heading = json.dumps([field.column for field in fields]).encode()
    lines, size = [heading], 0
    for row in model._base_manager.order_by("pk").values_list(*(field.attname for field in fields)).iterator(200):
        lines.append(json.dumps(row, default=_plain).encode())
        if (size := size + len(lines[-1])) >= _PIECE_BYTES:
            yield io.BytesIO(b"\n".join(lines)), len(lines) - 1
            lines, size = [heading], 0
    if size:
        yield io.BytesIO(b"\n".join(lines)), len(lines) - 1


def load(model: Any, piece: IO[bytes]) -> None:
    """Insert a piece's rows. In SQL, since saving a model would stamp it with the time now."""
    columns, *rows = map(json.loads, piece.read().splitlines())
    by_column = {field.column: field for field in model._meta.local_concrete_fields}
    fields, quote = [by_column[column] for column in columns], connection.ops.quote_name
    names, slots = ", ".join(map(quote, columns)), ", ".join(["%s"] * len(columns))
    values = [[_stored(field, value) for field, value in zip(fields, row, strict=True)] for row in rows]
    with connection.cursor() as cursor:
        cursor.executemany(f"INSERT INTO {quote(model._meta.db_table)} ({names}) VALUES ({slots})", values)


def _stored(field: Any, value: Any) -> Any:
    return field.get_db_prep_save(field.to_python(value), connection)


def begin(models: Models) -> None:
    """Remove any rows that a migration added, and let tables be filled in any order."""
    connection.ops.execute_sql_flush(connection.ops.sql_flush(no_style(), list(models)))
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SET CONSTRAINTS ALL DEFERRED")


def finish(models: Models) -> None:
    connection.check_constraints()
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), list(models.values())):
            cursor.execute(statement)
    analyze_tables()
