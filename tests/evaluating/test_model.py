"""The model judge from end to end, against the stand-in."""

import asyncio
import json
import subprocess
import sys
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from decimal import Decimal

import pytest

from evaluations.core.evidence import Check, Evidence, Place
from evaluations.core.report import Bug, Report
from evaluations.judges.model import Config, JudgeFailed, judge
from evaluations.judges.model.config import ENDPOINTS
from evaluations.readers import read_reports
from evaluations.rubrics import BUILT_IN
from evaluations.writers import WRITERS
from tests.evaluating.stand_in import KEY, MODELS, Drop, Fault, Grading, Hang, Say, stand_in
from tests.processes import ROOT

SKILL = Evidence(
    rubric="skill",
    name="tidy-csv",
    checks={
        "quality_gates": (Check("stops", "1 stop, at SKILL.md:4.", 0.5, places=(Place("SKILL.md", 4, "A stop."),)),)
    },
    details={"path": "/home/someone/tidy-csv"},
    documents={
        "SKILL.md": "# Tidy a CSV file\n\n1. Sort by date.\n2. Don’t go on until the **row counts**\n   match.\n",
        "references/dates.md": "Write every date as year, month and day.\n",
    },
)
SESSION = Evidence(
    rubric="reflect",
    name="tide-mills",
    checks={"coverage": (Check("answered", "2 of 3 questions have findings.", 0.67),)},
    weights={
        "search_strategy": 0.1,
        "source_quality": 0.1,
        "coverage": 0.5,
        "report_quality": 0.1,
        "process_efficiency": 0.1,
        "infrastructure": 0.1,
    },
    metrics={"findings_total": 7, "gaps_total": 1, "report_word_count": 9, "sources_by_type": {"web": 4}},
    details={"domain": "history"},
    bugs=(Bug("2 downloads have no file."),),
    documents={"report.md": "# Tide mills\n\nMost had closed by 1900 [1].\n"},
)
INVENTED = "Always restore the backup when a check fails"

both = pytest.mark.parametrize("provider", list(MODELS))


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    waited = []
    monkeypatch.setattr("evaluations.judges.model.asking.sleep", waited.append)
    return waited


@pytest.fixture
def provider():
    return "openai"


@pytest.fixture
def serve(provider, monkeypatch):
    """Starts a stand-in, and gives it with the configuration that points at it."""
    with ExitStack() as stack:

        def start(*script, default=None, **changes):
            server = stack.enter_context(stand_in(provider, *script, default=default))
            for name, value in server.items():
                monkeypatch.setenv(name, value)
            return server, replace(Config.from_environment(), **changes)

        yield start


def gates(**fields):
    return Grading(changes={"quality_gates": fields})


def failure(config, **options):
    with pytest.raises(JudgeFailed) as raised:
        judge(SKILL, config, **options)
    return str(raised.value)


def audit(report, evidence):
    return BUILT_IN[report.rubric].grade(report, evidence.metrics).audit


@both
def test_a_skill_is_graded(serve, provider):
    _, config = serve()
    report = judge(SKILL, config)
    assert (report.judge, report.overall, report.band) == (f"model:{MODELS[provider]}", Decimal("8.0"), "PASS")
    assert (report.value("token_efficiency"), report.scores["token_efficiency"].passed) == (2, True)
    assert report.scores["determinism"].evidence.endswith("“Tidy a CSV file” (SKILL.md:1)")
    assert report.details["provenance"] == {
        "model": MODELS[provider],
        "prompt_version": 2,
        "input_tokens": 900,
        "output_tokens": 120,
        "samples": 1,
        "cached": "no",
        "budget": 120_000,
    }
    assert "spread" not in report.details
    assert not audit(report, SKILL)


@both
def test_the_rubric_does_a_sessions_arithmetic(serve):
    _, config = serve(Grading(8, {"coverage": {"score": 6, "weight": 0.01, "overall": 10}}))
    report = judge(SESSION, config)
    assert (report.overall, report.band, report.bugs) == (Decimal("7.0"), "Good", SESSION.bugs)
    assert not audit(report, SESSION)


@pytest.mark.parametrize(
    "rubric", [key for key, rubric in BUILT_IN.items() if rubric.criteria and not rubric.pass_or_fail]
)
def test_the_stand_in_answers_for_any_rubric(serve, rubric):
    server, config = serve()
    report = judge(Evidence(rubric, "bare", {}), config)
    assert {score.value for score in report.scores.values()} <= {8, 2}
    assert len(server.requests) == 1


