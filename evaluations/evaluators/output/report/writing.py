"""How a report is laid out, how it reads, and whether it says what to do next."""

import re
from collections.abc import Iterator
from itertools import pairwise

from evaluations.core.errors import quote
from evaluations.evaluators.output.findings import Fault, Probe, each, share
from evaluations.evaluators.output.outline import Block, undressed
from evaluations.evaluators.output.plan.steps import PLAN_VERBS
from evaluations.evaluators.output.prose import without_code
from evaluations.text.sentences import split_sentences
from evaluations.text.words import count_words, word_set

LONG_SENTENCE, LONG_PARAGRAPH, NEEDS_HEADINGS = 40, 250, 300  # In words.
_LINK = re.compile(r"\]\([^()\s]{0,500}\)|https?://\S+|\[\^?\d[\d, -]{0,40}\]")
_PAUSE = re.compile(r"(?<=[;:])[\"”)*\]]{0,4}\s+")  # A reader rests here as at a full stop.
_ACRONYM = re.compile(r"(?<![\w./-])([A-Z]{3,6})s?(?![\w/-]|\.\w)")
_EXPLAINED = re.compile(
    r"\(([A-Z]{3,6})s?[),;]|\b([A-Z]{3,6})s?\** ?(?:\(|:|—|stands for|means|, or )|, or ([A-Z]{3,6})\b"
)
_KNOWN = word_set("""
    API AWS BBC CEO CFO CLI CPU CSS CSV CTO DNA DNS EUR FAQ GBP GDP GMT GPS GPU HTML HTTP HTTPS IBM JSON LLM MIT
    NASA NATO PDF RAM SDK SMS SQL SSD TBD TODO URL USA USB USD UTC XML YAML III VII VIII BCE README
""")
_NEXT_TITLE = re.compile(
    r"(?i)next steps?|recommend|action (?:items?|plan|points)|\bactions\b"
    r"|what to do|way forward|follow-up|to-?do\b|decision"
)
_ADVICE = re.compile(
    r"(?im)\b(?:(?:we|i) (?:\w+ly )?(?:recommend|suggest|propose|advise)|(?:you|we|teams?) (?:should|must|need to)"
    r"|next steps? (?:is|are)|it is recommended)\b|^\W*(?:next steps?|recommendations?|action)\W{0,2}:"
)


def structure(blocks: list[Block], body: list[Block], words: int) -> Iterator[Probe]:
    headings = [block for block in blocks if block.kind == "heading"]
    if words > NEEDS_HEADINGS and len(headings) < 2:
        flat = Fault(body[0].line, "No sections", f"{words:,} words run on", "divide the text under headings", "")
        yield Probe("structure", "sections", "Text without sections", [flat], 0, weight=2, ceiling=4)
    if headings:
        faults = list(_heading_faults([heading for heading in headings if heading.level < 7]))
        strength = "The headings go down one level at a time, and none is repeated."
        yield Probe("structure", "headings", "Faulty headings", faults, each(faults, 0.25), strength, 2)
    walls = [
        Fault(block.line, "Long paragraph", f"{size:,} words", "break the paragraph up", block.text[:60])
        for block in body
        if (size := count_words(_LINK.sub("", block.text))) > LONG_PARAGRAPH
    ]
    strength = f"No paragraph is over {LONG_PARAGRAPH} words."
    yield Probe("structure", "paragraphs", "Long paragraphs", walls, share(len(walls), len(body), 0.3), strength)


def _heading_faults(headings: list[Block]) -> Iterator[Fault]:
    above: list[Block] = []
    seen = set()
    for heading in headings:
        if above and heading.level > above[-1].level + 1:
            detail = f"{quote(heading.text)} goes from level {above[-1].level} to {heading.level}"
            fix = f"make {quote(heading.text)} a level {above[-1].level + 1} heading"
            yield Fault(heading.line, "Skipped heading level", detail, fix, f"level {heading.text}")
        above = [*(other for other in above if other.level < heading.level), heading]
        path = tuple(other.text.casefold() for other in above)
        if path in seen:
            fix = f"merge or rename the sections called {quote(heading.text)}"
            yield Fault(heading.line, "Repeated heading", quote(heading.text), fix, f"repeat {heading.text}")
        seen.add(path)


