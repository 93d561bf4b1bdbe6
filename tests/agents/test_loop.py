"""The official MCP client, a real server and a real repo, from the top problem to its verdict."""

from contextlib import asynccontextmanager, contextmanager

import httpx2
import pytest
from anyio.from_thread import start_blocking_portal
from dulwich import porcelain
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from tests import samples
from tests.loop.helpers import day
from tests.pipeline.helpers import commit

WORDINGS = ("Downloads go missing", "A source has no file", "Files are lost", "Some sources were never saved")


@contextmanager
def connected(url, token, mode):
    @asynccontextmanager
    async def session():
        async with (
            httpx2.AsyncClient(headers={"Authorization": f"Bearer {token}"}, timeout=300, trust_env=False) as http,
            Client(streamable_http_client(f"{url}/mcp", http_client=http), mode=mode) as client,
        ):
            yield client

    # In a thread of its own, since Playwright may keep an event loop running in this one.
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(session()) as client:

        def call(name, **arguments):
            result = portal.call(client.call_tool, name, arguments)
            assert not result.is_error, result.content
            return result.structured_content

        yield call, portal.call(client.list_tools).tools


def run_cases(folder, *, fixed):
    files = {}
    for number in range(8):
        more = {"case": f"topic {number}", "date": day(number + 20 * fixed).isoformat()}
        more["metrics"] = {"sources_orphaned": 0 if fixed else 4 + number % 3}
        if not fixed:
            more["bugs"] = [{"description": f"{WORDINGS[number % 4]}, as sources_orphaned shows."}]
            advice = {"title": "Retry a download", "file": "agent.md", "metric_to_watch": "sources_orphaned"}
            more["recommendations"] = [advice]
        level = 4 + number % 4 + fixed * (1 + number % 2)
        files[f"{number}.json"] = samples.reflection((level,) * 6, name=f"topic-{number}", **more)
    return samples.write(folder, files)


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_an_agent_goes_from_the_top_problem_to_a_verified_gain(server, slug, cli, tmp_path, mode):
    base = commit(samples.write(tmp_path, {"agent.md": "Download once."}))[:7]
    assert cli("push", run_cases(tmp_path / "first", fixed=False), "--url", server.url).status == 0
    with connected(server.url, server.tokens[slug], mode) as (call, tools):
        assert {"next_problems", "submit_scores"} < {tool.name for tool in tools} and len(tools) == 15
        top = call("next_problems")["items"][0]
        assert (top["runs"], top["of"], top["quoted"]["files"]) == (8, 8, ["agent.md"])
        evidence = call("get_run", id=top["quoted"]["evidence"][0]["run"])
        assert evidence["quoted"]["metrics"] == {"sources_orphaned": 5}
        assert call("update_work", id=top["id"], owner="the agent", status="in_progress")["owner"] == "the agent"

        porcelain.add(str(tmp_path), [str(samples.write(tmp_path, {"agent.md": "Retry."}) / "agent.md")])
        who = b"Test <test@example.org>"
        fix = porcelain.commit(str(tmp_path), b"Retry", author=who, committer=who, sign=False).decode()
        pushed = cli("push", run_cases(tmp_path / "second", fixed=True), "--url", server.url, "--json").json
        assert (pushed["created"], pushed["labels"]) == (8, {"commit": fix[:7]})

        compared = call("compare_versions", new=f"commit={fix}")
        assert (compared["verdict"], compared["quoted"]["base"], compared["overall"]["change"]) == ("better", base, 1.5)
        assert compared["url"].startswith(f"{server.url}/p/{slug}/versions/?")
        assert call("update_work", id=top["id"], status="shipped", commit=fix)["status"] == "shipped"
        shipped = call("get_work", id=top["id"])
    assert (shipped["verdict"], set(shipped["quoted"]["after"])) == ("improved", {0})
