"""Numbers that cannot have come from the code, as far as reading it shows."""

import re
from collections.abc import Iterator

from evaluations.evaluators.result.findings import FAIL, NOT_APPLICABLE, PASS, UNVERIFIED, Finding, listed
from evaluations.evaluators.result.gate import contradictions
from evaluations.evaluators.result.gate.consistency import is_transparent
from evaluations.evaluators.result.package.contents import Package
from evaluations.evaluators.result.writeup.claims import Claim
from evaluations.evaluators.result.writeup.prose import words
from evaluations.evaluators.result.writeup.statistics import INTERVAL, N, P, R, Statistic, plain
from evaluations.text.numbers import numbers_in

# A formula under any name is told by what it divides by.
_DIVIDED_BY = {
    **dict.fromkeys(
        ("Cohen's d", "Sharpe ratio", "t statistic", "correlation"), frozenset(("std", "stdev", "sd", "var", "sqrt"))
    ),
    **dict.fromkeys(("eta squared", "R²"), frozenset(("sum", "var"))),
}
_CONVENTIONAL = (0, 1, 0.05, 0.01, 0.001, 0.1, 0.5, 0.8, 0.9, 0.95, 0.99, 1.96, 100)


def check(package: Package, is_research: bool) -> Iterator[Finding]:
    yield from _impossible(package.claims)
    yield from contradictions.check(package)
    if not package.has_code:
        if is_research:
            yield Finding(NOT_APPLICABLE, "Numbers taken from the literature are not looked up.")
        else:
            yield Finding(UNVERIFIED, "No code was provided, so the numbers cannot be traced.", "no_code")
        return
    yield from _typed(package)
    yield from _circular(package)
    if not package.code_is_known:
        yield Finding(UNVERIFIED, "Some of the code is not Python or R that could be read.", "unread")
        return
    yield from _uncomputed(package)
    yield from _unwritten(package)
    yield Finding(PASS, "No reported number is impossible, typed into the code, or of a kind that it never computes.")


def _impossible(claims: list[Claim]) -> Iterator[Finding]:
    for before, claim in zip([None, *claims], claims, strict=False):
        number, kind = claim.number, claim.statistic
        value = number.value / 100 if number.percent else number.value
        if not kind or re.search(r"\b(?:pct|percent|neg)\b|%", f"{claim.label} {plain(claim.label)}"):
            continue
        high = 1 if number.percent and kind.high == 100 else kind.high
        if not kind.low - 1e-9 <= value <= high + 1e-9 and not (kind.common and claim.sentence):
            text = f"It reports {claim}, which no {kind.title} can be."
            yield Finding(FAIL, text, "impossible_value", claim.file, claim.line)
        elif before and kind is INTERVAL and before.statistic is INTERVAL and _is_upside_down(before, claim):
            text = f"Its interval runs from {before.number.text} down to {number.text}."
            yield Finding(FAIL, text, "impossible_value", claim.file, claim.line)


def _is_upside_down(low: Claim, high: Claim) -> bool:
    ends = "low" in low.label.lower() and re.sub("low(?:er)?", "", low.label) == re.sub("high|upper", "", high.label)
    return ends and low.number.value > high.number.value


def _typed(package: Package) -> Iterator[Finding]:
    data = {value for table in package.tables for level in table.levels if len(level) < 50 for value in level}
    for script in package.scripts:
        for text, line in script.typed[:500]:
            number = next(numbers_in(text), None)
            if not number or number.value in _CONVENTIONAL or text in data:
                continue
            for claim in package.claims:
                is_telling = claim.statistic not in (None, N) or (number.digits >= 3 and not claim.sentence)
                same = claim.number.admits(number.value) or claim.number.admits(-number.value)
                if is_telling and same and not claim.number.bound and not claim.number.is_whole and claim.number.value:
                    message = f"The result {claim} is typed into the code and only passed to its output."
                    yield Finding(FAIL, message, "hard_coded", script.path, line)
                    break


def _circular(package: Package) -> Iterator[Finding]:
    for script in package.scripts:
        echoed = sorted(path for path in package.read_by(script) if path in package.results)
        computes = any(package.read_by(other) & set(package.data) for other in package.scripts)
        if echoed and not computes:
            text = f"The code reads {listed(echoed)} and no data, so the results only prove themselves."
            yield Finding(UNVERIFIED, text, "never_computed", script.path)


def _uncomputed(package: Package) -> Iterator[Finding]:
    first: dict[Statistic, Claim] = {}
    columns = {plain(column) for table in package.tables for column in table.columns}
    for claim in package.claims:
        if claim.statistic and claim.statistic.calls and plain(claim.key) not in columns:
            first.setdefault(claim.statistic, claim)
    for kind, claim in first.items():
        if not _computes(package, kind):
            outcome = FAIL if is_transparent(package) else UNVERIFIED
            text = f"It reports {claim}, but nothing in the code computes one ({kind.title})."
            yield Finding(outcome, text, "never_computed", claim.file, claim.line)


def _computes(package: Package, kind: Statistic) -> bool:
    if package.calling(kind.calls) or package.calling(rf"\w+:(?:{kind.label})"):
        return True
    if not any(script.calculates for script in package.scripts):
        return False
    divisors = {call for script in package.scripts for call in script.divisors}
    if divisors & _DIVIDED_BY.get(kind.title, frozenset()):
        return True
    label = re.compile(rf"\b(?:{kind.label})\b")
    labelled = any(label.search(plain(text)) for script in package.scripts for text in script.strings)
    squares = kind.title == "R²" and package.calling(R.calls) and any(2 in s.numbers for s in package.scripts)
    return labelled or bool(squares) or package.naming(kind.names if kind is not P else r"p ?val\w*|p$")


def _unwritten(package: Package) -> Iterator[Finding]:
    # A key added to a file whose other keys the code spells out.
    spelled = {text for script in package.scripts for text in script.strings | script.names | script.derived}
    spelled |= set(package.calls)
    cells = {value for table in package.tables for level in table.levels if len(level) < 500 for value in level}
    known = words(" ".join([*spelled, *cells, *(column for table in package.tables for column in table.columns)]))
    for path in package.results:
        claims = {claim.key: claim for claim in package.claims if claim.file == path and not claim.sentence}
        literal = [key for key in claims if key in spelled]
        if not package.is_written(path) or len(literal) < max(2, 0.6 * len(claims)):
            continue
        for key, claim in claims.items():
            key_words = {word for word in words(key) if not word.isdigit()}
            if key_words - known and not package.calling(
                r"describe|\w*summary\w*|\w*report|_?asdict|tidy|anova\w*|aov"
            ):
                outcome = FAIL if is_transparent(package) and not key_words & known else UNVERIFIED
                text = f"It reports {claim}, but the code that writes this file has no such key."
                yield Finding(outcome, text, "never_computed", claim.file, claim.line)
