"""`push` and `gate` against a real server. They run in this process with no database, so they can have touched none."""

import json
import shutil
from itertools import count

import pytest
import urllib3

from evaluations.core.errors import Refusal
from evaluations.remote import client, upload_request
from evaluations.remote.listing import Listing
from tests import processes, samples
from tests.pipeline.helpers import commit, comparable, in_any_order, mixed, proxy

NUMBERS = count()
# One process does several commands, since each start costs a second or two.
BATCH = """
from django.core.management import call_command
for arguments in {commands!r}:
    try:
        call_command(*arguments)
    except SystemExit:
        pass
    print("\\0", flush=True)
"""


def on_server(server, *commands):
    script = BATCH.format(commands=[[*map(str, command)] for command in commands])
    done = processes.run(server.home, "shell", "-v0", "-c", script)
    assert done.returncode == 0, done.stderr
    return [text.strip() for text in done.stdout.split("\0")[:-1]]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with processes.serve(tmp_path_factory.mktemp("server") / "home") as running:
        wanted = [(f"p{number}", "editor") for number in range(30)] + [("p0", "viewer")]
        commands = (("token", "create", role, "--project", slug, "--role", role) for slug, role in wanted)
        running.tokens = dict(zip(wanted, on_server(running, *commands), strict=True))
        yield running


@pytest.fixture
def slug(server, monkeypatch, tmp_path):
    """A project of the test's own, whose token and server are in the environment."""
    slug = f"p{next(NUMBERS) + 1}"
    monkeypatch.setenv("EVALSITE_URL", server.url)
    monkeypatch.setenv("EVALSITE_TOKEN", server.tokens[slug, "editor"])
    monkeypatch.setattr(client, "_FIRST_PAUSE", 0.01)
    monkeypatch.chdir(tmp_path)
    return slug


@pytest.fixture
def report(tmp_path):
    return samples.write(tmp_path, {"a.json": samples.reflection()}) / "a.json"


def uploads(server, slug):
    headers = {"Authorization": f"Bearer {server.tokens[slug, 'editor']}"}
    return urllib3.request("GET", f"{server.url}/api/v1/projects/{slug}/uploads", headers=headers).json()["count"]


@pytest.mark.parametrize(
    "paths",
    [
        ["repo"],
        ["repo/skills/tidy", "repo/one/kelp", "repo/two/kelp", "loose/skills", "loose/pack.zip"],
        ["repo/skills/tidy/SKILL.md", "loose/2026-03-01-moss/reflection.json", "repo/sprint.log", "loose/sprint.log"],
        ["loose", "loose/skills/neat"],
    ],
    ids=lambda paths: paths[0],
)
def test_pushing_gives_the_runs_that_ingesting_does(server, slug, cli, tmp_path, paths):
    bulk = {"one/kelp/sources/a.pdf": b"%" * 500_000, "skills/tidy/logo.png": samples.PNG, "skills/tidy/a.zip": b"PK"}
    commit(samples.write(mixed(tmp_path / "repo"), bulk))
    loose = {
        "skills/neat/SKILL.md": samples.skill_md("neat"),
        "2026-03-01-moss/reflection.json": samples.result_report(),
        "pack.zip": samples.zipped({"pack/skills/zipped/SKILL.md": samples.skill_md("zipped")}),
        "sprint.log": samples.sprint_verdict(story="S-2"),
    }
    samples.write(tmp_path / "loose", loose)
    paths = [tmp_path / path for path in paths]
    assert Listing.of(paths).size < 200_000
    assert cli("push", *paths, "--label", "commit=", "--json").json["problems"] == []
    _, *exports = on_server(
        server,
        ("ingest", *paths, "--project", f"{slug}-plain"),
        *(("export", "--project", p) for p in (slug, f"{slug}-plain")),
    )
    assert in_any_order(json.loads(exports[0])) == in_any_order(json.loads(exports[1])) != []


