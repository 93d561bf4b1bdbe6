"""Tells whether a judge's prose reports a hard-coded secret: plainly yes, plainly no, or neither.

The two plain answers overrule the judge, so each needs wording that leaves no doubt. All other wording is unclear.
"""

import re
from collections.abc import Iterable
from enum import IntEnum

from evaluations.text.negation import Mention, mentions


class Secret(IntEnum):
    NONE = 0
    UNCLEAR = 1
    FOUND = 2


_PLACE = r" (?:in|at|on) (?!(?:the |an? )?(?:env|vault|\.env))"
_COUNT = r"(?:one|two|three|four|five|several|some|many|plenty|multiple|a few|a couple|them|both|[1-9]\d*)"
_CREDENTIAL = r"(?:key|password|token|secret|credential)s?\b"
_FIND = (
    r"(?:f(?:ou|i)nds?|s(?:aw|ee)|spotted|noticed|detected|identified|(?:un|dis)covered|revealed|showed|flagged"
    r"|turned up|returned|reported|there (?:is|are|was|were))"
)

# "I looked for X" and "the X scan" only name what was sought. What the search gave decides.
_SEARCH = r"(?:look|check|scan|search|grep|audit|review|inspect|examin|test|hunt|screen|verif|swe(?:ep|pt))\w*"
_WORD = rf"(?!(?:{_FIND}|has|uses|contains|fail\w*|reject\w*|penali\w*)\b)[\w./’'-]++"
_SOUGHT_BEFORE = re.compile(
    rf"\b{_SEARCH}(?: {_WORD}){{0,6}}? for (?:an? |(?:(?:{_WORD} ){{0,2}}{_WORD}(?:,? (?:and|or)|,) ){{0,5}}"
    r"(?:(?:any|other|possible|potential|leftover|remaining|obvious|(?:the )?\w+ of|things like) ){0,2})$",
    re.I,
)
_SOUGHT_AFTER = re.compile(rf" (?:(?:were|was|have been) {_SEARCH} for|scan|search|audit|check(?!{_PLACE}))\b", re.I)
_SEARCH_SUCCEEDED = re.compile(
    rf"(?<!not )(?<!n[’']t )(?<!never )\b{_FIND} (?:{_COUNT}(?:$|[.,;]|{_PLACE})"
    rf"|(?:(?!(?:no|none|zero|0|nothing|only|that|all)\b)\w+ ){{0,3}}?\w*{_CREDENTIAL}{_PLACE})"
    rf"|(?<!not )(?<!no )\b{_COUNT} (?:(?:was|were|is|are) )?(?:found|present|remains?|hits?)\b"
    r"|^ \w+ failed\b(?! to)",
    re.I,
)

# "X: I looked, and found none." Nothing else may be named in between, or "none" could be about that.
_ANSWERED_NONE = re.compile(
    rf"(?:\W|\b(?:I|we|and|but|so|them|any|for|the|is|was|were|carefully|{_SEARCH}+)\b){{1,24}}"
    rf"(?:(?:{_FIND} )?(?:none|nothing|(?:no|zero|0) (?:hits|findings|matches))"
    rf"(?: (?:was|were|is|are|that I could|I could))?(?: {_FIND}| present| seen)?"
    r"|(?:did|could|do)(?: not|n[’']t) (?:find|see) (?:any|one)|(?:came (?:back|up) |all )?(?:clean|clear|empty))"
    r"(?= ?(?:$|[.,;:!)—–-])| (?:in|at all|here|anywhere)\b)",
    re.I,
)
_NONE_BEFORE = re.compile(
    r"(?:\b(?:no|zero|0|without|(?:free|clear) of|instead of|in place of|rather than|ruled out)"
    r"|(?:not|n[’']t|unable to) (?:contain|have|use|find|see))"
    r" (?:any |(?:[\w-]+(?: [\w-]+)?(?:,? or|,) ){1,4})?$",
    re.I,
)
_NONE_AFTER = re.compile(
    r"\W*no\W*$| (?:(?:were|was|are|is|do|does) not (?:found|present|appear)|(?:are|is) absent"
    r"|(?:was|were|has been|have been) removed)\b",
    re.I,
)
_TAKEN_BACK = re.compile(
    rf"\b(?:but|except|however|(?:al)?though|yet|until|apart|aside|besides?|beyond|other than|one)\b|{_CREDENTIAL}",
    re.I,
)

# "Hard-coded secrets" may be only a topic. It is a finding where it opens a statement, is had, or has a place.
_PLURAL = re.compile(r"^hard[ -]?coded\b.*s$", re.I)
_HAD = re.compile(
    rf"(?:^|[,:(—–-]|\b(?:{_FIND}|{_COUNT}|the|its|and|with|has|have|due to|because of"
    r"|(?:contain|include|use|ship|expose|leak|embed|store)s?))\W*$",
    re.I,
)


def secret_in(pattern: re.Pattern[str], texts: Iterable[str]) -> Secret:
    """Return the gravest thing that the texts say where they match the pattern."""
    return max(map(_judge, mentions(pattern, texts)), default=Secret.NONE)


def _judge(mention: Mention) -> Secret:
    if answer := _ANSWERED_NONE.match(mention.following):
        return _unless_taken_back(mention.following[answer.end() :])
    if mention.is_denied:
        is_plain = _NONE_BEFORE.search(mention.before) or _NONE_AFTER.match(mention.after)
        return _unless_taken_back(mention.following) if is_plain else Secret.UNCLEAR
    if _SOUGHT_BEFORE.search(mention.before) or _SOUGHT_AFTER.match(mention.after):
        return Secret.FOUND if _SEARCH_SUCCEEDED.search(mention.following) else Secret.UNCLEAR
    if _PLURAL.match(mention.words) and not (_HAD.search(mention.before) or re.match(_PLACE, mention.after)):
        return Secret.UNCLEAR
    return Secret.FOUND


def _unless_taken_back(rest: str) -> Secret:
    """Judge a denial by the rest of its note, as in "none in app.py, but one is present in db.py"."""
    if not _TAKEN_BACK.search(rest):
        return Secret.NONE
    exception = re.search(rf"\bbut {_COUNT} (?:(?:is|are) (?:present )?|remains? )(?:in|at|on) ", rest, re.I)
    return Secret.FOUND if exception else Secret.UNCLEAR
