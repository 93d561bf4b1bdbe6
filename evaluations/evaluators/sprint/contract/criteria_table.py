"""Turns a contract's Markdown tables of criteria into lists."""

import re

from evaluations.core.errors import Refusal, quote
from evaluations.text.slugs import label_key

# The indent, the header and the rows.
_TABLE = re.compile(r"( *+)(?=.*\|)(.*+)\n(?=.*\|)[|: ]*+-[-|: ]*+$((?:\n(?=.*\|).*+)++)", re.M)
_CRITERION = r"(?:\w+_)?(?:criteri(?:on|a)|requirements?|descriptions?|behaviou?rs?|checks?|tests?|scenarios?)"
_STEPS = r"(?:test_)?steps?(?:_to_\w+)?|actions?|how_to_(?:test|verify)|verification"
_EXPECTED = r"expect(?:ed|ations?)?(?:_\w+)?"
_BOOKKEEPING = r"|id|no|n|nr|num(?:ber)?|ac|ref|status|done|priority|owner|pass(?:_fail)?|notes?"


def table_at(text: str, position: int) -> re.Match[str] | None:
    """Return the table whose header begins at this position, if one does."""
    return _TABLE.match(text, position)


def as_list(table: re.Match[str]) -> list[str]:
    """Return a line for each row's criterion, with its steps under it. Refuse columns that cannot be told apart."""
    headings = _cells(table[2])
    roles = [_column_role(heading) for heading in headings]
    used = [role for role in roles if role != "bookkeeping"]
    if len(used) == 1:
        roles = [role if role == "bookkeeping" else "criterion" for role in roles]
    elif not used or "" in used or len(set(used)) < len(used):
        raise Refusal(
            f"The table of criteria has the columns {quote(', '.join(headings))}, and it is unclear which to test. "
            "Head them “Criterion”, “Steps” and “Expected”, or write the criteria as a list."
        )
    lines = []
    for row in table[3].split("\n")[1:]:
        cells = _cells(row)
        if len(cells) > len(roles):
            raise Refusal(f"The criterion {quote(row)} has more cells than its table. Write a pipe in a cell as “\\|”.")
        lines += _list_lines(dict(zip(roles, cells, strict=False)), table[1])
    return lines


def _list_lines(row: dict[str, str], indent: str) -> list[str]:
    criterion, steps, expected = (row.get(role, "") for role in ("criterion", "steps", "expected"))
    if criterion and steps:
        return [f"{indent}  - {criterion}", f"{indent}    Steps: {' → '.join(filter(None, (steps, expected)))}"]
    text = " → ".join(filter(None, (criterion, steps, expected)))
    return [f"{indent}  - {text}"] if text else []


def _column_role(heading: str) -> str:
    patterns = {"bookkeeping": _BOOKKEEPING, "steps": _STEPS, "expected": _EXPECTED, "criterion": _CRITERION}
    return next((role for role, pattern in patterns.items() if re.fullmatch(pattern, label_key(heading))), "")


def _cells(row: str) -> list[str]:
    inner = row.strip().removeprefix("|").removesuffix("|")
    return [cell.strip().replace("\\|", "|") for cell in re.split(r"(?<!\\)\|", inner)]
