"""What is known of a metric from its name: how it is spelt, its value in a run, and which way is better.

A name is a plain metric, one key of a map (`sources_by_quality.mismatched`), or a ratio of two of those (`a / b`).
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping

from evaluations.readers.sessions import qualities
from evaluations.readers.sessions.journal import MILESTONES
from evaluations.rubrics.reflect import METRIC_ALIASES
from evaluations.text.slugs import slug

HIGHER, LOWER = "higher", "lower"

# The research pipeline's metrics, and those that Evalsite adds to them.
_BETTER_LOWER = """
    searches_zero_ingested searches_duplicates sources_orphaned source_files_untracked sources_cited_without_notes
    sources_with_extraction_access_quality_warnings metadata_mismatches notes_mismatches findings_unsourced
    findings_without_evidence gaps_open report_phantom_refs report_passages_unsourced report_targets_without_grounding
    report_targets_depending_on_flagged_sources quantitative_or_fragile_targets_without_structured_evidence
    citations_weakened_or_rejected citations_classified_weak_overstated_or_topically_related_only
    unresolved_issues_before_delivery unresolved_contradictions_or_limitations_needing_review
    report_citations_past_list sources_unsound_in_use cost_usd duration_seconds total_tokens
"""
_BETTER_HIGHER = """
    searches_distinct_queries sources_downloaded sources_with_notes sources_with_doi sources_with_venue
    sources_with_citations findings_total findings_with_evidence gaps_resolved evidence_units_total
    evidence_units_with_spans evidence_link_count report_unique_citations journal_milestones_found citations_audited
    report_targets_with_declared_finding_links report_targets_with_declared_evidence_links
    reviewer_issues_with_target_ids reviewer_issues_resolved_before_delivery
"""
# Sheer amounts. More flags or disclosures may mean worse sources, or a more careful agent.
_BETTER_NEITHER = """
    searches_total sources_total gaps_total findings_cross_question evidence_units_avg_per_source evidence_json_files
    source_md_files toc_files notes_md_files notes_on_disk metadata_json_files metadata_json_count journal_char_count
    report_word_count report_section_count report_reference_count report_citation_instances report_max_citation
    report_citations_per_500_words report_targets_total source_caution_flags_total sources_with_caution_flags
    unresolved_contradictions_or_limitations_disclosed
