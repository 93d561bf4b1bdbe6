import ipaddress
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.db import connection

from dashboards import demo
from dashboards.topics.lists import suggestions
from evalsite.accounts.sign_in import first_account_path
from evalsite.config import imports
from evalsite.management.daemon import LastingCommand, add_workers
from evalsite.runtime import server, workers
from evaluations.management.base import BadInput


class Command(LastingCommand):
    help = "Run the web app and its worker in one process."
    examples = ("evalsite serve --demo", "evalsite serve --host 0.0.0.0 --port 8100")

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: %(default)s)")
        parser.add_argument("--port", type=int, default=8000, help="0 picks a free one (default: %(default)s)")
        parser.add_argument("--demo", action="store_true", help="add a synthetic demo project, once")
        add_workers(parser, least=0, default=2)

    def handle(self, *args: Any, host: str, port: int, **options: Any) -> None:
        host = "127.0.0.1" if host == "localhost" else host
        if not 0 <= port <= 65535:
            raise BadInput(f"--port must be from 0 to 65535, not {port}.")
        try:
            web = server.listen(host, port)
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", None) or str(error).rstrip(".")
            raise BadInput(f"Cannot listen on {host}:{port}: {cause}. Choose another --host or --port.") from error
        # On loopback, checking the host name stops other sites from reaching it through DNS tricks.
        settings.ALLOWED_HOSTS = [*settings.ALLOWED_HOSTS, host if _is_loopback(host) or settings.NAMED_HOSTS else "*"]
        if options["demo"] and demo.is_due():
            demo.load_later()
        if trouble := suggestions.fetch_model():
            self.stderr.write(trouble)
        suggestions.follow_method()
        with workers.running(options["workers"]):
            self._announce(host, getattr(web, "effective_port", port))
            imports.prepare_for_charts()
            web.run()

    def _announce(self, host: str, port: int) -> None:
        shown = "localhost" if host in ("0.0.0.0", "::", "*") else f"[{host}]" if ":" in host else host
        local = f"http://{shown}:{port}"
        kept = f"PostgreSQL and {settings.HOME}" if connection.vendor == "postgresql" else settings.HOME
        lines = [f"Evalsite is at {local}/ and keeps its data in {kept}"]
        if path := first_account_path():
            lines += ["Create the first account with this one-time link:", f"  {settings.PUBLIC_URL or local}{path}\n"]
        self.stdout.write("\n\n".join(lines))
        self.stdout.flush()


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False
