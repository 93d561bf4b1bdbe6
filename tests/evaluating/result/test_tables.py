import pytest

from evaluations.evaluators.result.package.tables import profile, split_rows
from evaluations.text.numbers import numbers_in


@pytest.mark.parametrize(
    ("top", "columns"),
    [
        (["Yields, spring 2026", "plot,rain,crop"], ["plot", "rain", "crop"]),
        (["rain,crop"], ["rain", "crop"]),  # R leaves the column of row names without a heading.
    ],
)
def test_a_title_with_a_comma_is_no_header(top, columns):
    table = profile("t.csv", "", split_rows([*top, "a,1,2", "b,3,4"]))
    assert (table.columns, table.rows) == (columns, 2)


def test_a_sign_holds_before_any_currencys_symbol():
    assert [number.value for number in numbers_in("-₹200, -¥3 and -€4")] == [-200, -3, -4]
