"""What `serve` and `worker` share."""

from argparse import ArgumentParser

from evalsite import presence, workers
from evaluations import jobs
from evaluations.management.base import StoringCommand


class LastingCommand(StoringCommand):
    def get_ready(self) -> None:
        presence.announce(jobs.PROCESS)  # First, so that a restore either sees this process or holds it up.
        super().get_ready()
        workers.check_broker()


def add_workers(parser: ArgumentParser, least: int, default: int) -> None:
    about = f"how many jobs this process runs at once, from {least} to 16 (default: %(default)s)"
    parser.add_argument("--workers", type=int, choices=range(least, 17), default=default, metavar="N", help=about)
