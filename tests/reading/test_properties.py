import json
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evaluations.core.errors import Refusal
from evaluations.core.report import Report
from evaluations.services.export import found_json
from evaluations.writers import WRITERS, skill
from tests.reading import strategies
from tests.reading.reports import CLEAN, grade, outcomes, read

BY_FILE = {file: write for writers in WRITERS.values() for file, write in writers.items()}
INSERTS = (
    *(b"", b"\n", b"\n\n", b"|", b"```\n", b"# ", b"- ", b"**", b'"', b"'", b"\\", b"{", b"}", b"[", b"]", b",", b":"),
    *(b"\0", b"\xff", b"\\ud800", b"-", b"1e999", b"9" * 400, b"NaN", b"null", b"/*", b"\t", "²".encode()),
)
edits = st.lists(
    st.tuples(st.integers(0, 2000), st.sampled_from([0, 1, 5, 40, 2000]), st.sampled_from(INSERTS)), max_size=4
)
ODD_VALUES = (None, True, -1, 1e308, 10**40, "", "x", "\ud800", [], [[]], [None, 3], {}, {"a": {"score": []}})


@pytest.mark.parametrize("file", BY_FILE)
@settings(max_examples=30)
@given(data=st.data())
def test_writing_then_reading_gives_the_same_report(file, data):
    report = data.draw(strategies.BY_FILE[file])
    again = read(BY_FILE[file](report))
    assert again == report and str(again.overall) == str(report.overall)


@settings(max_examples=10)
@given(st.lists(strategies.skill, min_size=2, max_size=3))
def test_several_skills_and_their_ranking(reports):
    assert outcomes(skill.write_all(reports)) == reports


def assert_usable(content):
    for outcome in outcomes(content):
        if isinstance(outcome, Refusal):
            assert outcome.cause.encode()
            continue
        moment = SimpleNamespace(at=datetime.now(UTC), source="upload")
        run = found_json(SimpleNamespace(report=outcome, name="", subject="", path="", moment=moment), {})
        assert json.loads(json.dumps(run, allow_nan=False, ensure_ascii=False).encode())["band"] == grade(outcome).band
        assert run["overall"] is None or 0 <= run["overall"] <= 10
        assert Report.from_json(json.loads(json.dumps(outcome.to_json()))).digest() == outcome.digest()


@pytest.mark.parametrize("name", CLEAN)
@given(edits=edits)
def test_any_damage_gives_a_report_or_a_refusal(name, edits):
    data = CLEAN[name].encode()
    for place, length, insert in edits:
        start = place % (len(data) + 1)
        data = data[:start] + insert + data[start + length :]
    assert_usable(data)


def replacements(value):
    """Copies of a JSON value, each with one part swapped for something odd."""
    yield from ODD_VALUES
    if isinstance(value, dict):
        yield from (value | {key: odd} for key, item in value.items() for odd in replacements(item))
    elif isinstance(value, list) and value:
        yield from ([odd, *value[1:]] for odd in replacements(value[0]))


@pytest.mark.parametrize("name", ["reflection", "result", "sprint"])
def test_any_json_value_gives_a_report_or_a_refusal(name):
    marker, brace, rest = CLEAN[name].partition("{")
    for value in replacements(json.loads(brace + rest)):
        assert_usable(marker + json.dumps(value))
