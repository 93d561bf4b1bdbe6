import os
import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from rich.progress import DownloadColumn, Progress
from rich.text import Text

from evaluations.errors import Problem
from evaluations.export import timestamp
from evaluations.labels import parse_labels
from evaluations.limits import human_size
from evaluations.management import base
from evaluations.readers.dates import parse_date
from evaluations.readers.text import storable
from evaluations.remote import options as server
from evaluations.remote import uploading
from evaluations.remote.client import Client
from evaluations.remote.commits import commits_of
from evaluations.remote.listing import Listing

_OUTCOMES = ("created", "updated", "unchanged")


class Command(base.Command):
    help = "Upload the sessions, skills and reports under these paths to a server, and wait for the receipt."
    example = "EVALSITE_TOKEN=... evalsite push ./sessions --url https://evalsite.example.org"

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("paths", metavar="PATH", nargs="+", type=Path, help="a report, export, directory or archive")
        add("--project", help="default: the token's")
        add("--label", metavar="K=V", action="append", default=[], help="may be given many times; commit= gives none")
        add("--subject", default="", help="what these runs' series follows, such as a file's name")
        add("--at", metavar="TIME", help="the runs' time, in UTC unless it names a zone")
        add("--timeout", metavar="SECONDS", type=float, default=600, help="for the receipt (default: %(default)s)")
        base.add_json(parser)
        server.add_arguments(parser)

    def handle(self, *args: Any, paths: list[Path], **options: Any) -> None:
        if not 0 < options["timeout"] < 1e7:
            raise base.BadInput("--timeout must be a number of seconds above 0.")
        client, labels = server.client_for(self, options), self._labels(paths, options["label"])
        fields = [("label", f"{key}={value}") for key, value in labels.items()]
        fields += [("subject", storable(options["subject"]))]
        fields += [("at", timestamp(parse_date(options["at"])))] if options["at"] else []
        listing = Listing.of(paths)
        result: dict[str, Any] = {"id": None, "status": None, "url": None, **dict.fromkeys(_OUTCOMES, 0), "runs": []}
        problems = list(listing.problems)
        if listing.entries:
            receipt = self._push(client, listing, fields, options)
            result = {key: receipt[key] for key in result} | {"url": client.url + receipt["url"]}
            problems += [Problem(problem["path"], problem["message"]) for problem in receipt["problems"]]
            if receipt["status"] in ("queued", "running"):
                cause = f"It is stored, but still {receipt['status']} after {options['timeout']:g} s. Raise --timeout."
                problems.append(Problem(result["url"], cause))
        self._report(result | {"labels": labels}, problems, listing.skipped, options["json"])

    def _labels(self, paths: list[Path], given: list[str]) -> dict[str, str]:
        labels = parse_labels(given)
        if "commit" not in labels:
            commits = commits_of(filter(os.path.exists, paths))
            if len(commits) > 1:
                self._tell("The paths are in repos at different commits, so the runs get no commit label.")
            labels["commit"] = commits.pop() if len(commits) == 1 else ""
        return {key: value for key, value in labels.items() if value}

    def _push(
        self, client: Client, listing: Listing, fields: list[tuple[str, str]], options: dict[str, Any]
    ) -> uploading.Receipt:
        project = client.project(options["project"])
        if project.get("role") == "viewer":
            raise base.BadInput("This token can only view. Pushing takes one with the editor role.")
        whole = human_size(sum(entry.file.size for entry in listing.entries))
        self._tell(f"Sending {human_size(listing.size)} of {whole} to the project {project['slug']}.")
        columns = (*Progress.get_default_columns(), DownloadColumn(binary_units=True))
        with Progress(*columns, console=self.errors, transient=True, disable=not self.errors.is_terminal) as progress:
            task = progress.add_task("Sending", total=listing.size)
            receipt = uploading.send(
                client, project["route"], listing, fields, lambda sent: progress.update(task, completed=sent)
            )
        self._tell(f"Sent as upload {receipt['id']}. Waiting for the server to read it.")
        return uploading.wait(client, receipt, options["timeout"])

    def _tell(self, text: str) -> None:
        self.errors.print(Text(text, "dim"))

    def _report(self, result: dict[str, Any], problems: list[Problem], skipped: list[Problem], as_json: bool) -> None:
        if as_json:
            self.print_json({**result, "problems": base.as_dicts(problems), "skipped": base.as_dicts(skipped)})
        else:
            self.print_notices(problems, skipped)
            if result["url"]:
                self.say(f"Runs {', '.join(f'{outcome}: {result[outcome]:,}' for outcome in _OUTCOMES)}.")
                self.say(result["url"])
        if problems:
            sys.exit(2)
