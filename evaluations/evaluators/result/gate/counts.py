"""Whether the row counts and sample sizes that are reported fit the data."""

import re
from collections.abc import Iterator

from evaluations.evaluators.result.findings import FAIL, PASS, Finding, listed
from evaluations.evaluators.result.package.contents import Package
from evaluations.evaluators.result.package.tables import Table
from evaluations.evaluators.result.writeup.prose import Sentence
from evaluations.evaluators.result.writeup.statistics import N, plain
from evaluations.text.phrasing import counted

_WHOLE = r"(?<![\w.,-])(\d{1,3}(?:,\d{3}){1,3}|\d{1,10})(?![.,]?\d| ?%)"
_UNITS = (
    r"rows?|records|observations|entries|samples|patients|participants|subjects|respondents|students|customers|users"
    r"|specimens|measurements|data points|zeilen|lignes|filas"
)
_PART = re.compile(
    r"\b(?:after|drop\w*|remov\w+|exclu\w+|remain\w*|le(?:ft|av\w+)|kept|retain\w*"
    r"|filter\w*|train\w*|test|held|per|each"
    r"|subset|missing|duplicate\w*|outliers?|first|last|top|only|complete|valid|usable|merg\w+|join\w*|window|fold|arm"
    r"|groups?|clean\w*|analy[sz]ed|flagged|where|whose|that|who|split|ha(?:d|ve) an?|lack\w*|blank|empty)\b",
    re.I,
)
_NO_COUNT = re.compile(
    r"\b(?:bootstrap\w*|resampl\w+|permut\w+|simulat\w+|monte carlo|power|requir\w+"
    r"|need\w*|would|at least|at most|about"
    r"|approx\w*|roughly|over|under|than|up to|future|original\w*|population|et al|posterior|every)\b|~",
    re.I,
)
_OF_SOURCE = re.compile(r"\b(?:data ?set|data|source|total|contains?|file|sheet|table|traceability)\b", re.I)


def _pattern(package: Package) -> re.Pattern[str]:
    # A row is also whatever the data calls one: `visitor_id`, `plots.csv`, "one row per plot".
    names = " ".join(plain(name) for table in package.tables for name in (table.path, *table.columns[:3]))
    row_nouns = re.findall(r"\b([a-z]{3,30}?)(?:s (?:csv|tsv|xlsx|json)| id)\b", names)
    row_nouns += [noun for s in package.sentences for noun in re.findall(r"\brow (?:per|for each) ([a-z]+)", s.text)]
    units = "|".join([_UNITS, *sorted({f"{noun}s" for noun in row_nouns})])
    return re.compile(
        rf"{_WHOLE}[ -](?:(?!of |the |per |in )[a-z]+ )?({units}|non-?(?:null|missing))\b"
        rf"|\b(rows|row count|number of rows|records|observations|sample size)(?: total| count)? ?[:=] ?{_WHOLE}",
        re.I,
    )


def check(package: Package) -> Iterator[Finding]:
    if not package.tables or any(path in package.unread for path in package.data):
        return
    right, pattern = [], _pattern(package)
    for sentence in package.sentences:
        if sentence.is_reference:
            continue
        for match in pattern.finditer(sentence.text):
            if (fault := _fault(package, sentence, match)) == "":
                right.append(match[0])
            elif fault:
                text = f"The text says “{match[0]}”, but {fault}."
                yield Finding(FAIL, text, "wrong_count", sentence.file, sentence.line)
    yield from _sample_sizes(package)
    if right:
        yield Finding(PASS, f"The counts fit the data: {listed(right)}.")


def _sizes(tables: list[Table]) -> str:
    return listed(f"{table.name} has {counted(table.rows, 'row')}" for table in tables)


