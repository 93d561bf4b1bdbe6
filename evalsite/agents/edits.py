"""Evalsite's part of each of an agent's files. Each function takes and returns a file's text, or None for no file."""

import hashlib
import json
import re
import tomllib
from collections.abc import MutableMapping
from contextlib import suppress
from importlib import resources
from string import Template
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from evaluations.core.errors import Refusal

NAME = "evalsite"
HOOK_PROGRAM = "evalsite-hook"
_EVENT = "SessionEnd"
_HOOK_SECONDS = 3  # The most that Codex allows for this event.
_CHECKSUM = re.compile(r"(?<=written-by: evalsite connect )\w*")
Table = MutableMapping[str, Any]


class Edited(Exception):
    """Someone has changed a file that Evalsite wrote, so it is theirs now."""


def claude_servers(text: str | None, url: str | None) -> str | None:
    """Return .mcp.json with the server at this address, or with None without it."""
    data = _read_json(text)
    entry = {"type": "http", "url": f"{url}/mcp", "headers": {"Authorization": "Bearer ${EVALSITE_TOKEN}"}}
    _set_server(data, "mcpServers", entry if url else None)
    return _as_json(data, text)


def codex_servers(text: str | None, url: str | None) -> str | None:
    wanted, entry = _read_toml(text), {"url": f"{url}/mcp", "bearer_token_env_var": "EVALSITE_TOKEN"}
    _set_server(wanted, "mcp_servers", entry if url else None)
    if wanted == _read_toml(text):
        return text
    # A table is safe to add only at the end. Anywhere else it may take in the keys that follow it.
    parts, ours = [text or ""], wanted.get("mcp_servers", {}).get(NAME)
    with suppress(TOMLKitError, Refusal):
        if NAME in _read_toml(text).get("mcp_servers", {}):
            document: Any = tomlkit.parse(text or "")
            del document["mcp_servers"][NAME]
            parts = [tomlkit.dumps(document)]
        parts += [tomlkit.dumps({"mcp_servers": {NAME: ours}})] if ours else []
        written = "\n\n".join(part.strip("\n") for part in parts if part.strip())
        if _read_toml(written) == wanted:
            return f"{written}\n" if written else None
    raise Refusal("Its mcp_servers cannot be changed safely. Write each server as a [mcp_servers.NAME] table.")


def configured_url(text: str | None, is_json: bool) -> str | None:
    """Return the address of the server that a file already names."""
    with suppress(Refusal, KeyError, TypeError):
        servers = _read_json(text)["mcpServers"] if is_json else _read_toml(text)["mcp_servers"]
        return str(servers[NAME]["url"])
    return None


def _read_toml(text: str | None) -> dict[str, Any]:
    try:
        return tomllib.loads(text or "")
    except tomllib.TOMLDecodeError as error:
        raise Refusal(f"It is not valid TOML: {error}.") from None


def _set_server(data: Table, key: str, entry: dict[str, Any] | None) -> None:
    if entry:
        own = _inner(_inner(data, key), NAME)
        for name in ("command", "args", "env", "cwd"):  # They start a local server, which this is not.
            own.pop(name, None)
        for name, value in entry.items():
            if isinstance(value, dict):
                _inner(own, name).update(value)
            else:
                own[name] = value
    elif key in data and NAME in _inner(data, key):
        del data[key][NAME]
        if not data[key]:
            del data[key]


def has_hook(text: str | None) -> bool:
    # A file that does not mention it need not even be valid.
    return HOOK_PROGRAM in (text or "") and HOOK_PROGRAM in str(_inner(_read_json(text), "hooks").get(_EVENT))


def hooks(text: str | None, command: str | None) -> str | None:
    """Return the settings with this hook in place of any earlier one of Evalsite's, or with None without any."""
    data = _read_json(text)
    groups = _inner(data, "hooks").setdefault(_EVENT, [])
    if not isinstance(groups, list):
        raise Refusal(f"“{_EVENT}” in it should be a list.")
    is_placed = False
    for group in list(groups):
        handlers = group.get("hooks") if isinstance(group, dict) else None
        for handler in list(handlers) if isinstance(handlers, list) else ():
            if isinstance(handler, dict) and HOOK_PROGRAM in str(handler.get("command")):
                if command:
                    handler["command"], is_placed = command, True
                else:
                    group["hooks"].remove(handler)
                    if not group["hooks"]:
                        groups.remove(group)
    if command and not is_placed:
        groups.append({"hooks": [{"type": "command", "command": command, "timeout": _HOOK_SECONDS}]})
    if not groups:
        del data["hooks"][_EVENT]
    if not data["hooks"]:
        del data["hooks"]
    return _as_json(data, text)


def skill(text: str | None, url: str | None, command: str) -> str | None:
    if text is not None and not (_CHECKSUM.search(text) and _with_checksum(text) == text):
        raise Edited
    template = Template(resources.files(__package__).joinpath("skill.md").read_text("utf-8"))
    return _with_checksum(template.substitute(url=url, command=command, checksum="")) if url else None


def _with_checksum(text: str) -> str:
    checksum = hashlib.sha256(_CHECKSUM.sub("", text).encode()).hexdigest()[:12]
    return _CHECKSUM.sub(checksum, text)


def _inner(table: Table, key: str) -> Table:
    if key not in table:
        table[key] = {}
    inner = table[key]
    if not isinstance(inner, MutableMapping):
        raise Refusal(f"“{key}” in it should be a map of names to values.")
    return inner


def _read_json(text: str | None) -> dict[str, Any]:
    try:
        data = json.loads(text) if text and text.strip() else {}
    except json.JSONDecodeError as error:
        raise Refusal(f"It is not valid JSON: {error.msg}.", error.lineno) from None
    if not isinstance(data, dict):
        raise Refusal("It should hold one JSON object.")
    return data


def _as_json(data: dict[str, Any], old: str | None) -> str | None:
    """Return the data indented as the file was. If nothing has changed, that is the file itself."""
    if data == _read_json(old):
        return old
    indent = re.search(r'^[ \t]+(?=")', old or "", re.M)
    return json.dumps(data, indent=indent[0] if indent else 2, ensure_ascii=False) + "\n" if data else None
