"""Which of the pipeline's five milestones a journal records."""

import re

from evaluations.readers.markdown import lines as markdown
from evaluations.text.sentences import split_sentences
from evaluations.text.slugs import slug

MILESTONES = {
    "brief": r"brief",
    "source_acquisition": r"sources?_acquisition|sources_acquired",
    "readers": r"readers?",
    "gap_mode": r"gaps?_(?:mode|analysis)",
    "synthesis": r"synthesis",
}
_STOCK = re.compile(
    r"\b(?:going|went|proceeding|progressing|looks?|looking) (?:well|good|fine|smoothly)|\bas (?:planned|expected)"
    r"|\bon track|\bno (?:issues|problems)|\bnothing to (?:report|note|add)|\bmoving on|\btodo\b|\btbd\b",
    re.I,
)


def milestones(text: str) -> dict[str, bool]:
    lines = _without_title(markdown.parse(text))
    reached = dict.fromkeys(MILESTONES, False)
    for start, title in enumerate(lines):
        if not (names := _named(title)):
            continue
        ends = (i for i in range(start + 1, len(lines)) if 0 < lines[i].heading <= title.heading or _named(lines[i]))
        entry = [line.text for line in lines[start + 1 : next(ends, len(lines))] if not line.heading]
        if _has_substance(entry):
            reached.update(dict.fromkeys(names, True))
    return reached


def _without_title(lines: list[markdown.Line]) -> list[markdown.Line]:
    # The journal's own title names its topic, which may well be protein synthesis.
    titled = lines and lines[0].heading and re.search(r"(?:^|_)(?:journal|log)(?:_|$)", slug(lines[0].text))
    return lines[1:] if titled and lines[0].heading == 1 else lines


def _named(line: markdown.Line) -> list[str]:
    if not line.heading:
        return []
    key = f"_{slug(line.text)}_"
    places = {name: m.start() for name, pattern in MILESTONES.items() if (m := re.search(f"_(?:{pattern})_", key))}
    if "gap_mode" in places:
        places.pop("source_acquisition", None)  # Gap mode is that same agent's second round.
    if len(places) > 1:
        places.pop("brief", None)  # "Synthesis brief" is about the synthesis.
    return list(places)


def _has_substance(lines: list[str]) -> bool:
    opening = [line[:2000] for line in lines[:50]]
    sentences = [part for line in opening for part in split_sentences(line) if part.strip()]
    sentences = [s for s in sentences if not (_STOCK.search(s) and _words(s) < 15 and not re.search(r"\d", s))]
    words = sum(map(_words, sentences))
    specific = len(sentences) > 1 or any(re.search(r"\d", sentence) for sentence in sentences)
    return words >= (7 if specific else 12)


def _words(text: str) -> int:
    # Scripts without spaces take about two characters to a word.
    return len(text.split()) + len(re.findall(r"[\u3040-\u9fff]", text)) // 2
