"""`python -m tests.with_services COMMAND...` runs it with a PostgreSQL and a Redis that stop when it ends."""

import os
import signal
import subprocess
import sys

from benchmarks.faults import services


def main(command):
    if reason := services.missing():
        sys.exit(f"Cannot start the servers: {reason}.")
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))
    with services.postgres("fsync=off") as postgres, services.redis() as redis:
        addresses = {"EVALSITE_TEST_POSTGRES": postgres.url, "EVALSITE_TEST_REDIS": redis.url}
        return subprocess.call(command, env=os.environ | addresses)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
