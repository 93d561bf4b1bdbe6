"""Works out what a recommendation's `metric_to_watch` asks for, and says which part of that is a guess."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

from dashboards.analysis.measures import directions, faults, metrics, naming
from dashboards.analysis.measures.metrics import HIGHER, LOWER
from evaluations.rubrics import Rubric
from evaluations.rubrics.reflect import METRIC_ALIASES
from evaluations.text.slugs import slug

MEASURE, DIRECTION = "measure", "direction"

_LONGEST, _LONGEST_BUG = 500, 3000
_SNAKE_CASE = re.compile(r"(?<![\w.])[a-z][a-z0-9]*(?:_[a-z0-9]+)+(?!\w|\.(?:md|py|json|db)\b)")
_SUBSCRIPT = re.compile(r"(?<=\w)\[ ?[\"'“‘]?([^\[\]\"'”’]+)[\"'”’]? ?\]")
_DIVISION = re.compile(
    r"\)? ?(?:/|÷|divided by|over|per|out of|relative to"
    r"|as an? (?:share|fraction|proportion|percent(?:age)?|%) of) ?(?:the )?\(?"
)
_DIVISION_IN_A_RATIO = re.compile(r"[ -]?(?:to|:|vs\.?|versus)[ -]?")
# Signs of a sum or a rate that could not be read as a ratio of two names.
_ARITHMETIC = re.compile(r"§\)? ?(?:[/÷+×]|divided by|minus|plus) ?\(?[a-z]|[a-z)] ?/ ?§|\d ?[-−] ?\(?§")
_RATE = r"(?:%|rate|ratio|share|fraction|proportion|percent(?:age)?)"
_AS_A_RATE = re.compile(rf"§ \(?(?:as an? )?{_RATE}(?!\w)|{_RATE} of (?:the )?§")


@dataclass(frozen=True)
class Asked:
    measure: str
    better: str  # Empty where nothing tells.
    guessed: str = ""  # `MEASURE` or `DIRECTION`, if a person should confirm it.


@dataclass(frozen=True)
class _Mention:
    name: str
    start: int
    end: int
    is_certain: bool = True


def read_asked(text: str, rubric: Rubric, run_metrics: Collection[str]) -> Asked:
    """Read a judge's "`sources_orphaned` should fall to 0". `run_metrics` are the names that its run has."""
    text = _plain(text[:_LONGEST])
    names = _names(text, rubric, run_metrics)
    mentions = _literal_mentions(text, names) or _worded_mentions(text, names)
    if not mentions:
        return Asked("overall", HIGHER, MEASURE)
    chosen, *others = _with_ratios(text, mentions)
    rest = f"{text[: chosen.start]}{directions.MEASURE}{text[chosen.end :]}"
    better, is_way_certain = _direction(chosen.name, rubric, directions.read_wish(rest))
    names_another = any(other.name != chosen.name for other in others)
    lacks_divisor = " / " not in chosen.name and _AS_A_RATE.search(rest)
    is_altered = lacks_divisor or _ARITHMETIC.search(rest) or directions.is_qualified(rest)
    if not chosen.is_certain or names_another or is_altered:
        return Asked(chosen.name, better, MEASURE)
    return Asked(chosen.name, better, "" if is_way_certain else DIRECTION)


def metric_named(texts: Iterable[str], rubric: Rubric, run_metrics: Mapping[str, float | None]) -> str:
    """Return the one metric that a bug's texts name as its fault, if any. Only a known metric's own name counts.

    A count of faults is preferred to what it was set against, one that the run has to one at 0, and then the first.
    """
    named = []
    for text in texts:
        if "_" not in text:
            continue  # A name such as "errors" could as well be an ordinary word.
        text = _plain(text[:_LONGEST_BUG])
        names = _names(text, rubric, run_metrics)
        for mention in _literal_mentions(text, names):
            is_known = mention.name in names.values() or "." in mention.name  # Any other may be a column or a file.
            if is_known and faults.fault_metric(mention.name, rubric):
                named.append(mention.name)
    return min(named, key=lambda n: (not metrics.counts_faults(n), metrics.value_in(run_metrics, n) == 0), default="")


def _plain(text: str) -> str:
    """Strip Markdown and JSON paths, and write `map["key"]` as `map.key`."""
    text = re.sub(r"\\+(?=\W|_)|[`*]", "", text).replace(directions.MEASURE, " ").replace("’", "'")
    text = _SUBSCRIPT.sub(r".\1", " ".join(text.casefold().split()))
    text = re.sub(r"(?<!\w)_+|_+(?!\w)", "", text)
    return re.sub(r"\b(?:metrics|scores|dimensions)\.(?=\w)", "", text)


def _names(text: str, rubric: Rubric, run_metrics: Collection[str]) -> dict[str, str]:
    """Map each way of writing a measure to its name."""
    names = {name.casefold(): name for name in run_metrics}
    if rubric.grades == "session":  # A narrative, or an older session, has few metrics of its own.
        names |= {name: name for name in metrics.KNOWN_WAYS} | METRIC_ALIASES
        for key in metrics.usual_keys("sources_by_quality", text):
            names[f"{key} sources"] = f"sources_by_quality.{key}"
    for key in ("overall", *(criterion.key for criterion in rubric.criteria)):
        names |= {key: key, f"{key}_score": key}
    return names