def empty_sections(blocks: list[Block]) -> Iterator[Fault]:
    for block, after in pairwise([*blocks, Block("heading", 0, "")]):
        # A first heading may be a title with a subtitle.
        if block.kind == after.kind == "heading" and after.level <= block.level < 7 and block is not blocks[0]:
            fix = f"write the section {quote(block.text)}, or remove its heading"
            yield Fault(block.line, "Empty section", quote(block.text), fix, block.text)


def clarity(body: list[Block], blocks: list[Block]) -> Iterator[Probe]:
    texts = [(block.line, _LINK.sub("", without_code(block.text))) for block in body]
    long, total = [], 0
    for line, text in texts:
        position = 0
        for sentence in (part for whole in split_sentences(text) for part in _PAUSE.split(whole)):
            total += 1
            if (size := len(sentence.split())) > LONG_SENTENCE:
                start = text.find(sentence, position)
                line, position = line + text.count("\n", position, start), start
                detail = f"{size:,} words, from {quote(undressed(sentence[:100]), 40)}"
                long.append(Fault(line, "Long sentence", detail, "split the sentence", sentence[:60]))
    strength = f"No sentence is over {LONG_SENTENCE} words."
    yield Probe("clarity", "long_sentences", "Long sentences", long, share(len(long), total, 0.25), strength, 2)
    jargon = list(_jargon(texts, " ".join(block.text for block in blocks if block.kind != "code")))
    yield Probe("clarity", "acronyms", "Unexplained acronyms", jargon, each(jargon, 0.15))


def _jargon(texts: list[tuple[int, str]], whole: str) -> Iterator[Fault]:
    explained = {name for names in _EXPLAINED.findall(whole) for name in names} | _KNOWN
    ordinary = set(re.findall(r"\b[a-z]{3,6}\b", whole))  # So "NOT" is only emphasis.
    uses: dict[str, list[int]] = {}
    for line, text in texts:
        for offset, part in enumerate(text.split("\n")):
            for name in _ACRONYM.findall(part):
                uses.setdefault(name, []).append(line + offset)
    for name, lines in uses.items():
        if len(lines) > 1 and name not in explained and name.lower() not in ordinary:
            yield Fault(
                lines[0], "Unexplained acronym", f"{name}, used {len(lines):,} times", f"spell out {name}", name
            )


def next_steps(body: list[Block], blocks: list[Block]) -> Probe:
    section: list[Block] = []
    level = 0
    for block in blocks:
        if block.kind == "heading" and not 0 < level < block.level:
            level = block.level if _NEXT_TITLE.search(block.text) and block is not blocks[0] else 0
        elif level and block.kind != "heading":
            section.append(block)
    advice = next((block for block in body if _ADVICE.search(block.text)), None)
    concrete = next((block for block in section if _is_concrete(block)), advice)
    if concrete:
        return Probe("actionability", "next_steps", "", [], 1, f"It says what to do next (line {concrete.line}).")
    if section:
        fault = Fault(section[0].line, "Vague next steps", "the section names no action", "list who should do what", "")
    else:
        fault = Fault(body[-1].line, "No next steps", "it ends without saying what to do", "add the next steps", "")
    return Probe("actionability", "next_steps", "Missing next steps", [fault], 0.5 if section else 0.2, ceiling=5)


def _is_concrete(block: Block) -> bool:
    first = undressed(block.text[:60]).lower().partition(" ")[0]
    return (
        block.kind in ("item", "table")
        or first in PLAN_VERBS
        or bool(re.search(r"\b(?:should|must|will)\b", block.text))
    )
