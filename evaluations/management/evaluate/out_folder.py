"""The files that `evaluate --out` writes for sessions, skills and analyses."""

from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from evaluations.core.files import free_name
from evaluations.core.report import Report
from evaluations.ingest.discovery.judged import written
from evaluations.management import advice
from evaluations.management.base import BadInput
from evaluations.writers import skill, writers_of


class OutFolder:
    """Skills share one report. One session's or analysis's files go straight in; several get a folder each."""

    def __init__(self, path: Path, rubric: str, names: list[str], *, force: bool) -> None:
        check_directory(path)
        self._path, self._shared = path, rubric == "skill"
        taken: list[str] = []
        for name in () if self._shared else names:
            taken.append(free_name("".join(c if c.isalnum() or c in "-_ " else "-" for c in name), taken.__contains__))
        self._folders = [path] if len(taken) <= 1 else [path / name for name in taken]
        self._files = [folder / name for folder in self._folders for name in writers_of(rubric)]
        there = [file for file in self._files if file.exists() or file.is_symlink()]
        if there and not force:
            raise BadInput(f"{there[0]} already exists. Choose another --out, or give --force to overwrite it.")

    def write(self, reports: dict[int, Report]) -> list[Path]:
        """Write the reports' files. `reports` are by their place among the names."""
        if self._shared and reports:
            today = datetime.now(UTC).replace(hour=0, minute=0, second=0, microsecond=0)
            text = skill.write_all([replace(report, date=today) for report in reports.values()])
            contents = {self._files[0]: text.encode()}
        else:
            contents = {self._folders[at] / f.name: f.read() for at, report in reports.items() for f in written(report)}
        write_files(contents)
        return list(contents)


def check_directory(out: Path) -> None:
    for path in (out, *out.parents):
        if path.exists() and not path.is_dir():
            raise BadInput(f"--out must be a directory, and {path} is a file. Choose another.")


def write_files(contents: dict[Path, bytes]) -> None:
    for path, content in contents.items():
        # Replacing a draft keeps the old file if the disk is full, and never writes through a link.
        draft = path.with_name(f".{path.name}.part")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            draft.unlink(missing_ok=True)
            draft.write_bytes(content)
            draft.replace(path)
        except OSError as error:
            raise BadInput(advice.on_unwritable(path, error, "--out")) from error
