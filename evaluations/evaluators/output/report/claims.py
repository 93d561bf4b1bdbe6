"""Whether a report's figures and citations lead anywhere."""

import re
from collections.abc import Iterator

from evaluations.core.errors import quote
from evaluations.evaluators.output.findings import Fault, Probe, share
from evaluations.evaluators.output.outline import Block
from evaluations.evaluators.output.prose import without_code
from evaluations.readers.sessions.citations import Citations
from evaluations.text.sentences import last_sentence

_NUMBER = r"\d[\d,]{0,20}+(?:\.\d{1,6})?+"
_FIGURE = re.compile(
    rf"[$€£¥]{_NUMBER}(?: ?(?:[kKMB]\b|bn\b|[mb]illion|trillion))?"
    rf"|(?<![\w.,]){_NUMBER}(?: ?%|[x×](?!\w)|-fold"
    r"| (?:per ?cent|percentage points|[mb]illion|trillion|times (?:as|more|\w+er))\b)"
)
_SUPPORT = re.compile(
    r"[\[【]\^?(?:\d{1,4}[\]】,;–-]|[\w-]{1,30}\](?<=\d\]))|\[\^|\]\(|https?://|\bdoi:|[¹²³⁴⁵⁶⁷⁸⁹]|<sup>"
    r"|\([A-Z][^()]{1,80} (?:19|20)\d\d[a-z]?[^()]{0,30}\)|[A-Za-z.] \((?:19|20)\d\d\)"
    r"|(?i:\b(?:according to|sources?\W{0,2}:|(?:table|figure|fig\.|appendix|exhibit) [A-Z\d]\b|data from|as reported"
    r"|(?:measured|reported|published|estimated|calculated|computed) (?:by|in|on|with|from|as|over)"
    r"|we (?:measured|counted|surveyed|ran|tested|calculated)|based on|\d+ (?:out )?of (?:the )?\d+))"
    r"|[×*/+÷] ?[$€£]?\d[^=\n]{0,40}[=≈]"  # The sum is shown.
)
_INTENT = re.compile(r"(?i)\b(?:target|goal|aim|budget|should|recommend|propose|suppose|assum(?:e|ing)|if)\b")
_MARKER = re.compile(r"[\[【]\^?(\d[\d ,;，^–—-]{0,400}+)[\]】]")


def figures(body: list[Block], tables: list[Block]) -> Iterator[Probe]:
    # A figure is supported by a source in its paragraph, or by standing in a table or a paragraph that has one.
    backed = {number for table in tables for number in re.findall(_NUMBER, table.text)}
    claims: list[tuple[int, str, str, bool]] = []
    lead = False
    for block in body:
        text = without_code(block.text)
        matches = list(_FIGURE.finditer(text))
        cited = bool((matches or text.endswith(":")) and _SUPPORT.search(text))
        lead = lead if block.level else cited and text.endswith(":")
        line, position = block.line, 0
        for match in matches:
            line, position = line + text.count("\n", position, match.start()), match.start()
            before = last_sentence(text[max(position - 120, 0) : position])
            if not _INTENT.search(before):
                words = " ".join(before.split()[-4:])
                claims.append(
                    (line, match[0].rstrip(","), f"{words} {text[position : match.end() + 30]}", cited or lead)
                )
    supported = {figure for _, figure, _, cited in claims if cited}
    faults = [
        Fault(
            line,
            "Unsupported figure",
            f"{figure} in {quote(words)}",
            f"cite a source for {figure}, or say how it was measured",
            figure,
        )
        for line, figure, words, _ in claims
        if figure not in supported and not backed.intersection(re.findall(_NUMBER, figure))
    ]
    if claims:
        strength = f"Every figure ({len(claims):,} in all) has a source beside it; the sources were not read."
        yield Probe("accuracy", "figures", "Unsupported figures", faults, share(len(faults), len(claims)), strength, 2)


def phantoms(citations: Citations, blocks: list[Block]) -> Iterator[Probe]:
    if not citations.cited:
        return
    missing = citations.phantoms
    lines: dict[int, int] = {}
    for block in blocks if missing else ():
        for offset, text in enumerate(() if block.kind == "code" else without_code(block.text).split("\n")):
            for number in _numbers(text):
                lines.setdefault(number, block.line + offset)
    fix = "add [{}] to the references, or remove the citation"
    faults = [
        Fault(lines.get(n, 1), "Phantom reference", f"[{n}] is not in the reference list", fix.format(n), str(n))
        for n in sorted(missing)
    ]
    strength = f"Every reference cited ({len(citations.cited):,} in all) is in the list."
    met = share(len(faults), len(citations.cited), 0.5)
    yield Probe("accuracy", "phantom_references", "Phantom references", faults, met, strength, 2, 5)


def _numbers(text: str) -> Iterator[int]:
    for marker in _MARKER.findall(text):
        for part in re.split("[,;，]", marker):
            if ends := [int(number) for number in re.findall(r"\d{1,4}", part)]:
                yield from range(ends[0], min(ends[-1], ends[0] + 200) + 1)
