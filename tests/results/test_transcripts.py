import pytest

from evaluations.models import Run
from tests import samples as files
from tests.pages.helpers import text
from tests.results import samples
from tests.results.helpers import everything_stored, messages

CLAUDE = {"total_tokens": 270, "duration_seconds": 30, "turns": 2, "tool_calls": 1, "tool_errors": 1, "model": "large"}
CODEX = {"total_tokens": 250, "duration_seconds": 9, "turns": 2, "tool_calls": 1, "tool_errors": 1, "model": "medium"}
ATIF = {"total_tokens": 84, "cost_usd": 1.0, "turns": 2, "tool_calls": 1, "model": "small"}
TIDY = {"skills_used": ["tidy"]}


@pytest.mark.parametrize(
    ("sent", "request_text", "metrics"),
    [
        ({"a.jsonl": samples.claude_code()}, "Tidy the table", CLAUDE | TIDY),
        ({"a.jsonl": samples.codex()}, "List the files", CODEX | TIDY),
        ({"a.json": samples.atif(), "a.cont-1.json": samples.atif(continued=True)}, "Make a file", ATIF),
    ],
)
def test_alone_it_is_a_session_with_metrics_and_no_score(ingest, project, cli, sent, request_text, metrics):
    assert ingest(sent)["problems"] == ingest(sent)["problems"] == cli("reread", "--json").json["problems"] == []
    snapshot = project.artifacts.get().snapshots.get()
    assert (snapshot.name, snapshot.metrics, Run.objects.count()) == (request_text, metrics, 0)


def test_only_its_figures_and_its_masked_request_are_kept(ingest, tmp_path):
    transcript = samples.claude_code(f"Deploy with {samples.KEY}")
    files.write(files.session(tmp_path / "all" / "kelp"), {"logs/t.jsonl": transcript})
    ingest(files.write(tmp_path / "all", {"alone.jsonl": transcript}))
    stored = everything_stored()
    assert "Deploy with REDACTED" in stored and "PRIVATE WORDS" not in stored and samples.KEY not in stored


def test_inside_a_session_its_figures_are_the_runs(ingest, project, cli, client, tmp_path):
    session = files.write(
        files.session(tmp_path / "kelp"), {"a.jsonl": samples.claude_code(), "b.json": samples.atif()}
    )
    ingest(session)
    assert (cli("reread", "--json").json["updated"], ingest(session)["unchanged"]) == (0, 2)
    run = Run.objects.get(judge="reported")
    assert (run.numbers["total_tokens"], run.numbers["cost_usd"], project.artifacts.count()) == (312, 0.5, 1)
    for page in ("", "runs/", "sessions/"):
        assert "$0.50 · 30 s · 312 tokens" in text(client.get(f"/p/default/{page}"))


def test_one_that_grew_is_the_same_session_and_a_broken_end_is_told(ingest, project):
    ingest({"a.jsonl": samples.claude_code()})
    stated = {"type": "result", "total_cost_usd": 0.75}
    [message] = messages(ingest({"a.jsonl": samples.claude_code(more=[stated]) + '{"type": "us'}))
    assert message.startswith("Line 7: The JSON is cut off")
    assert project.artifacts.get().snapshot.metrics["cost_usd"] == 0.75


def test_transcripts_alone_are_never_the_build(ingest, cli, client):
    ingest({"t.csv": "case,passed\na,false\n"})
    ingest({"a.jsonl": samples.claude_code()})
    assert cli("gate", "--allow-empty").status == 1
    ingest({"t.csv": "case,passed\na,true\n", "a.jsonl": samples.codex()})
    assert cli("gate").status == 0
    overview = text(client.get("/p/default/"))
    assert "2 transcripts, with figures and no score" in overview and "no reflection" not in overview


def test_there_is_nothing_in_one_to_judge(ingest, project, client):
    ingest({"a.jsonl": samples.claude_code()})
    page = client.get(f"/p/default/versions/{project.artifacts.get().snapshot_id}/by-hand/", follow=True)
    assert "nothing to judge" in text(page)
