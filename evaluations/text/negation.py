"""Tells a statement from its denial."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

# The words that negate wherever they stand. A reader adds those that do so only in its own kind of text.
NEGATING_WORDS = ("no", "not", "never", "cannot")
NEGATION = rf"\b(?:{'|'.join(NEGATING_WORDS)})\b|n[’']t\b"
_CLAUSE_BREAK = re.compile(r"[.;!\n](?:\s|$)|\b(?:but|however|although|though|yet|except)\b", re.I)
_DENIAL = re.compile(
    r"(?!cannot (?!find|spot|see))"  # “Cannot be verified without code” says that there is no code.
    rf"(?:{NEGATION})(?! (?:only|doubt)\b)"
    r"|\b(?:without|zero|none|nothing|neither|nor|(?:free|clear|clean|devoid) (?:of|from)|absence of"
    r"|avoid(?:s|ed|ing)?|removed|replaced|moved|fixed|eliminated|instead of|in place of|rather than|earlier"
    r"|previous(?:ly)?|former(?:ly)?|if|whether|would|lacks? any|rule[ds] out"
    r"|(?:unable to|failed to) (?:find|spot|see))\b"
    r"(?! (?:only|doubt)\b)",
    re.I,
)
# Words that make the thing a topic or a count of none, when they stand just before it.
_ONLY_NAMED = re.compile(
    r"(?:(?<![\w./])0|\b(?:about|(?<!relies )(?<!rely )(?<!depends )on|against|risk of|prevents?|non))\W{0,3}$", re.I
)
_MENDED = r"(?:removed|gone|fixed|resolved|avoided|replaced|moved|absent|eliminated|ruled out)\b"
_DENIED_AFTER = re.compile(
    r"\W*(?:check\W+)?(?:none|no|absent|0|n/a|pass(?:ed)?|clean)\b(?:\s+\w+)?\W*$"
    r"|[^,]{0,40}?(?:\b(?:not|none|never|nowhere)|n[’']t) (?:\w+ )?"
    r"(?:found|present|detected|seen|used|appear|exist|occur|applicable|an? (?:issue|concern|problem))\b"
    rf"|(?:[\s:(—–-]*|[^,]{{0,40}}?(?<!not )(?<!n't )\b(?:was|were|is|are|been|now) ){_MENDED}",
    re.I,
)
_NEW_STATEMENT = re.compile(r",\s+(?:and|so)\s|\sand (?:an?|the|one|has|uses|(?:I |we )?(?:found|saw))\s|:\s|\s[-–—]\s")
_LIST_GOES_ON = re.compile(r"(?:,[^,]{0,40}){0,3}\b(?:or|nor)\b")
_REACH = 200  # How far from a phrase its denial may stand.
_LONGEST = 20_000


@dataclass(frozen=True)
class Mention:
    """A phrase, with the text round it."""

    words: str
    before: str  # In its own clause.
    after: str  # In its own clause.
    following: str  # In any clause.

    @property
    def is_denied(self) -> bool:
        """Return whether its clause may be saying that the thing is absent or was mended."""
        return _denied_before(self.before, self.after) or bool(_DENIED_AFTER.match(self.after))


def asserts(pattern: re.Pattern[str], texts: Iterable[str]) -> bool:
    """Return whether some clause says that the thing is there, and not that it is absent or was mended."""
    return any(not mention.is_denied for mention in mentions(pattern, texts))


def mentions(pattern: re.Pattern[str], texts: Iterable[str]) -> Iterator[Mention]:
    """Yield each place where the texts match the pattern."""
    for text in texts:
        plain = re.sub("[*`]", "", text[:_LONGEST])
        for start, clause in _clauses(plain):
            for match in pattern.finditer(clause):
                before = clause[max(match.start() - _REACH, 0) : match.start()]
                after = clause[match.end() : match.end() + _REACH]
                following = plain[start + match.end() : start + match.end() + _REACH]
                yield Mention(match[0], before, after, following)


def _clauses(text: str) -> Iterator[tuple[int, str]]:
    """Yield each clause with its position."""
    start = 0
    for clause_break in _CLAUSE_BREAK.finditer(text):
        yield start, text[start : clause_break.start()]
        start = clause_break.end()
    yield start, text[start:]


def _denied_before(before: str, after: str) -> bool:
    before = _NEW_STATEMENT.split(before)[-1]
    # A denial reaches past a comma only along a list: "no injection, hard-coded keys or unsafe input".
    last = before.rpartition(",")[2]
    in_list = re.search(r"\b(?:or|nor)\b", last) or _LIST_GOES_ON.match(after.lstrip())
    return bool(_DENIAL.search(before if in_list else last) or _ONLY_NAMED.search(last))