def test_an_export_over_the_report_limit_is_pushed_from_a_repo(server, slug, cli, tmp_path):
    _, text = on_server(
        server, ("ingest", mixed(tmp_path / "in"), "--project", "source"), ("export", "--project", "source")
    )
    commit(tmp_path / "in")
    samples.write(tmp_path / "in", {"out/runs.json": text.replace("},\n{", "}," + " " * 2_000_000 + "\n{")})
    assert (tmp_path / "in/out/runs.json").stat().st_size > 20 * 2**20
    assert cli("push", "in/out").status == 0
    assert comparable(json.loads(on_server(server, ("export", "--project", slug))[0])) == comparable(json.loads(text))


def test_it_labels_with_the_commit_and_prints_the_link(server, slug, cli, tmp_path, report, monkeypatch):
    head = commit(mixed(tmp_path / "repo"))
    assert cli("push", "repo/exact.json", "--json").json["labels"] == {"commit": head[:7]}
    assert cli("push", "repo/heavy.json", "--label", "commit=mine", "--json").json["labels"] == {"commit": "mine"}
    assert cli("push", report, "--json").json["labels"] == {}
    monkeypatch.chdir("repo")
    out = cli("push", report, "--subject", "søg", "--at", "2026-01-02").out.splitlines()
    assert (out[0], out[1].startswith(f"{server.url}/p/{slug}/")) == (
        "Runs created: 0, updated: 0, unchanged: 1.",
        True,
    )
    gated = cli("gate", "--label", f"commit={head}", "--every-run", "--json").json["runs"]
    assert [run["name"] for run in gated] == ["kelp", "exact"]  # A build is timed as it was sent.


def test_a_push_shows_a_skill_gone_only_from_the_part_of_its_own_repo_that_it_sent(slug, cli, tmp_path):
    def notes(path):
        return [note["path"] for note in cli("push", path, "--json").json["notes"]]

    for repo, names in (("web", "abc"), ("api", "a")):
        files = {f"skills/{name}/SKILL.md": samples.skill_md(name) for name in names}
        commit(samples.write(tmp_path / repo, files | {"README.md": repo}))
    assert (notes("web"), notes("web/skills/a"), notes("web/skills/b/SKILL.md")) == ([], [], [])
    assert notes("api") == ["api/skills/a"]  # It says that another repo has this path.
    shutil.rmtree(tmp_path / "web/skills/c")
    assert notes("web/skills") == ["skills/c"]


def test_the_automatic_commit_label_never_attaches_to_a_stored_run(server, slug, cli, report, tmp_path):
    cli("push", report, "--label", "commit=")
    commit(tmp_path)
    assert cli("push", report, "--json").json["notes"] == []
    assert (
        "commit=typed” was added"
        in cli("push", report, "--label", "commit=typed", "--json").json["notes"][0]["message"]
    )


def test_a_problem_is_exit_2_with_the_rest_stored(slug, cli, report, tmp_path):
    samples.write(tmp_path, {"notes.md": "Nothing."})
    outcome = cli("push", report, "notes.md", "missing", "--json")
    problems = [problem["path"] for problem in outcome.json["problems"]]
    assert (outcome.status, outcome.json["created"], problems) == (2, 1, ["missing", "notes.md"])


def test_retries_make_one_upload(server, slug, cli, report):
    with proxy(server.url, ["drop", (502, {}), "lose", (429, {"Retry-After": 1})]) as (url, seen):
        outcome = cli("push", report, "--url", url, "--json")
    keys = [headers["Idempotency-Key"] for method, headers in seen if method == "POST"]
    assert (outcome.status, outcome.json["created"], uploads(server, slug)) == (0, 1, 1)
    assert (len(keys), len(set(keys)), "429. Trying again in 1.0 s" in outcome.err) == (5, 1, True)


@pytest.mark.parametrize(
    ("faults", "tries", "cause"),
    [([(503, {})] * 9, 3, "Gave up after 3"), ([(413, {})], 1, "413"), ([(200, {})], 1, "does not answer as")],
)
def test_it_gives_up(server, slug, cli, report, faults, tries, cause):
    with proxy(server.url, faults) as (url, seen):
        outcome = cli("push", report, "--url", url, "--retries", 2)
    assert (outcome.status, len(seen) - 1, cause in outcome.err) == (2, tries, True)


