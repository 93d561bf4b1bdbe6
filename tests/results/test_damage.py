"""Whatever is done to a file, it gives runs or a problem that is the file's and not Evalsite's."""

import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evaluations.core.errors import Refusal
from evaluations.core.files import File, Folder
from evaluations.core.report import Report
from evaluations.ingest.discovery.discover import Search
from evaluations.readers.own.definition import read_definition
from evaluations.readers.results import stream
from evaluations.rubrics import BUILT_IN, RubricSet
from evaluations.rubrics.own import OwnRubric
from evaluations.services.export import found_json
from tests.reading.test_properties import edits, replacements
from tests.results import samples
from tests.results.samples import WRITTEN

_PROMPTFOO = json.loads((WRITTEN / "promptfoo.json").read_text())
_PROMPTFOO["results"] |= {"results": _PROMPTFOO["results"]["results"][:1], "prompts": []}
_ROW = {"eval_id": 1, "eval_name": "a", "configuration": "with_skill", "result": {"pass_rate": 0.5, "tokens": 3}}
JSON_FILES = {
    "out.json": json.dumps(_PROMPTFOO | {"config": {"description": "Greetings"}}),
    "log.json": samples.inspect_log("C", results={"scores": [{"name": "match", "metrics": {"mean": {"value": 1}}}]}),
    "run.json": samples.deepeval(True),
    "plugin.json": samples.plugin_eval(),
    "job/a__1/result.json": samples.harbor_trial(),
    "iteration-1/a/with_skill/grading.json": samples.grading(True, summary={"passed": 1, "total": 1}),
    "iteration-1/benchmark.json": samples.benchmark(_ROW, run_summary={"with_skill": {"pass_rate": {"mean": 1}}}),
    "trajectory.json": samples.atif(),
    "report.json": samples.support(metrics={"turns": 2}, bugs=["It is late"], overall=4.8),
}
LINE_FILES = {
    "claude.jsonl": samples.claude_code(),
    "codex.jsonl": samples.codex(),
    "table.jsonl": samples.lines({"case": "a", "passed": True, "score": 1, "date": "2026-03-01", "model": "m", "n": 2}),
}
OTHERS = {
    "table.csv": "case,passed,score,date,model,cost_usd\na,true,0.5,2026-03-01,small,0.2\nb,false,,,small,\n",
    "own.csv": "case,Correctness,Verbosity\na,5,2\n",
    "other.rubric.yaml": samples.RUBRIC,
}
CLEAN = {name: text.encode() for name, text in (JSON_FILES | LINE_FILES | OTHERS).items()}
CLEAN["log.eval"] = (WRITTEN / "inspect.eval").read_bytes()
RUBRICS = RubricSet([*BUILT_IN.values(), OwnRubric(read_definition(samples.RUBRIC))])


def assert_usable(name, data):
    root = Folder()
    *parents, file_name = name.split("/")
    root.add(parents, File.of(file_name, data))
    outcomes = 0
    for item in Search(rubrics=RUBRICS).upload(root):
        assert not [problem for problem in item.problems if "Evalsite failed" in problem.message], data[:3000]
        outcomes += bool(item.runs or item.problems or item.artifact or item.definition)
        stored = [found_json(run, {}) for run in item.runs] + [item.artifact and item.artifact.metrics, item.definition]
        assert "\\u0000" not in json.dumps(stored, allow_nan=False)
        for run in item.runs:
            overall = found_json(run, {})["overall"]
            assert overall is None or 0 <= overall <= 10
            assert Report.from_json(json.loads(json.dumps(run.report.to_json()))) == run.report
    assert outcomes


@pytest.mark.parametrize("name", CLEAN)
@given(edits=edits)
def test_any_damage_gives_runs_or_a_problem(name, edits):
    data = CLEAN[name]
    for place, length, insert in edits:
        start = place % (len(data) + 1)
        data = data[:start] + insert + data[start + length :]
    assert_usable(name, data)


@pytest.mark.parametrize("name", JSON_FILES)
def test_any_json_value_gives_runs_or_a_problem(name):
    for value in replacements(json.loads(JSON_FILES[name])):
        assert_usable(name, json.dumps(value).encode())


@pytest.mark.parametrize("name", LINE_FILES)
def test_any_value_on_a_line_gives_runs_or_a_problem(name):
    records = [json.loads(line) for line in LINE_FILES[name].splitlines()]
    for place, record in enumerate(records):
        for value in replacements(record):
            assert_usable(name, samples.lines(*records[:place], value, *records[place + 1 :]).encode())


_SCALARS = st.none() | st.booleans() | st.integers(-999, 999) | st.text(max_size=60)
_VALUES = st.recursive(_SCALARS, lambda inner: st.lists(inner) | st.dictionaries(st.text(max_size=5), inner))


@given(value=_VALUES, indent=st.sampled_from([None, 2]), cut=st.integers(1, 40))
def test_parsing_in_small_steps_agrees_with_parsing_whole(value, indent, cut):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(stream, "_WINDOW", 16)
        text = json.dumps({"values": [value]}, indent=indent)
        assert stream.document(File.of("a.json", text.encode())) == {"values": [value]}
        with suppress(Refusal):
            pytest.fail(f"It read {stream.document(File.of('a.json', text[:-cut].encode()))} from a part.")
