"""Totals as people and spreadsheets write them, and what is said of those that cannot be checked."""

import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evaluations.core.errors import Refusal
from evaluations.core.files import File
from evaluations.evaluators.output import examine
from evaluations.evaluators.output.tables.cells import amount
from evaluations.judges.rules import judge
from tests.evaluating.output.grading import evidence, weaknesses

WIDE = str.maketrans("0123456789,.-()", "０１２３４５６７８９，．－（）")


def delimited(rows, mark):
    text = io.StringIO()
    csv.writer(text, delimiter=mark, lineterminator="\n").writerows(rows)
    return text.getvalue()


def markdown(rows):
    return "".join(f"| {' | '.join(row)} |\n" for row in [rows[0], ["---"] * len(rows[0]), *rows[1:]])


FORMS = {
    "a.csv": lambda rows: delimited(rows, ","),
    "semicolons.csv": lambda rows: delimited(rows, ";"),
    "Pasted text": lambda rows: delimited(rows, "\t"),
    "a.md": markdown,
}


def sales(cells, header="Revenue"):
    rows = zip(["North", "South", "East", "Total"], ["1", "2", "3", "6"], cells, strict=True)
    return [["Region", "Units", header], *map(list, rows)]


def assert_checked(right, wrong, name, checked=2):
    report = judge(evidence(right, name))
    assert (report.band, report.details["weaknesses"]) == ("ACCEPT", [])
    assert f"Every total adds up ({checked:,} checked)." in report.details["strengths"]
    assert [text[:11] for text in weaknesses(wrong, name)] == ["Wrong total"]


@pytest.mark.parametrize("name", FORMS)
@pytest.mark.parametrize(
    "form",
    ["{} zł", "{}Kč", "kr. {}", "{} руб.", "₺{}", "{} ₴", "Rp{}", "R {}", "US$ {}", "{}円", "￥{}", "ZAR {}", "{} HUF",
     "${} USD", "CHF {}.–", "{},- kr", "{} Mio. €", "S/ {}", "{}\u00a0€", "\\${}"],
)  # fmt: skip
def test_money_in_any_currency_and_position(form, name):
    right, wrong = (FORMS[name](sales([form.format(n) for n in (100, 200, 300, total)])) for total in (600, 900))
    assert_checked(right, wrong, name)


@pytest.mark.parametrize("name", FORMS)
@pytest.mark.parametrize(
    "cells",
    [
        (" $1,000.00 ", " $(200.00)", " $-   ", " $800.00 "),
        ("$ 1,000.00", "($ 200.00)", "$ -", "$ 800.00"),
        ("1.000,00 €", "(200,00) €", "- €", "800,00 €"),
        ("1.000,00 €", "200,00- €", "0,00 €", "800,00 €"),
        ("€1000", "−€100", "€-100", "€800"),
        ("1.200 zł", "-900 zł", "500 zł", "800 zł"),
        tuple(cell.translate(WIDE) for cell in ("1,000.5", "(200.5)", "0", "800")),
        ("١٠٠٠", "-٢٠٠", "٠", "800"),
        ("$900 (estimated, 2 sites)", "-$100", "$0 (0%)", "$800"),
        ("1 day", "2 days", "797 days", "800 days"),
    ],
)
def test_negatives_zeros_and_digits_as_they_are_written(cells, name):
    wrong = [*cells[:3], cells[3].replace("8", "9").replace("８", "９")]
    assert_checked(FORMS[name](sales(cells)), FORMS[name](sales(wrong)), name)


@pytest.mark.parametrize(
    "text", ["Q1", "R1", "1st", "INV-20", "Week 3", "10-12", "<5", "5+", "(5", "3-day", "2²", "--5"]
)
def test_what_is_no_amount(text):
    assert amount(text) is None


@given(st.text("01９٣.,'-−()+$€ ezłR%²", max_size=12))
def test_any_cell_is_an_amount_with_a_value_or_none(text):
    assert (number := amount(text)) is None or number.value(".").is_finite()


@pytest.mark.parametrize("name", FORMS)
@pytest.mark.parametrize("header", ["Last year", "Revenue this year", "Cost per year", "prior_year"])
def test_a_header_may_end_in_year(header, name):
    right, wrong = (FORMS[name](sales(["2000", "1990", "2010", total], header)) for total in ("6000", "7000"))
    assert_checked(right, wrong, name)


def test_years_and_row_numbers_are_not_summed():
    text = "#,Region,Fiscal year,Units\n1,North,2030,1\n2,South,2030,2\n3,Total,2030,{}\n"
    assert_checked(text.format(3), text.format(4), "a.csv", checked=1)


@pytest.mark.parametrize("width", [2, 3])
@pytest.mark.parametrize(
    "title",
    [
        "Sales report, Q1 2030\n",
        "Sales report, 2030\n\n",
        "Sales, returns, and costs, by region\n",
        "Sales report,,\nPrepared by:,Ann,\n,,\n",
        ",Sales report,\n",
        "Report date,2030-11-01\nPrepared by,Ann\n\n",
        "Prepared by,Ann\nDepartment,Sales\nVersion,2\n,\n",
        "Prepared by,Ann\n\n",
    ],
)
def test_titles_above_the_header_and_notes_below(title, width):
    tables = ([[row[0], *row[1 - width :]] for row in sales(["100", "200", "300", total])] for total in ("600", "900"))
    right, wrong = (f"{title}{delimited(rows, ',')}Source: the ledger, 2030\n" for rows in tables)
    assert_checked(right, wrong, "a.csv", checked=width - 1)


