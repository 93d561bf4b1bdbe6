"""What a sender is told about how a file was read."""

import json

import pytest

from evaluations.text.decoding import HEAD_BYTES, decode
from tests import samples

REPORT = samples.critic_report(weakness="The café is closed")
MIXED = b"npm test ok\n" * 300 + samples.sprint_verdict("REJECTED").encode("utf-16")


def test_a_file_that_was_not_unicode_gets_a_note_and_is_the_same_run(ingest):
    first = ingest({"a.md": REPORT.encode("cp1252"), "other.txt": "café".encode("cp1252")})
    [note] = first["notes"]
    assert note["path"].endswith("a.md") and "Windows-1252" in note["message"] and not first["problems"]
    again = ingest({"b.md": REPORT.encode("utf-16")})
    assert (first["created"], again["unchanged"], again["notes"]) == (1, 1, [])


def test_inspect_shows_the_note(cli, inspect, tmp_path):
    path = samples.write(tmp_path, {"a.md": REPORT.encode("cp1252")}) / "a.md"
    assert "Windows-1252" in inspect(path)["notes"][0]["message"]
    printed = cli("inspect", path)
    assert printed.status == 0 and "Note: " in printed.err


@pytest.mark.parametrize("name", ["ci.log", "output", "step.7"])
def test_a_search_names_a_report_in_mixed_encodings(inspect, tmp_path, name):
    files = {name: MIXED, "a.md": REPORT, "cache.dat": samples.PNG * 9, "empty.db2": b"\0" * 500}
    result = inspect(samples.write(tmp_path, files))
    [problem] = result["problems"]
    assert problem["path"].endswith(name) and "mixes encodings" in problem["message"]
    assert (len(result["runs"]), result["skipped"]) == (1, [])


def test_an_output_in_mixed_encodings_is_not_graded(cli, tmp_path):
    path = samples.write(tmp_path, {"a.md": samples.REPORT.encode() * 50 + "More.\n".encode("utf-16")}) / "a.md"
    result = cli("evaluate", "output", path)
    assert result.status == 2 and "NUL" in result.err


def test_an_export_that_was_not_unicode_gets_a_note(ingest, exported):
    ingest({"a.md": REPORT})
    result = ingest({"runs.json": json.dumps(exported(), ensure_ascii=False).encode("cp1252")})
    assert result["unchanged"] == 1 and "Windows-1252" in result["notes"][0]["message"]


def test_an_export_that_changes_encoding_is_a_problem(ingest, exported):
    ingest({"a.md": REPORT})
    text = json.dumps(exported(), ensure_ascii=False)
    result = ingest({"runs.json": text.encode() + b"\n" * HEAD_BYTES + text.encode("cp1252")})
    assert "mixes encodings" in result["problems"][0]["message"]


@pytest.mark.parametrize(("encoding", "delimiter"), [("utf-8", ","), ("utf-8-sig", ";"), ("utf-16", "\t")])
def test_the_csv_export_points_to_the_json_export(ingest, cli, upload, tmp_path, encoding, delimiter):
    ingest({"a.md": REPORT})
    data = cli("export", "--format", "csv").out.replace(",", delimiter).encode(encoding)
    [line] = upload({"runs.csv": data}).lines.all()
    assert line.outcome == "problem" and "JSON export" in line.message
    searched = ingest({"runs.csv": data, "a.md": REPORT, "data.csv": "id,rubric\n1,2\n"})
    [skipped] = searched["skipped"]
    assert "JSON export" in skipped["message"] and not searched["problems"]


def test_a_sessions_report_and_journal_are_checked(inspect, tmp_path):
    files = {"report.md": (samples.REPORT + "Un café.").encode("cp1252")}
    files["journal.md"] = samples.JOURNAL.encode() * 20 + "More notes.\n".encode("utf-16")
    result = inspect(samples.write(tmp_path, files))
    assert [note["path"].endswith("report.md") for note in result["notes"]] == [True]
    assert [problem["path"].endswith("journal.md") for problem in result["problems"]] == [True]


def test_evaluate_notes_an_output_that_was_not_unicode(cli, tmp_path):
    path = samples.write(tmp_path, {"menu.py": 'print("Un café noir")\n'.encode("cp1252")}) / "menu.py"
    assert "Windows-1252" in cli("evaluate", "output", path, "--json").json["notes"][0]["message"]
    assert "Note: " in cli("evaluate", "output", path).err


@pytest.mark.parametrize("text", ["Item,Cost\na,€1\nb,€2\nTotal,€3\n", "é" * 20_000, "₹1", "→", "£1 £2"])
def test_sound_utf8_is_read_as_utf8_however_untidy(text):
    assert decode(text.encode()) == text
