"""A transcript's figures as a file of their own, which is sent where the transcript must not be."""

import json
from typing import Literal

from evaluations.core.files import File
from evaluations.readers.results.shapes import Date, Number, Shape, Text
from evaluations.readers.results.stream import document
from evaluations.readers.transcripts.figures import Figures


class Summary(Shape):
    evalsite_figures: Literal[1]
    tool: Literal["claude-code", "codex", "atif"]
    session_id: Text = ""
    request: Text = ""
    started: Date = None
    duration_seconds: Number = None
    total_tokens: Number = None
    cost_usd: Number = None
    turns: Number = None
    tool_calls: Number = None
    tool_errors: Number = None
    model: Text = ""
    skills_used: list[Text] = []


def write(figures: Figures) -> bytes:
    head = {"evalsite_figures": 1, "tool": figures.tool, "session_id": figures.session_id, "request": figures.request}
    return json.dumps(head | {"started": figures.started and figures.started.isoformat()} | figures.metrics()).encode()


def read(file: File, figures: Figures) -> None:
    summary = Summary.read(document(file))
    figures.tool, figures.session_id, figures.started = summary.tool, summary.session_id, summary.started
    figures.request = summary.request[:1002]  # As long as one that was cut, with its mark.
    figures.seconds, figures.tokens, figures.cost = summary.duration_seconds, summary.total_tokens, summary.cost_usd
    figures.turns, figures.tool_calls, figures.tool_errors = (
        summary.turns or 0,
        summary.tool_calls or 0,
        summary.tool_errors,
    )
    figures.note_model(summary.model)
    for skill in summary.skills_used[:1000]:
        figures.note_skill(skill)
