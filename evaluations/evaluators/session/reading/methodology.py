"""The read counts that a report's Methodology states, and whether the database bears them out."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from evaluations.evaluators.session.reading.prose import METHOD, Prose
from evaluations.evaluators.session.reading.records import Access, Records

_UNITS = re.findall(
    r"\w+",
    """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen""",
)
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_VALUES = {word: n for n, word in enumerate(_UNITS)} | {word: 10 * n for n, word in enumerate(_TENS, 2)}
_SMALL = rf"(?:(?:{'|'.join(_TENS)})(?:[- ](?:{'|'.join(_UNITS[1:10])}))?|{'|'.join(_UNITS)})\b"
_SPELLED = re.compile(rf"\b(?:(?:a|{_SMALL}) hundred(?: (?:and )?{_SMALL})?|(?:a|{_SMALL}) dozen|{_SMALL})")

_FLOOR, _ROUGH = r"over|more than|at least", r"about|around|roughly|approximately|nearly|almost|some|~"
_N = rf"(?:(?P<hedge>{_FLOOR}|{_ROUGH}) ?)?(?<![\w.\[/–-])(?P<n>\d{{1,6}})(?![\w%\]–-]|\.\d)(?P<plus>\+)?"
_THINGS = r"(?:sources?|papers?|articles?|stud(?:y|ies)|documents?|publications?|reports?|pages|texts?)"
_KINDS = rf"(?:(?!not\b|were\b|and\b)[a-z-]+ ){{0,2}}{_THINGS}"
_SUBJECT = rf"{_N}(?:(?: out)? of (?:the |these |those )?\d+|/\d+| of (?:them|these|those|which))?(?: {_KINDS})?"
_WERE = r"(?: (?:were|was|have been|has been))?(?: then| downloaded and| retrieved and)?"
_DEEP = r"(?:(?:deeply|fully|closely|deep)[- ]reads?|read (?:in full|in depth|deeply|fully|closely))"
_ABSTRACT = r"(?:abstracts?[- ]only|read (?:only )?(?:as|in|from) abstracts?)"
_LABEL_END = rf"(?: {_THINGS})?(?: [a-z]+ed)?(?: \([^()]{{0,40}}\))? ?[:|=] ?{_N}"
_READ = tuple(
    re.compile(pattern)
    for pattern in (
        rf"{_SUBJECT}{_WERE} (?:{_DEEP}|read(?= ?(?:[.,;)]|and\b|$)))",
        rf"(?:{_DEEP}|{_THINGS} read){_LABEL_END}",
        rf"\b{_DEEP} (?:all )?{_N} {_KINDS}",
        rf"\bread (?:all )?{_N}(?: of (?:them|these|(?:the )?\d+))?(?: {_KINDS})? in (?:full|depth)",
    )
)
_SKIMMED = (re.compile(rf"{_SUBJECT}{_WERE} {_ABSTRACT}"), re.compile(rf"{_ABSTRACT}{_LABEL_END}"))
# A count for one question or one round is not the session's total.
_PARTIAL = re.compile(r"\b(?:per|each|every) (?:\w+ )?(?:question|topic)|\bfor q\d|\b(?:additional|further|another)\b")


@dataclass(frozen=True)
class Claim:
    line: int
    number: int
    in_full: bool  # As opposed to by abstract only.
    hedge: str = ""

    def fits(self, actual: int) -> bool:
        if re.fullmatch(rf"{_FLOOR}|\+", self.hedge):
            return actual >= self.number
        return abs(actual - self.number) <= (max(1, 0.15 * self.number) if self.hedge else 0)


def read_claims(prose: Prose) -> list[Claim]:
    lines = (line for passage in prose.within(METHOD) for line in _unwrapped(passage.lines))
    return list(dict.fromkeys(claim for number, text in lines for claim in _claims(number, text)))


def contradicted(claims: list[Claim], records: Records, noted: Collection[str] = ()) -> list[Claim]:
    """Return the claims that the records do not bear out. `noted` are the sources that have a note."""
    read = [source for source in records.sources if source.is_read]
    # A writer may fairly leave out what a reader opened and found unusable.
    totals: tuple[int, ...] = (len(read), sum(source.access is Access.FULL for source in read))
    # The pipeline's audit gives the writer its count of notes, whether or not each source was marked as read.
    totals += (len(noted),) if noted else ()
    deep = [claim for claim in claims if claim.in_full]
    agreed = any(claim.fits(total) for claim in deep for total in totals) or sum(c.number for c in deep) in totals
    # Search results carry abstracts, so any source without a full read may have been read that way.
    skimmed = [c for c in claims if not c.in_full and c.number > len(records.sources) - totals[1]]
    return skimmed if agreed else deep + skimmed


def _unwrapped(lines: list[tuple[int, str]]) -> list[tuple[int, str]]:
    joined: list[tuple[int, str]] = []
    for number, text in lines:
        if joined and text[0].islower() and len(joined[-1][1]) < 2000:
            joined[-1] = (joined[-1][0], f"{joined[-1][1]} {text}")
        else:
            joined.append((number, text))
    return joined


def _claims(line: int, text: str) -> Iterator[Claim]:
    plain = " ".join(re.sub(r"[*_`]|(?<=\d),(?=\d{3})", "", text.lower()).split())
    for sentence in re.split(r"(?<=[.;]) ", plain):
        if not re.search("read|abstract", sentence) or _PARTIAL.search(sentence):
            continue
        sentence = _SPELLED.sub(_digits, sentence)
        for in_full, patterns in ((True, _READ), (False, _SKIMMED)):
            for match in (match for pattern in patterns for match in pattern.finditer(sentence)):
                if not 1900 <= int(match["n"]) < 2100:  # That is a year.
                    yield Claim(line, int(match["n"]), in_full, match["hedge"] or match["plus"] or "")


def _digits(spelled: re.Match[str]) -> str:
    total = 0
    for word in re.findall(r"\w+", spelled[0]):
        scale = {"hundred": 100, "dozen": 12}.get(word)
        total = (total or 1) * scale if scale else total + _VALUES.get(word, 0)
    return str(total)
