"""Whether the files, sheets and columns that the text names are there."""

import re
from collections.abc import Iterator

from evaluations.evaluators.result.code.script import DATA_SUFFIXES
from evaluations.evaluators.result.findings import FAIL, PASS, UNVERIFIED, Finding, listed
from evaluations.evaluators.result.gate import counts
from evaluations.evaluators.result.package.contents import Package, suffix
from evaluations.evaluators.result.package.reading import OUTPUT_WORDS
from evaluations.evaluators.result.package.tables import Table
from evaluations.evaluators.result.writeup.prose import Sentence
from evaluations.evaluators.result.writeup.stance import affirmed
from evaluations.evaluators.result.writeup.statistics import plain
from evaluations.text.words import FUNCTION_WORDS

_QUOTED = r"`[^`]{1,60}`|\"[^\"]{1,60}\"|'[^']{1,60}'"
_ITEM = rf"(?:{_QUOTED}|[^\W\d][\w]*(?:\.\w+)*)"
_AND = r"(?: ?, ?(?:and )?| and | & )"
_AFTER = re.compile(
    rf"\b(columns?|fields?|variables?|(?:work)?sheets?)(?: names?)?(?: (?:used|are|were|is|named|called|include))*"
    rf"(:? )({_ITEM}(?:{_AND}{_ITEM}){{0,40}})",
    re.I,
)
_BEFORE = re.compile(
    rf"(?<!\w)({_ITEM}(?:{_AND}{_ITEM}){{0,5}}) (columns?|fields?|(?:work)?sheets?)\b(?! ?[:`\"])", re.I
)
_CODED = r"`[^\W\d]\w{0,59}`|\b[a-z][a-z\d]{0,30}(?:_[a-z\d]{1,30}){1,5}\b"
_VARIABLE = rf"(?:{_CODED}|\b\w{{1,60}}\b)"
_RELATED = re.compile(
    rf"\b(?:correlat|associat|relat|regress|compar|predict)\w*(?: \w+){{0,3}}? ({_VARIABLE})"
    rf" (?:and|with|on|against|from|vs\.?|versus) ({_VARIABLE})(?![.(]\w)",
    re.I,
)
_TRANSFORMS = frozenset(("log", "ln", "log2", "log10", "sqrt", "sq", "z", "mean", "avg", "rank", "diff", "scaled"))
_ORIGIN = re.compile(r"\b(?:original(?:ly)?|upstream|downloaded|converted|derived|extracted|renamed|exported) ", re.I)


def check(package: Package) -> Iterator[Finding]:
    yield from _files(package)
    yield from _names(package)
    yield from counts.check(package)
    for path, why in package.unread.items():
        yield Finding(UNVERIFIED if _matters(package, path) else PASS, f"Not checked. {why}", "unread", path)


def _matters(package: Package, path: str) -> bool:
    if path not in package.data:
        return path not in package.results or not package.claims or suffix(path) in ("json", "csv", "xlsx")
    return path in sources(package) or any(path in package.read_by(script) for script in package.scripts)


def sources(package: Package) -> list[str]:
    """Return the data files that the text says were used."""
    named = [name for name, sentence, match in package.named_files if _is_claimed(sentence, match)]
    return list(dict.fromkeys(path for name in named for path in package.find(name) if path in package.data))


def _is_claimed(sentence: Sentence, match: re.Match[str]) -> bool:
    # A file's name is often followed by what it lacks: "`a.csv` has no gaps".
    unused = re.match(r"[^,;]{0,30}(?:\bnot|n't|never) (?:used|read|analy[sz]ed)", sentence.text[match.end() :])
    return not unused and affirmed(Sentence(sentence.text[: match.end()], "", 0, sentence.section), match)


def _files(package: Package) -> Iterator[Finding]:
    missing: dict[str, Finding] = {}
    for name, sentence, match in package.named_files:
        if package.find(name) or package.is_written(name) or not _is_claimed(sentence, match):
            continue
        lead = sentence.text[max(match.start() - 40, 0) : match.start()]
        is_data = suffix(name) in DATA_SUFFIXES and not name.lower().startswith("requirements")
        is_output = OUTPUT_WORDS.search(f"{lead} {plain(name)}") and not re.search(r"\b(?:from|source)\b", lead, re.I)
        if (is_data and not is_output and not (_ORIGIN.search(lead) and sources(package))) or suffix(name) == "py":
            outcome = FAIL if is_data and package.data else UNVERIFIED
            text = f"The text names {name}, which is not in the folder."
            missing.setdefault(name, Finding(outcome, text, "missing_file", sentence.file, sentence.line))
    yield from missing.values()
    if named := sources(package):
        yield Finding(PASS, f"The named data is there: {listed(named)}.")
    elif not missing and (package.data or package.has_code):
        yield Finding(UNVERIFIED, "The text names no data file as its source.", "no_traceability", package.main_page)


