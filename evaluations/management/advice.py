"""What to do next, for faults that several commands meet."""

from pathlib import Path

from django.conf import settings
from django.db import DatabaseError, connection

from evaluations.models import Project, Run


def on_storage(error: OSError | DatabaseError) -> str:
    if isinstance(error, ChildProcessError):
        return f"{error.strerror}. Check the machine's free memory, and try again."
    if isinstance(error, OSError):
        cause = ": ".join(str(part) for part in (error.filename, error.strerror or error) if part)
        place = Path(str(error.filename or settings.HOME)).absolute()
        if not (place.is_relative_to(settings.HOME) or settings.HOME.is_relative_to(place)):
            return f"{cause}. Check that path, its permissions and its disk's free space."
    else:
        cause, code = " ".join(str(error).split()), getattr(error.__cause__, "sqlite_errorname", "")
        if connection.vendor == "postgresql":
            return f"PostgreSQL failed: {cause}. Check that it is up, and see its log."
        if code.startswith(("SQLITE_NOTADB", "SQLITE_CORRUPT")):
            name = connection.settings_dict["NAME"]
            return f"{name} is damaged: {cause}. Bring a backup back with `evalsite restore --force PATH`."
        if code.startswith("SQLITE_BUSY"):
            return f"Another process is writing to the database in {settings.HOME}. Try again when it has finished."
    return f"{cause}. Check the free space and permissions of {settings.HOME}, or set EVALSITE_HOME to another folder."


def on_unwritable(path: Path, error: OSError, flag: str) -> str:
    return f"{path} cannot be written: {error.strerror}. Give {flag} a place that you can write to."


def on_no_runs(project: Project, flags: str = "") -> str:
    """Say why there are no runs. `flags` are the options that chose among the project's runs."""
    stored = project.runs.order_by("rubric", "judge").values_list("rubric", "judge").distinct()
    if series := ", ".join(f"{rubric} by {judge}" for rubric, judge in stored):
        return f"No runs in {project.slug} fit. Change {flags}. Its rubrics and judges are: {series}."
    others = Run.objects.order_by("project__slug").values_list("project__slug", flat=True).distinct()
    elsewhere = f", or choose another --project: {', '.join(others)}" if others else ""
    store = f"evalsite ingest PATH --project {project.slug}"
    return f"The project {project.slug} has no runs. Store some with `{store}`{elsewhere}."