"""
KNOWN_WAYS = {
    **dict.fromkeys(_BETTER_LOWER.split(), LOWER),
    **dict.fromkeys(_BETTER_HIGHER.split(), HIGHER),
    **dict.fromkeys(_BETTER_NEITHER.split(), ""),
}

_QUALITY_WAYS = {**dict.fromkeys(qualities.WARNINGS, LOWER), qualities.OK: HIGHER}
_QUALITY_MAPS = ("sources_by_quality", "sources_by_access_quality")
_KEY_WAYS = {
    **dict.fromkeys(_QUALITY_MAPS, _QUALITY_WAYS),
    "sources_by_status": {"downloaded": HIGHER, "failed": LOWER},
}

# What a name suggests, for a metric that is not listed above.
_SUGGESTIVE_WORDS = {
    LOWER: r"orphaned|untracked|unsourced|unresolved|unsupported|phantom|zero_ingested|without|gaps_open|errors?"
    r"|fail(?:ed|ures?)|missing|degraded|garbled|mismatch(?:ed|es)?|duplicates?|warnings?|timeouts?|retries|latency"
    r"|seconds|duration|cost",
    HIGHER: r"with|resolved|downloaded|milestones|distinct|unique|link|passed|success",
}

_MOST_KEYS_OFFERED = 12
_KEYS_OF_ONE_SESSION = ("_by_question", "_by_source", "_by_year")


def terms(name: str) -> list[str]:
    """Split a ratio into its two sides. Any other name is its only term."""
    sides = [side.strip() for side in name.split("/")]
    return sides if len(sides) == 2 and all(sides) else [name]


def tidied(name: str) -> str:
    """Spell a typed name as it is stored: without Markdown, and with `a/b` as `a / b`."""
    plain = re.sub(r"[`*]", "", name.replace("\\_", "_")).strip()
    return " / ".join(METRIC_ALIASES.get(term, term) for term in terms(plain))


def newest_key(map_name: str, key: str) -> str:
    """Return the name that the pipeline now gives to this key of a map."""
    key = key.casefold()
    if map_name not in _QUALITY_MAPS:
        return key
    quality = qualities.current_quality(float(key) if re.fullmatch(r"\d+(\.\d+)?", key) else key)
    return key if quality == qualities.UNKNOWN else quality


def usual_keys(map_name: str, text: str) -> list[str]:
    """List the keys that this map is known to take, with any older names for them that the text uses."""
    keys = _KEY_WAYS.get(map_name, {})
    return [*keys, *(word for word in re.findall(r"\b[a-z_]+\b", text) if newest_key(map_name, word) in keys)]


def value_in(numbers: Mapping[str, float | None], name: str) -> float | None:
    """Return a metric's value among one run's numbers, or None if the run lacks it or it divides by zero."""
    if name in numbers and "." not in name:
        return numbers[name]
    if len(sides := terms(name)) == 2 and name not in numbers:
        above, below = (value_in(numbers, side) for side in sides)
        if above is None or below is None:
            return numbers.get("/".join(sides))  # A metric's own name may hold a slash, as "tokens/s" does.
        return above / below if below else None
    return _value_of_key(numbers, name) if "." in name else None


def _value_of_key(numbers: Mapping[str, float | None], name: str) -> float | None:
    map_name, _, key = name.partition(".")
    wanted = newest_key(map_name, key)
    entries, matching = [], []
    for other, value in numbers.items():
        if value is not None and other.startswith(f"{map_name}."):
            entries.append(value)
            if newest_key(map_name, other.partition(".")[2]) == wanted:
                matching.append(value)
    # A tally leaves out what it never met. Any other map, such as one of timings, does not say.
    is_tally = "_by_" in map_name or "count" in map_name
    if matching or (entries and is_tally and all(value == int(value) for value in entries)):
        return sum(matching)
    return None


def known_way(name: str) -> str:
    """Return `HIGHER` or `LOWER` where that is certain. A ratio goes as the metric above its line does."""
    map_name, _, key = terms(name)[0].partition(".")
    if key:
        return _KEY_WAYS.get(map_name, {}).get(newest_key(map_name, key), "")
    return KNOWN_WAYS.get(map_name, "")


def likely_way(name: str) -> str:
    """Return the known way, or else the one that the name's words suggest."""
    above = terms(name)[0]
    if known_way(name) or above in KNOWN_WAYS:
        return known_way(name)
    for way, words in _SUGGESTIVE_WORDS.items():
        if re.search(f"_(?:{words})_", f"_{slug(above)}_"):
            return way
    return ""


def ceiling(name: str) -> float | None:
    """Return the highest value that a metric can take, where that is known."""
    part, *whole = terms(name)
    if whole and whole[0].endswith("_total") and part in KNOWN_WAYS and part.startswith(whole[0].removesuffix("total")):
        return 1
    return len(MILESTONES) if name == "journal_milestones_found" else None


def counts_faults(name: str) -> bool:
    """Say whether any value above zero is a fault, as it is for orphaned sources but not for a cost."""
    return likely_way(name) == LOWER and not re.search("cost|seconds|duration|latency|tokens", name)


def is_mere_total(name: str) -> bool:
    """Say whether a metric is an amount that any number of faults could move, or a whole tally."""
    if "." in name:
        return False
    is_sum = bool(re.search(r"(?:^|_)(?:total|by|cost|duration|tokens)(?:_|$)", name))
    return is_sum or KNOWN_WAYS.get(name) == ""


def _keys_by_map(names: Iterable[str]) -> dict[str, dict[str, str]]:
    """Group dotted names by their map, keeping the first spelling of each key."""
    maps: dict[str, dict[str, str]] = defaultdict(dict)
    for name in names:
        map_name, dot, key = name.partition(".")
        if dot:
            maps[map_name].setdefault(newest_key(map_name, key), name)
    return maps


def without_breakdowns(names: Iterable[str]) -> list[str]:
    """Sort these names, leaving out the keys of tallies and of large maps, which would bury the rest."""
    unique = set(names)
    maps = _keys_by_map(unique)
    hidden = tuple(f"{name}." for name, keys in maps.items() if "_by_" in name or len(keys) > _MOST_KEYS_OFFERED)
    return sorted(name for name in unique if not name.startswith(hidden))


def breakdowns(names: Iterable[str]) -> list[str]:
    """List the keys of tallies that are worth offering: those of small ones, which mean the same in every run."""
    offered: list[str] = []
    for map_name, keys in _keys_by_map(names).items():
        if "_by_" in map_name and len(keys) <= _MOST_KEYS_OFFERED and not map_name.endswith(_KEYS_OF_ONE_SESSION):
            offered += keys.values()
    return sorted(offered)
