"""Reads which way a judge wants a measure to go, from words such as "should be no more than 1"."""

import re
from dataclasses import dataclass

from dashboards.analysis.metrics import HIGHER, LOWER

MEASURE = "§"  # Stands for the measure's name in a text, so that the name's own words are no cue.

_NUMBER = r"~?\d+(?:\.\d+)?"
_CUES = re.compile(
    rf"(?:from|currently|now) (?P<start>{_NUMBER})\b[^\d{MEASURE}]{{0,30}}?(?:to|target|goal|want|→|->)\W*"
    rf"(?P<end>{_NUMBER})|(?P<old>{_NUMBER})%? ?(?:→|->) ?(?P<new>{_NUMBER})"
    r"|(?P<lower>\b(?:decreas(?:e|es|ed|ing)|declin(?:e|es|ing)|drop(?:s|ping)?|fall(?:s|ing)?|shrinks?|lower|low"
    r"|fewer|less|smaller|shorter|reduc(?:e|es|ed|ing|tion)|minimi[sz]e|down|below|at most)\b"
    r"|\b(?:under|up to|max(?:imum)?(?: of)?) (?=[~$]?\d)"
    r"|(?:\b(?:to|towards?|be|reach|hit|at|near|approach|stay|remain|target|goal|expect)|=|→|->):? ?(?:0|zero|none)"
    r"\b(?![.,]\d)|[<≤↓])"
    r"|(?P<higher>\b(?:increas(?:e|es|ed|ing)|ris(?:e|es|ing)|raise|grow(?:s|ing)?|climbs?|higher|high|more|greater"
    r"|larger|longer|maximi[sz]e|up|above|exceeds?|at least|non-?zero)\b"
    r"|\b(?:over|min(?:imum)?(?: of)?) (?=[~$]?\d)|(?<![-=])>|[≥↑])"
)
_NEGATION = re.compile(r"(?:\b(?:no|not|never|without|stop|avoid|too)|n't) (?:(?:be|go|get|longer|any|to) )*$")
_IS_BAD = re.compile(
    r" ?(?:\w+ )?(?:is|are|=|means?|indicates?|signals?|would be) (?:\w+ ){0,2}(?:worse|bad|regress|fail)"
)
_AS_IT_IS = re.compile(r"\b(?:currently|now|was|were) $")
# Words that may stand between a measure and a cue, and leave the cue about that measure.
_LINKS = """
    should shouldn t must will would ought needs need to be is go get come trend stay remain keep kept no not never
    expect expected want target goal aim for it its the a an of in at and number count value score ratio rate share
    total metric dimension criterion average mean much far well clearly significantly ideally always any watch
    per run session better improve improves see this
"""
LINKS = frozenset(_LINKS.split())


@dataclass(frozen=True)
class Wish:
    way: str = ""
    is_clear: bool = False  # The words are about the measure itself, and not merely near it.


def words_of(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", text)


def without_cues(text: str) -> str:
    return _CUES.sub(" ", text)


def read_wish(text: str) -> Wish:
    """Return the direction asked for in a lower-case text that has `MEASURE` in place of the measure's name."""
    ways = set()
    for cue in _CUES.finditer(text):
        way = _way_of(cue, text)
        if way and _is_about_the_measure(cue, text):
            return Wish(way, is_clear=True)
        ways.add(way)
    ways.discard("")
    return Wish(ways.pop()) if len(ways) == 1 else Wish()


def _way_of(cue: re.Match[str], text: str) -> str:
    if not (cue["lower"] or cue["higher"]):
        start, end = (float(n.lstrip("~")) for n in (cue["start"] or cue["old"], cue["end"] or cue["new"]))
        return "" if start == end else HIGHER if end > start else LOWER
    if _AS_IT_IS.search(text[: cue.start()]):
        return ""
    is_reversed = bool(_NEGATION.search(text[: cue.start()])) != bool(_IS_BAD.match(text, cue.end()))
    return HIGHER if bool(cue["higher"]) != is_reversed else LOWER


def _is_about_the_measure(cue: re.Match[str], text: str) -> bool:
    place = text.find(MEASURE)
    if cue.start() < place:
        return LINKS.issuperset(words_of(text[cue.end() : place]))
    between = text[place : cue.start()]
    # In "(fewer failed downloads)" the cue describes the words after it.
    following = re.match(r" ([a-z]+)", text[cue.end() :])
    describes_another = cue[0] in ("fewer", "more", "less", "lower", "higher", "low", "high") and (
        following is not None and following[1] not in ("is", "than", "means", "the")
    )
    remarks_left_out = re.sub(r"\([^()]*\)", " ", between)
    return place >= 0 and not describes_another and LINKS.issuperset(words_of(remarks_left_out))
