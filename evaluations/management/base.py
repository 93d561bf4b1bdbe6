"""What Evalsite's commands share: output, errors, and a home that is ready."""

import json
import sys
from argparse import ArgumentParser
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from functools import cached_property
from typing import IO, Any, cast

from django.core.management import BaseCommand, CommandError, CommandParser
from django.db import DatabaseError
from rich import box
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress, ProgressColumn
from rich.table import Table
from rich.text import Text

from evaluations.core.errors import Problem, Refusal
from evaluations.management import advice, usage
from evaluations.models import Project
from evaluations.models.projects import DEFAULT_SLUG
from evaluations.rubrics import BUILT_IN, Rubric
from evaluations.services import migrate
from evaluations.text.printing import one_line, printable

OUTCOMES = ("created", "updated", "unchanged")
_COLOURS = {"great": "green", "good": "blue", "fair": "yellow", "poor": "red", "failed": "magenta", "none": "dim"}


class BadInput(CommandError):
    def __init__(self, message: str) -> None:
        super().__init__(one_line(message), returncode=2)


def _parse(parser: CommandParser, arguments: list[str]) -> dict[str, Any]:
    try:
        return usage.parse(parser, arguments)
    except CommandError as error:
        parser.print_usage(sys.stderr)
        raise BadInput(str(error)) from error


class Command(BaseCommand):
    examples: tuple[str, ...] = ()
    requires_system_checks = []

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        parser = super().create_parser(prog_name, subcommand, **kwargs)
        usage.describe(parser, self.examples)
        return parser

    def run_from_argv(self, argv: list[str]) -> None:
        parser = self.create_parser(argv[0], argv[1])
        try:
            self.execute(**_parse(parser, argv[2:]))
        except CommandError as error:
            if "--json" in argv:
                self.print_json({"error": str(error)})
            self.stderr.write(f"evalsite {argv[1]}: {error}")
            sys.exit(error.returncode)

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            self.get_ready()
            return super().execute(*args, **options)
        except Refusal as refusal:
            raise BadInput(str(refusal)) from refusal
        except BrokenPipeError:
            raise
        except (OSError, DatabaseError) as error:
            raise BadInput(advice.on_storage(error)) from error

    def get_ready(self) -> None:
        """Runs before `handle`."""

    @cached_property
    def console(self) -> Console:
        stream = cast(IO[str], self.stdout._out)
        return Console(file=stream, highlight=False, width=None if stream.isatty() else 200)

    @cached_property
    def errors(self) -> Console:
        return Console(file=cast(IO[str], self.stderr._out), highlight=False, soft_wrap=True)

    def progress(self, count: ProgressColumn | None = None) -> Progress:
        columns = (*Progress.get_default_columns(), count or MofNCompleteColumn())
        return Progress(*columns, console=self.errors, transient=True, disable=not self.errors.is_terminal)

    def print_json(self, value: Any) -> None:
        self.stdout.write(json.dumps(value, indent=2))

    def say(self, text: str, style: str = "") -> None:
        self.console.print(Text(printable(text), style), soft_wrap=True)

    def tell(self, text: str, style: str = "") -> None:
        """Write a message on standard error, where it cannot spoil what is piped."""
        self.errors.print(Text(one_line(text), style))

    def print_table(
        self, headings: Sequence[str], rows: Iterable[Iterable[Any]], console: Console | None = None
    ) -> None:
        table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
        for heading in headings:
            table.add_column(Text(printable(heading)), overflow="fold")
        for row in rows:
            table.add_row(*(c if isinstance(c, Text) else Text("–" if c is None else printable(str(c))) for c in row))
        if table.row_count:
            (console or self.console).print(table)

    def print_notices(
        self, problems: Iterable[Problem], skipped: Iterable[Problem] = (), notes: Iterable[Problem] = ()
    ) -> None:
        groups = (("Passed over", "dim", skipped), ("Note", "yellow", notes), ("Problem", "red", problems))
        for word, style, group in groups:
            for problem in group:
                self.errors.print(Text.assemble((f"{word}: ", style), one_line(f"{problem.path}: {problem.message}")))


class StoringCommand(Command):
    """A command that needs the database, which it creates and migrates first."""

    def get_ready(self) -> None:
        migrate.get_ready()

    def project(self, name: str) -> Project:
        slug = Project.slug_for(name)
        project = Project.find(name)
        if project is None and slug != DEFAULT_SLUG:
            known = ", ".join(Project.objects.values_list("slug", flat=True)) or "none yet"
            raise BadInput(f"There is no project {name!r}. Projects: {known}. `evalsite ingest --project` makes one.")
        return project or Project(pk=0, slug=slug, name=slug)  # Until its first ingest, the default one is empty.


def overall_text(run: dict[str, Any]) -> str | None:
    """Return a run's overall, and how much of the run it covers if that is not all."""
    scored = sum(score is not None for score in run["scores"].values())
    if run["overall"] is None:
        return None
    return f"{run['overall']}" + f" ({scored} of {len(run['scores'])} scored)" * (0 < scored < len(run["scores"]))


def add_project(parser: ArgumentParser) -> None:
    parser.add_argument("--project", default=DEFAULT_SLUG, help="the project's name (default: %(default)s)")


def add_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON value and nothing else")


def band_text(band: str, rubric: Rubric | None = None) -> Text:
    return Text(band, _COLOURS[(rubric or BUILT_IN).tone(band)])


def minute(timestamp: str) -> str:
    return timestamp[:16].replace("T", " ")


def as_dicts(problems: Iterable[Problem]) -> list[dict[str, str]]:
    return [asdict(problem) for problem in problems]
