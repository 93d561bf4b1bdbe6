import json
import re
from typing import Any

from django.db.backends.postgresql import base, operations
from psycopg.types.string import StrDumperUnknown, TextLoader

from evaluations.core.storable import storable

_ESCAPE = re.compile(r"\\\\|\\u0000")


class _Text(StrDumperUnknown):
    """PostgreSQL takes no NUL, even in a search."""

    def dump(self, obj: str) -> Any:
        return super().dump(storable(obj))


class DatabaseOperations(operations.DatabaseOperations):
    def adapt_json_value(self, value: Any, encoder: Any) -> Any:
        """Return untyped text, which is json when it is stored and jsonb when it is compared."""
        text = json.dumps(value, cls=encoder, ensure_ascii=False)
        return _ESCAPE.sub(lambda found: found[0] if found[0] == "\\\\" else "\ufffd", text)

    def lookup_cast(self, lookup_type: str, internal_type: str | None = None) -> str:
        cast = super().lookup_cast(lookup_type, internal_type)
        return "(%s)::jsonb" if internal_type == "JSONField" and cast == "%s" else cast


class DatabaseWrapper(base.DatabaseWrapper):
    ops_class = DatabaseOperations
    # jsonb would sort the keys, and with them a report's criteria. SQLite holds no text to a length.
    data_types = base.DatabaseWrapper.data_types | {"JSONField": "json", "CharField": "varchar", "SlugField": "varchar"}

    def get_new_connection(self, conn_params: Any) -> Any:
        connection = super().get_new_connection(conn_params)
        connection.adapters.register_loader("json", TextLoader)
        connection.adapters.register_dumper(str, _Text)
        return connection
