import time
from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from evalsite.management.daemon import LastingCommand, add_workers
from evalsite.runtime import workers


class Command(LastingCommand):
    help = "Run jobs, with no web server. Give it the server's settings, and access to the same storage."
    examples = ("DATABASE_URL=postgresql://evalsite@db/evalsite CELERY_BROKER_URL=redis://redis evalsite worker",)

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_workers(parser, least=1, default=1)

    def handle(self, *args: Any, **options: Any) -> None:
        with workers.running(options["workers"]):
            way = "from Redis" if settings.HAS_BROKER else "by looking in the database, as CELERY_BROKER_URL is not set"
            self.stdout.write(f"The worker is ready. It learns of jobs {way}.")
            self.stdout.flush()
            while True:
                time.sleep(3600)
