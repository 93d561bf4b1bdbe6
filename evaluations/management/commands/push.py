import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from rich.progress import DownloadColumn

from evaluations.core.errors import Problem
from evaluations.core.labels import DIRTY, parse_labels
from evaluations.core.limits import human_size
from evaluations.management import base, server_options, store_options
from evaluations.remote import pushing, upload_request
from evaluations.remote.client import Client
from evaluations.remote.listing import Listing
from evaluations.remote.project import RemoteProject

_NOTHING_NEW = (
    "No run is new, so none was labelled {commit}. If you ran a table's cases again and got the same results, push it "
    "with --label commit={commit}."
)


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
        client, typed = server_options.client_for(self, options), parse_labels(options["label"])
        automatic = pushing.automatic_labels(paths, lambda text: None if "commit" in typed else self.tell(text, "dim"))
        stamp = pushing.Stamp(typed, automatic, options["subject"], options["case"], options["at"] or "")
        if DIRTY in stamp.labels and DIRTY not in typed:
            self.tell(f"The repo has uncommitted changes, so new runs are labelled {DIRTY}=true.", "yellow")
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
            receipt = self._push(client, listing, stamp, options)
            result = {key: receipt[key] for key in result} | {"url": client.url + receipt["url"]}
            problems += pushing.problems_of(receipt, result["url"], options["timeout"], "Raise --timeout")
            notes = [Problem(note["path"], note["message"]) for note in receipt.get("notes", ())]
            if automatic and "commit" not in typed and receipt["unchanged"] and not receipt["created"]:
                self.tell(_NOTHING_NEW.format(commit=automatic["commit"]), "dim")
        result |= {"labels": stamp.labels, "problems": base.as_dicts(problems)}
        if options["json"]:
            self.print_json({**result, "skipped": base.as_dicts(listing.skipped), "notes": base.as_dicts(notes)})
        else:
            self.print_notices(problems, listing.skipped, notes)
            if result["url"]:
                self.say(f"Runs {', '.join(f'{outcome}: {result[outcome]:,}' for outcome in base.OUTCOMES)}.")
                self.say(result["url"])
        if problems:
            sys.exit(2)

    def _push(
        self, client: Client, listing: Listing, stamp: pushing.Stamp, options: dict[str, Any]
    ) -> upload_request.Receipt:
        server = RemoteProject(client, options["project"])
        whole = human_size(sum(entry.file.size for entry in listing.entries))
        self.tell(f"Sending {human_size(listing.size)} of {whole} to the project {server.slug}.", "dim")
        with self.progress(DownloadColumn(binary_units=True)) as progress:
            task = progress.add_task("Sending", total=listing.size)
            receipt = pushing.send(server, listing, stamp, lambda sent: progress.update(task, completed=sent))
        self.tell(f"Sent as upload {receipt['id']}. Waiting for the server to read it.", "dim")
        return upload_request.wait(client, receipt, options["timeout"])
