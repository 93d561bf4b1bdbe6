"""`evalsite connect`, in a folder of the test's own."""

import json
import tomllib

import pytest
import skills_ref

from evalsite.agents.setup import AGENTS
from tests import samples
from tests.commands.lines import parse
from tests.pages.helpers import text

URL = "https://evalsite.example.org"
OTHER_SERVER = json.dumps({"mcpServers": {"other": {"command": "café"}}}, indent="\t", ensure_ascii=False) + "\n"
THEIRS = {
    ".mcp.json": OTHER_SERVER.replace("\n", "\r\n").encode(),
    ".claude/settings.json": json.dumps({"hooks": {"SessionEnd": [{"hooks": [{"command": "x"}]}]}}, indent=4) + "\n",
    ".codex/config.toml": '# Ours.\nmodel = "m"  # Keep it.\n\n[mcp_servers.other]\ncommand = "x"\n',
    ".codex/hooks.json": json.dumps({"hooks": {"Stop": []}}, indent=2) + "\n",
}


@pytest.fixture
def repo(tmp_path, monkeypatch):
    (tmp_path / "repo" / ".git").mkdir(parents=True)
    (tmp_path / "repo" / "src").mkdir()
    monkeypatch.chdir(tmp_path / "repo" / "src")
    monkeypatch.setenv("EVALSITE_TOKEN", "evalsite_secret")
    return tmp_path / "repo"


def test_claude_code_gets_a_server_a_skill_and_on_request_a_hook(cli, repo):
    answer = cli("connect", "claude", "--url", f"{URL}/mcp", "--json").json
    assert answer["files"] == [".mcp.json", ".claude/skills/evalsite-loop/SKILL.md"]
    entry = {"type": "http", "url": f"{URL}/mcp", "headers": {"Authorization": "Bearer ${EVALSITE_TOKEN}"}}
    assert json.loads((repo / ".mcp.json").read_text()) == {"mcpServers": {"evalsite": entry}}
    cli("connect", "claude", "--url", URL, "--hook")
    [group] = json.loads((repo / ".claude/settings.json").read_text())["hooks"]["SessionEnd"]
    assert group["hooks"][0]["type"] == "command" and group["hooks"][0]["command"].endswith(f"evalsite-hook {URL}")


def test_codex_gets_the_name_of_the_tokens_variable(cli, repo):
    cli("connect", "codex", "--url", URL)
    entry = {"url": f"{URL}/mcp", "bearer_token_env_var": "EVALSITE_TOKEN"}
    assert tomllib.loads((repo / ".codex/config.toml").read_text()) == {"mcp_servers": {"evalsite": entry}}


@pytest.mark.parametrize("name", AGENTS)
@pytest.mark.parametrize("theirs", [{}, THEIRS], ids=["empty", "in use"])
def test_it_is_safe_twice_follows_a_new_address_and_can_be_undone(cli, repo, name, theirs):
    before = samples.files_of(samples.write(repo, theirs))
    shown = cli("connect", name, "--hook", "--dry-run")
    assert "http://127.0.0.1:8000/mcp" in shown.out and "café" not in shown.out and samples.files_of(repo) == before
    cli("connect", name, "--hook")
    cli("connect", name, "--url", URL)
    connected = str(samples.files_of(repo))
    assert ("127.0.0.1" in connected, connected.count(URL), "evalsite_secret" in connected) == (False, 3, False)
    again = cli("connect", name, "--url", URL, "--hook", "--json").json
    assert [change["outcome"] for change in again["changes"]] == ["unchanged"] * 3
    assert [cli("connect", name, "--undo").status for _ in range(2)] == [0, 0]
    assert samples.files_of(repo) == before and (theirs or sorted(p.name for p in repo.iterdir()) == [".git", "src"])


@pytest.mark.parametrize("name", AGENTS)
def test_the_skill_is_valid_and_names_real_tools_and_commands(cli, repo, agent, name):
    cli("connect", name, "--url", URL)
    folder = repo / AGENTS[name].skills / "evalsite-loop"
    assert skills_ref.validate(folder) == []
    skill = (folder / "SKILL.md").read_text()
    tools = {tool["name"] for tool in agent.post("tools/list").json()["result"]["tools"]}
    named = {word for word in skill.split("`")[1::2] if word.isidentifier() and "_" in word and word.islower()}
    assert named - tools == {"too_few", "known_id", "other_series"}
    assert parse(skill.split("```")[1].strip().rpartition("evalsite p")[2].join(("p", "")))["url"] == URL


