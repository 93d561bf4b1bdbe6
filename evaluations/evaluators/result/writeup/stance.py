"""Tells what a write-up says was done from what it denies, weighs or puts off."""

import re
from collections.abc import Iterable

from evaluations.evaluators.result.writeup.prose import Sentence
from evaluations.text.negation import NEGATION

_BREAK = re.compile(
    r";|\s[-–—]\s|—|\b(?:but|however|so|because|since|although|though|while|whereas|therefore|hence|thus)\b"
    r"|\binstead\b(?! of)|(?:,|\band) (?=(?:and )?(?:we|i|used|ran|applied|chose)\b)|, and (?=the |an? )"
    r"|\((?=[^()]{0,80}[=<] ?[\d.])|,? (?=(?:according to|as shown by|based on)\b)",
    re.I,
)
_DENIED_BEFORE = re.compile(
    rf"(?!no\.|not only)(?:{NEGATION})"
    r"|\b(?:without|neither|nor|unable|lacks?|lacking|absence of|skipp?(?:ed|ing)?"
    r"|omit(?:ted)?|consider(?:ed|ing)?|rejected|ruled out|decided against|avoid(?:ed|ing)?|could|would|should|might"
    r"|will|may|plan(?:ned)? to|recommend\w*|future|next steps?|to ?do|follow-up (?:work|stud\w+)|needs? to"
    r"|(?:previous|prior|earlier|other) (?:work|stud\w+|analys\w+|versions?|drafts?)|failed to|too \w+ (?:for|to))\b"
    r"|\bthought (?:about|of)\b",
    re.I,
)
_SET_ASIDE = re.compile(
    r"\b(?:rather than|instead of|in place of|as opposed to|unlike|in preference to|alternatives? (?:to|such as)"
    r"|(?:chosen?|preferred|selected|picked|favou?red|used)\b[^,]{0,40}\b(?:over)|preferred to"
    r"|(?:analog(?:ue)?|equivalent|counterpart|version|extension|generali[sz]ation) (?:of|to))\b[^,]{0,50}$",
    re.I,
)
_DONE = (
    r"(?:used|run|done|applied|performed|tested|checked|assessed|verified|examined|computed|calculated|conducted"
    r"|carried|attempted|made|needed|necessary|required|appropriate|suitable|applicable|valid|considered|addressed"
    r"|controlled|adjusted|corrected|handled|measured|included|reported|model+ed|investigated|evaluated|possible"
    r"|available|recorded|accounted|fitted|tried|chosen|justified|warranted|explored|inspected|estimated|provided)"
)
_DENIED_AFTER = re.compile(
    rf"[^,]{{0,70}}?(?:(?:\bnot|n't|\bnever) (?:\w+ ){{0,2}}{_DONE}\b"
    r"|\b(?:(?:was|were|is|are|been|remains?) (?:also |only |simply )?"
    r"(?:considered|rejected|skipped|omitted|ignored|assumed|planned|recommended|ruled out|left for|un(?:tested|checked"
    r"|necessary|suitable|addressed|verified)|inappropriate|(?:an|a possible) (?:alternative|option)))\b"
    r"|\b(?:would|could|should|might|will|may|unnecessary|not (?:apply|fit here))\b|\b(?:was|were) not\W*$)"
    r"|[\w '()/-]{0,30}: ?(?:none|no|not|n/a|skipped|todo)\b(?! (?:found|detected|present))",
    re.I,
)
_ELSEWHERE = re.compile(r"future|next step|alternative|recommendation|to ?do|related work|background|not done", re.I)


def affirmed(sentence: Sentence, match: re.Match[str]) -> bool:
    if sentence.is_reference or _ELSEWHERE.search(sentence.section):
        return False
    before = _BREAK.split(sentence.text[: match.start()])[-1]
    after = _BREAK.split(sentence.text[match.end() :])[0]
    # "As the data are not normal, a rank test was used": the denial ends with its own clause.
    if re.match(r"\s*(?:as|given|with|after|when|to)\b", before, re.I) or _is_subordinate(sentence, before, match):
        before = before.partition(",")[2] or before
    inside = re.search(r"\b(?:not|never|should|could|would|will|must|to be)\b|n't", match[0])
    return not (inside or _DENIED_BEFORE.search(before) or _SET_ASIDE.search(before) or _DENIED_AFTER.match(after))


def _is_subordinate(sentence: Sentence, before: str, match: re.Match[str]) -> bool:
    opening = sentence.text[: match.start() - len(before)]
    return bool(re.search(r"\b(?:because|since|although|though|while)$", opening, re.I))


def stating(pattern: re.Pattern[str], prose: Iterable[Sentence]) -> list[Sentence]:
    """Return the sentences that affirm it."""
    return [s for s in prose if any(affirmed(s, match) for match in pattern.finditer(s.text))]


def clauses(pattern: re.Pattern[str], sentence: Sentence) -> list[str]:
    """Return the stretches between commas that affirm it."""
    stretches = []
    for match in pattern.finditer(sentence.text):
        if affirmed(sentence, match):
            before = _BREAK.split(sentence.text[: match.start()])[-1].rpartition(",")[2]
            stretches.append(before + match[0] + re.split(r"[,;]", sentence.text[match.end() :])[0])
    return stretches


def mentioning(pattern: re.Pattern[str], prose: Iterable[Sentence]) -> list[Sentence]:
    return [s for s in prose if not s.is_reference and pattern.search(s.text)]