def test_the_coverage_cap_binds_every_sample(serve):
    untracked = replace(SESSION, metrics={**SESSION.metrics, "findings_total": 0, "gaps_total": 0})
    _, config = serve(Grading(9), Grading(3), Grading(8))
    report = judge(untracked, config, samples=3)
    assert report.value("coverage") == 4
    assert report.scores["coverage"].evidence.startswith("Capped at 4, from the model's 9")
    assert report.details["spread"][2]["scores"] == [4, 3, 4]
    assert not audit(report, untracked)


def test_the_limits_of_rules_do_not_bind_the_model(serve):
    limited = replace(SKILL, ceilings={"quality_gates": (0, "No gate was found.")}, unscored={"determinism": "Welsh."})
    report = judge(limited, serve()[1])
    assert (report.value("quality_gates"), report.value("determinism")) == (8, 8)


def test_a_criterion_may_be_left_unscored(serve):
    report = judge(SKILL, serve(gates(score=None, reason="The script is not shown.", quote=""))[1])
    assert (report.value("quality_gates"), report.band) == (None, "INCOMPLETE")
    assert report.scores["quality_gates"].evidence == "The script is not shown."


@both
def test_what_is_sent(serve, provider):
    server, config = serve()
    judge(SESSION, config)
    (request,) = server.requests
    assert request.blocks["report.md"] == SESSION.documents["report.md"]
    for fact in ("2 of 3 questions", "findings_total: 7", "domain: history", "2 downloads", '{"web": 4}'):
        assert fact in request.blocks["the evidence"]
    header, value = ("authorization", f"Bearer {KEY}") if provider == "openai" else ("x-api-key", KEY)
    assert request.headers[header] == value
    assert "process_efficiency" in json.dumps(request.body.get("response_format") or request.body["output_config"])


def test_the_schemas_bounds_reach_a_compatible_server(serve):
    server, config = serve()
    judge(SKILL, config)
    schema = server.requests[0].body["response_format"]["json_schema"]["schema"]
    assert schema["properties"]["determinism"]["properties"]["reason"]["maxLength"] == 400


@both
def test_the_schema_can_be_left_out_and_the_reply_wrapped(serve):
    server, config = serve(Say(lambda request: f"Here:\n```json\n{Grading().text(request)}\n```\nDone."), schema=False)
    assert judge(SKILL, config).overall == 8
    assert not {"response_format", "output_config"} & set(server.requests[0].body)


@pytest.mark.parametrize("provider", ["anthropic"])
def test_an_unknown_anthropic_model_is_asked_in_words(serve):
    server, config = serve(model="house-model")
    assert judge(SKILL, config).overall == 8
    assert "output_config" not in server.requests[0].body


@both
def test_a_cut_is_recorded_and_every_try_keeps_to_the_budget(serve):
    long = replace(SKILL, documents={"SKILL.md": "Sort the rows by date.\n" * 2000 + INVENTED})
    server, config = serve(Say('{"a": 1}'), default=gates(quote=INVENTED), budget=8000)
    provenance = judge(long, config).details["provenance"]
    assert provenance["cut"].startswith("SKILL.md (the last ")
    assert provenance["quotations_dropped"] == 1  # It is in the file, but was not sent.
    assert all(7000 < len(r.instructions) + len(r.message) <= 8000 for r in server.requests)


@both
@pytest.mark.parametrize("fault", [Fault(500), Fault(503), Fault(529), Fault(408), Fault(429), Fault(200), Drop()])
def test_passing_faults_are_retried_with_back_off(serve, waits, fault):
    server, config = serve(fault, fault, fault)
    assert judge(SKILL, config).overall == 8
    assert ([int(wait) for wait in waits], len(server.requests)) == ([1, 2, 4], 4)


@both
def test_retry_after_is_obeyed(serve, waits):
    _, config = serve(Fault(429, headers={"Retry-After": 17}))
    assert (judge(SKILL, config).overall, waits) == (8, [17])


@both
def test_a_very_long_wait_fails_at_once(serve, waits):
    _, config = serve(Fault(429, headers={"Retry-After": 3600}))
    assert "a wait of 3,600 s" in failure(config)
    assert not waits


