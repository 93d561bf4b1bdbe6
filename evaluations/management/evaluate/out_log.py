"""The log that `evaluate output` and `evaluate sprint` add to under --out. It is also their memory."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from evaluations.core.errors import Refusal
from evaluations.core.files import File
from evaluations.core.report import Report
from evaluations.management.base import BadInput
from evaluations.management.evaluate.out_folder import check_directory, write_files
from evaluations.readers import read_reports
from evaluations.text.decoding import decode
from evaluations.writers import WRITERS


class OutLog:
    def __init__(self, path: Path, rubric: str, *, force: bool) -> None:
        # `force` starts the log again.
        check_directory(path)
        [(name, self._write)] = WRITERS[rubric].items()
        self._folder, self._path = path, path / name
        self._text, self._reports, self._new = "", list[Report](), dict[Path, bytes]()
        if not force and (self._path.exists() or self._path.is_symlink()):
            self._read(rubric)

    def _read(self, rubric: str) -> None:
        try:
            data = File.at(self._path).read()
            outcomes = read_reports(data)
        except (Refusal, OSError):
            outcomes = []
        self._reports = [report for report in outcomes if isinstance(report, Report) and report.rubric == rubric]
        if not outcomes or len(self._reports) < len(outcomes) or self._path.is_symlink():
            advice = "Choose another --out, or give --force to overwrite it."
            raise BadInput(f"{self._path} already exists, and is no log that can be added to. {advice}")
        self._text = decode(data).rstrip() + "\n\n"

    def before(self, report: Report) -> Iterator[Report]:
        """Latest first, without this very version if it is the latest."""
        same = self._same(report)
        return reversed(same[:-1] if same and same[-1].version == report.version else same)

    def add(self, report: Report, files: Mapping[str, File]) -> None:
        if any(last.digest() == report.digest() for last in self._same(report)[-1:]):
            return
        # A folder for each trial, so that no verdict loses its proof to the next.
        folder = re.sub(r"[^\w-]+", "-", f"{report.name[:60]}-{report.version}")
        moved = {name: f"{folder}/{Path(name).name}" for name in report.details.get("screenshots", ())}
        self._new |= {self._folder / new: files[old].read() for old, new in moved.items()}
        self._text += self._write(replace(report, details=_renamed(report.details, moved))) + "\n"
        self._reports.append(report)

    def write(self) -> list[Path]:
        if not self._text:
            return []
        write_files(self._new | {self._path: self._text.rstrip().encode() + b"\n"})
        return [self._path, *dict.fromkeys(path.parent for path in self._new)]

    def _same(self, report: Report) -> list[Report]:
        return [other for other in self._reports if (other.name, other.judge) == (report.name, report.judge)]


def _renamed(value: Any, names: dict[str, str]) -> Any:
    if isinstance(value, dict):
        return {key: _renamed(inner, names) for key, inner in value.items()}
    if isinstance(value, list):
        return [_renamed(inner, names) for inner in value]
    return names.get(value, value) if isinstance(value, str) else value
