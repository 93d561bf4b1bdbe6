"""The instructions that make two runs agree, for Determinism."""

import re

from evaluations.evaluators.shared.sentences import Sentence, plain
from evaluations.evaluators.skill.practices import Practice, do, never, states
from evaluations.evaluators.skill.reading.parsed import Reading

_RANGE = re.compile(r"(?:[<>≤≥]=? ?\d|[\d.]+ ?[-–] ?\d|[\d.]+\+)[^→]{0,12}→")
_FORMAT_TITLE = re.compile(
    r"\b(?:output|report|response|result)s?\b.*\b(?:format|template|structure|schema)|^\W*output$"
)

_YIELDS = r"(?:gives?|produces?|yields?|returns?|be)"

PINS = Practice(
    "pinned_versions",
    "Pins versions",
    2,
    "Give an exact version for each tool and dependency.",
    (
        do(
            r"(?:pin|lock) ~ (?:versions?|dependenc\w+)|use ~ "
            r"(?:pinned|exact) versions?|(?:use|install|commit) ~ lock ?file"
        ),
        never(r"use ~ (?:version ranges|floating (?:versions|tags)|unpinned)"),
        do(r"(?:use|install|require) \S+ (?:version )?v?\d+\.\d+\.\d+"),
        do(r"(?:use|install|require|run|add|pull|pin) ~ PINNED"),
        do(r"\S+ ~ (?:using|with) \S+ (?:version )?v?\d+\.\d+\.\d+|(?:pin|reference) ~ (?:commit sha|digest)"),
        do(r"(?:specify|give|install|require) ~ (?:exact|pinned|fixed) versions?"),
        do(r"(?:use|install|require) (?:python|node|node\.js|java|go|ruby|rust|php) v?\d+"),
    ),
)
SEEDS = Practice(
    "fixed_seeds",
    "Fixes seeds",
    2,
    "Give every random operation a fixed seed.",
    (
        do(r"(?:set|use|fix|pass) ~ seed|seed ~ (?:random|generator|with)|\S+ ~ (?:with|using) ~ seed"),
        do(r"(?:set|use) ~ temperature ~ (?:0(?!\.[1-9])|zero)"),
        do(r"(?:set|use|pass|run|call|add) ~ SEEDED"),
    ),
)


def _thresholds(reading: Reading) -> list[Sentence]:
    # A table that maps ranges of a number to what to do.
    return [row for row in reading.main.orders if row.block.kind == "row" and _RANGE.match(row.text)][:1]


DECIDES = Practice(
    "decision_rules",
    "Decides by rule",
    2,
    "Replace judgement calls with thresholds, defaults or a fixed order.",
    (
        do(r"(?:sort|order|rank) ~ (?:by|alphabetically)|break ties|default to"),
        do(r"(?:choose|pick|take|use|apply) the (?:first|lowest|highest|earliest) (?:match\w*|one|rule)"),
        do(r"\S+ ~ (?:in (?:this|that|the following|\w+al) order|in order$)|follow ~ exactly"),
        do(r"\S+", r"(?:if|when) ~ (?:(?:more|less|fewer) than|at least|over|under|above|below|exceeds) \d+"),
        do(
            r"\S+ ~ (?:in (?!any |whatever |random |no )(?:\S+ ){1,2}order(?! to)|in order of"
            r"|alphabetically|chronologically|(?:sorted|ordered) by)"
        ),
        do(r"\S+ ~ in the order (?:listed|given|shown|below|above)"),
        never(r"randomness|(?:use|introduce) ~ randomness|(?:pick|choose|select) ~ (?:at random|randomly|arbitrarily)"),
    ),
    layout=_thresholds,
)


def _templates(reading: Reading) -> list[Sentence]:
    """Titles that introduce a sample of the output's layout."""
    shown = {
        title for block in reading.main.blocks if block.kind in ("code", "row") for title in (block.heading, block.lead)
    }
    titles = (s for s in reading.main.sentences if s.block.text in shown and not s.block.example)
    return [title for title in titles if _FORMAT_TITLE.search(plain(title.block.text))][:1]


SAME_OUTPUT = Practice(
    "same_output",
    "Same input, same output",
    1.5,
    "Require the same output for the same input.",
    (
        states(r"(?:\S+ ){0,3}(?:same|identical) inputs? ~ (?:same|identical)"),
        states(r"(?:the )?(?:output|result)s? (?:must|should) be (?:identical|the same|deterministic|reproducible)"),
        do(r"(?:produce|give|return|ensure) ~ (?:same|identical) (?:output|result)s?"),
        do(r"(?:ensure|make|keep) ~ (?:output|result|run|report)s? ~ (?:deterministic|reproducible)"),
        states(rf"(?:\S+ ){{0,4}}(?:same|identical|two runs|every run) ~ {_YIELDS} ~ (?:same|identical)"),
        do(r"\S+", rf"so ~ (?:same|identical|every run|two runs) ~ {_YIELDS} ~ (?:same|identical)"),
        do(r"\S+", r"so ~ (?:is|are|stays?) (?:deterministic|reproducible|repeatable)"),
        states(r"running ~ (?:twice|again) must ~ (?:same|identical)"),
    ),
)
FORMAT = Practice(
    "output_format",
    "Fixes the format",
    2,
    "Give the output's exact format.",
    (
        do(r"\S+ ~ (?:this|these|the following|exact|exactly|fixed) ~ (?:format|template|structure|schema|layout)"),
        do(r"(?:use|follow|fill) ~ (?:template|(?:output|report) format|exact headings)"),
        states(
            r"(?:the )?(?:output|report|response)s? must (?:follow|match|use|conform to) ~ (?:format|template|schema)"
        ),
    ),
    layout=_templates,
)
NO_STATE = Practice(
    "transient_state",
    "Avoids passing state",
    1,
    "Take dates, versions and paths from the input, not from the clock or the machine.",
    (
        never(r"(?:rely|depend|use|include|read) ~ (?:timestamps?|clock|current (?:date|time)|environment|latest)"),
        do(r"(?:start|run|work|begin) ~ (?:clean|fresh|isolated) ~ (?:state|checkout|environment|directory|workspace)"),
        never(r"(?:put|embed|add|write) ~ (?:timestamps?|current (?:date|time)|random ids?|absolute paths?)"),
        never(r"(?:use|install|pull) ~ LATEST|(?:rely|depend) on ~ (?:state|caches?|order|locale|time ?zone|network)"),
        do(r"(?:set|export|use|run) ~ LOCALE|(?:fix|freeze|pin) ~ (?:clock|time ?zone|locale)"),
    ),
)
