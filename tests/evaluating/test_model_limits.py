"""What real servers do at their limits. None of it becomes a score, and none is asked for twice."""

import json
from dataclasses import replace

import pytest

from evaluations.judges.model import JudgeFailed, judge
from tests.evaluating.stand_in import Ending, Fault, Grading, Say
from tests.evaluating.test_model import SKILL, failure, provider, serve, waits

__all__ = ["provider", "serve", "waits"]  # Fixtures.
LONG = replace(SKILL, documents={"SKILL.md": "Sort each row by its date, then count them all.\n" * 600})
TOO_LARGE = "Request too large for a-model in organization org on tokens per min (TPM): Limit 30000, Requested 41000."


def words(request):
    return len(f"{request.instructions} {request.message}".split())


def test_a_prompt_that_was_cut_short_gives_no_score(serve):
    server, config = serve(default=Ending(input_tokens=4096))
    with pytest.raises(JudgeFailed, match=r"cut the prompt to 4,096 tokens.*OLLAMA_CONTEXT_LENGTH"):
        judge(LONG, config)
    assert len(server.requests) == 1


def test_a_slight_cut_is_told_from_a_prompt_that_happens_to_be_of_that_length(serve):
    with pytest.raises(JudgeFailed, match="cut the prompt to 8,192 tokens"):
        judge(LONG, serve(default=Ending(input_tokens=8192))[1])
    server, config = serve(Ending(input_tokens=8192), Ending(input_tokens=8252))
    assert judge(LONG, config).overall == 8
    assert server.requests[1].body["max_tokens"] == 1


@pytest.mark.parametrize("tokens", [0, 12, lambda request: words(request) * 4 // 3 // 256 * 256 + 100])
def test_a_whole_prompt_or_a_server_that_does_not_count_is_believed(serve, tokens):
    server, config = serve(default=Ending(input_tokens=tokens))
    assert (judge(LONG, config).overall, len(server.requests)) == (8, 1)


@pytest.mark.parametrize(("model", "field"), [("llama3:8b", "max_tokens"), ("openai/o3", "max_completion_tokens")])
def test_the_replys_limit_is_sent_in_the_field_that_is_read(serve, model, field):
    server, config = serve(model=model)
    judge(SKILL, config)
    assert {key for key in server.requests[0].body if key.startswith("max_")} == {field}


@pytest.mark.parametrize(
    ("provider", "step", "advice"),
    [
        ("openai", Ending(refusal="I cannot grade this."), "refused: “I cannot grade this.”"),
        ("openai", Ending("content_filter"), "content filter stopped the reply"),
        ("openai", Fault(400, "The prompt was filtered.", code="content_filter"), "content filter stopped the request"),
        ("anthropic", Ending("refusal"), "Use another model"),
        ("anthropic", Ending("model_context_window_exceeded"), "Lower EVALSITE_JUDGE_BUDGET"),
        ("openai", Ending("length", input_tokens=3900, output_tokens=196), "no room in the model's context"),
        ("openai", Fault(400, "Too long.", code="context_length_exceeded"), "larger context"),
        ("openai", Fault(429, TOO_LARGE, code="rate_limit_exceeded"), "waiting would not help"),
    ],
)
def test_what_would_end_alike_is_tried_once_and_given_its_own_advice(serve, provider, step, advice):
    server, config = serve(default=step)
    message = failure(config)
    assert (advice in message, "TRIES" in message, len(server.requests)) == (True, False, 1), message


@pytest.mark.parametrize("between", ["</think>\n\n", "</think>", "</think>Here it is: ", "\n</think>\n```json\n"])
def test_a_draft_before_a_lone_closing_tag_is_not_the_grade(serve, between):
    def reply(request):
        return f"First {Grading(2).text(request)}, but that is harsh.{between}{Grading(8).text(request)}"

    assert judge(SKILL, serve(Say(reply))[1]).overall == 8


def test_a_draft_that_was_cut_off_is_not_the_grade(serve):
    server, config = serve(Say(lambda request: f"Perhaps {Grading(2).text(request)}, or", truncated=True))
    assert (judge(SKILL, config).overall, len(server.requests)) == (8, 2)


def test_a_reply_may_speak_of_that_tag(serve):
    reply = Grading(changes={"determinism": {"reason": f"It strips </think> {json.dumps({})} from replies."}})
    assert judge(SKILL, serve(reply, default=Say("No."))[1]).overall == 8
