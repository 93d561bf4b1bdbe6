"""Numbers as they are written, each with the precision that it claims."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal

_RAISED = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹−", "-0123456789-")
NUMBER = re.compile(
    r"(?:(?P<op><=?|>=?|≤|≥) ?)?(?P<sign>(?<![\w)%])[-−–+])?[$¢-¥₠-₿]?(?<![\w.])"
    r"(?P<digits>\d{1,3}(?:,\d{3}){1,5}(?!\d)(?:\.\d{1,30})?|\d{1,30}(?:\.\d{1,30})?|\.\d{1,30})"
    r"(?:[eE](?P<e>[-+−]?\d{1,3})| ?[×x*·] ?10\^?[{(]?(?P<ten>[-−⁻][\d⁰¹²³⁴-⁹]{1,3}|(?<=\^)\d{1,2})[})]?)?"
    r"(?!\d|\.\d)(?P<percent> ?%| percent\b(?!age))?"
)


@dataclass(frozen=True)
class Number:
    text: str
    value: float
    slack: float  # Half a unit of its last digit.
    bound: str = ""  # < or >
    percent: bool = False

    @property
    def is_whole(self) -> bool:
        return self.slack == 0.5

    @property
    def digits(self) -> int:
        return len(str(round(abs(self.value) / self.slack / 2)).lstrip("0")) if self.slack > 1e-200 else 17

    @property
    def negated(self) -> "Number":
        return replace(self, value=-self.value)

    def admits(self, value: float, slack: float = 0) -> bool:
        """Return whether the value, rounded as this is, could be written so."""
        for scaled, margin in ((value, slack), (value * 100, slack * 100))[: 1 + self.percent]:
            if self.bound:
                if scaled - margin <= self.value if self.bound == "<" else scaled + margin >= self.value:
                    return True
            elif abs(scaled - self.value) <= max(self.slack, margin) * 1.0001 + abs(self.value) * 1e-7:
                return True
        return False

    def agrees(self, other: "Number") -> bool:
        """Return whether both could be one value. The other may be rounded further, to three digits or places."""
        if other.bound:
            return other.bound == self.bound or other.admits(self.value)
        slack = other.slack if other.digits >= 3 or other.slack <= 0.0005 else 0
        return self.admits(other.value, slack) or (other.percent and self.admits(other.value / 100, slack / 100))


def parse(match: re.Match[str]) -> Number:
    power = int((match["e"] or match["ten"] or "0").translate(_RAISED))
    exact = Decimal(match["digits"].replace(",", "")).scaleb(min(power, 250))
    sign = -1 if match["sign"] and match["sign"] != "+" else 1
    bound = {"≤": "<", "≥": ">"}.get(match["op"], (match["op"] or "")[:1])
    slack = float(Decimal("0.5").scaleb(int(exact.as_tuple().exponent)))
    return Number(match[0].strip(), sign * float(exact), slack, bound, bool(match["percent"]))


def numbers_in(text: str) -> Iterator[Number]:
    return map(parse, NUMBER.finditer(text))