@both
def test_tries_are_bounded(serve, waits):
    server, config = serve(default=Fault(429, "Slow down"), tries=3)
    message = failure(config)
    assert "Gave up after 3 tries" in message and "429: “Slow down”" in message
    assert (len(server.requests), len(waits)) == (3, 2)


@both
def test_a_time_out_is_retried(serve, waits):
    _, config = serve(Grading(), Hang())
    judge(SKILL, config)  # The first request of a process is slow.
    assert judge(SKILL, replace(config, timeout=3)).overall == 8
    assert waits


@both
def test_a_time_out_names_its_setting(serve):
    message = failure(serve(default=Hang(), timeout=0.05, tries=2)[1])
    assert "timed out after 0.05 s" in message and "EVALSITE_JUDGE_TIMEOUT" in message


@both
def test_a_lost_connection_is_explained(serve):
    assert "could not be reached" in failure(serve(default=Drop(), tries=1)[1])


@both
@pytest.mark.parametrize(("status", "advice"), [(400, "SCHEMA"), (401, "API_KEY"), (404, "MODEL"), (413, "BUDGET")])
def test_lasting_faults_are_not_retried(serve, status, advice):
    server, config = serve(Fault(status))
    assert f"EVALSITE_JUDGE_{advice}" in failure(config)
    assert len(server.requests) == 1


def test_a_spent_quota_is_not_retried(serve):
    assert "quota" in failure(serve(Fault(429, code="insufficient_quota"))[1])


@both
def test_a_redirect_is_not_followed(serve, provider):
    with stand_in(provider) as other:
        server, config = serve(Fault(307, headers={"Location": other["EVALSITE_JUDGE_BASE_URL"]}))
        assert "redirects" in failure(config)
    assert (len(server.requests), other.requests) == (1, [])


@both
def test_settings_meant_for_other_programs_are_ignored(serve, provider, monkeypatch):
    with stand_in(provider) as other:
        for name in ("OPENAI_BASE_URL", "ANTHROPIC_BASE_URL", "HTTP_PROXY", "ALL_PROXY"):
            monkeypatch.setenv(name, other["EVALSITE_JUDGE_BASE_URL"])
        for name in ("OPENAI_API_KEY", "OPENAI_ORG_ID", "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"):
            monkeypatch.setenv(name, "private")
        monkeypatch.setenv(f"{provider.upper()}_CUSTOM_HEADERS", "X-Gateway: private")
        server, config = serve(api_key="")
        judge(SKILL, config)
    headers = server.requests[0].headers
    assert "private" not in str(headers) and not {"authorization", "x-api-key"} & set(headers)
    assert not other.requests


@both
@pytest.mark.parametrize("status", [401, 500])
def test_an_echoed_key_is_in_no_message(serve, status):
    _, config = serve(default=Fault(status, f"Unknown key {KEY}\x1b[2J"))
    with pytest.raises(JudgeFailed, match=r"Unknown key \[key\]") as raised:
        judge(SKILL, config)
    told = "".join(traceback.format_exception(raised.value))
    assert KEY not in told + repr(config) and "\x1b" not in told


def test_an_echoed_key_is_in_no_report_or_cache(serve, tmp_path):
    report = judge(SKILL, serve(gates(reason=f"I was called with {KEY}."))[1], cache=tmp_path)
    (entry,) = tmp_path.iterdir()
    assert "[key]" in entry.read_text()
    assert KEY not in entry.read_text() + json.dumps(report.to_json())


@both
@pytest.mark.parametrize(
    ("step", "feedback"),
    [
        (Say("It is a fine skill."), "not one complete JSON object"),
        (Say('{"direct_and_clear": {"reason": "Sh', truncated=True), "too long"),
        (Say('{"verdict": "good"}'), "direct_and_clear: Field required"),
        (gates(score=11), "quality_gates.score"),
    ],
)
def test_a_malformed_reply_is_retried_with_feedback(serve, waits, step, feedback):
    server, config = serve(step)
    report = judge(SKILL, config)
    assert feedback in server.requests[1].message.rpartition("Your last reply was refused.")[2]
    assert (report.overall, report.details["provenance"]["input_tokens"], waits) == (8, 1800, [])


