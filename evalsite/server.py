"""The web server, a Celery worker and the job sweeper, in one process."""

import threading
from typing import Any

from waitress.channel import HTTPChannel
from waitress.server import create_server
from waitress.task import ErrorTask

from evaluations import jobs, limits


class _NamedLimit(ErrorTask):
    """waitress refuses a large body from its header alone; this makes it say which setting applies."""

    def execute(self) -> None:
        request: Any = self.request
        if request.error.code == 413:
            request.error.body = limits.UPLOAD_BYTES.exceeded().cause
        super().execute()


def listen(host: str, port: int) -> Any:
    from evalsite.wsgi import application

    HTTPChannel.error_task_class = _NamedLimit
    return create_server(
        application,
        host=host,
        port=port,
        threads=8,
        ident="Evalsite",
        asyncore_use_poll=True,
        max_request_body_size=limits.UPLOAD_BYTES.value + limits.MIB,  # The margin is for the form around it.
    )


def start_workers(count: int = 2) -> None:
    """Their threads die with the process. The job rows outlive it, so nothing is lost."""
    from evalsite.celery import app

    def work(number: int) -> None:
        options = {"without_heartbeat": True, "without_mingle": True, "without_gossip": True}
        app.WorkController(hostname=f"serve-{number}@localhost", pool_cls="solo", concurrency=1, **options).start()

    for number in range(count):
        threading.Thread(target=work, args=[number], name=f"worker-{number}", daemon=True).start()
    threading.Thread(target=jobs.sweep_forever, name="sweeper", daemon=True).start()
