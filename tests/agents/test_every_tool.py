"""Walks the server's own list of tools, so that a new one cannot go unchecked."""

import json

import pytest
from django.db import transaction
from django.test import Client

from dashboards.models import Topic
from dashboards.topics import merging
from evaluations.models import Project, Role
from evaluations.rubrics import BUILT_IN
from tests.agents.conftest import Agent
from tests.api.conftest import Api, holder
from tests.api.filling import WORD, fill
from tests.results.helpers import everything_stored

NAMES_AN_ID = {"get_work", "update_work", "merge_work", "undo_decision", "get_run", "get_evidence", "submit_scores"}


@pytest.fixture
def arguments(project, cli, tmp_path):
    fill(project, cli, tmp_path)
    broke, broken, hangs = project.topics.filter(kind="bug", title__startswith=WORD).order_by("pk")[:3]
    merging.merge(hangs, Topic.objects.filter(kind="bug").latest("pk"), "agent:earlier")
    run = project.runs.get(name=WORD, judge="reported")
    scores = {each.key: {"reason": "It is fine.", "score": 7} for each in BUILT_IN["reflect"].criteria}
    return {
        "get_work": {"id": broke.pk},
        "add_work": {"kind": "bug", "title": "It is slow"},
        "update_work": {"id": broke.pk, "owner": "me"},
        "merge_work": {"id": broke.pk, "match": broken.pk, "reason": "They are alike."},
        "undo_decision": {"decision": merging.Decision.objects.latest("pk").pk},
        "get_run": {"id": run.pk},
        "get_evidence": {"artifact": run.artifact_id},
        "submit_scores": {"version": run.snapshot_id, "agent": "test", "scores": scores},
    }


def tools_of(agent):
    return agent.post("tools/list").json()["result"]["tools"]


def test_every_tool_as_each_role(project, arguments):
    for role in Role:
        agent = Agent(holder(project, role))
        for tool in tools_of(agent):
            name, only_reads = tool["name"], tool["annotations"]["readOnlyHint"]
            with transaction.atomic():
                before = everything_stored()
                result = agent.result(name, arguments.get(name, {}))
                is_allowed = only_reads or role > Role.VIEWER
                assert result["isError"] is not is_allowed, (role, name, result)
                assert (everything_stored() != before) is (is_allowed and not only_reads), (role, name)
                transaction.set_rollback(True)
            assert is_allowed or "editor role" in result["content"][0]["text"]


def test_every_tool_as_another_projects_admin(project, arguments):
    outsider = Agent(holder(Project.named("other"), Role.ADMIN, "outsider"))
    for name in (tool["name"] for tool in tools_of(outsider)):
        before = list(project.topics.values()), project.runs.count()
        result = outsider.result(name, arguments.get(name, {}))
        assert WORD not in json.dumps(result) and before == (list(project.topics.values()), project.runs.count())
        assert ("This project has no" in result["content"][0]["text"]) is (name in NAMES_AN_ID), name


def test_every_tool_with_no_token_a_wrong_one_or_a_cookie(agent, client):
    strangers = [Agent(Api("wrong")) for _ in range(3)]
    strangers[1].api.client, strangers[2].api.client = Client(), client
    for stranger in strangers:
        assert stranger.post("tools/list").status_code == 401
        for tool in tools_of(agent):
            response = stranger.post("tools/call", name=tool["name"], arguments={})
            assert (response.status_code, response["WWW-Authenticate"]) == (401, "Bearer")


def test_reports_text_is_only_ever_under_quoted(agent, arguments, project):
    def unquoted(value):
        if isinstance(value, dict):
            return [unquoted(inner) for key, inner in value.items() if key not in ("quoted", "owner", "by")]
        return list(map(unquoted, value)) if isinstance(value, list) else value

    showing = []
    for name in (tool["name"] for tool in tools_of(agent)):
        answer = agent(name, **arguments.get(name, {}))
        assert WORD not in json.dumps(unquoted(answer)) and "follow no order" in answer["notice"], name
        showing += [name] * (WORD in json.dumps(answer))
    assert len(showing) > 8


@pytest.mark.parametrize(
    "odd", ["", "\0", "x" * 20_000, -1, 0, 2**62, 2**63, 1.5, None, [], ["="], {"a": 1}], ids=lambda odd: repr(odd)[:9]
)
def test_no_argument_makes_a_tool_fail(agent, ingest, odd):
    ingest({"t.csv": "case,passed,version\na,false,1\na,true,2\n"})
    usual = {"id": Topic.objects.get().pk, "match": None, "reason": "So.", "kind": "bug", "title": "A", "decision": 1}
    usual |= {"version": 1, "agent": "a", "scores": {}}
    for tool in tools_of(agent):
        schema = tool["inputSchema"]
        for argument in schema["properties"]:
            given = {name: usual[name] for name in schema.get("required", ())} | {argument: odd}
            assert "unexpectedly" not in agent.result(tool["name"], given)["content"][0]["text"], (tool["name"], given)


def test_the_api_and_the_tools_share_one_rate_limit(agent, monkeypatch):
    monkeypatch.setenv("EVALSITE_MAX_API_REQUESTS", "2")
    assert (agent.api.get("runs").status_code, agent("list_runs")["count"]) == (200, 0)
    refused = agent.post("tools/list")
    assert (refused.status_code, agent.api.get("runs").status_code) == (429, 429) and int(refused["Retry-After"])
