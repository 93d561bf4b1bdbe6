from typing import Any

from django.db.backends.postgresql.compiler import SQLInsertCompiler
from django.db.models import JSONField
from django.db.models.sql import compiler
from django.db.models.sql.compiler import SQLAggregateCompiler, SQLDeleteCompiler, SQLUpdateCompiler

__all__ = ["SQLAggregateCompiler", "SQLCompiler", "SQLDeleteCompiler", "SQLInsertCompiler", "SQLUpdateCompiler"]


class SQLCompiler(compiler.SQLCompiler):
    def get_select(self, with_col_aliases: bool = False) -> Any:
        """DISTINCT cannot compare json, so it is given the text."""
        columns: Any
        columns, *rest = super().get_select(with_col_aliases)
        for index, (column, (sql, values), alias) in enumerate(columns if self.query.distinct else ()):
            if isinstance(column.output_field, JSONField):
                columns[index] = column, (f"({sql})::text", values), alias
        return columns, *rest
