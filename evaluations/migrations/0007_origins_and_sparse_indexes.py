"""Splits `Revision.place` into columns, leaves NULLs out of indexes, and deletes SQLite's invented statistics."""

from typing import Any

from django.db import migrations, models
from django.db.models import CASCADE, SET_NULL, F, ForeignKey, Q, Value
from django.db.models.functions import Cast, Coalesce, Concat, Left, NullIf, StrIndex, Substr


class DropFieldIndex(migrations.AlterField):
    """Drops a field's own index. A plain `AlterField` would make SQLite copy the whole table for that."""

    def database_forwards(self, app_label: str, schema_editor: Any, from_state: Any, to_state: Any) -> None:
        meta = from_state.apps.get_model(app_label, self.model_name)._meta
        with schema_editor.connection.cursor() as cursor:
            constraints = schema_editor.connection.introspection.get_constraints(cursor, meta.db_table)
        for name, constraint in constraints.items():
            if constraint["index"] and constraint["columns"] == [meta.get_field(self.name).column]:
                schema_editor.execute(f"DROP INDEX {schema_editor.quote_name(name)}")

    def database_backwards(self, *arguments: Any) -> None:
        super().database_forwards(*arguments)


def split_places(apps: Any, _: Any) -> None:
    """A place was `HASH:POSITION` for a file, `HASH:-1` for Evalsite's own grading, and `KEY:-2` for an export."""
    revisions = apps.get_model("evaluations", "Revision").objects
    colon = StrIndex("place", Value(":"))
    source, position = Left("place", colon - 1), Cast(Substr("place", colon + 1), models.IntegerField())
    for rows, columns in (
        (~Q(place__contains=":-"), {"origin": "file", "file_sha256": source, "position": position}),
        (Q(place__endswith=":-1"), {"origin": "judged", "file_sha256": source, "position": 0}),
        (Q(place__endswith=":-2"), {"origin": "export", "export_key": source}),
    ):
        revisions.filter(rows).update(**columns, narrative_digest=NullIf("narrative_digest", Value("")))


def join_places(apps: Any, _: Any) -> None:
    revisions = apps.get_model("evaluations", "Revision").objects
    for origin, position in (("file", F("position")), ("judged", Value(-1)), ("export", Value(-2))):
        place = Concat(Coalesce("export_key", "file_sha256"), Value(":"), Cast(position, models.CharField()))
        revisions.filter(origin=origin).update(place=place, narrative_digest=Coalesce("narrative_digest", Value("")))


def delete_statistics(_: Any, schema_editor: Any) -> None:
    if schema_editor.connection.vendor == "sqlite":
        schema_editor.execute("DROP TABLE IF EXISTS sqlite_stat1")
        schema_editor.execute("ANALYZE sqlite_master")  # This connection forgets them too.


def sparse(model: str, field: str, name: str, *more_fields: str) -> migrations.AddIndex:
    index = models.Index(fields=[field, *more_fields], condition=Q(**{f"{field}__isnull": False}), name=name)
    return migrations.AddIndex(model, index)


# Each link's model, field, target, rule for deleting and related name, and the name of its new index.
LINKS = (
    ("run", "artifact", "artifact", SET_NULL, "runs", "runs_by_artifact"),
    ("run", "snapshot", "snapshot", SET_NULL, "runs", "runs_by_snapshot"),
    ("run", "previous", "run", SET_NULL, "following", "runs_by_previous"),
    ("revision", "snapshot", "snapshot", SET_NULL, "revisions", "revisions_by_snapshot"),
    ("original", "snapshot", "snapshot", CASCADE, "originals", "originals_by_snapshot"),
    ("original", "revision", "revision", CASCADE, "originals", "originals_by_revision"),
    ("receiptline", "run", "run", SET_NULL, "+", "lines_by_run"),
    ("receiptline", "artifact", "artifact", SET_NULL, "+", "lines_by_artifact"),
)
ORIGINS = [("file", "File"), ("judged", "Judged"), ("export", "Export")]


class Migration(migrations.Migration):
    dependencies = [("evaluations", "0006_job_claims")]

    operations = [
        *(
            DropFieldIndex(model, field, ForeignKey(f"evaluations.{to}", rule, related, null=True, db_index=False))
            for model, field, to, rule, related, _ in LINKS
        ),
        DropFieldIndex("revision", "place", models.CharField(max_length=80, default="")),
        migrations.AlterField("revision", "narrative_digest", models.CharField(max_length=64, null=True)),
        migrations.AddField("revision", "origin", models.CharField(max_length=10, choices=ORIGINS, default="file")),
        migrations.AddField("revision", "file_sha256", models.CharField(max_length=64, null=True)),
        migrations.AddField("revision", "position", models.PositiveIntegerField(null=True)),
        migrations.AddField("revision", "export_key", models.CharField(max_length=80, null=True)),
        migrations.RunPython(split_places, join_places),
        migrations.RemoveField("revision", "place"),
        *(sparse(model, field, name) for model, field, *_, name in LINKS),
        sparse("revision", "narrative_digest", "revisions_by_narrative"),
        sparse("revision", "file_sha256", "revisions_by_file", "position"),
        sparse("revision", "export_key", "revisions_by_export_key"),
        migrations.RunPython(delete_statistics, migrations.RunPython.noop),
    ]
