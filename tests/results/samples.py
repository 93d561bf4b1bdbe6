"""Small synthetic files in each tool's format."""

import json
from pathlib import Path

WRITTEN = Path(__file__).parent / "written"
KEY = "sk-proj-" + "Zq7Lm2Xc9Vb4Nt8Rw1Ky5Hd3" * 2
RUBRIC = """\
rubric: support
title: Support reply
scale: [1, 5]
criteria:
  - {name: Correctness, weight: 3, pass: 3, description: Is all of it true?}
  - {name: Verbosity, lower_is_better: true}
bands: {SEND: 4, EDIT: 3, REWRITE: 1}
failing: [REWRITE]
"""


def support(correctness=5, verbosity=2, name="T-1", **more):
    scores = {"Correctness": correctness, "Verbosity": {"score": verbosity, "evidence": "It is short."}}
    return json.dumps({"rubric": "support", "name": name, "case": "refund", "scores": scores, **more})


def grading(*verdicts, **more):
    listed = [{"text": f"Check {n}", "passed": v, "evidence": f"Seen {n}"} for n, v in enumerate(verdicts, 1)]
    return json.dumps({"expectations": listed, **more})


def iteration(number, cases, top="tidy-workspace"):
    """`cases` gives, by name, the verdicts with the skill and perhaps those without it."""
    files = {}
    for case, arms in cases.items():
        for arm, verdicts, tokens in zip(("with_skill", "without_skill"), arms, (2000, 1000), strict=False):
            folder = f"{top}/iteration-{number}/{case}/{arm}"
            files[f"{folder}/grading.json"] = grading(*verdicts)
            files[f"{folder}/timing.json"] = json.dumps({"total_tokens": tokens, "duration_ms": 4000})
    return files


def benchmark(*rows, **more):
    return json.dumps({"metadata": {"skill_name": "tidy", "timestamp": "2026-03-01T10:00:00Z"}, "runs": rows, **more})


def deepeval(*verdicts, passed=None, asked="Why?"):
    metrics = [{"name": f"M{n}", "success": v, "score": 0.1, "threshold": 0.5} for n, v in enumerate(verdicts)]
    case = {"name": "test_case_0", "input": asked, "actualOutput": "So.", "success": all(verdicts)}
    stated = int(all(verdicts)) if passed is None else passed
    return json.dumps({"testRunData": {"testCases": [case | {"metricsData": metrics}], "testPassed": stated}})


def harbor_trial(task="suite/sort", reward=1.0, name="sort__a1", **more):
    trial = {
        "task_name": task,
        "trial_name": name,
        "task_checksum": "0",
        "config": {"job_id": "job-1"},
        "agent_info": {"name": "agent", "model_info": {"name": "small"}},
        "agent_result": {"n_input_tokens": 90, "n_cache_tokens": 50, "n_output_tokens": 10, "cost_usd": 0.25},
        "verifier_result": None if reward is None else {"rewards": {"reward": reward}},
        "started_at": "2026-03-01T10:00:00Z",
    }
    return json.dumps(trial | more)


def harbor_job(trials, mean):
    return json.dumps({"n_total_trials": trials, "stats": {"evals": {"one": {"metrics": [{"mean": mean}]}}}})


def plugin_eval(score=1):
    graders = [
        {"name": "says it", "passed": True, "weight": 1, "scored": True},
        {"name": "fired", "passed": False, "weight": 1, "scored": False},
    ]
    arms = {
        "with": [{"score": score, "passed": True, "costUsd": 0.5, "graders": graders}],
        "without": [{"score": 0, "passed": False, "graders": [{"name": "says it", "passed": False}]}],
    }
    head = {"schemaVersion": 1, "claudeVersion": "2", "startedAt": "2026-03-01T10:00:00Z"}
    cases = [{"name": "greet", "runsPerCase": 3, "promptMarkdown": "Greet.", "arms": arms}]
    return json.dumps(head | {"suite": {"plugins": [{"name": "tidy"}]}, "cases": cases})


def inspect_log(*values, task="sums", eval_id="e1", model="mock", created="2026-03-01T10:00:00Z", **more):
    spec = {"eval_id": eval_id, "run_id": "r", "task": task, "task_id": "t", "dataset": {}, "model": model}
    listed = [{"id": n, "epoch": 1, "input": f"Q{n}", "scores": {"match": {"value": v}}} for n, v in enumerate(values)]
    return json.dumps({"status": "success", "eval": spec | {"created": created}, **more, "samples": listed})


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def claude_code(request="Tidy the table", more=()):
    def record(kind, second, **message):
        stamp = f"2026-03-01T10:00:{second:02}Z"
        return {"parentUuid": None, "sessionId": "s1", "type": kind, "timestamp": stamp, "message": message}

    usage = {"input_tokens": 10, "cache_read_input_tokens": 100, "cache_creation_input_tokens": 20, "output_tokens": 5}
    reply = {"id": "m1", "model": "large", "usage": usage}
    skill = {"type": "tool_use", "id": "t1", "name": "Skill", "input": {"skill": "tidy"}}
    return lines(
        record("user", 0, content=request),
        record("assistant", 1, **reply, content=[{"type": "text", "text": "PRIVATE WORDS"}]),
        record("assistant", 2, **reply, content=[skill]),
        record("user", 3, content=[{"type": "tool_result", "tool_use_id": "t1", "is_error": True}]),
        record("assistant", 30, **reply | {"id": "m2"}, content=[{"type": "text", "text": "Done."}]),
        *more,
    )


def codex():
    def record(kind, second, **payload):
        return {"timestamp": f"2026-03-01T10:00:{second:02}Z", "type": kind, "payload": payload}

    def count(second, total):
        return record("event_msg", second, type="token_count", info={"total_token_usage": {"total_tokens": total}})

    return lines(
        record("session_meta", 0, id="c1"),
        record("turn_context", 0, model="medium"),
        record("response_item", 0, type="message", role="user", content=[{"text": "<environment_context>"}]),
        record("event_msg", 1, type="user_message", message="List the files"),
        record("response_item", 2, type="function_call", call_id="a", arguments="cat skills/tidy/SKILL.md"),
        record("response_item", 3, type="function_call_output", call_id="a", output="Exit code: 1\nNo such file"),
        count(3, 100),
        record("response_item", 9, type="message", role="assistant", content=[{"text": "There are none."}]),
        count(9, 250),
    )


def atif(*, continued=False):
    ask = {"source": "user", "message": "Make a file", "is_copied_context": continued}
    reply = {"source": "agent", "metrics": {"prompt_tokens": 40, "completion_tokens": 2, "cost_usd": 0.5}}
    steps = [ask, reply | {"is_copied_context": True}, reply] if continued else [ask, reply | {"tool_calls": [{}]}]
    return json.dumps({"schema_version": "ATIF-v1.7", "agent": {"model_name": "small"}, "steps": steps})
