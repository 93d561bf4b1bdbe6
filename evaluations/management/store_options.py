"""The options that say where and how runs are stored."""

from argparse import ArgumentParser
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from evaluations.core.errors import Problem
from evaluations.core.labels import parse_labels, tidy_case
from evaluations.core.storable import storable
from evaluations.management import base
from evaluations.models import Project, Upload
from evaluations.readers.fields.dates import parse_typed_date


def add_arguments(parser: ArgumentParser) -> None:
    base.add_project(parser)
    add_run_arguments(parser)


def add_run_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--label", metavar="K=V", action="append", default=[], help="may be given many times")
    parser.add_argument("--subject", default="", help="what these runs' series follows, such as a file's name")
    parser.add_argument("--case", default="", help="the task that these runs attempted; default: a session's question")
    parser.add_argument("--at", metavar="TIME", help="the runs' time, in UTC unless it names a zone")


def project_named(name: str) -> Project:
    """Made if need be."""
    if not Project.slug_for(name := storable(name)):
        raise base.BadInput(f"--project needs a name with a letter or a digit, not {name!r}.")
    return Project.named(name)


def new_upload(paths: Sequence[Path], options: dict[str, Any]) -> Upload:
    upload = Upload(
        title=storable(", ".join(path.absolute().name for path in paths))[:200],
        labels={key: value for key, value in parse_labels(options["label"]).items() if value},
        subject=storable(options["subject"].strip()),
        case=tidy_case(options.get("case", "")),
        at=parse_typed_date(options["at"]) if options["at"] else None,
    )
    if options.get("watch"):  # A watch that is started again meets its old runs, which nobody meant to label.
        upload.automatic_labels = list(upload.labels)
    upload.project = project_named(options["project"])
    upload.save()
    return upload


def notes_of(upload: Upload) -> list[Problem]:
    return [Problem(**note) for note in upload.notes()]
