"""The installed hook, fed as an agent feeds it."""

import json
import socket
import subprocess
import sys
from pathlib import Path

import pytest
import urllib3

from tests import processes, samples
from tests.results.samples import KEY, claude_code, codex

HOOK = Path(sys.executable).with_name("evalsite-hook")


@pytest.fixture
def end_session(tmp_path, monkeypatch):
    """Runs the hook to its end, and gives a function that waits for the log."""
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    monkeypatch.setenv("HOME", str(tmp_path))

    def log():
        return "".join(path.read_text() for path in tmp_path.rglob("hook.log"))

    def end(url, transcript):
        path = samples.write(tmp_path, {"session.jsonl": transcript}) / "session.jsonl"
        event = json.dumps({"hook_event_name": "SessionEnd", "transcript_path": str(path)})
        done = subprocess.run([HOOK, url], input=event, capture_output=True, text=True, timeout=processes.PATIENCE)
        assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
        return lambda word: processes.wait_for(lambda: word in log() and log())

    return end


@pytest.mark.parametrize(
    "transcript", [claude_code(f"Use {KEY} to " + "tidy " * 300), codex()], ids=["claude", "codex"]
)
def test_the_server_gets_the_figures_that_the_transcript_would_give(server, slug, end_session, cli, transcript):
    def sessions():
        headers = {"Authorization": f"Bearer {server.tokens[slug]}"}
        return urllib3.request("GET", f"{server.url}/api/v1/projects/{slug}/sessions", headers=headers).json()["items"]

    assert "Sent " in end_session(server.url, transcript)("session.jsonl")
    [session] = sessions()
    assert session["version"]["metrics"]["total_tokens"] in (270, 250) and KEY not in str(session)
    assert cli("push", "session.jsonl", "--url", server.url).status == 0
    assert sessions() == [session]


def test_a_server_that_never_answers_holds_nobody_up(end_session, monkeypatch):
    monkeypatch.setenv("EVALSITE_TOKEN", "evalsite_any")
    with socket.create_server(("127.0.0.1", 0)) as silent:
        silent.settimeout(processes.PATIENCE)
        logged = end_session(f"http://127.0.0.1:{silent.getsockname()[1]}", claude_code())
        with silent.accept()[0] as connection:  # The hook has ended, and its sender is still waiting for an answer.
            assert connection.recv(3) == b"GET"
    assert "did not answer" in logged("Not sent")


def test_what_is_sent_is_the_figures_alone(monkeypatch, tmp_path):
    from evalsite.agents import sending

    sent = []

    def upload(client, path):
        sent.append(json.loads(path.read_text()))
        return {"problems": [], "url": ""}

    monkeypatch.setenv("EVALSITE_TOKEN", "evalsite_any")
    monkeypatch.setattr(sending.Client, "upload", upload)
    sending.send("http://127.0.0.1", samples.write(tmp_path, {"t.jsonl": claude_code(KEY)}) / "t.jsonl")
    assert (sent[0]["request"], sent[0]["turns"], "PRIVATE" in str(sent)) == ("REDACTED", 2, False)


def test_a_missing_token_is_logged(end_session):
    assert "EVALSITE_TOKEN" in end_session("http://127.0.0.1", claude_code())("Not sent")
