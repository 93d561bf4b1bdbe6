"""Reads a trajectory in the Agent Trajectory Interchange Format."""

from typing import Any

from evaluations.core.files import File
from evaluations.readers.results.cases import sum_of, text_from
from evaluations.readers.results.shapes import inner, objects
from evaluations.readers.results.stream import document
from evaluations.readers.transcripts.figures import Figures, summed, text_in


def read(file: File, figures: Figures) -> None:
    figures.tool_errors = None

    def take(step: Any) -> None:
        # A continuation repeats earlier steps, which are counted already.
        if not isinstance(step, dict) or step.get("is_copied_context"):
            return
        figures.note_time(step.get("timestamp"))
        if step.get("source") == "user":
            figures.note_request(text_in(step.get("message")))
        elif step.get("source") == "agent":
            figures.turns += 1
            figures.note_model(step.get("model_name"))
        metrics = inner(step, "metrics")
        figures.tokens = sum_of(figures.tokens, summed(metrics, "prompt_tokens", "completion_tokens"))
        figures.cost = sum_of(figures.cost, summed(metrics, "cost_usd"))
        for call in objects(step.get("tool_calls")):
            figures.tool_calls += 1
            if call.get("function_name") == "Skill":
                figures.note_skill(inner(call, "arguments").get("skill"))

    data = inner(document(file, {("steps",): take}, unused=["observation", "tool_definitions"]))
    figures.session_id = figures.session_id or text_from(data.get("session_id"), 100)
    if not figures.models:
        figures.note_model(inner(data, "agent").get("model_name"))
    # The final figures cover earlier files and subagents too, whose steps are not here.
    final = inner(data, "final_metrics")
    figures.tokens = _larger(figures.tokens, summed(final, "total_prompt_tokens", "total_completion_tokens"))
    figures.cost = _larger(figures.cost, summed(final, "total_cost_usd"))


def _larger(one: float | None, other: float | None) -> float | None:
    return max((number for number in (one, other) if number is not None), default=None)