def _literal_mentions(text: str, names: dict[str, str]) -> list[_Mention]:
    """Find the names that are written as in a report's JSON."""
    mentions: list[_Mention] = []
    for match in re.finditer(r"(?<![\w.])[a-z]\w*(?:\.[\w-]*\w)*", text):
        word, (head, _, key) = match[0], match[0].partition(".")
        if mentions and match.start() < mentions[-1].end:
            continue
        if word in names and ("_" in word or key):
            mentions.append(_Mention(names[word], *match.span()))
        elif key == "score" and head in names:
            mentions.append(_Mention(names[head], *match.span()))
        elif "_by_" in head or any(name.startswith(f"{head}.") for name in names):
            mentions.append(_Mention(word, *match.span()) if key else _key_of_map(match, text, names))
    # A name that no run has yet is meant literally too, since the fix may add it. Deep in prose it may be a column.
    for match in _SNAKE_CASE.finditer(text):
        is_free = all(not (known.start <= match.start() < known.end) for known in mentions)
        leads = directions.is_plain(text[: match.start()])
        is_divisor = text[: match.start()].rstrip().endswith(("/", "÷"))
        is_key = any(known.name.endswith(f".{match[0]}") for known in mentions)
        if is_free and not is_key and (leads or is_divisor or not mentions):
            mentions.append(_Mention(match[0], *match.span(), is_certain=leads or is_divisor))
    return sorted(mentions, key=lambda mention: mention.start)


def _key_of_map(match: re.Match[str], text: str, names: dict[str, str]) -> _Mention:
    """Find which key is meant where it stands apart, as in "sources_by_quality (mismatched)"."""
    map_name = match[0]
    keys = {*metrics.usual_keys(map_name, text)}
    keys.update(name.partition(".")[2] for name in names if name.startswith(f"{map_name}."))
    named = []
    for key in sorted(keys):
        if place := re.search(rf"(?<!\w){re.escape(key).replace('_', '[_ ]')}(?!\w)", text):
            named.append((place.start(), -len(key), key, place.end()))
    if not named:
        return _Mention(map_name, *match.span(), is_certain=False)
    start, _, key, end = min(named)
    is_alone = len({metrics.newest_key(map_name, other) for _, _, other, _ in named}) == 1
    between = text[min(end, match.end()) : max(start, match.start())]
    span = (min(start, match.start()), max(end, match.end())) if len(between) < 12 else match.span()
    return _Mention(f"{map_name}.{key}", *span, is_certain=is_alone)


def _worded_mentions(text: str, names: dict[str, str]) -> list[_Mention]:
    """Find measures that are named in ordinary words, as in "orphaned sources" or "the Coverage score"."""
    words = list(re.finditer(r"[^\W_]+", text))
    stems = [word[0].removesuffix("s") for word in words]
    candidates = []
    for spelling, name in names.items():
        parts = [part.removesuffix("s") for part in slug(spelling).split("_")]
        # "Phantom refs" is `report_phantom_refs` without the word that only files it under a heading.
        is_shortened = len(parts) > 2 and parts[0] in ("report", "journal") and parts[0] not in stems
        needed = parts[1:] if is_shortened else parts
        if "." not in spelling and set(needed) <= set(stems):
            first, last = _closest_run(stems, needed)
            candidates.append((last - first >= len(needed), -len(needed), first, last, name))
    mentions: list[_Mention] = []
    for is_scattered, _, first, last, name in sorted(candidates):
        start, end = words[first].start(), words[last].end()
        if all(end <= other.start or start >= other.end for other in mentions):
            mentions.append(_Mention(name, start, end, is_certain=not is_scattered))
    mentions.sort(key=lambda mention: mention.start)
    return [_certain_if_alone(mention, mentions, text) for mention in mentions]


def _closest_run(stems: list[str], needed: list[str]) -> tuple[int, int]:
    """Return the first and last place of the needed words, preferring a stretch where they stand together."""
    for first in range(len(stems)):
        if sorted(stems[first : first + len(needed)]) == sorted(needed):
            return first, first + len(needed) - 1
    places = [stems.index(part) for part in needed]
    return min(places), max(places)


def _certain_if_alone(mention: _Mention, mentions: list[_Mention], text: str) -> _Mention:
    """Doubt a mention that is part of a longer phrase: "overall download failures" is not the overall."""
    for other in reversed(mentions):
        text = f"{text[: other.start]} {text[other.end :]}"
    is_alone = directions.is_plain(re.sub(r"\([^()]*\)|divided", " ", text))
    return _Mention(mention.name, mention.start, mention.end, mention.is_certain and is_alone)


def _with_ratios(text: str, mentions: list[_Mention]) -> list[_Mention]:
    """Join the first two neighbours that the text divides. The ratio comes first, without repeats of its sides."""
    for above, below in zip(mentions, mentions[1:], strict=False):  # noqa: RUF007
        between = text[above.end : below.start]
        if _DIVISION.fullmatch(between) or ("ratio" in text and _DIVISION_IN_A_RATIO.fullmatch(between)):
            # Between two counts of faults, a slash more likely means "or".
            is_certain = above.is_certain and below.is_certain and metrics.known_way(below.name) != LOWER
            ratio = _Mention(f"{above.name} / {below.name}", above.start, below.end, is_certain)
            return [ratio, *(other for other in mentions if other.name not in (above.name, below.name))]
    return mentions


def _direction(measure: str, rubric: Rubric, wish: directions.Wish) -> tuple[str, bool]:
    """Return the better way, and whether that is certain. It never is if the words and the name disagree."""
    known, likely = naming.known_way(measure, rubric), naming.better_way(measure, rubric)
    if likely and wish.way and wish.way != likely:
        return wish.way if wish.is_explicit else known, False
    return likely or wish.way, bool(known) or wish.is_clear
