"""Looks for a reported number among those that a run gave."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from functools import cached_property
from itertools import islice, permutations

from evaluations.evaluators.result.package.contents import Package, base
from evaluations.evaluators.result.writeup.claims import Claim, from_sentence
from evaluations.evaluators.result.writeup.prose import Sentence
from evaluations.evaluators.result.writeup.statistics import N, P, plain
from evaluations.text.numbers import Number, numbers_in

_MOST_NUMBERS, _MOST_COMBINED = 200_000, 40


class Produced:
    def __init__(self, package: Package) -> None:
        self.package = package
        self.numbers: set[Number] = set()
        self.named: list[Claim] = []
        self.is_empty = True
        self.rewritten: dict[tuple[str, str], list[Claim]] = defaultdict(list)

    def add_text(self, text: str) -> None:
        self.is_empty &= not text.strip()
        # In a row of values, a comma is no thousands separator.
        for reading in {text, text.replace(",", " ")}:
            self.numbers.update(islice(numbers_in(reading), _MOST_NUMBERS))
        for line in text.split("\n")[:2000]:
            self.named += from_sentence(Sentence(line[:500], "", 0))

    def add_file(self, path: str, claims: list[Claim], text: str) -> None:
        self.add_text(text)
        self.numbers.update(claim.number for claim in claims)
        self.named += claims
        self.is_empty &= not claims
        for claim in claims:
            self.rewritten[base(path), claim.label].append(claim)

    def counterparts(self, claim: Claim) -> list[Claim]:
        same = self.rewritten.get((base(claim.file), claim.label))
        return same or [other for other in self.named if claim.statistic and other.statistic is claim.statistic]

    def rewrites(self, claim: Claim) -> bool:
        return (base(claim.file), claim.label) in self.rewritten

    def has(self, claim: Claim) -> bool:
        number = claim.number
        if same := self.rewritten.get((base(claim.file), claim.label)):
            return any(number.agrees(other.number) for other in same)
        if number.bound:
            named = [other.number for other in self.counterparts(claim)] if claim.statistic is P else []
            pool = named or [n for n in self.numbers if not n.is_whole and (claim.statistic is not P or n.value >= 0)]
            return any(map(number.agrees, pool))
        if self._holds(number) or (number.is_whole and not number.percent and self._is_count(claim)):
            return True
        if claim.file in self.package.results:
            return False
        return any(map(self._holds, claim.readings)) or self._follows(claim)

    @cached_property
    def _sorted(self) -> list[Number]:
        return sorted(self.numbers, key=lambda number: number.value)

    def _holds(self, number: Number) -> bool:
        for centre in (number.value, number.value / 100, number.value * 100):
            reach = max(abs(centre) * 0.011, number.slack * 101, 0.051)
            start = bisect_left(self._sorted, centre - reach, key=lambda other: other.value)
            stop = bisect_right(self._sorted, centre + reach, key=lambda other: other.value)
            if any(number.agrees(other) and not other.bound for other in self._sorted[start:stop]):
                return True
        return False

    def _is_count(self, claim: Claim) -> bool:
        # A size of the data needs no printing, and one in prose is left to the check of row counts.
        in_data = any(claim.number.value in table.counts for table in self.package.tables)
        is_freedom = re.search(r"\b(?:df\d?|dof|freedom)\b", plain(claim.key))
        return in_data or bool(is_freedom) or (claim.statistic is N and claim.sentence is not None)

    def _follows(self, claim: Claim) -> bool:
        """Return whether prose may have got it from the output by one step of arithmetic, or quotes a setting or a
        datum.
        """
        number, kind = claim.number, claim.statistic
        values = sorted({abs(other.value) for other in self.numbers if other.value})
        if kind and kind.title == "R²":
            return any(number.admits(value**2) for value in values if value <= 1)
        if kind and kind.calls:
            return False
        given = {n for script in self.package.scripts for n in script.numbers}
        levels = [level for table in self.package.tables for level in table.levels if len(level) <= 20]
        given |= {n.value for level in levels for cell in level for n in numbers_in(cell)}
        given |= {size / table.rows for table in self.package.tables if table.rows for size in table.counts}
        given |= {step for value in values if value < 1e6 for step in (value**2, 1 - value, value - 1, value / 1000)}
        given |= {value / 1e6 for value in values}
        for a, b in permutations(values if len(values) <= _MOST_COMBINED else (), 2):
            given |= {a - b, a / b, a / b - 1, 1 - a / b, (a - b) * 100}
        return any(number.admits(value) or number.admits(-value) for value in given)
