"""Reads which way a judge wants a measure to go, from words such as "should be no more than 1".

A direction is clear only if it is wished for, nothing points the other way, and every word of the text is one
that this module knows. An unknown word might turn the sense around, so it leaves the direction a guess.
"""

import re
from dataclasses import dataclass

from dashboards.analysis.measures.metrics import HIGHER, LOWER
from evaluations.text.negation import NEGATING_WORDS

MEASURE = "§"  # Stands for the measure's name in a text, so that the name's own words are no cue.

# Only whole numbers in one notation match: not a part of "10-12", "2 500" or "1,5", nor "1.200", which is ambiguous.
_NUMBER = (
    r"(?<![\w.,-])(?<!\d )(?![1-9]\d*\.\d{3}\b)(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?[km%]?(?![\w%]|[-., ]\d| ?[–/] ?\d)"
)
_FILLER = rf"[^\d{MEASURE}]{{0,30}}?"
_TARGET = rf"{_FILLER}\b(?:target|goal|want|aim for|should (?:be|reach))\b[:=~$ ]*"
_MOVES = (
    rf"(?<!be )(?<!stay )\bfrom [~$]?(?P<start>{_NUMBER}){_FILLER}\bto [~$]?(?P<end>{_NUMBER})",
    rf"\bto [~$]?(?P<end>{_NUMBER}) \(?from [~$]?(?P<start>{_NUMBER})",
    rf"(?P<start>{_NUMBER}) ?(?:→|->) ?[~$]?(?P<end>{_NUMBER})",
    rf"\b(?:currently|now):? [~$]?(?P<start>{_NUMBER}){_TARGET}(?P<end>{_NUMBER})",
    rf"(?:(?:under|below|over|above) )?(?P<start>{_NUMBER}) (?:now|today){_TARGET}(?P<end>{_NUMBER})",
)
_SCALES = {"k": 1_000, "m": 1_000_000}

# A change says which way to go. A limit, such as "below 20", could as well be an alarm or a description.
_CUES = re.compile(
    r"(?P<upper_limit>\b(?:below|at most|(?:less|fewer|lower) than|or (?:less|fewer)|low)\b"
    r"|\b(?:under|max(?:imum)?(?: of)?) (?=[~$]?\d)"
    r"|(?:\b(?:to|towards?|be|reach|hit|at|near|approach|stay|remain|target|goal|expect)|=|→|->):? ?(?:0|zero|none)"
    r"\b(?![.,]\d)|[<≤])"
    r"|(?P<lower_limit>\b(?:above|exceeds?|at least|(?:more|greater|higher) than|or more|non-?zero|high)\b"
    r"|\b(?:over|min(?:imum)?(?: of)?) (?=[~$]?\d)|(?<![-=])>|≥|(?<=[\dk%])\+)"
    r"|(?P<fall>\b(?:decreas(?:e|es|ed|ing)|declin(?:e|es|ing)|drop(?:s|ping)?|fall(?:s|ing)?|shrinks?|lower"
    r"|fewer|less|smaller|shorter|reduc(?:e|es|ed|ing|tion)|minimi[sz]e|down)\b|↓)"
    r"|(?P<rise>\b(?:increas(?:e|es|ed|ing)|ris(?:e|es|ing)|raise|grow(?:s|ing)?|climbs?|higher|more|greater"
    r"|larger|(?<!no )(?<!any )longer|maximi[sz]e|up(?! to\b)|(?:go|goes|come|move|climb|back) up)\b|↑)"
)
_COMPARATIVES = ("fewer", "more", "less", "lower", "higher", "smaller", "larger", "shorter", "longer", "greater")
_COMMANDS = ("reduce", "minimise", "minimize", "maximise", "maximize", "raise", "increase", "decrease", *_COMPARATIVES)
_CLAUSE_END = re.compile(r"[;()—]|[,.](?!\d)| [-–] |\b(?:and|but)\b")
_IS_GOOD = re.compile(r" ?(?:is|=) (?:better|good)")
_IS_BAD = re.compile(r" ?(?:\S+ )?(?:is|=|means|indicates|signals|would be) (?:\w+ ){0,2}(?:worse|bad|regress|fail)")

_WISHING = re.compile(r"\b(?:(?:should|must)n?|ought|needs?|expect(?:ed)?|want|target|goal|aim)\b|^ ?keep\b")
_NEGATING = frozenset((*NEGATING_WORDS, "t", "too", "stop", "avoid", "without"))  # "t" ends "shouldn't".
_DESCRIBING = frozenset(
    ("is", "was", "were", "currently", "now", "today", "this", "means", "indicates", "signals", "watch")
)
# Words that say nothing of their own about a measure.
_NEUTRAL = """
    should shouldn must mustn ought need needs expect expected want target goal aim keep do don we
    will would to be go get come trend stay remain reach kept for it its the a an of in at and by than from up toward
    towards number count value score ratio rate share total metric dimension criterion average mean much far well
    clearly significantly substantially ideally always any ever again longer per run runs session sessions next each
    across over time after fix better improve improves see track monitor also then really likely
    hopefully gradually sharply k m
"""
LINKS = frozenset(_NEUTRAL.split()) | _NEGATING | _DESCRIBING