def _fault(package: Package, sentence: Sentence, match: re.Match[str]) -> str | None:
    """Return what is wrong with a count; empty if nothing is, and None if there is no telling."""
    count, unit = int((match[1] or match[4]).replace(",", "")), (match[2] or match[3]).lower()
    before, after = sentence.text[: match.start()], sentence.text[match.end() :]
    clause = re.split(r"[;()]", before)[-1] + match[0] + re.split(r"[;(),]", after)[0]
    paths = {path for name, _ in package.files_in(sentence) for path in package.find(name)}
    named = [table for table in package.tables if table.path in paths]
    if _NO_COUNT.search(clause) or (not named and package.files_in(sentence)):
        return None
    tables = [t for t in named if t.sheet and t.sheet.lower() in sentence.text.lower()] or named or package.tables
    if unit.startswith("non"):
        return _filled(tables, count, before, after)
    totals = {sum(t.rows for t in tables), *(t.rows + extra for t in tables for extra in (0, t.headless, t.blank))}
    if count in totals or (count - 1 in totals and "header" in sentence.text):
        return ""
    bare = re.sub(r"(?i)`[^`]*`|\S+\.\w{3,4}\b|\b(?:one|an?) \w+ per \w+|\bno \w+", "", clause)
    is_part = (
        _PART.search(bare)
        or re.search(r"\d of (?:the )?$", before)
        or re.match(r" (?:were|was|had|(?:in|from) (?!\S+\.\w))", after)
    )
    others = {int((m[1] or m[4]).replace(",", "")) for m in match.re.finditer(sentence.text)}
    is_rows = unit.startswith(("row", "record", "number", "zeil", "lign", "fila"))
    if is_rows and named and not is_part and not others & totals:
        return _sizes(tables)
    if any(count in table.counts for table in [*package.tables, *package.result_tables]):
        return ""
    if not all(table.profiled for table in tables) and count < max(totals):
        return None
    is_stated = named or _OF_SOURCE.search(f"{clause} {sentence.section}")
    is_whole = is_stated and not is_part and not others & totals
    if (is_whole and (is_rows or named or not _reshapes(package))) or (is_rows and not _may_be(package, count)):
        return _sizes(tables)
    return None


def _filled(tables: list[Table], count: int, before: str, after: str) -> str | None:
    # The column meant is the one that follows "in", or else the last that was named.
    following = re.match(r"(?: values?| entries| rows)? (?:in|for|of) (?:column )?\W?(\w+)", after)
    near = following[1] if following else before
    places = [
        (match.end(), table, index)
        for table in tables
        for index, column in enumerate(table.columns[:200])
        for match in re.finditer(rf"(?<!\w){re.escape(column)}(?!\w)", near)
        if column
    ]
    if not all(table.profiled for table in tables):
        return None
    if not places:
        return "" if any(count in table.counts for table in tables) else "no column has that many"
    last = max(place[0] for place in places)
    sizes = {table.filled(index): table.columns[index] for end, table, index in places if end == last}
    return "" if count in sizes else listed(f"{column} has {size:,}" for size, column in sizes.items())


def _reshapes(package: Package) -> bool:
    return not package.code_is_known or any(script.filters or script.renames for script in package.scripts)


def _may_be(package: Package, count: int) -> bool:
    """Return whether the code could have arrived at so many."""
    rows = [table.rows for table in package.tables]
    if count == sum(rows) or any(count in table.counts for table in package.tables):
        return True
    if any(count in script.numbers and count >= 500 and "random" in script.names for script in package.scripts):
        return True
    stacks = package.calling(r"melt|stack|ravel|flatten|pivot_longer|explode|merge|concat\w*|sum")
    unsure = _reshapes(package) or not all(table.profiled for table in package.tables)
    return bool(stacks) or (unsure and count <= sum(rows))


def _sample_sizes(package: Package) -> Iterator[Finding]:
    for claim in package.claims:
        is_size = claim.statistic is N and claim.number.is_whole and package.has_code
        is_planned = claim.sentence and _NO_COUNT.search(claim.sentence.text)
        if is_size and not is_planned and not _may_be(package, int(claim.number.value)):
            text = f"It reports {claim}, but {_sizes(package.tables)}, and no step of the code leaves that many."
            yield Finding(FAIL, text, "wrong_count", claim.file, claim.line)