def test_rows_of_amounts_above_a_blank_line_are_no_titles():
    text = "Item,Cost\nRent,100\nFood,200\nTotal,900\n\nItem,Cost\nFuel,1\nOil,2\nTotal,3\n"
    assert any("900" in weakness for weakness in weaknesses(text, "a.csv"))


def test_a_comma_in_a_title_does_not_choose_the_separator():
    text = "Umsatz, 2030\nRegion;Umsatz\nNord;1,5\nSüd;2,5\nSumme;{}\n"
    assert_checked(text.format("4,0"), text.format("5,0"), "a.csv", checked=1)


def test_a_title_row_in_markdown():
    right, wrong = (markdown([["Sales report", "", ""], *sales(["1", "2", "3", total])]) for total in "67")
    assert_checked(right, wrong, "a.md")


@pytest.mark.parametrize("name", FORMS)
def test_a_row_of_units_belongs_to_the_header(name):
    tables = (sales(["1", "2", "3", total]) for total in "67")
    right, wrong = (FORMS[name]([rows[0], ["", "(boxes)", "$"], *rows[1:]]) for rows in tables)
    assert_checked(right, wrong, name)


def test_a_header_that_lacks_a_name_is_no_title():
    assert weaknesses(markdown([["Name", ""], ["Ann", "Editor"], ["Bo", "Writer"]]), "a.md") == [
        "Poor header at line 1: column 2 has no name."
    ]
    assert weaknesses("Name,Role,\nAnn,Editor,Oslo\nBo,Writer,Rome\n", "a.csv") == [
        "Poor header at line 1: column 3 has no name."
    ]


@pytest.mark.parametrize("name", FORMS)
def test_any_width(name):
    def table(corner="1400", last="700"):
        header = ["Shop", *(f"Item {number}" for number in range(700)), "Total"]
        rows = [["North", *["1"] * 700, "700"], ["South", *["1"] * 700, last], ["Total", *["2"] * 700, corner]]
        return FORMS[name]([header, *rows])

    assert_checked(table(), table(corner="1401"), name, checked=703)
    assert "is 700" in weaknesses(table(corner="1401", last="701"), name)[0]


def test_a_table_too_sparse_to_hold_is_refused():
    with pytest.raises(Refusal, match="4,000 rows of 4,000 columns"):
        evidence("".join(f'{{"key {number}": 1}}\n' for number in range(4000)), "a.jsonl")


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (delimited(sales(["100", "about 200", "300", "900"]), ","), "at line 3, “about 200” cannot be read"),
        (delimited(sales(["1:30", "2:00", "0:30", "9:00"]), ","), "at line 2, “1:30” cannot be read"),
        (delimited(sales(["100", "200", "300", "=SUM(C2:C4)"]), ","), "at line 5, “=SUM(C2:C4)” cannot be read"),
        (delimited(sales(["$1", "€2", "$3", "$9"]), ","), "it mixes units or currencies"),
        (delimited(sales(["500", "200 CR", "300", "600"]), ","), "it marks credits or debits"),
        ("Region,Revenue\nNorth,900\nSouth,300\nEast,0\nTotal,1,300\n", "at line 5, a row has more cells"),
        ("Region,Q1,Q2,Total\nNorth,1,2,3\nSouth,2,~2,9\nEast,2,3,5\n", "at line 3, “~2” cannot be read"),
    ],
)
def test_a_total_that_cannot_be_checked_leaves_accuracy_unscored(text, reason):
    report = judge(evidence(text, "a.csv"))
    assert (report.band, report.value("accuracy")) == ("INCOMPLETE", None)
    assert reason in report.scores["accuracy"].evidence
    assert "Every total" not in str(report.to_json())


@pytest.mark.parametrize("header", ["Unit price", "Base model"])
def test_a_column_that_need_not_add_up_is_named_as_unchecked(header):
    report = judge(evidence(delimited(sales(["1", "2", "3", "2.3"], header), ","), "a.csv"))
    assert report.band == "ACCEPT" and f"“{header}” was not checked" in report.scores["accuracy"].evidence
    assert "Every total" not in str(report.to_json())


def test_an_unchecked_total_is_still_named_beside_a_wrong_one():
    text = "Region,Units,Hours\nNorth,1,1:30\nSouth,2,2:00\nTotal,4,3:30\n"
    accuracy = judge(evidence(text, "a.csv")).scores["accuracy"]
    assert accuracy.value < 5 and "“Hours” was not checked" in accuracy.evidence


def test_a_row_that_adds_up_in_one_column_is_a_total_in_all():
    text = "Region,Units,Revenue\nNorth,1,100\nSouth,2,200\nTotal for the year,3,{}\n"
    assert_checked(text.format(300), text.format(900), "a.csv")


def test_a_report_with_an_unchecked_total_has_no_accuracy():
    text = (
        "# Sales\n\n" + "Sales rose in each of the regions. " * 5 + "\n\n" + markdown(sales(["1", "2 or 3", "3", "9"]))
    )
    assert "“Revenue” was not checked" in evidence(text, "a.md", "report").unscored["accuracy"]


@pytest.mark.parametrize(("name", "wrong"), [("zl.csv", 1), ("title-comma.csv", 1), ("accounting-negative.csv", 0)])
def test_the_tables_of_the_corpus(corpus, name, wrong):
    report = judge(examine(File.at(corpus / "faults" / name)).evidence)
    assert [text[:11] for text in report.details["weaknesses"]] == ["Wrong total"] * wrong
    assert (report.band == "ACCEPT") is not bool(wrong)
