import pytest

from evaluations.models import Run
from tests.ingest.helpers import counts
from tests.results import samples
from tests.results.helpers import graded, messages

CLEAN = "case,passed,score,cost_usd,model\nrefund,true,0.9,0.02,small\ncafé,false,0.25,0.5,small\n"
SAVED = {
    "semicolons.csv": "Case;Passed;Score;Cost USD;Model\r\n"
    "refund;WAHR;0,9;0,02;small\r\ncafé;FALSCH;0,25;0,5;small\r\n",
    "titled.csv": "Nightly run\n\ncase,passed,score,cost_usd,model\n"
    "refund,PASS,90%,$0.02,small\n,,,,\ncafé,no,25%,$0.50,small",
    "tabs.tsv": CLEAN.replace(",", "\t"),
    "pasted.csv": f"```csv\n{CLEAN}```\n",
    "totals.csv": f"{CLEAN}Average,,0.575,0.26,\n",
    "western.csv": CLEAN.encode("cp1252"),
    "lines.jsonl": "// Exported last night\n"
    + samples.lines(
        {"case": "refund", "passed": True, "score": 0.9, "metrics": {"cost_usd": 0.02}, "model": "small"},
        {"case": "café", "passed": False, "score": 0.25, "cost_usd": 0.5, "labels": {"model": "small"}},
    ),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_table_is_the_same_however_it_is_saved(ingest, name):
    assert ingest({name: SAVED[name]})["problems"] == []
    assert graded() == [("refund", 9.0, "PASS"), ("café", 2.5, "FAIL")]
    assert (Run.objects.last().numbers, Run.objects.last().label_map["model"]) == ({"cost_usd": 0.5}, "small")
    assert counts(ingest({"clean.csv": CLEAN})) == (0, 0, 2)


def test_a_bad_row_is_named_and_the_others_are_stored(ingest):
    answer = ingest(
        {"t.csv": "case,passed,score,date\na,maybe,,\nb,,7,\nc,,,\nd,true,,1/2/2026\n,true,,\ne,true,,,x\n"}
    )
    assert graded() == [("c", None, "INCOMPLETE")]
    expected = ["“maybe”", "from 0 to 1", "ambiguous", "case is empty", "more cells"]
    for message, line, words in zip(messages(answer), (2, 3, 5, 6, 7), expected, strict=True):
        assert message.startswith(f"Line {line} was left out.") and words in message


def test_an_equal_row_in_a_new_table_is_a_new_run_but_not_in_a_log_that_grew(ingest, cli):
    ingest({"nightly-v1.csv": "case,passed\na,true\nb,false\n"})
    assert counts(ingest({"nightly-v2.csv": "case,passed\na,true\nb,true\n"})) == (2, 0, 0)
    assert (len(cli("compare", "--json").json["cases"]), {run.subject for run in Run.objects.all()}) == (2, {"nightly"})
    assert counts(ingest({"nightly-v2.csv": "case,passed\na,true\nb,true\na,true\n"})) == (1, 0, 2)


def test_the_same_outcomes_on_another_commit_are_new_runs(ingest):
    answers = [ingest({"t.csv": CLEAN}, "--label", f"commit={commit}") for commit in ("a", "b", "b")]
    assert [answer["created"] for answer in answers] == [2, 2, 0]
    assert Run.objects.last().label_map == {"commit": "b", "model": "small", "tool": "table"}


def test_rows_with_their_own_version_date_and_subject(ingest):
    table = "case,score,version,date,subject\na,1,1.10,2026-03-01,billing\na,0.5,2,2026-03-02,billing\n"
    ingest({"t.csv": table})
    assert counts(ingest({"t.csv": table.replace("\na,1,", "\nb,1,2,2026-03-02,billing\na,1,")})) == (1, 0, 2)
    first = Run.objects.first()
    assert (first.subject, first.label_map["version"], str(first.occurred_at.date())) == (
        "billing",
        "1.10",
        "2026-03-01",
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("case,passed\r\n", "no rows"),
        ("Case;Score\n;\n", "no rows"),
        ("task,passed\nrefund,true\n", "no “case” column"),
        ("Name\tScore\nrefund\t0.9\n", "no “case” column"),
        ("city,people\nOslo,700000\n", "It is not a reflect"),
    ],
)
def test_a_table_that_holds_no_case_says_what_it_lacks(ingest, tmp_path, text, cause):
    (tmp_path / "t.csv").write_text(text)
    [message] = messages(ingest(tmp_path / "t.csv"))
    assert cause in message


def test_a_data_set_with_a_case_column_is_passed_over_aloud(ingest, cli, tmp_path):
    (tmp_path / "data.csv").write_text("case,judge\nA v B,C\n")
    (tmp_path / "t.csv").write_text(CLEAN)
    found = cli("inspect", tmp_path, "--json").json
    assert (len(found["runs"]), found["problems"]) == (2, [])
    assert "no “passed”" in messages(found, "skipped")[0]
    assert "no “passed”" in messages(ingest(tmp_path / "data.csv"))[0]


@pytest.mark.parametrize("written", ["1,234.5", "1.234,5", "1 234,5", "$1'234.50"])
def test_thousands_may_be_set_apart(ingest, written):
    ingest({"t.csv": f'case,passed,cost_usd\na,true,"{written}"\n'})
    assert Run.objects.get().numbers == {"cost_usd": 1234.5}