def test_the_token_does_not_follow_a_redirect(server, slug, cli, report):
    with proxy(server.url) as (other, seen), proxy(server.url, [(307, {"Location": other})]) as (url, _):
        outcome = cli("push", report, "--url", url)
    assert (outcome.status, seen, other in outcome.err) == (2, [], True)


def test_waiting_has_an_end(server, slug, cli, report):
    with proxy(server.url, ["queued"] * 99, "GET") as (url, _):
        outcome = cli("push", report, "--url", url, "--timeout", 0.3, "--json")
    assert (outcome.status, "--timeout" in outcome.json["problems"][0]["message"]) == (2, True)


@pytest.mark.parametrize("text", ["{}", samples.reflection() + "more"], ids=["shrunk", "grown"])
def test_a_file_that_changes_on_the_way_stores_nothing(server, slug, report, text):
    listing, sender = Listing.of([report]), client.Client(server.url, server.tokens[slug, "editor"], 0, print)
    report.write_text(text)
    with pytest.raises(Refusal, match="changed while"):
        upload_request.send(sender, f"/projects/{slug}", listing, [], print)
    assert uploads(server, slug) == 0


def test_a_wrong_token_project_or_address_is_exit_2(server, slug, cli, report):
    with proxy(server.url, ["drop"] * 9, "GET") as (dead, _):
        wrong = [("--token", "wrong"), ("--token", "två"), ("--project", "p0"), ("--url", "evalsite"), ("--url", dead)]
        outcomes = [
            cli(*start, *options, "--retries", 1) for options in wrong for start in (["gate"], ["push", report])
        ]
    assert {outcome.status for outcome in outcomes} == {2}
    assert "editor" in cli("push", report, "--token", server.tokens["p0", "viewer"]).err


def test_a_viewer_gets_the_answer_that_the_servers_own_command_gives(server, slug, cli, tmp_path):
    cli("push", mixed(tmp_path / "in"), "--token", server.tokens["p0", "editor"], "--label", "model=a b")
    asked = [
        [],
        ["--min-score", "7", "--fail-on", "audit,shift", "--every-run", "--label", "model=a b", "--json"],
        ["--subject", "", "--rubric", "reflect", "--judge", "reported", "--min-band", "poor", "--allow-incomplete"],
    ]
    remote = [cli("gate", "--token", server.tokens["p0", "viewer"], *options) for options in asked]
    assert [each.out.strip() for each in remote] == on_server(server, *(["gate", "--project=p0", *o] for o in asked))
    assert [each.status for each in remote] == [1, 1, 0]
    assert cli("gate", "--token", server.tokens["p0", "viewer"], "--upload", 10**6).status == 2


def test_the_environments_proxy_is_used(server, slug, cli, report, monkeypatch):
    with proxy(server.url, [(401, {})], method="GET") as (url, seen):
        monkeypatch.setenv("http_proxy", url)
        monkeypatch.setenv("no_proxy", "")
        outcome = cli("push", report, "--url", "http://evalsite.invalid")
    assert ([headers["Host"] for _, headers in seen], outcome.status) == (["evalsite.invalid"], 2)
    assert "does not accept this token" in outcome.err


def test_a_pushed_session_carries_the_case_and_labels_of_its_evalsite_json(server, slug, cli, tmp_path):
    files = {
        "evalsite.json": json.dumps({"labels": {"commit": "c1"}}),
        "kelp/evalsite.json": json.dumps({"case": "Seaweed", "metrics": {"cost_usd": 1.5}}),
    }
    samples.session(tmp_path / "repo/kelp")
    commit(samples.write(tmp_path / "repo", files))
    assert cli("push", "repo/kelp").status == 0
    runs = json.loads(on_server(server, ("export", "--project", slug))[0])
    facts = {run["judge"]: (run["case"], run["labels"]["commit"], run["metrics"]["cost_usd"]) for run in runs}
    assert facts == dict.fromkeys(("reported", "rules"), ("Seaweed", "c1", 1.5))
