from typing import Any

from django.contrib.auth.management.commands import createsuperuser
from django.core.management import CommandError

from evaluations.management import base

_UNATTENDED = "DJANGO_SUPERUSER_PASSWORD=... evalsite createsuperuser --noinput --username ann --email ann@example.org"


class Command(base.StoringCommand, createsuperuser.Command):
    help = "Add a site administrator, who may do anything in every project."
    examples = ("evalsite createsuperuser --username ann", _UNATTENDED)

    def handle(self, *args: Any, **options: Any) -> None:
        if options["interactive"] and not self.stdin.isatty():  # Django would add nobody, and exit 0.
            raise base.BadInput(f"There is no terminal to ask in. Run it like this: {_UNATTENDED}")
        try:
            createsuperuser.Command.handle(self, *args, **options)
        except CommandError as error:
            cause = str(error).removeprefix("Error: ")
            raise base.BadInput(f"{cause} Nobody was added. See `evalsite createsuperuser --help`.") from error
