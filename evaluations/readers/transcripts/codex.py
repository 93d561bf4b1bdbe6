"""Reads a Codex rollout's JSON Lines."""

import re

from evaluations.core.files import File
from evaluations.readers.results.cases import text_from
from evaluations.readers.results.shapes import inner
from evaluations.readers.transcripts.figures import Figures, Record, records, summed, text_in

# Codex has no tool for skills: using one is reading its file.
_SKILL_FILE = re.compile(r"[/\\]([\w.-]{1,100})[/\\]+SKILL\.md")
_EXIT_CODE = re.compile(r'(?:^Exit code: |^Process exited with code |"exit_code": ?)(-?\d{1,9})', re.M)
_FROM_THE_CLIENT = ("<", "# AGENTS.md")


def read(file: File, figures: Figures) -> None:
    errors: set[str] = set()
    is_replying = False
    for number, record in enumerate(records(file, figures)):
        figures.note_time(record.get("timestamp"))
        payload = inner(record, "payload")
        kind = str(payload.get("type", ""))
        if record.get("type") == "session_meta":
            figures.session_id = figures.session_id or text_from(payload.get("id"), 100)
        elif record.get("type") == "turn_context":
            figures.note_model(payload.get("model"))
        elif kind == "token_count":  # Each count covers the whole session so far.
            usage = inner(payload, "info", "total_token_usage")
            tokens = summed(usage, "total_tokens") or summed(usage, "input_tokens", "output_tokens")
            figures.tokens = max(tokens, figures.tokens or 0) if tokens else figures.tokens
        elif kind == "user_message":
            figures.note_request(payload.get("message"))
        elif record.get("type") == "response_item":
            # A reply is a stretch of the model's own items, up to a tool's output or a person's message.
            is_from_model = kind.endswith("_call") or kind == "reasoning" or payload.get("role") == "assistant"
            figures.turns += is_from_model and not is_replying
            is_replying = is_from_model
            _note_item(kind, payload, figures)
        if _is_error(kind, payload):
            errors.add(str(payload.get("call_id") or number))
    figures.tool_errors = len(errors)


def _note_item(kind: str, payload: Record, figures: Figures) -> None:
    if kind.endswith("_call"):
        figures.tool_calls += 1
        for name in _SKILL_FILE.findall(str(payload.get("arguments") or payload.get("input") or "")[:10_000]):
            figures.note_skill(name)
    elif payload.get("role") == "user" and not (text := text_in(payload.get("content"))).startswith(_FROM_THE_CLIENT):
        figures.note_request(text)


def _is_error(kind: str, payload: Record) -> bool:
    if kind.endswith("_end"):
        has_failed = payload.get("success") is False or "Err" in inner(payload, "result")
        return has_failed or bool(summed(payload, "exit_code"))
    if kind.endswith("_call_output"):
        output = text_in(payload.get("output"))
        code = _EXIT_CODE.search(output[:300]) or _EXIT_CODE.search(output[-200:])
        return code is not None and int(code[1]) != 0
    return False
