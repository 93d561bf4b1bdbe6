"""The options that name a server."""

import os
from argparse import ArgumentParser
from typing import TYPE_CHECKING, Any

from evaluations.management import base

if TYPE_CHECKING:
    from evaluations.remote.client import Client


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("the server").add_argument
    add("--url", help="its address (default: EVALSITE_URL)")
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
