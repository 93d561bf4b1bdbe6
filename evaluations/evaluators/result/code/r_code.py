"""Reads R by its calls, and code in other languages by its words."""

import re

from evaluations.evaluators.result.code.script import FILE_NAME, Script

_STRING_OR_COMMENT = re.compile(r""""[^"\n]*"|'[^'\n]*'|#[^\n]*""")
_STRING = re.compile(r"""["']([^"'\n]{1,300})["']""")
_CALL = re.compile(r"(?<![\w.])([A-Za-z][\w.]{0,60}) ?\(")
_READS = re.compile(r"read[._]?\w*|fread|load|import|scan|fromjson")
_WRITES = re.compile(r"write[._]?\w*|fwrite|save\w*|sink|cat|ggsave")
_SHOWS = re.compile(r"\b(?:cat|print|message|writeLines|data\.frame|list|tibble)\(")


def read_other(path: str, text: str, language: str, embedded: bool = False) -> Script:
    script = Script(path, text, language, embedded)
    bare = _STRING_OR_COMMENT.sub(lambda match: "" if match[0].startswith("#") else match[0], text)
    script.strings = set(_STRING.findall(bare))
    script.mentions = {name for name in script.strings if FILE_NAME.fullmatch(name)}
    script.names = set(re.findall(r"[A-Za-z][\w.]*", _STRING.sub("", bare)))
    script.numbers = {float(number) for number in re.findall(r"(?<![\w.])\d{1,15}(?:\.\d+)?", bare)}
    script.libraries = {*re.findall(r"(?:library|require)\(\W?([\w.]+)", bare), *re.findall(r"\b(\w{1,40})::", bare)}
    script.imports = {name.rpartition("/")[2][:-2] for name in script.strings if name.lower().endswith(".r")}
    script.functions = {name.lower() for name in re.findall(r"\b([\w.]{1,60}) ?(?:<-|=) ?function\b", bare)}
    script.derived = set(re.findall(r"\b([\w.]{1,60})[\"\]]{0,3} {0,9}(?:<-|:=|=(?!=))", bare))
    script.worked = set(re.findall(r"\b([\w.]{1,60}) {0,9}(?:<-|=)[^\n=]{1,200}?[*/^+-]", bare))
    script.divisors = set(re.findall(r"/ ?\(?(\w+)\(", bare))
    script.filters = bool(re.search(r"\b(?:subset|filter|group_by|aggregate|tapply|split|sample|merge)\(|\w\[", bare))
    script.renames = bool(re.search(r"pivot_|\b(?:col)?names\([^()]*\) ?<-|clean_names|melt\(|cast\(", bare))
    script.calculates = bool(re.search(r"[\w)] ?[*/^] ?[\w(]", _STRING.sub("", bare)))
    for match in list(_CALL.finditer(bare))[:5000]:
        _call(script, match[1].lower(), _arguments(bare, match.end()), bare.count("\n", 0, match.start()) + 1)
    if re.search(r"\b(?:for|[lsmv]?apply|map\w*|function|group_by) ?\(", bare):
        script.repeated = set(script.calls)
    frames = set(re.findall(r"\b([\w.]{1,60}) ?(?:<-|=) ?(?:\w+::)?read[._](?:csv|delim|table|tsv|excel)", bare))
    for number, line in enumerate(bare.split("\n"), 1):
        used = re.findall(r"\b([\w.]{1,60})\$([\w.]+)", line)
        script.columns = {column: number for frame, column in used if frame in frames} | script.columns
        if _SHOWS.search(line) or re.fullmatch(r"\s*[\w.]+ ?(?:<-|=) ?-?[\d.]+\s*", line):
            script.typed += [(n, number) for n in re.findall(r"(?<![\w.%*/<>])(?<![*/<>] )\d+\.\d+", line[:500])]
    return script


def _arguments(text: str, start: int) -> str:
    depth = 1
    for bracket in re.finditer(r"[()]", text[start : start + 600]):
        depth += 1 if bracket[0] == "(" else -1
        if not depth:
            return text[start : start + bracket.start()]
    return text[start : start + 600]


def _call(script: Script, name: str, arguments: str, line: int) -> None:
    strings = _STRING.findall(arguments)
    options = [text.lower() for text in strings] + re.findall(r"\b(?:binomial|poisson)\b", arguments)
    options += [f"{key}={value}".lower() for key, value in re.findall(r"\b([\w.]+) ?= ?(TRUE|FALSE)\b", arguments)]
    script.calls += [name, *(f"{name}:{option}" for option in options)]
    if name in ("cor", "cor.test"):
        script.calls.append("corr:" + next((way for way in ("spearman", "kendall") if way in options), "pearson"))
    files = {text: line for text in strings if FILE_NAME.fullmatch(text)}
    if _READS.fullmatch(name):
        script.loads = True
        script.reads |= files
        script.sheets |= dict.fromkeys(re.findall(r"sheet ?= ?[\"']([^\"']+)", arguments), line)
    elif _WRITES.fullmatch(name):
        script.writes |= files
    script.mentions -= {*script.reads, *script.writes}
