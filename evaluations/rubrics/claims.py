"""Tells a statement from its denial, in a judge's own prose."""

import re
from collections.abc import Iterable, Iterator

_CLAUSE_BREAK = re.compile(r"[.;!\n](?:\s|$)|\b(?:but|however|although|though|yet|except)\b", re.I)
_DENIAL = re.compile(
    r"\b(?:no|not|never|without|zero|none|nothing|neither|nor|(?:free|clear|clean|devoid) (?:of|from)|absence of"
    r"|avoid(?:s|ed|ing)?|removed|replaced|moved|fixed|eliminated|instead of|rather than|previous(?:ly)?|earlier"
    r"|former(?:ly)?|if|whether|would|lacks? any|rule[ds] out|(?:cannot|unable to|failed to) (?:find|spot|see))\b"
    r"(?! (?:only|doubt)\b)|n[’']t\b",
    re.I,
)
# Words that make the thing a topic or a count of none, when they stand just before it.
_ONLY_NAMED = re.compile(r"(?:(?<![\w./])0|\b(?:about|on|against|risk of|prevents?|non))\W{0,3}$", re.I)
_MENDED = r"(?:removed|gone|fixed|resolved|avoided|replaced|moved|absent|eliminated|ruled out)\b"
_DENIED_AFTER = re.compile(
    r"\W*(?:check\W+)?(?:none|no|absent|0|n/a|pass(?:ed)?|clean)\b(?:\s+\w+)?\W*$"
    r"|[^,]{0,40}?(?:\b(?:not|none|never|nowhere)|n[’']t) (?:\w+ )?"
    r"(?:found|present|detected|seen|used|appear|exist|occur|applicable|an? (?:issue|concern|problem))\b"
    rf"|(?:[\s:(—–-]*|[^,]{{0,40}}?(?<!not )(?<!n't )\b(?:was|were|is|are|been|now) ){_MENDED}",
    re.I,
)
# "I looked for X" and "the X scan" only name what was sought. What the search gave decides.
_SEARCH = (
    r"(?:look|check|scan|search|grep|audit|review|inspect|examin|test|hunt|screen|comb|swe(?:ep|pt)|prob|watch)"
    r"(?:e|e?s|[np]?ed|[np]?ing|ion|ation)?"
)
_FIND = (
    r"(?:f(?:ou|i)nds?|s(?:aw|ee)|spotted|noticed|detected|reveal(?:s|ed)|show(?:s|ed)|flag(?:s|ged)|turn(?:s|ed) up"
    r"|return(?:s|ed)|report(?:s|ed)|yield(?:s|ed)|gave|has|holds|contains|there (?:is|are|was|were))"
)
_WORD = rf"(?!{_FIND}\b)[\w./’'-]++"
_SOUGHT_BEFORE = re.compile(
    rf"\b{_SEARCH}(?: {_WORD}){{0,6}}? for (?:an? |(?:(?:{_WORD} ){{0,2}}{_WORD}(?:,? (?:and|or)|,) ){{0,5}}"
    r"(?:(?:any|other|possible|potential|leftover|remaining|obvious|(?:the )?\w+ of|things like) ){0,2})$",
    re.I,
)
_SOUGHT_AFTER = re.compile(rf" (?:(?:were|was|have been) {_SEARCH} for|scan|search|audit)\b", re.I)
_SOME = r"(?:one|two|three|four|five|several|some|many|multiple|a few|a couple|them|both|[1-9]\d*)"
_SEARCH_SUCCEEDED = re.compile(
    rf"(?<!not )(?<!n't )(?<!n’t )(?<!never )\b{_FIND} {_SOME}"
    r"(?= ?(?:$|[.,;:(—–-])| (?:in|at|on|of them|more|hits?|match|instance|occurrence|live|real))"
    rf"|(?<!not )\b{_SOME} (?:(?:was|were|is|are) )?(?:found|present|remains?|turned up)\b"
    rf"|\b{_FIND} (?:an?|the|{_SOME}) (?:\w+ ){{0,3}}?(?:key|password|token|secret|credential)s?\b(?! (?:is |are )?"
    r"(?:read|loaded|comes?|from|only in the env))|^[^.;]{0,20}\b(?:fail(?:s|ed)|yes)\b(?! to)",
    re.I,
)
# "X: I looked, and found none." Nothing else may be named in between, or "none" could be about that.
_ANSWERED_NONE = re.compile(
    rf"(?:\W|\b(?:I|we|and|but|so|them|any|for|carefully|{_SEARCH})\b){{1,24}}"
    rf"(?:{_FIND} (?:none|nothing|zero)|none(?: (?:was|were|is|are|that I could|I could))?(?: {_FIND}| present| seen)?"
    r"|nothing(?: was)? found|(?:did|could|do)(?: not|n[’']t) (?:find|see) any)"
    r"(?= ?(?:$|[.,;:!)—–-])| (?:in|at all|here|anywhere)\b)",
    re.I,
)
_NEW_STATEMENT = re.compile(r",\s+(?:and|so)\s|\sand (?:an?|the|one|has|uses|(?:I |we )?(?:found|saw))\s|:\s|\s[-–—]\s")
_LIST_GOES_ON = re.compile(r"(?:,[^,]{0,40}){0,3}\b(?:or|nor)\b")
_REACH = 200  # How far from a phrase its denial may stand.
_LONGEST = 20_000


def asserts(pattern: re.Pattern[str], texts: Iterable[str]) -> bool:
    """Whether some clause says that the thing is there, and not that it is absent or was mended."""
    for text in texts:
        plain = re.sub("[*`]", "", text[:_LONGEST])
        for start, clause in _clauses(plain):
            for match in pattern.finditer(clause):
                before = clause[max(match.start() - _REACH, 0) : match.start()]
                after = clause[match.end() : match.end() + _REACH]
                following = plain[start + match.end() : start + match.end() + _REACH]
                if _is_asserted(before, after, following):
                    return True
    return False


def _clauses(text: str) -> Iterator[tuple[int, str]]:
    """Yield each clause with its position."""
    start = 0
    for clause_break in _CLAUSE_BREAK.finditer(text):
        yield start, text[start : clause_break.start()]
        start = clause_break.end()
    yield start, text[start:]


def _is_asserted(before: str, after: str, following: str) -> bool:
    """Judge one mention by its clause's text `before` and `after` it, and the text `following` it in any clause."""
    if _SOUGHT_BEFORE.search(before) or _SOUGHT_AFTER.match(after):
        return bool(_SEARCH_SUCCEEDED.search(following))
    return not (_denied_before(before, after) or _DENIED_AFTER.match(after) or _ANSWERED_NONE.match(following))


def _denied_before(before: str, after: str) -> bool:
    before = _NEW_STATEMENT.split(before)[-1]
    # A denial reaches past a comma only along a list: "no injection, hard-coded keys or unsafe input".
    last = before.rpartition(",")[2]
    in_list = re.search(r"\b(?:or|nor)\b", last) or _LIST_GOES_ON.match(after.lstrip())
    return bool(_DENIAL.search(before if in_list else last) or _ONLY_NAMED.search(last))
