"""Tells a statement from its denial, in a judge's own prose."""

import re
from collections.abc import Iterable, Iterator

_CLAUSE_BREAK = re.compile(r"[.;!\n](?:\s|$)|\b(?:but|however|although|though|yet|except)\b", re.I)
_DENIAL = re.compile(
    r"\b(?:no|not|never|without|zero|none|nothing|neither|nor|free (?:of|from)|absence of|avoid(?:s|ed|ing)?"
    r"|removed|replaced|moved|fixed|eliminated|instead of|rather than|previous(?:ly)?|earlier|former(?:ly)?"
    r"|if|whether|would|(?:check|scan|search)(?:s|ed|ned)? for)\b|n[’']t\b",
    re.I,
)
# Words that make the thing a topic or a count of none, when they stand just before it.
_ONLY_NAMED = re.compile(r"(?:(?<![\w./])0|\b(?:about|on|against|risk of|prevents?|non))\W{0,3}$", re.I)
_MENDED = r"(?:removed|gone|fixed|resolved|avoided|replaced|moved|absent|eliminated)\b"
_DENIED_AFTER = re.compile(
    r"\W*(?:check\W+)?(?:none|no|absent|0|n/a|pass(?:ed)?|clean)\b(?:\s+\w+)?\W*$"
    r"|[^,]{0,40}?(?:\b(?:not|none|never|nowhere)|n[’']t) (?:\w+ )?"
    r"(?:found|present|detected|seen|used|an? (?:issue|concern))\b"
    rf"|(?:[\s:(—–-]*|[^,]{{0,40}}?(?<!not )(?<!n't )\b(?:was|were|is|are|been|now) ){_MENDED}",
    re.I,
)
_NEW_STATEMENT = re.compile(r",\s+(?:and|so)\s|\sand (?:an?|the|one|has|uses)\s|:\s|\s[-–—]\s")
_LIST_GOES_ON = re.compile(r"(?:,[^,]{0,40}){0,3}\b(?:or|nor)\b")
_REACH = 200  # How far from a phrase its denial may stand.
_LONGEST = 20_000


def asserts(pattern: re.Pattern[str], texts: Iterable[str]) -> bool:
    """Whether some clause says that the thing is there, and not that it is absent or was mended."""
    for clause in _clauses(texts):
        for match in pattern.finditer(clause):
            before = clause[max(match.start() - _REACH, 0) : match.start()]
            after = clause[match.end() : match.end() + _REACH]
            if not _denied_before(before, after) and not _DENIED_AFTER.match(after):
                return True
    return False


def _clauses(texts: Iterable[str]) -> Iterator[str]:
    for text in texts:
        yield from _CLAUSE_BREAK.split(re.sub("[*`]", "", text[:_LONGEST]))


def _denied_before(before: str, after: str) -> bool:
    before = _NEW_STATEMENT.split(before)[-1]
    # A denial reaches past a comma only along a list: "no injection, hard-coded keys or unsafe input".
    last = before.rpartition(",")[2]
    in_list = re.search(r"\b(?:or|nor)\b", last) or _LIST_GOES_ON.match(after.lstrip())
    return bool(_DENIAL.search(before if in_list else last) or _ONLY_NAMED.search(last))
