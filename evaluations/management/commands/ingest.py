import signal
import sys
import threading
from argparse import ArgumentParser
from collections import Counter, deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from rich.text import Text

from evaluations.core.errors import Problem
from evaluations.core.files import why_no_folder
from evaluations.core.labels import parse_labels
from evaluations.ingest.discovery.discover import Search, count_files
from evaluations.ingest.items import Item
from evaluations.ingest.pipeline import ingest
from evaluations.ingest.watch import Watch
from evaluations.management import base, store_options
from evaluations.models import Upload
from evaluations.rubrics import RubricSet
from evaluations.text.printing import one_line

_SETTLE = 10


class Command(base.StoringCommand):
    help = "Store the sessions, skills and reports under these paths. The same content again adds nothing."
    examples = (
        "evalsite ingest ./sessions --project research --label commit=1624959",
        "evalsite ingest ./skills --history",
        "evalsite ingest ./sessions --watch",
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "paths", metavar="PATH", nargs="+", type=Path, help="a report, export, directory or archive"
        )
        store_options.add_arguments(parser)
        parser.add_argument("--history", action="store_true", help="also score every commit that changed a skill")
        parser.add_argument("--watch", action="store_true", help="keep storing what finishes in these directories")
        parser.add_argument(
            "--settle",
            metavar="SECONDS",
            type=float,
            help=f"for --watch: how long something must stay unchanged to count as finished (default: {_SETTLE})",
        )
        base.add_json(parser)

    def handle(self, *args: Any, paths: list[Path], **options: Any) -> None:
        if options["watch"]:
            self._watch(paths, options)
            return
        if options["settle"] is not None:
            raise base.BadInput("--settle needs --watch.")
        if options["history"] and options["at"]:
            raise base.BadInput("--history dates each run by its commit, so it cannot take --at. Leave one out.")
        upload = store_options.new_upload(paths, options)
        with self.progress() as progress:
            task = progress.add_task("Storing", total=None if progress.disable else count_files(paths))
            find = _with_history(paths) if options["history"] else lambda search: search.paths(paths)
            ingest(upload, find, on_progress=lambda files: progress.update(task, completed=files))
        self._report(upload, options["json"])

    def _watch(self, paths: list[Path], options: dict[str, Any]) -> None:
        settle = _SETTLE if options["settle"] is None else options["settle"]
        _check_watch(paths, settle, options)
        project, totals = store_options.project_named(options["project"]), Counter(dict.fromkeys(base.OUTCOMES, 0))
        problems: deque[Problem] = deque(maxlen=1000)

        def stored(upload: Upload) -> None:
            counts = upload.counts()["run"]
            totals.update({outcome: counts[outcome] for outcome in base.OUTCOMES})
            changed = upload.lines.filter(outcome__in=base.OUTCOMES[:2]).order_by("pk")
            for outcome, kind, path in changed.values_list("outcome", "kind", "path").iterator():
                output.print(Text(one_line(f"{outcome.title()} {kind}: {path}")), soft_wrap=True)
            self.print_notices([], notes=store_options.notes_of(upload))

        def complain(problem: Problem) -> None:
            problems.append(problem)
            self.print_notices([problem])

        output = self.errors if options["json"] else self.console

        def rubrics() -> RubricSet:
            project.forget_rubrics()
            return project.rubrics

        watch = Watch(paths, settle, lambda: store_options.new_upload(paths, options), stored, complain, rubrics)
        with _stopping(watch.stop):
            output.print(Text(f"Watching, for the project {project.slug}. Ctrl-C stops."))
            watch.run()
        if options["json"]:
            self.print_json({**totals, "problems": base.as_dicts(problems)})

    def _report(self, upload: Upload, as_json: bool) -> None:
        counts = {kind: {o: row[o] for o in base.OUTCOMES} for kind, row in upload.counts().items() if kind != "file"}
        problems, skipped, notes = (
            _notices(upload, "problem"),
            _notices(upload, "skipped"),
            store_options.notes_of(upload),
        )
        if as_json:
            notices = {"problems": base.as_dicts(problems), "skipped": base.as_dicts(skipped)}
            notices["notes"] = base.as_dicts(notes)
            others = {"sessions": counts["session"], "skills": counts["skill"]}
            others |= {"changes": counts["change"]} if any(counts["change"].values()) else {}
            self.print_json({**counts["run"], **others, **notices})
        else:
            rows = (
                ("Changes to agents and commands" if kind == "change" else f"{kind.title()}s", *row.values())
                for kind, row in counts.items()
                if kind == "run" or any(row.values())
            )
            self.print_table((f"Project {upload.project.slug}", "Created", "Updated", "Unchanged"), rows)
            self.print_notices(problems, skipped, notes)
        if problems:
            sys.exit(2)


def _check_watch(paths: list[Path], settle: float, options: dict[str, Any]) -> None:
    if options["history"] or options["at"]:
        raise base.BadInput("--watch takes neither --history nor --at. Run those in an ingest of their own.")
    if not 0 <= settle < 1e7:
        raise base.BadInput("--settle must be a number of seconds, from 0 up.")
    parse_labels(options["label"])
    for path in paths:
        if cause := why_no_folder(path):
            raise base.BadInput(f"{path}: {cause} --watch needs a directory.")


@contextmanager
def _stopping(stop: threading.Event) -> Iterator[None]:
    # The first signal lets the item in hand be stored. A second acts as it would have.

    def restore() -> None:
        for number, handler in before.items():
            signal.signal(number, handler)

    def ask(*_: object) -> None:
        restore()
        threading.Thread(target=stop.set).start()  # This thread may have been stopped holding the event's lock.

    before = {number: signal.signal(number, ask) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        restore()


def _with_history(paths: list[Path]) -> Callable[[Search], Iterator[Item]]:
    from evaluations.ingest.discovery.history import with_working_copy

    return lambda search: (item for path in paths for item in with_working_copy(path, search))


def _notices(upload: Upload, outcome: str) -> list[Problem]:
    lines = upload.lines.filter(outcome=outcome).order_by("pk")
    return [Problem(path, message) for path, message in lines.values_list("path", "message")]