@pytest.mark.parametrize(
    "step",
    [
        *(gates(score=score) for score in (-1, "7", True, float("nan"), [7])),
        *(gates(reason=reason) for reason in ("", " - ", None)),
        Grading(changes={c.key: {"score": None} for c in BUILT_IN["skill"].criteria}),
        Grading(changes={c.key: {"reason": f'"{INVENTED}"', "quote": ""} for c in BUILT_IN["skill"].criteria}),
        Say('{"a":' * 5000),
        Say(""),
    ],
)
def test_malformed_replies_end_in_failure_not_a_score(serve, step, tmp_path):
    server, config = serve(default=step, tries=2)
    assert "Gave up after 2 tries" in failure(config, cache=tmp_path)
    assert (len(server.requests), list(tmp_path.iterdir())) == (2, [])


@both
def test_a_reply_that_is_cut_off_names_its_setting(serve):
    assert "EVALSITE_JUDGE_REPLY_TOKENS" in failure(serve(default=Say("{", truncated=True))[1])


def test_odd_text_in_a_reason_is_made_storable(serve):
    report = judge(SKILL, serve(gates(reason="One\x1b[0m\nstop\x00." + " More." * 500, quote=None))[1])
    evidence = report.scores["quality_gates"].evidence
    assert evidence.isprintable() and len(evidence) == 800


@both
def test_an_invented_quotation_gets_one_chance_to_be_mended(serve):
    server, config = serve(gates(quote=INVENTED), gates(quote="don't go on until the row counts match."))
    report = judge(SKILL, config)
    assert "the quotations for quality_gates" in server.requests[1].message
    assert report.scores["quality_gates"].evidence.endswith("until the **row counts** match” (SKILL.md:4)")
    assert "quotations_dropped" not in report.details["provenance"]


@pytest.mark.parametrize("fields", [{"quote": INVENTED}, {"reason": f'It says "{INVENTED}", which is a gate.'}])
def test_an_invented_quotation_is_never_kept(serve, fields, tmp_path):
    server, config = serve(default=gates(**fields))
    report = judge(SKILL, config, cache=tmp_path)
    assert INVENTED not in json.dumps(report.to_json()) + next(tmp_path.iterdir()).read_text()
    assert "quoted text that it was not sent" in report.scores["quality_gates"].evidence
    assert (report.details["provenance"]["quotations_dropped"], len(server.requests)) == (1, 2)


def test_a_score_with_only_an_invented_quotation_is_not_kept(serve):
    report = judge(SKILL, serve(default=gates(reason=f"“{INVENTED}”", quote=""))[1])
    assert (report.value("quality_gates"), report.band) == (None, "INCOMPLETE")


def test_a_valid_reply_stands_when_the_second_asking_fails(serve):
    report = judge(SKILL, serve(gates(quote=INVENTED), default=Fault(500))[1])
    assert (report.overall, report.details["provenance"]["quotations_dropped"]) == (8, 1)


def test_samples_give_the_median_and_the_spread(serve):
    _, config = serve(Grading(9), Grading(2), Grading(7, {"determinism": {"reason": "The middle one."}}))
    report = judge(SKILL, config, samples=3)
    assert (report.overall, report.value("token_efficiency")) == (7, 3)
    assert report.scores["determinism"].evidence.startswith("The middle one.")
    assert report.details["spread"][1] == {
        "criterion": "Token Efficiency",
        "lowest": 1,
        "highest": 8,
        "scores": [1, 8, 3],
    }
    assert report.details["spread"][-1] == {"criterion": "Overall", "lowest": 2, "highest": 9, "scores": [9, 2, 7]}
    assert [report.details["provenance"][key] for key in ("samples", "output_tokens")] == [3, 360]
    assert Report.from_json(json.loads(json.dumps(report.to_json()))) == report


@pytest.mark.parametrize(("scores", "median"), [((5, 6), 5.5), ((None, 4, 9), 6.5), ((None, None, 9), None)])
def test_the_median_of_even_or_missing_scores(serve, scores, median):
    report = judge(SKILL, serve(*(gates(score=score) for score in scores))[1], samples=len(scores))
    assert report.value("quality_gates") == median
    assert not audit(report, SKILL)


def test_no_samples_is_refused(serve):
    assert "1 or more" in failure(serve()[1], samples=0)


@both
def test_the_cache_answers_the_same_question(serve, tmp_path):
    server, config = serve(Grading(6))
    first = judge(SKILL, config, cache=tmp_path / "new")
    second = judge(replace(SKILL, details={"path": "/moved"}), replace(config, api_key="new"), cache=tmp_path / "new")
    assert (second.scores, len(server.requests)) == (first.scores, 1)
    assert second.details["provenance"] == {**first.details["provenance"], "cached": "yes"}


