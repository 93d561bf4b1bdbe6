"""Direct and Clear, judged on SKILL.md alone."""

import re
from collections.abc import Iterable
from itertools import takewhile

from evaluations.core.evidence import Check, Place
from evaluations.evaluators.shared.sentences import Sentence, plain
from evaluations.evaluators.skill.phrasing import check, cite, falling, fault
from evaluations.evaluators.skill.reading.grammar import Mood
from evaluations.evaluators.skill.reading.parsed import Page, Reading
from evaluations.text.phrasing import counted

_LONG = 30  # Words.
_FILLER = re.compile(
    r"\b(?:please|kindly|basically|essentially|simply|really|very|quite|obviously|of course|maybe|perhaps|probably"
    r"|possibly|hopefully|somewhat|(?<!what )(?<!this )(?:sort|kind) of (?=\w+(?:ed|ing)\b)"
    r"|(?<!never )(?<!not )try to|if possible"
    r"|(?:might|may) (?:want|wish) to|it is (?:important|worth|a good idea)|needless to say|in order to)\b"
)
_VAGUE = re.compile(
    r"(?:handle|manage|process|deal with|take care of|look into|work on|consider|think about)\b(?= )"
    r"|.*\b(?:appropriately|properly|accordingly|somehow|and so on)\b"
)
_THROAT_CLEARING = re.compile(
    r"\W*(?:welcome|hello|thank you|in this (?:skill|guide|document|section)|in today's|as you (?:may |probably )?know"
    r"|before we (?:begin|start|dive)|let's|let us|the (?:purpose|goal|aim) of this"
    r"|this (?:skill|guide|document) (?:is (?:designed|meant|intended)|aims|will help|helps))\b"
)
_OUTCOME = re.compile(
    r"\b(?:until|expect|expected(?=:)|(?:done|complete|finished|succeeds) (?:when|if|once)|exits? (?:with|0|code)"
    r"|(?:verify|confirm|check|make sure|ensure) (?:that|.{1,80} (?:is|are|has|pass(?:es)?|matche?s?|exists?|compiles))"
    r"|(?:must|should) (?:pass|match|equal|show|print|contain|return|exist|succeed))\b"
)
_OUTCOME_TITLE = re.compile(
    r"\b(?:(?:success|acceptance|exit) criteria|definition of done|done when|(?:required|expected) outputs?)\b"
)


def run(reading: Reading) -> tuple[Check, ...]:
    page = reading.main
    return (
        _filler(page),
        _vague_verbs(page),
        _repetition(reading),
        _long_sentences(page),
        _preamble(page),
        _success_criteria(page),
        _faults("frontmatter", "frontmatter fault", reading.frontmatter_faults, "Mend the frontmatter."),
        _faults("missing_files", "missing file", reading.missing, "Add each missing file, or stop referring to it."),
    )


def ceiling(reading: Reading) -> tuple[float, str] | None:
    """Having no faults of style is little merit in a text that asks for nothing."""
    if reading.main.orders:
        return None
    return 3, f"No instruction in {counted(len(reading.main.prose), 'sentence')}."


def _share(places: list[Place], of: Iterable[object]) -> float:
    # A floor, so that one slip does not sink a skill of three lines.
    return len(places) / max(8, len(list(of)))


def _filler(page: Page) -> Check:
    places = [
        s.place(f"“{word.strip()}” is filler or hedging.") for s in page.prose for word in _FILLER.findall(s.text)
    ]
    met = falling(_share(places, page.prose), 0, 0.2)
    return fault("filler", "filler word", places, met, 2, "Cut filler and hedging: say what to do.")


def _vague_verbs(page: Page) -> Check:
    vague = dict.fromkeys(c.sentence for c in page.clauses if c.mood is Mood.DO and _VAGUE.match(c.text))
    places = [sentence.place("Does not say what to do.") for sentence in vague]
    met = falling(_share(places, page.orders), 0, 0.25)
    return fault("vague_verbs", "vague instruction", places, met, 2, "Name the action: parse, validate, write.")


def _repetition(reading: Reading) -> Check:
    places = [repeat.place for repeat in reading.repeated]
    met = falling(_share(places, reading.main.prose), 0, 0.2)
    return fault("repetition", "repeated passage", places, met, 1, "Say each thing once.")


def _long_sentences(page: Page) -> Check:
    long = (s for s in page.prose if len(s.words) > _LONG and s.block.kind != "row")
    places = [sentence.place(f"A sentence of {len(sentence.words)} words.") for sentence in long]
    met = falling(_share(places, page.prose), 0, 0.15)
    return fault("long_sentences", "long sentence", places, met, 1.5, f"Split sentences of over {_LONG} words.")


def _preamble(page: Page) -> Check:
    first = page.orders[0] if page.orders else None
    before = [s for s in takewhile(lambda s: s is not first, page.prose) if s.block.kind == "paragraph"]
    length = sum(sentence.length for sentence in before)
    places = [s.place("An introduction that asks for nothing.") for s in page.prose if _THROAT_CLEARING.match(s.text)]
    if length > 60:
        places.insert(0, before[0].place(f"{length} words come before the first instruction."))
    met = min(falling(length, 60, 200), falling(len(places), 0, 3))
    return fault("preamble", "preamble", places, met, 1, "Open with the first instruction.")


def _states_outcome(sentence: Sentence) -> bool:
    return len(sentence.words) > 2 and bool(_OUTCOME.search(sentence.text))


def _success_criteria(page: Page) -> Check:
    meant = dict.fromkeys(clause.sentence for clause in page.clauses)
    listed = {s.block.heading: s for s in reversed(meant) if _OUTCOME_TITLE.search(plain(s.block.heading))}
    stated = {s.text: s for s in meant if _states_outcome(s) or listed.get(s.block.heading) is s}
    places = [sentence.place("Says what success looks like.", helps=True) for sentence in stated.values()]
    summary = (
        f"success stated {counted(len(places), 'time')} ({cite(places[:1])})" if places else "success never stated"
    )
    met = round(min(1, len(places) / min(8, max(1, len(page.orders) / 4))), 3)
    finding = f"{counted(len(page.orders), 'instruction')}; {summary}."
    return check("success_criteria", finding, met, 3, "End each step with how to tell that it worked.", places)


def _faults(key: str, noun: str, places: list[Place], advice: str) -> Check:
    # It weighs only when there are some: sound frontmatter does not make prose clear.
    return fault(key, noun, places, 0 if places else 1, min(2, len(places)), advice)
