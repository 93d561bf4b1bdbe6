import os
import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from rich.progress import DownloadColumn

from evaluations.core.errors import Problem
from evaluations.core.labels import parse_labels
from evaluations.core.limits import human_size
from evaluations.core.storable import storable
from evaluations.management import base, server_options, store_options
from evaluations.readers.fields.dates import parse_typed_date
from evaluations.remote import upload_request
from evaluations.remote.client import Client
from evaluations.remote.commits import commits_of
from evaluations.remote.listing import Listing


class Command(base.Command):
    help = (
        "Upload the sessions, skills and reports under these paths to a server, and wait for the receipt. "
        "New runs are labelled with the commit that is checked out, unless you give `--label commit=`."
    )
    examples = ("EVALSITE_TOKEN=... evalsite push ./sessions --url https://evalsite.example.org",)

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("paths", metavar="PATH", nargs="+", type=Path, help="a report, export, directory or archive")
        add("--project", help="default: the token's")
        store_options.add_run_arguments(parser)
        add("--timeout", metavar="SECONDS", type=float, default=600, help="for the receipt (default: %(default)s)")
        base.add_json(parser)
        server_options.add_arguments(parser)

    def handle(self, *args: Any, paths: list[Path], **options: Any) -> None:
        if not 0 < options["timeout"] < 1e7:
            raise base.BadInput("--timeout must be a number of seconds above 0.")
        client, labels = server_options.client_for(self, options), self._labels(paths, options["label"])
        fields = [("label", f"{key}={value}") for key, value in labels.items()]
        fields += [("automatic", key) for key in labels if key not in parse_labels(options["label"])]
        fields += [("subject", storable(options["subject"])), ("case", storable(options["case"]))]
        if options["at"]:
            parse_typed_date(options["at"])  # A mistake shows before anything is sent.
            fields.append(("at", storable(options["at"])))
        listing = Listing.of(paths)
        result: dict[str, Any] = {
            "id": None,
            "status": None,
            "url": None,
            **dict.fromkeys(base.OUTCOMES, 0),
            "runs": [],
        }
        problems, notes = list(listing.problems), []
        if listing.entries:
            receipt = self._push(client, listing, fields, options)
            result = {key: receipt[key] for key in result} | {"url": client.url + receipt["url"]}
            problems += [Problem(problem["path"], problem["message"]) for problem in receipt["problems"]]
            notes = [Problem(note["path"], note["message"]) for note in receipt.get("notes", ())]
            if receipt["status"] in ("queued", "running"):
                cause = f"It is stored, but still {receipt['status']} after {options['timeout']:g} s."
                problems.append(Problem(result["url"], f"{cause} Raise --timeout, or check that a worker is running."))
        result |= {"labels": labels, "problems": base.as_dicts(problems)}
        if options["json"]:
            self.print_json({**result, "skipped": base.as_dicts(listing.skipped), "notes": base.as_dicts(notes)})
        else:
            self.print_notices(problems, listing.skipped, notes)
            if result["url"]:
                self.say(f"Runs {', '.join(f'{outcome}: {result[outcome]:,}' for outcome in base.OUTCOMES)}.")
                self.say(result["url"])
        if problems:
            sys.exit(2)

    def _labels(self, paths: list[Path], given: list[str]) -> dict[str, str]:
        labels = parse_labels(given)
        if "commit" not in labels:
            commits = commits_of(filter(os.path.exists, paths))
            if len(commits) > 1:
                self.tell("The paths are in repos at different commits, so the runs get no commit label.", "dim")
            labels["commit"] = commits.pop() if len(commits) == 1 else ""
        return {key: value for key, value in labels.items() if value}

    def _push(
        self, client: Client, listing: Listing, fields: list[tuple[str, str]], options: dict[str, Any]
    ) -> upload_request.Receipt:
        project = client.project(options["project"])
        if project.get("role") == "viewer":
            raise base.BadInput("This token can only view. Make one with the editor role, under Settings, Tokens.")
        whole = human_size(sum(entry.file.size for entry in listing.entries))
        self.tell(f"Sending {human_size(listing.size)} of {whole} to the project {project['slug']}.", "dim")
        with self.progress(DownloadColumn(binary_units=True)) as progress:
            task = progress.add_task("Sending", total=listing.size)
            receipt = upload_request.send(
                client, project["route"], listing, fields, lambda sent: progress.update(task, completed=sent)
            )
        self.tell(f"Sent as upload {receipt['id']}. Waiting for the server to read it.", "dim")
        return upload_request.wait(client, receipt, options["timeout"])