def test_a_skill_that_someone_edited_is_kept(cli, repo):
    cli("connect", "claude")
    skill = repo / ".claude/skills/evalsite-loop/SKILL.md"
    skill.write_text(skill.read_text() + "Run the cases with make.\n")
    for options in (["--url", URL], ["--undo"]):
        assert "your own edits" in cli("connect", "claude", *options).err and "with make" in skill.read_text()


@pytest.mark.parametrize(
    ("name", "path", "content", "cause"),
    [
        ("claude", ".mcp.json", '{"a": 1,\n}', "Line 2: It is not valid JSON"),
        ("claude", ".mcp.json", '{"mcpServers": []}', "should be a map"),
        ("claude", ".claude/settings.json", "[]", "one JSON object"),
        ("codex", ".codex/config.toml", "a = ", "not valid TOML"),
        ("codex", ".codex/config.toml", "a = 1".encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_broken_file_is_named_and_nothing_is_written(cli, repo, name, path, content, cause):
    before = samples.files_of(samples.write(repo, {path: content}))
    outcome = cli("connect", name, "--hook")
    assert (outcome.status, path in outcome.err, cause in outcome.err) == (2, True, True)
    assert samples.files_of(repo) == before


def test_nothing_is_written_through_a_link_or_into_a_home(cli, repo, tmp_path, monkeypatch):
    (tmp_path / "elsewhere").mkdir()
    (repo / ".codex").symlink_to(tmp_path / "elsewhere")
    assert "outside this repo" in cli("connect", "codex").err
    monkeypatch.setenv("HOME", str(repo))
    assert "is your home" in cli("connect", "claude").err
    assert samples.files_of(tmp_path) == {}


def test_the_tokens_page_has_the_lines_to_paste(client):
    response = client.post("/p/default/settings/tokens/", {"name": "agent", "role": 2})
    lines = f"export EVALSITE_TOKEN={response.context['secret']} evalsite connect codex --url http://testserver"
    assert response.context["secret"] and lines in text(response)


@pytest.mark.parametrize(
    "theirs",
    [
        '[mcp_servers.a]\ncommand = "a"\n\n[profiles.x]\nmodel = "m"\n\n[mcp_servers.b]\ncommand = "b"\n',
        'mcp_servers.a.command = "a"\nsandbox_mode = "read-only"\n',
    ],
)
def test_toml_in_any_order_keeps_its_meaning(cli, repo, theirs):
    path = samples.write(repo, {".codex/config.toml": theirs}) / ".codex/config.toml"
    for url in ("http://old.example.org", URL):
        cli("connect", "codex", "--url", url)
        connected = tomllib.loads(path.read_text())
        assert (connected["mcp_servers"].pop("evalsite")["url"], connected) == (f"{url}/mcp", tomllib.loads(theirs))
    cli("connect", "codex", "--undo")
    assert path.read_text() == theirs


def test_toml_that_cannot_take_another_table_is_refused(cli, repo):
    before = samples.files_of(samples.write(repo, {".codex/config.toml": 'mcp_servers = {a = {command = "a"}}\n'}))
    assert "cannot be changed safely" in cli("connect", "codex").err and samples.files_of(repo) == before


def test_it_shows_no_other_servers_key_and_adds_no_hook_unasked(cli, repo):
    servers = {"other": {"env": {"KEY": "hidden"}}, "evalsite": {"command": "old", "timeout": 5}}
    settings = json.dumps({"permissions": {"allow": ["Bash(evalsite-hook:*)"]}})
    samples.write(repo, {".mcp.json": json.dumps({"mcpServers": servers}), ".claude/settings.json": settings})
    assert "hidden" not in cli("connect", "claude", "--url", URL).out
    assert (repo / ".claude/settings.json").read_text() == settings
    assert list(json.loads((repo / ".mcp.json").read_text())["mcpServers"]["evalsite"]) == [
        "timeout",
        "type",
        "url",
        "headers",
    ]
    assert cli("connect", "claude", "--hook", "--json").json["url"] == URL