def _names(package: Package) -> Iterator[Finding]:
    names = []
    for kind, name, sentence in _named(package):
        tables = _tables_of(package, sentence)
        known = [t.sheet for t in package.tables] if kind == "sheet" else [c for t in tables for c in t.columns]
        if squeezed(name) in map(squeezed, known) or _is_made(package, kind, name):
            names.append(name)
        elif any(known) and not any(path in package.unread for path in package.data):
            text = f"The text names the {kind} “{name}”, but the data has only {listed(filter(None, known), 12)}."
            yield Finding(FAIL, text, f"missing_{kind}", sentence.file, sentence.line)
    if names:
        yield Finding(PASS, f"The named columns and sheets are there: {listed(names, 12)}.")


def _tables_of(package: Package, sentence: Sentence) -> list[Table]:
    paths = {path for name, _ in package.files_in(sentence) for path in package.find(name)}
    named_tables = [table for table in package.tables if table.path in paths]
    return named_tables if named_tables and not re.search(r"\b(?:join|merg)", sentence.text, re.I) else package.tables


def squeezed(name: str) -> str:
    return plain(name).replace(" ", "")


def _is_made(package: Package, kind: str, name: str) -> bool:
    made = {text for table in package.result_tables for text in (*table.columns, table.sheet)}
    made |= {claim.key for claim in package.claims if not claim.sentence}
    for script in package.scripts:
        made |= script.derived | (script.names - set(script.columns) if script.language == "python" else set())
        made |= script.strings if script.renames or kind == "sheet" else set()
        made -= set(script.sheets)
    if kind == "column":
        columns = [column for table in package.tables for column in table.columns]
        made |= {re.sub(r"[(\[].*", "", column) for column in columns}  # Without its unit.
        made |= {value for t in package.tables for level in t.levels if len(level) < 50 for value in level}
    return squeezed(name) in map(squeezed, made)


def _named(package: Package) -> Iterator[tuple[str, str, Sentence]]:
    known = {squeezed(name) for table in package.tables for name in (*table.columns, table.sheet) if name}
    for sentence in package.sentences:
        for text in _readings(sentence.text):
            runs = [(m, m[1], m[3], m[2] == ": ") for m in _AFTER.finditer(text)]
            for match, noun, run, is_list in runs + [(m, m[2], m[1], False) for m in _BEFORE.finditer(text)]:
                if affirmed(Sentence(text[: match.end()], "", 0, sentence.section), match):
                    kind = "sheet" if "sheet" in noun.lower() else "column"
                    has_known = any(squeezed(item) in known for item in re.findall(_ITEM, run))
                    is_sure = is_list and (noun.lower().startswith("col") or kind == "sheet" or has_known)
                    ends = match.re is _BEFORE or not re.match(r" [a-z]", text[match.end() :])
                    names = _items(
                        run, known, is_sure, ends, plain_noun=noun.lower()[0] in "csw" and match.re is _AFTER
                    )
                    yield from ((kind, name, sentence) for name in names)
        yield from (("column", name, sentence) for name in _related(package, sentence, known))
    for page in package.pages:
        for grid in page.grids:
            lists_columns = plain(grid.rows[0][1][0]) in ("field", "variable") and "type" in plain(str(grid.rows[0][1]))
            if lists_columns:
                yield from (("column", c[0].strip("`"), Sentence("", page.path, n)) for n, c in grid.rows[1:] if c[0])


def _related(package: Package, sentence: Sentence, known: set[str]) -> Iterator[str]:
    # As in "the correlation between `dose` and `weight`": a name in code style that is paired with a column.
    others = {*package.calls, *(name.lower() for script in package.scripts for name in script.imports)}
    for match in _RELATED.finditer(sentence.text):
        names = [name.strip("`") for name in match.groups()]
        if any(squeezed(name) in known for name in names) and affirmed(sentence, match):
            for name, written in zip(names, match.groups(), strict=True):
                untransformed = "".join(word for word in plain(name).split() if word not in _TRANSFORMS)
                if re.fullmatch(_CODED, written) and name.lower() not in others and untransformed not in known:
                    yield name


def _readings(text: str) -> list[str]:
    """Return the text with remarks in brackets left out, and then each remark by itself."""
    remark = rf"({_QUOTED})| ?\(([^()]{{0,200}})\)"
    opened = re.sub(r"(?i)\b(columns) \(([^()]{0,400})\)", r"\1: \2", text)
    return [re.sub(remark, lambda m: m[1] or "", opened), *(m[2] for m in re.finditer(remark, opened) if m[2])]


def _items(run: str, known: set[str], is_sure: bool, ends: bool, plain_noun: bool) -> Iterator[str]:
    items = [item for item in re.findall(_ITEM, run) if item != "and"]
    bare = [item for item in items if item[0] not in "`\"'"]
    beside_known = plain_noun and any(squeezed(item) in known for item in bare)
    for item in items:
        name = item.strip("`\"'")
        if (suffix(name) in (*DATA_SUFFIXES, "py") and "." in name) or re.search(r"[=*]|\w\(|\w\[", name):
            continue
        if item not in bare or "_" in name or squeezed(name) in known:
            yield name
        elif name.lower() not in FUNCTION_WORDS | {"all", "none"} or name in ("A", "I"):
            is_whole = item is not items[-1] or ends
            if (is_whole and (is_sure or beside_known)) or (plain_noun and name[0].isupper() and len(name) > 1):
                yield name
