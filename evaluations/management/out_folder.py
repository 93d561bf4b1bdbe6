"""The files that `evaluate --out` writes."""

from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from evaluations.files import free_name
from evaluations.ingest.judged import written
from evaluations.management.base import BadInput
from evaluations.report import Report
from evaluations.writers import WRITERS, skill

_SKILL_REPORT = "eval-report.md"


class OutFolder:
    """Skills share one report. One session's files go straight in; several sessions get a folder each."""

    def __init__(self, path: Path, kind: str, names: list[str]) -> None:
        self._path, self._kind = path, kind
        taken: list[str] = []
        for name in names if kind == "session" else ():
            taken.append(free_name("".join(c if c.isalnum() or c in "-_ " else "-" for c in name), taken.__contains__))
        self._folders = [path] if len(taken) == 1 else [path / name for name in taken]

    def check_free(self, *, force: bool) -> None:
        for path in (self._path, *self._path.parents):
            if path.exists() and not path.is_dir():
                raise BadInput(f"--out must be a directory, and {path} is a file.")
        files = [folder / name for folder in self._folders for name in WRITERS["reflect"]]
        taken = [file for file in files or [self._path / _SKILL_REPORT] if file.exists() or file.is_symlink()]
        if taken and not force:
            raise BadInput(f"{taken[0]} already exists. Choose another --out, or give --force to overwrite it.")

    def write(self, reports: dict[int, Report]) -> list[Path]:
        """`reports` are by their place among the names."""
        if self._kind == "skill" and reports:
            today = datetime.now(UTC).replace(hour=0, minute=0, second=0, microsecond=0)
            text = skill.write_all([replace(report, date=today) for report in reports.values()])
            contents = {self._path / _SKILL_REPORT: text.encode()}
        else:
            contents = {self._folders[at] / f.name: f.read() for at, report in reports.items() for f in written(report)}
        for path, content in contents.items():
            try:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.unlink(missing_ok=True)  # A link there must not be written through.
                path.write_bytes(content)
            except OSError as error:
                raise BadInput(f"{path} cannot be written: {error.strerror}.") from error
        return list(contents)
