"""`python -m tests.with_services COMMAND...` runs it with a PostgreSQL that stops when it ends."""

import os
import signal
import subprocess
import sys

from benchmarks.faults import services


def main(command):
    if reason := services.missing():
        sys.exit(f"Cannot start the servers: {reason}.")
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))
    with services.postgres("fsync=off", "max_connections=400") as postgres:  # Every test process runs servers.
        return subprocess.call(command, env=os.environ | {"EVALSITE_TEST_POSTGRES": postgres.url})


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
