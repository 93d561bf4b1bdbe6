"""`evalsite-hook URL`, which an agent runs as a session ends. It leaves the work to another process."""

import json
import subprocess
import sys


def main() -> None:
    if len(sys.argv) != 2 or sys.argv[1].startswith("-"):
        sys.exit("usage: evalsite-hook URL. An agent runs this, once `evalsite connect --hook` has set it up.")
    try:
        transcript = json.loads(sys.stdin.buffer.read())["transcript_path"]
    except (ValueError, KeyError, TypeError):
        sys.exit("evalsite-hook: standard input is not an agent's JSON with a transcript_path.")
    if transcript:  # A session that was not saved has none.
        # The agent waits for any process that holds its pipes, and may end all that are in its own session.
        # With -P, no file in the agent's repo can stand in for a module.
        subprocess.Popen(
            [sys.executable, "-P", "-m", "evalsite.agents.sending", sys.argv[1], str(transcript)],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
            creationflags=getattr(subprocess, "DETACHED_PROCESS", 0),
        )
