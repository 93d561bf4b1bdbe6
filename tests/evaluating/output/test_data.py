import json

import pytest

from evaluations.judges.rules import judge
from tests.evaluating.output.grading import evidence, weaknesses

ROWS = [("Region", "Sales"), ("North", "1,234.5"), ("South", "2,000.0"), ("Total", "3,234.5")]
SWAP = str.maketrans(",.", ".,")


def forms(rows):
    return {
        "csv": "".join(f'{a},"{b}"\n' for a, b in rows),
        "titled": "Sales in 2030,\n\n" + "".join(f'{a},"{b}"\n' for a, b in rows) + "Source: the ledger,\n",
        "tsv": "".join(f"{a}\t{b}\n" for a, b in rows),
        "semicolon": "".join(f"{a};{b.translate(SWAP)}\n" for a, b in rows),
        "markdown": "".join(f"| **{a}** | {b} |\n" for a, b in [rows[0], *rows[1:]]).replace("\n", "\n|---|---|\n", 1),
        "json": json.dumps([dict(zip(rows[0], row, strict=True)) for row in rows[1:]], indent=1),
    }


@pytest.mark.parametrize("form", forms(ROWS))
def test_a_total_is_checked_in_every_form(form):
    clean = judge(evidence(forms(ROWS)[form]))
    assert (clean.band, clean.overall, clean.metrics["data_totals_checked"]) == ("ACCEPT", 10, 1)
    wrong = judge(evidence(forms([*ROWS[:3], ("Total", "3,334.5")])[form]))
    assert ["add up to 3,234.5" in said for said in wrong.details["weaknesses"]] == [True]
    assert wrong.band == "CONDITIONAL"


@pytest.mark.parametrize(
    "rows",
    [
        "Item,Cost/a,1/b,2/Subtotal,3/c,4/d,5/Subtotal,9/Total,12",
        "Item,Cost/a,10/b,20/Subtotal,30/Discount,5/Tax,2/Total,27",
        "Item,Cost/Total,3/a,1/b,2",
        "Item,Share/a,33.3%/b,33.3%/c,33.3%/Total,100%",
        "Item,Cost/a,5/b,(2)/Total,3",
        "Item,Sold,Unit price/a,1,5/b,2,7/Total,3,6.33",
        "Firm,Staff/Shell,90/BP,70/Total Energies,100",
        "Metric,Value/Latency,20 ms/Size,3 GB/Total users,40",
        "Item,Qty,Price,Total/a,2,1.50,3.00/b,3,2.00,6.00",
        "Item,Cost,Note/a,,not billed yet/b,2,",
        "Day,Sold/01-02-2030,1/25-02-2030,2",
    ],
)
def test_sound_tables_have_no_weakness(rows):
    assert weaknesses(rows.replace("/", "\n"), "a.csv") == []


@pytest.mark.parametrize(
    ("rows", "said"),
    [
        ("Item,Cost|a,1|b,2|Subtotal,4|c,4|Total,7", "Wrong total at line 4"),
        ("Item,Count|a,1|b,2|c,3|Total,7", "Wrong total at line 5"),
        ("A1,B1,C1,Item|1,5,9,a|2,7,3,b|3,12,13,Total", "Wrong total at line 4"),
        ("Item,Q1,Q2,Total|a,1,2,3|b,2,2,5", "Wrong total at line 3: “Total” says 5, but Q1 + Q2 is 4"),
        ("Item,Qty,Price,Total|a,2,1.50,3.00|b,3,2.00,7.00", "Wrong total at line 3"),
        ("Item,Cost|a,1|b,|c,N/A", "Missing value at line 3: “Cost” has none in 2 of 3 rows"),
        ("Item,Mass|a,1 kg|b,2 kg|c,3 lb", "Mixed units at line 4"),
        ("Item,Cost|a,$1|b,€2|c,$3", "Mixed currencies at line 3"),
        ("Item;Cost|a;1.5|b;2,5|c;3.25", "Mixed decimal marks at line 3"),
        ("Day,Sold|2030-01-02,1|3/1/2030,2|2030-01-04,3", "Mixed date formats at line 3"),
        ("Day,Sold|25/01/2030,1|01/26/2030,2", "Mixed orders of day and month at line 3"),
        ("Day,Sold|2030-02-30,1|2030-02-01,2", "Bad value at line 2"),
        ("Item,Cost|a,1|b,2,3|c,4", "Ragged row at line 3"),
        ("Item,Cost|a,1|b,2|a,1", "Duplicate row at line 4: it repeats line 2"),
        ("Item,col2|a,1|b,2", "Poor header at line 1"),
        ('Item,Cost|"a|b",1|c,', "Missing value at line 4"),
    ],
)
def test_each_fault_is_told_once_with_its_line(rows, said):
    assert [one[: len(said)] for one in weaknesses(rows.replace("|", "\n"), "a.csv")] == [said]


def test_a_record_is_placed_at_its_opening_brace():
    text = '[\n{"name": "}{", "size": {"x": 1}},\n\n{"name": "b"}\n]'
    assert weaknesses(text) == ["Missing value at line 4: “size” has none in 1 of 2 rows."]


def test_a_long_markdown_table_stays_one_table():
    rows = "".join(f"| item {number} | 1 |\n" for number in range(2500))
    metrics = evidence(f"| Item | Count |\n|--|--|\n{rows}| Total | 2500 |\n").metrics
    assert (metrics["data_rows"], metrics["data_totals_checked"], metrics["output_faults"]) == (2501, 1, 0)


def test_json_may_have_comments_and_trailing_commas():
    text = '// Costs\n[{"link": "a://b,]", "cost": 1,},\n{"link": "c", "cost": null},\n]'
    assert weaknesses(text, "a.json") == ["Missing value at line 3: “cost” has none in 1 of 2 rows."]


def test_broken_json_is_not_scored_as_a_table():
    assert evidence('[{"a": 1, "b": 2},\n{"a": 1, "b"', "a.json", "data").checks == {}