# A remark that narrows a measure, as "(with no notes)" does, and "(files that reached the disk)" does not.
_NARROWING = re.compile(
    r"(?:with|without|that|which|where|whose|those|ones|but|not|never|no|from|via|for|among|of|if|except|minus"
    r"|\w+(?:ed|ing))\b|.*\bonly\b|\w+$"
)


@dataclass(frozen=True)
class Wish:
    way: str = ""
    is_explicit: bool = False  # The way is asked of the measure itself, and not merely mentioned near it.
    is_clear: bool = False  # Besides, nothing else in the text could mean otherwise.


def words_of(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", text)


def is_plain(text: str) -> bool:
    """Say whether a text holds nothing but cues, numbers and linking words."""
    return LINKS.issuperset(words_of(_CUES.sub(" ", text)))


def is_qualified(text: str) -> bool:
    """Say whether the words around `MEASURE` make another measure of it, as in "§ with no notes"."""
    before, _, after = re.sub(r"\S+\.json\b", " ", text).partition(MEASURE)
    if not is_plain(re.split(r"[;:,(—]|\. ", before)[-1]):
        return True
    subject, *remarks = re.split(r"[;:,()—]|\. | [-–] ", _before_the_verb(after))
    if not is_plain(subject):
        return True
    return any(not is_plain(remark) and _NARROWING.match(remark.strip(" .")) for remark in remarks)


def _before_the_verb(text: str) -> str:
    """Cut a text where it stops naming a measure and starts to say something about it."""
    for cue in _CUES.finditer(text):
        if cue["rise"] or cue["fall"]:
            text = text[: cue.start()]
            break
    return re.split(rf"{_WISHING.pattern}|\b(?:is|will|means|indicates|signals)\b", text)[0]


def read_wish(text: str) -> Wish:
    """Return the direction asked for in a lower-case text that has `MEASURE` in place of the measure's name."""
    for pattern in _MOVES:
        text = re.sub(pattern, _as_an_arrow, text)
    readings = []
    for cue in _CUES.finditer(text):
        if wish := _read_cue(cue, text):
            readings.append((wish, bool(cue["rise"] or cue["fall"])))
    wished = [(wish, is_change) for wish, is_change in readings if wish.is_explicit]
    if not wished and _WISHING.search(text):
        return Wish()  # Something is wanted that could not be read, so the cues may describe the present.
    # In "should drop to at least 20", the change outranks the limit.
    ways = {wish.way for wish, is_change in wished or readings if is_change}
    ways = ways or {wish.way for wish, _ in wished or readings}
    if len(ways) != 1:
        return Wish()
    way = ways.pop()
    is_undisputed = all(wish.way == way for wish, _ in readings)
    has_no_other_words = is_plain(_IS_BAD.sub(" ", text))
    if wished:
        return Wish(way, is_explicit=True, is_clear=is_undisputed and has_no_other_words)
    return Wish(way, is_explicit=has_no_other_words and any(is_change for _, is_change in readings))


def _as_an_arrow(move: re.Match[str]) -> str:
    """Write "from 900 to 2,500" as "↑". Unknown words stay, and so do numbers that cannot be compared."""
    start, end = _amount(move["start"]), _amount(move["end"])
    if start == end or move["start"].endswith("%") != move["end"].endswith("%"):
        return move[0]
    unknown = [] if is_plain(move[0]) else [word for word in words_of(move[0]) if not is_plain(word)]
    return " ".join(["↑" if end > start else "↓", *unknown])


def _amount(number: str) -> float:
    return float(number.rstrip("km%").replace(",", "")) * _SCALES.get(number[-1], 1)


def _read_cue(cue: re.Match[str], text: str) -> Wish | None:
    """Read one cue within its clause. Return None if it is about something else, or about how things are now."""
    before = _CLAUSE_END.split(re.sub(r"\([^()]*\)", " ", text[: cue.start()]))[-1]
    after = _CLAUSE_END.split(text[cue.end() :])[0]
    # In "(fewer failed downloads)" and "drop in errors", the cue is about the words after it.
    takes_an_object = cue[0] in _COMPARATIVES or after.startswith((" in ", " of "))
    is_bad, is_good = bool(_IS_BAD.match(after)), bool(_IS_GOOD.match(after))
    has_a_wish = bool(_WISHING.search(before + cue[0]))
    is_of_another = takes_an_object and not is_plain(after.partition(MEASURE)[0]) and not (is_bad or is_good)
    if not is_plain(before) or (is_of_another and not (has_a_wish and cue[0] not in _COMPARATIVES)):
        return None
    negations = sum(word in _NEGATING for word in words_of(before))
    is_judged = has_a_wish or is_bad or is_good
    if not is_judged and not before.endswith("too ") and _DESCRIBING.intersection(words_of(f"{before} {after}")):
        return None
    is_command = not before.strip() and cue[0] in _COMMANDS and after.removeprefix(" the").startswith(f" {MEASURE}")
    is_reversed = (negations + is_bad) % 2 == 1
    way = HIGHER if bool(cue["rise"] or cue["lower_limit"]) != is_reversed else LOWER
    return Wish(way, is_explicit=is_judged or is_command or cue[0] in "↑↓")