def test_the_cache_tells_apart_content_model_and_endpoint(serve, tmp_path):
    (_, config), (_, elsewhere) = serve(), serve()
    edited = replace(SKILL, documents={"SKILL.md": "Sort the rows by name."})
    asked = [(SKILL, config), (edited, config), (SKILL, replace(config, model="other")), (SKILL, elsewhere)]
    assert {judge(*pair, cache=tmp_path).details["provenance"]["cached"] for pair in asked} == {"no"}
    assert [path.suffix for path in tmp_path.iterdir()] == [".json"] * 4


def test_samples_drawn_before_a_failure_are_not_paid_for_again(serve, tmp_path):
    server, config = serve(Grading(3), Fault(401))
    failure(config, samples=2, cache=tmp_path)
    report = judge(SKILL, config, samples=2, cache=tmp_path)
    assert report.details["spread"][-1]["scores"] == [3, 8]
    assert (report.details["provenance"]["cached"], len(server.requests)) == ("partly", 3)


@pytest.mark.parametrize("damage", [lambda text: text[:50], lambda _: "[]", lambda text: text.replace("8.0", "80")])
def test_a_damaged_entry_is_asked_again(serve, tmp_path, damage):
    server, config = serve()
    judge(SKILL, config, cache=tmp_path)
    (entry,) = tmp_path.iterdir()
    entry.write_text(damage(entry.read_text()))
    assert [judge(SKILL, config, cache=tmp_path).overall for _ in range(2)] == [8, 8]
    assert len(server.requests) == 2


def test_a_failed_write_leaves_nothing_and_loses_no_report(serve, tmp_path, monkeypatch, caplog):
    def full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("pathlib.Path.replace", full)
    assert judge(SKILL, serve()[1], cache=tmp_path).overall == 8
    assert not list(tmp_path.iterdir()) and "No space left" in caplog.text


def test_it_works_in_a_thread_that_runs_an_event_loop(serve):
    async def inside(config):
        return judge(SKILL, config)

    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(asyncio.run, inside(serve()[1])).result().overall == 8


@pytest.mark.parametrize("missing", ["pydantic pydantic_ai httpx2 anyio openai django", "openai"])
def test_without_the_extra_it_imports_and_says_what_to_install(serve, missing):
    serve()
    code = f"""
import sys
sys.modules.update(dict.fromkeys({missing.split()}))
from evaluations.evidence import Evidence
from evaluations.judges.model import Config, JudgeFailed, judge
try:
    judge(Evidence("skill", "bare", {{}}), Config.from_environment())
except JudgeFailed as failure:
    print(failure)
"""
    done = subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True, check=True)
    assert 'pip install ".[judge]"' in done.stdout


@both
def test_a_whole_process_connects_only_to_the_configured_server(serve):
    server, config = serve()
    code = """
import sys
from evaluations.evidence import Evidence
from evaluations.judges.model import Config, judge

def watch(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo"):
        host, port = (arguments[1] if event == "socket.connect" else arguments)[:2]
        print(f"http://{host}:{port}")
        if host != "127.0.0.1":
            raise OSError("Stopped by the test.")

sys.addaudithook(watch)
judge(Evidence("skill", "bare", {}), Config.from_environment())
"""
    done = subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True, check=True)
    assert (set(done.stdout.split()), done.stderr) == ({config.base_url.removesuffix("/v1")}, "")
    assert len(server.requests) == 1


def test_openais_own_endpoint_gets_a_strict_schema(serve, monkeypatch):
    server, config = serve(model="hosted")
    monkeypatch.setitem(ENDPOINTS, "openai", config.base_url)
    assert judge(SKILL, config).overall == 8
    assert server.requests[0].body["response_format"]["json_schema"]["strict"] is True


@pytest.mark.parametrize("evidence", [SKILL, SESSION], ids=["skill", "session"])
def test_its_reports_read_back_with_no_audit_finding(serve, evidence):
    report = judge(evidence, serve(Grading(5), Grading(8))[1], samples=2)
    for write in WRITERS[report.rubric].values():
        (read,) = read_reports(write(report).encode())
        assert (read.judge, read.overall, read.band) == (report.judge, Decimal("6.5"), report.band)
        assert not audit(read, evidence)
