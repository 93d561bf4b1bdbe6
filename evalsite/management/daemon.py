"""What `serve` and `worker` share."""

from argparse import ArgumentParser

from evalsite.runtime import process_locks, workers
from evaluations.jobs import queue
from evaluations.management.base import StoringCommand


class LastingCommand(StoringCommand):
    def get_ready(self) -> None:
        process_locks.announce(queue.PROCESS)  # First, so that a restore either sees this process or holds it up.
        super().get_ready()
        workers.check_broker()


def add_workers(parser: ArgumentParser, least: int, default: int) -> None:
    about = f"how many jobs this process runs at once, from {least} to 16 (default: %(default)s)"
    parser.add_argument("--workers", type=int, choices=range(least, 17), default=default, metavar="N", help=about)
