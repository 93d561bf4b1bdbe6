"""Reads a Claude Code session's JSON Lines, or the output of `claude -p --output-format stream-json`."""

import re

from evaluations.core.files import File
from evaluations.readers.results.cases import sum_of, text_from
from evaluations.readers.results.shapes import inner, objects
from evaluations.readers.transcripts.figures import Figures, Record, records, summed, text_in

_TOKENS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens")
_COMMAND = re.compile(r"<command-name>(.{1,100}?)</command-name>(?:.*?<command-args>(.*?)</command-args>)?", re.S)
_FROM_THE_CLIENT = ("<local-command", "<system-reminder", "<ide_", "Caveat: ")


def read(file: File, figures: Figures) -> None:
    # One reply spans several lines, and each repeats its usage.
    replies: dict[str, tuple[float | None, float | None]] = {}
    calls: set[str] = set()
    errors: set[str] = set()
    stated: Record = {}
    for number, record in enumerate(records(file, figures)):
        figures.session_id = figures.session_id or text_from(record.get("sessionId") or record.get("session_id"), 100)
        kind, message = record.get("type"), inner(record, "message")
        if kind in ("user", "assistant"):
            figures.note_time(record.get("timestamp"))
        if kind == "assistant" and message.get("model") != "<synthetic>":
            reply = str(message.get("id") or record.get("requestId") or number)
            if reply not in replies:
                figures.note_model(message.get("model"))
            tokens, cost = replies.get(reply, (None, None))
            replies[reply] = (summed(inner(message, "usage"), *_TOKENS) or tokens, summed(record, "costUSD") or cost)
        elif kind == "user" and not (record.get("isMeta") or record.get("isCompactSummary")):
            figures.note_request(_request(message))
        elif kind == "result" and "total_cost_usd" in record:
            stated = record
        for place, part in enumerate(objects(message.get("content"))):
            if part.get("type") in ("tool_use", "server_tool_use"):
                calls.add(str(part.get("id") or (number, place)))
                if part.get("name") == "Skill":
                    figures.note_skill(inner(part, "input").get("skill") or inner(part, "input").get("command"))
            elif part.get("type") == "tool_result" and part.get("is_error") is True:
                errors.add(str(part.get("tool_use_id") or (number, place)))
    figures.turns, figures.tool_calls, figures.tool_errors = len(replies), len(calls), len(errors)
    figures.tokens = summed(inner(stated, "usage"), *_TOKENS) or sum_of(*(tokens for tokens, _ in replies.values()))
    figures.cost = summed(stated, "total_cost_usd") if stated else sum_of(*(cost for _, cost in replies.values()))
    milliseconds = summed(stated, "duration_ms")
    figures.seconds = None if milliseconds is None else milliseconds / 1000


def _request(message: Record) -> str:
    """Return what the person typed, without what the client put round it."""
    content = message.get("content")
    texts = [content] if isinstance(content, str) else [text_in([part]) for part in objects(content)]
    text = "\n".join(text for text in texts if not text.lstrip().startswith(_FROM_THE_CLIENT)).strip()
    command = _COMMAND.search(text[:5000])
    if command and command[1] in ("/clear", "/model", "/login", "/compact", "/resume"):
        return ""
    return f"{command[1]} {command[2] or ''}" if command else text
