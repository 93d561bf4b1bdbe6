from argparse import ArgumentParser
from typing import Any

from django.contrib.auth.management.commands import changepassword
from django.contrib.auth.models import User
from django.core.management import CommandError
from django.db import DEFAULT_DB_ALIAS

from evaluations.core.storable import storable
from evaluations.management import base


class Command(base.StoringCommand, changepassword.Command):
    help = "Set an account's password, which it asks for twice."
    examples = ("evalsite changepassword ann",)

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username", metavar="USER", help="the name that they sign in with")

    def handle(self, *args: Any, username: str, **options: Any) -> str | None:
        names = User.objects.order_by("username").values_list("username", flat=True)
        if not names.filter(username=storable(username)).exists():
            known = ", ".join(names[:20]) or "none yet"
            advice = "`evalsite createsuperuser` adds one."
            raise base.BadInput(f"There is no account {username!r}. Accounts: {known}. {advice}")
        try:
            return changepassword.Command.handle(self, username=username, database=DEFAULT_DB_ALIAS)
        except (CommandError, EOFError) as error:
            raise base.BadInput("The password was not changed. Run this again, and type a new one twice.") from error
