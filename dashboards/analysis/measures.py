"""A measure is the overall, a criterion or a metric. This says what it is called and which way is better."""

import re
from collections.abc import Collection

from evaluations.readers.text import slug
from evaluations.rubrics import Rubric
from evaluations.rubrics.reflect import METRIC_ALIASES

HIGHER, LOWER = "higher", "lower"

# Sheer amounts, such as words or searches, are better neither way.
_WORDS = {
    LOWER: r"orphaned|untracked|unsourced|phantom|zero_ingested|without|gaps_open|errors?|fail(?:ed|ures?)|missing|degraded"
    r"|mismatch(?:ed|es)?|duplicates?|timeouts?|retries|latency|seconds|duration|cost",
    HIGHER: r"with|resolved|downloaded|milestones|distinct|unique|findings_total|evidence_units_total|link|passed",
}


def title(measure: str, rubric: Rubric) -> str:
    return next((c.title for c in rubric.criteria if c.key == measure), "Overall" if measure == "overall" else measure)


def is_metric(measure: str, rubric: Rubric) -> bool:
    return measure != "overall" and all(c.key != measure for c in rubric.criteria)


def better_way(measure: str, rubric: Rubric) -> str:
    """`HIGHER`, `LOWER`, or nothing where the name does not tell."""
    if not is_metric(measure, rubric):
        return LOWER if any(c.key == measure and c.lower_is_better for c in rubric.criteria) else HIGHER
    return next((way for way, words in _WORDS.items() if re.search(f"_(?:{words})_", f"_{slug(measure)}_")), "")


def judgement(change: float | None, way: str) -> str:
    """Whether a change is "better" or "worse"; nothing if it is neither."""
    if not change or not way:
        return ""
    return "better" if (change > 0) == (way == HIGHER) else "worse"


def measure_in(text: str, rubric: Rubric, metrics: Collection[str]) -> tuple[str, str]:
    """The measure and direction meant by a judge's "`sources_orphaned` should fall to 0"."""
    words = f"_{slug(text)}_"
    known = {slug(name): name for name in ("overall", *metrics, *(c.key for c in rubric.criteria))} | METRIC_ALIASES
    # A name in snake case is meant literally, even if no run has it yet: the fix may add it.
    literal = re.findall(r"\b[a-z0-9]+(?:_[a-z0-9]+)+\b", text)
    in_order = [(words.index(f"_{key}_"), -len(key), key) for key in known if key and f"_{key}_" in words]
    parts = {word.removesuffix("s") for word in words.split("_")}
    any_order = [key for key in known if "_" in key and parts >= {word.removesuffix("s") for word in key.split("_")}]
    key = next(iter([*literal, *any_order[:1], *(key for _, _, key in sorted(in_order))]), "overall")
    measure = known.get(key, key)
    if not is_metric(measure, rubric):
        return measure, better_way(measure, rubric)
    return measure, _stated_way(words.replace(f"_{key}_", "_")) or better_way(measure, rubric)


def _stated_way(words: str) -> str:
    said = {
        LOWER: re.search(r"_(?:decreas|drop|fall|lower|fewer|reduc|down)\w*_|_(?:to|be|reach)_(?:0|zero)_", words),
        HIGHER: re.search(r"_(?:increas[a-z]*|rises?|higher|more|grows?|up)_", words),
    }
    stated = [way for way, match in said.items() if match]
    return stated[0] if len(stated) == 1 else ""
