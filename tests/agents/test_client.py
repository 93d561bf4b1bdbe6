"""The Python client and the commands' --url, against a real server."""

import json
import re
import subprocess
import sys

import pytest
from dulwich import porcelain

from evalsite.client import Client, Refusal
from tests import processes, samples
from tests.loop.helpers import runs
from tests.pipeline.helpers import commit, proxy
from tests.pipeline.test_server import on_server
from tests.results.samples import RUBRIC


def exported(cli, server):
    return cli("export", "--url", server.url).json


def test_the_manuals_example_runs_without_setting_up_django(server, slug, monkeypatch):
    [example] = re.findall(r"```python\n(.*?)```", (processes.ROOT / "docs/coding-agents.md").read_text(), re.S)
    monkeypatch.setenv("EVALSITE_URL", server.url)
    code = f"{example}\nimport sys; assert not {{'django', 'pandas'}} & set(sys.modules)"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("better\n", "")


def test_each_logged_run_is_a_run_of_its_own(server, slug, cli, tmp_path):
    client = Client(server.url)
    client.upload(samples.write(tmp_path / "rubrics", {"support.rubric.yaml": RUBRIC}))
    kinds = [
        {"passed": False, "subject": "shop"},
        {"rubric": "support", "scores": {"Correctness": 5, "Verbosity": 2}},
        {"rubric": "reflect", "scores": dict.fromkeys(samples.DIMENSIONS, 7)},
    ]
    ids = [
        client.log_run("a/b", labels={"seed": 1}, metrics={"cost_usd": 0.5}, **kind) for kind in kinds for _ in (1, 2)
    ]
    stored = exported(cli, server)
    assert [(run["id"], run["overall"]) for run in stored] == list(zip(ids, [0, 0, 4.8, 4.8, 7, 7], strict=True))
    assert {(run["case"], run["labels"]["seed"], run["metrics"]["cost_usd"]) for run in stored} == {("a/b", "1", 0.5)}


def test_mistakes_are_refused_with_their_cause(server, slug, cli):
    client = Client(server.url)
    for given, cause in [
        ({"score": 7}, "from 0 to 1"),
        ({"score": float("nan")}, "not a number"),
        ({"passed": "false"}, "True or False"),
        ({"scores": {"covrage": 3}, "rubric": "reflect"}, "no criterion 'covrage'"),
        ({"scores": {"Tone": 3}}, "either a rubric"),
        ({"scores": {"Tone": 3}, "rubric": "nowhere"}, "nowhere.rubric.yaml"),
    ]:
        with pytest.raises(Refusal, match=cause):
            client.log_run("a", **given)
    with pytest.raises(Refusal, match="Nothing was sent"):
        client.upload("missing")
    with pytest.raises(Refusal, match="EVALSITE_URL"):
        Client()
    assert exported(cli, server) == []


def test_a_lost_answer_is_tried_again_and_stores_one_run(server, slug, cli):
    with proxy(server.url, ["lose", (503, {}), "lose"]) as (url, seen):
        Client(url).log_run("a", passed=True)
    assert ([method for method, _ in seen].count("POST"), len(exported(cli, server))) == (4, 1)


def test_commands_print_the_same_from_a_server_and_need_no_home(server, slug, cli, tmp_path):
    for version, first in (("1", 0), ("2", 3)):
        files = runs(
            [5 + first] * 3, first, case=lambda n: f"café {n % 3}", bugs=["It broke ☃"], recommendations=["Do"]
        )
        Client(server.url).upload(samples.write(tmp_path / version, files), labels={"version": version})
    one, other, *_ = (run["id"] for run in exported(cli, server))
    plain = [("trend",), ("bugs",), ("plan",), ("next",), ("work", "list"), ("compare",), ("compare", one, other)]
    plain += [("compare", "--base", "version=2", "--new", "version=1"), ("export", "--case", "CAFÉ 1")]
    commands = [*plain, *((*command, "--json") for command in plain), ("export", "--format", "csv")]
    there = on_server(server, *((*command, "--project", slug) for command in commands))
    for command, expected in zip(commands, there, strict=True):
        printed = cli(*command, "--url", server.url).out.replace("\r\n", "\n").strip()
        if "--json" in command:
            printed, expected = json.loads(printed), json.loads(expected)
        assert printed == expected and expected, command
    home = tmp_path / "no home"
    done = processes.run(home, "bugs", f"--url={server.url}", EVALSITE_TOKEN=server.tokens[slug])
    assert ("It broke" in done.stdout, home.exists()) == (True, False)


@pytest.mark.parametrize("command", ["trend", "compare", "bugs", "plan", "export"])
def test_older_commands_stay_local_whatever_the_environment_says(cli, ingest, monkeypatch, command):
    ingest({"t.csv": "case,passed,version\na,false,1\na,true,2\n"})
    monkeypatch.setenv("EVALSITE_URL", "not an address")
    assert cli(command).status == 0
    assert "--token needs --url" in cli(command, "--token", "x").err
    assert cli(command, "--url", "").status == 2


def test_a_push_from_a_changed_working_tree_is_labelled_and_a_comparison_says_so(server, slug, cli, tmp_path):
    def push(number, *options):
        folder = samples.write(tmp_path / str(number), runs([7], number))
        return cli("push", folder, "--url", server.url, "--json", *options).json["labels"]

    head = commit(samples.write(tmp_path, {"agent.md": "Be brief.\n"}))[:7]
    samples.write(tmp_path, {"agent.md": b"Be brief.\r\n"})
    assert push(1) == {"commit": head}
    samples.write(tmp_path, {"agent.md": "Be very brief."})
    assert (push(2), push(3, "--label", "commit=next")) == ({"commit": head, "dirty": "true"}, {"commit": "next"})
    assert f"Pushed with uncommitted changes, so not quite {head}: 1 run." in Client(server.url).compare()["cautions"]
    porcelain.add(str(tmp_path), [str(tmp_path / "agent.md")])
    assert push(4, "--label", f"commit={head}")["dirty"] == "true"
    assert f"--label commit={head}" in cli("push", tmp_path / "4", "--url", server.url).err
    added = cli("work", "add", "bug", "It is long", "--url", server.url, "--json").json["id"]
    branch = porcelain.active_branch(str(tmp_path)).decode()
    assert cli("work", "ship", added, "--commit", branch, "--url", server.url, "--json").json["commit"] == head
