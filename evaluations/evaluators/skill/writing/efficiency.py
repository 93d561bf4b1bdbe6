"""Token Efficiency. As everywhere, `met` is 1 for good. Only over-explanation needs the language."""

import re

from evaluations.core.evidence import Check, Place
from evaluations.evaluators.skill.phrasing import check, falling, fault
from evaluations.evaluators.skill.reading.grammar import is_heap
from evaluations.evaluators.skill.reading.parsed import Reading
from evaluations.text.phrasing import counted
from evaluations.text.words import count_words

IDEAL = 2000  # Words in SKILL.md.
_LONG_PARAGRAPH = 90
_LONG_SAMPLE = 40  # Lines.
_WELL_KNOWN = (
    r"(?:json|yaml|xml|html|css|csv|pdf|sql|git|python|javascript|typescript|markdown|docker|https?|rest|api|database"
    r"|function|variable|unit test|regular expression|spreadsheet|commit|branch|loop)"
)
_EXPLAINS = re.compile(
    rf"\W*(?:(?:an? )?{_WELL_KNOWN}(?: files?)?(?: \([^()]*\))? (?:is an?|are an?|refers to|means)"
    r"|as you (?:may |probably |already )?know|in other words|simply put|for those (?:unfamiliar|who))\b"
    r"|.*\b(?:stands for|is a (?:popular|widely|common(?:ly)?|well-known))\b"
)


def run(reading: Reading) -> tuple[Check, ...]:
    return (_length(reading), _duplication(reading), _explanation(reading), _paragraphs(reading), _disclosure(reading))


def ceiling(reading: Reading) -> tuple[float, str] | None:
    """However short it is, a file that is mostly padding wastes its tokens."""
    page = reading.main
    padding = sum(repeat.again.length for repeat in reading.repeated)
    if page.is_english:
        loose = (s for s in page.prose if is_heap(s) or (len(s.words) < 3 and not page.orders))
        padding += sum(sentence.length for sentence in loose)
    length = sum(count_words(block.text) for block in page.blocks if block.kind != "heading")
    return (4, "Over half of the words are repeats or loose keywords.") if padding * 2 > length else None


def _length(reading: Reading) -> Check:
    finding = f"{counted(reading.length, 'word')} in {reading.main.path}."
    advice = f"Bring {reading.main.path} under {IDEAL:,} words."
    return check("length", finding, falling(reading.length, IDEAL, 4000), 4, advice)


def _duplication(reading: Reading) -> Check:
    repeats = [*reading.duplicated, *reading.repeated]
    share = sum(repeat.again.length for repeat in repeats) / max(1, reading.length)
    places = [repeat.place for repeat in repeats]
    advice = "Keep each passage in one file, and point to it from the other."
    return fault("duplication", "duplicated passage", places, falling(share, 0, 0.2), 2, advice)


def _explanation(reading: Reading) -> Check:
    if not reading.main.is_english:
        return check("over_explanation", "Over-explanation is only checked in English.", 1, 0, "")
    places = [s.place("Explains what a model knows.") for s in reading.main.prose if _EXPLAINS.match(s.text)]
    advice = "Cut explanations of common tools and terms."
    return fault("over_explanation", "needless explanation", places, falling(len(places), 0, 4), 1, advice)


def _paragraphs(reading: Reading) -> Check:
    sized = ((block, count_words(block.text)) for block in reading.main.blocks if block.kind not in ("code", "row"))
    long = [(block, length) for block, length in sized if length > _LONG_PARAGRAPH]
    places = [Place(block.file, block.line, f"A paragraph of {length:,} words.") for block, length in long]
    met = falling(sum(length for _, length in long) / max(1, reading.length), 0, 0.4)
    return fault("long_paragraphs", "long paragraph", places, met, 1.5, "Turn long paragraphs into lists or tables.")


def _disclosure(reading: Reading) -> Check:
    sized = ((block, block.text.count("\n")) for block in reading.main.blocks if block.kind == "code")
    long = [(block, lines) for block, lines in sized if lines > _LONG_SAMPLE]
    places = [
        Place(block.file, block.line, f"A sample of {lines:,} lines is loaded on every use.") for block, lines in long
    ]
    heavy = max(sum(count_words(block.text) for block, _ in long), reading.length - IDEAL)
    met = falling(heavy / max(1, reading.length), 0, 0.4)
    finding = f"{counted(len(reading.references), 'reference file')}."
    if places:
        finding += " " + fault("", "long sample", places, met, 0, "").finding
    if left_out := reading.texts.left_out:
        finding += f" {counted(len(left_out), 'file')} not read in full."
    advice = "Move long samples and seldom-needed detail to references/."
    return check("progressive_disclosure", finding, met, 2, advice, places)
