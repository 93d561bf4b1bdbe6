"""The options that name a server."""

import os
from argparse import ArgumentParser
from typing import TYPE_CHECKING, Any

from evalsite import home
from evaluations.core.storable import storable
from evaluations.management import base
from evaluations.models import Project
from evaluations.models.projects import DEFAULT_SLUG

if TYPE_CHECKING:
    from evaluations.remote.client import Client
    from evaluations.remote.project import RemoteProject


def add_arguments(parser: ArgumentParser, default: str = "EVALSITE_URL") -> None:
    add = parser.add_argument_group("the server").add_argument
    add("--url", help=f"its address (default: {default})")
    add("--token", help="default: EVALSITE_TOKEN, which other users of the machine cannot see")
    add("--retries", metavar="N", type=int, default=5, help="for each request (default: %(default)s)")


def url_of(options: dict[str, Any]) -> str | None:
    """Return the server's address. An empty --url is a variable that was never set, and must not pass for no --url."""
    given: str | None = options["url"]
    return given if given is not None else os.environ.get("EVALSITE_URL", "").strip() or None


def client_for(command: base.Command, options: dict[str, Any], instead: str = "") -> "Client":
    """Return a client for the server. `instead` says how to do without a server."""
    from evaluations.remote.client import Client

    if not (url := url_of(options)):
        raise base.BadInput("Give the server's address with --url or in EVALSITE_URL.")
    if options["retries"] < 0:
        raise base.BadInput("--retries must be 0 or more.")
    token = options["token"] or os.environ.get("EVALSITE_TOKEN", "")
    if not token.strip():
        advice = "`evalsite token create`, on the server, makes one."
        if instead and options["url"] is None:  # The server's own machine has EVALSITE_URL set too, for links.
            advice += f" EVALSITE_URL names a server. {instead}"
        raise base.BadInput(f"Give the project's token in EVALSITE_TOKEN or with --token. {advice}")
    return Client(url, token, options["retries"], lambda text: command.tell(text, "yellow"))


class EitherCommand(base.StoringCommand):
    """A command that works in the local home, or with --url on a server, and then needs no home."""

    # A script that was written before its command took --url must stay local where EVALSITE_URL is set.
    follows_environment = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--project", help=f"default: the token's, or here {DEFAULT_SLUG}")
        add_arguments(parser, "EVALSITE_URL" if self.follows_environment else "none, for the local home")

    def get_ready(self) -> None:
        """Put off until it is known that no server is asked."""

    def server(self, options: dict[str, Any]) -> "RemoteProject | None":
        """Return the project on the server that was named. If none was, make the local home ready."""
        url = url_of(options) if self.follows_environment else options["url"]
        if url is None and not options["token"]:
            home.create()
            super().get_ready()
            return None
        if url is None and not self.follows_environment:
            raise base.BadInput("--token needs --url too. This command does not read EVALSITE_URL.")
        from evaluations.remote.project import RemoteProject

        name = type(self).__module__.rpartition(".")[2]
        instead = f"To use the local home instead, run: EVALSITE_URL= evalsite {name}"
        return RemoteProject(client_for(self, options, instead), options["project"])

    def local_project(self, options: dict[str, Any]) -> Project:
        return self.project(storable(options["project"] or DEFAULT_SLUG))
