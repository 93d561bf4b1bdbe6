"""A storage backend that stands in for a library which crashes on one input."""

import os
import signal
import time
from typing import Any

from django.core.files import File

from evalsite.config.storage import DurableStorage

FATAL, SLOW = "This one is fatal.", "This one is slow."


class Crashing(DurableStorage):
    # Like other libraries' storages, it saves one file at a time.
    batch = None  # type: ignore[assignment]

    def _save(self, name: str, content: "File[Any]") -> str:
        data = b"".join(content.chunks()) if name.startswith("originals/") else b""
        if FATAL.encode() in data:
            time.sleep(0.5)  # For a neighbour to start.
            os.kill(os.getpid(), signal.SIGKILL)
        if SLOW.encode() in data:
            time.sleep(2)
        return super()._save(name, content)
