"""The numbers that an analysis reports, from its result files, tables and sentences."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from evaluations.core.errors import Refusal
from evaluations.core.storable import storable
from evaluations.evaluators.result.writeup import statistics
from evaluations.evaluators.result.writeup.prose import Sentence
from evaluations.evaluators.result.writeup.statistics import STATISTICS, Statistic, is_setting, plain, statistic_named
from evaluations.text.numbers import NUMBER, Number, numbers_in, parse

RESULT_SECTION = re.compile(
    r"result|finding|conclusion|summary|outcome|output|answer|performance|ergebnis|résultat", re.I
)
_GENERIC = re.compile(r"|\d|values?|results?|estimate|score|statistic|val|wert|valor|valeur")
_JOINT = r"(?: ?\([^()]{0,25}\))?(?: (?:score|statistic|coefficient|value))?`?"
_LINKS = r" ?(?:[=:≈]|(?:was|is|of|were|at|reached|equals)(?: only| just)?|(?=[<>≤≥]))"
_NAMED = [
    (s, re.compile(rf"(?<![\w/.'])({s.label.replace(' ', '[ _-]')})({_JOINT}{_LINKS})? ?[\[(]?$", re.I))
    for s in STATISTICS
]
_NAMED_AFTER = re.compile(r" (accuracy|AUC|RMSE|F1|drawdown)\b")
_OF_SOMETHING = re.compile(
    r"\b(mean|average|median|correlation|slope|accuracy)\b(?:(?!\b(?:mean|median)\b)[^,;:=()\d]){1,50} (?:was|is|of) $",
    re.I,
)
_NO_RESULT_BEFORE = re.compile(
    r"(?:\b(?:alpha|version|python|pandas|numpy|scipy|statsmodels|scikit-learn|seed|table|figure|fig\.|section|step"
    r"|threshold|cut-?off|level|ph|dose|iso|astm|pmid|doi|arxiv)|α|==)(?: of| was| is)?[ =:`]{0,4}$",
    re.I,
)
_NO_RESULT_AFTER = re.compile(
    r" ?(?:CI\b|confidence|credible|(?:significance )?level|threshold|power|VaR|CVaR|prediction|bootstrap|interval"
    r"|(?:one-day|daily|historical) |of the way|[x×] ?IQR|\*? ?IQR)"
)
_CRITERION = re.compile(
    r"\b(?:threshold|cut-?off|(?:considered|deemed|declared|defined|called|treated|counted) (?:as )?(?:statistically )?"
    r"significant|significance (?:was |is )?(?:level|set|at|defined|assessed)|criteri\w+|to detect|detectable|power\b"
    r"|at least|must|should|would|if|hypothes\w+|assum(?:ing|ed)|expected|target|requires?d?|rule of thumb"
    r"|et al|literature|published|reported by|(?:previous|prior|earlier) (?:work"
    r"|stud\w+))\b|[A-Z]\w+,? \(?(?:19|20)\d\d\)",
    re.I,
)
_QUOTES_ANOTHER = re.compile(
    r"\((?:19|20)\d\d\),? (?:who )?(?:reported|found|obtained|estimated|saw)\b(?:(?!\b(?:we|our))[^;])*$"
)
_NOT_PROSE = re.compile(r"\S*(?:://|10\.\d{4,9}/)\S+|\b\d{4}-\d\d(?:-\d\d)?\b")
_ROUGH = re.compile(r"(?:about|roughly|around|nearly|almost|approx\w*\.?|over|under|than|~|≈) ?$", re.I)


@dataclass(frozen=True)
class Claim:
    label: str
    number: Number
    file: str
    line: int = 0
    statistic: Statistic | None = None
    sentence: Sentence | None = None  # Set where it is made in prose.
    key: str = ""  # Its own name, without those of its row or parents.

    @property
    def readings(self) -> list[Number]:
        # A write-up may give a fall as a size, and a share in points. A correlation or a p-value is as written.
        if self.statistic in (statistics.R, statistics.P) or self.number.bound:
            return [self.number]
        scales = dict.fromkeys([self.number, replace(self.number, percent=True)])
        return [reading for number in scales for reading in (number, number.negated)]

    def __str__(self) -> str:
        return f"{self.label[:80]} {'' if self.number.bound else '= '}{self.number.text}".strip().removeprefix("= ")


def from_sentence(sentence: Sentence, everything: bool = False) -> Iterator[Claim]:
    """Named statistics anywhere; and, among the findings, any decimal or percentage."""
    text = _NOT_PROSE.sub(" ", sentence.text)
    if sentence.is_reference or re.search(r"background|criteri|related work|prior work", sentence.section, re.I):
        return
    loose = everything or RESULT_SECTION.search(sentence.section.rpartition("/")[2] or sentence.section)
    last: Statistic | None = None
    end = 0
    for match in NUMBER.finditer(text):
        before, number = text[max(match.start() - 80, 0) : match.start()], parse(match)
        clause = re.split(r"[;(]", text[: match.start()])[-1] + re.split(r"[;)]", text[match.start() :])[0]
        if _NO_RESULT_BEFORE.search(before) or _NO_RESULT_AFTER.match(text, match.end()) or _CRITERION.search(clause):
            continue
        if _QUOTES_ANOTHER.search(text, 0, match.start()):
            continue
        statistic, label = _name_before(before, number)
        if not statistic and (following := _NAMED_AFTER.match(text, match.end())):
            statistic, label = statistic_named(following[1]), following[1]
        if last is statistics.INTERVAL and re.fullmatch(r" ?(?:,|to|[-–]|and) ?", text[end : match.start()]):
            statistic, label = last, "CI"
        last, end = statistic, match.end()
        is_level = number.value in (0.05, 0.1) or re.search(
            r"method|significance", f"{sentence.section} {clause}", re.I
        )
        if number.bound and (statistic is not statistics.P or is_level):
            continue
        if statistic or (loose and (number.percent or not number.is_whole) and not _ROUGH.search(before)):
            yield Claim(label, number, sentence.file, sentence.line, statistic, sentence, label)


def _name_before(before: str, number: Number) -> tuple[Statistic | None, str]:
    before = before.replace("²", "2").replace("^2", "2").replace("$", "").replace("'s", "s")
    for statistic, pattern in _NAMED:
        if not (match := pattern.search(before)):
            continue
        signed = bool(number.bound) or "=" in (match[2] or "")
        is_year = number.is_whole and not number.percent and not signed and ":" not in (match[2] or "")
        # "T = 298" and "P = 2 bar" are no statistics.
        is_quantity = match[1] in ("T", "D", "f") or (match[1] in "PR" and abs(number.value) > 1)
        if not is_year and not is_quantity and (len(match[1]) > 1 or signed or not number.is_whole):
            return statistic, match[1].strip()
    if not number.is_whole and (match := _OF_SOMETHING.search(before)):
        return statistic_named(match[1]), match[1]
    return None, ""


def from_rows(path: str, header: list[str], rows: Iterable[tuple[int, list[str]]]) -> Iterator[Claim]:
    for line, cells in rows:
        values = [_cell(cell) for cell in cells]
        names = [cell for cell, numbers in zip(cells, values, strict=True) if cell and not numbers and len(cell) < 80]
        for index, (title, numbers) in enumerate(zip(header, values, strict=False)):
            if index == 0 and len(header) > 1 and not statistic_named(title) and all(n.is_whole for n in numbers):
                names = [*names, cells[0]] if numbers else names
                continue
            by_row = names and (_GENERIC.fullmatch(plain(title)) or _lists_metrics(header[0], title))
            key = next((n for n in names if statistic_named(n)), names[0]) if by_row else title
            label = " ".join(names[:3] if by_row and _GENERIC.fullmatch(plain(title)) else [*names[:3], title])
            for position, number in enumerate(() if is_setting(key) else numbers):
                yield Claim(label, number, path, line, None if position else statistic_named(key), key=key)


def _lists_metrics(first: str, title: str) -> bool:
    return plain(first) in ("metric", "statistic", "measure") and not statistic_named(title)


def _cell(text: str) -> list[Number]:
    """Return the numbers of a cell that holds little else."""
    text = re.sub(r"^(-?\d+),(\d{1,2}|\d{4,})$|^(-?0),(\d+)$", lambda m: m[0].replace(",", "."), text.strip("`* "))
    if not NUMBER.match(text.lstrip("[(=~≈ ")) or _NOT_PROSE.search(text) or len(text) > 60:
        return []
    text = re.sub(r"\d\d ?% CI", "", text)
    is_name = (
        re.match(r"\d+(?:-?[A-Za-z]{2}|[-–]\d+$|\+$|% [A-Za-z])", text) or len(re.findall(r"[A-Za-z]{3,}", text)) > 1
    )
    return [] if is_name else list(numbers_in(text))


def from_json(path: str, text: str) -> tuple[list[Claim], list[Sentence]]:
    """Return its numbers, and its strings as statements, since a results file often says how they were got."""
    try:
        parts = [line for line in text.split("\n") if line.strip()] if path.endswith("l") else [text]
        value = [json.loads(part, parse_float=str, parse_int=str, parse_constant=str) for part in parts]
        leaves = list(_leaves(value, ()))
    except (ValueError, RecursionError) as error:
        raise Refusal(f"It is not valid JSON: {str(error)[:100]}.") from error
    claims, statements = [], []
    for trail, leaf in leaves:
        key = trail[-1] if trail else ""
        if numbers := _cell(leaf):
            statistic = statistic_named(key)
            if not statistic and len(trail) > 1 and re.fullmatch(r"low\w*|high|upper|value", key):
                statistic = statistic_named(trail[-2])
            if not any(is_setting(part) or plain(part) in ("config", "params", "parameters") for part in trail):
                claims += [Claim(" ".join(trail), number, path, 0, statistic, key=key) for number in numbers[:1]]
        elif leaf.strip():
            statements.append(Sentence(f"{plain(key)}: {leaf}"[:1500], path, 0, " ".join(trail[:-1])))
    return claims, statements


def _leaves(value: Any, trail: tuple[str, ...], in_list: bool = False) -> Iterator[tuple[tuple[str, ...], str]]:
    if isinstance(value, list):
        for item in value[:500]:
            yield from _leaves(item, trail, in_list=True)
    elif isinstance(value, dict):
        names = [storable(v) for v in value.values() if isinstance(v, str) and len(v) < 60 and not _cell(v)]
        row = (*trail, *names[:2]) if in_list and any(_GENERIC.fullmatch(plain(k)) or trail for k in value) else trail
        for key, item in value.items():
            if names and in_list and _GENERIC.fullmatch(plain(key)) and key != "statistic":
                yield from _leaves(item, (*trail, *reversed(names[:2])))
            else:
                yield from _leaves(item, (*(trail if item in names else row), storable(key)))
    elif isinstance(value, str):
        yield trail, storable(value)
