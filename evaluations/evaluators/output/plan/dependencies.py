"""Which step waits for which, and what is wrong with that."""

import re
from collections.abc import Iterator
from itertools import pairwise

from evaluations.core.errors import quote
from evaluations.evaluators.output.findings import Fault
from evaluations.evaluators.output.plan.steps import ID, Step

_WORD = r"(?:steps?|tasks?|phases?|items?)"
_MORE = rf"(?:(?: ?(?:,|&|and|, and|[-–]|to|through) ?)(?:{_WORD} |#)?{ID}){{0,30}}"
_NO_AMOUNT = r"(?! ?(?:%|(?:more|min|hour|day|week|month|second|engineer|people|server|approval|team)))"
_FIRM = r"depends? (?:up)?on|dependent on|blocked by|dependenc(?:y|ies)|deps|prerequisites?"
_LOOSE = r"after|requires?|needs?|once|following|waits? for|(?:output|results?) (?:of|from)"
_NEEDS = re.compile(
    rf"\b(?:(?:{_FIRM})[: ]+\[?(?:{_WORD} )?#?"
    rf"|(?:{_LOOSE})[: ]+(?:completing |completion of )?(?:{_WORD} #?|#|(?=T-?\d))"
    rf"|(?:after|requires|needs): ?)({ID}{_MORE}){_NO_AMOUNT}",
    re.I,
)
_PRECEDES = re.compile(rf"\b(?:before|blocks)[: ]+(?:{_WORD} #?|#)({ID}{_MORE})", re.I)
_NAMED = re.compile(rf"\b(?:{_FIRM})[: ]+([^\n.;()|]{{1,200}})", re.I)
_DENIED = re.compile(r"(?:\bnot|n't|\bno|\bnever) $", re.I)
_RANGE = re.compile(r"(?<![\w.-])(\d{1,4}) ?(?:[-–]|to|through) ?(\d{1,4})\b")
_ONLY_IDS = re.compile(rf"(?:{_WORD} |#)?{ID}{_MORE}", re.I)
_NOTHING = ("", "-", "–", "—", "none", "n/a", "na", "nothing", "no", "0")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_MOST_CYCLES, _LONGEST_CYCLE = 50, 12


def _key(name: str) -> str:
    return re.sub(r"^(?:step|task|phase)[ _-]?|^#", "", name.strip(" \"'“”*`.").casefold())


def _ids(text: str) -> list[str]:
    def spelled(match: re.Match[str]) -> str:
        return " ".join(map(str, range(int(match[1]), min(int(match[2]), int(match[1]) + 100) + 1))) or match[0]

    return re.findall(ID, _RANGE.sub(spelled, text))


class Graph:
    """Steps go by their place in the plan."""

    def __init__(self, steps: list[Step]) -> None:
        self.steps = steps
        self.needs: list[dict[int, None]] = [{} for _ in steps]
        self.missing: list[Fault] = []
        self._named: dict[tuple[str | None, str], list[int]] = {}
        for place, step in enumerate(steps):
            for name in {_key(step.id), _key(re.split(r" \(|\. |\n", step.title)[0])}:
                self._named.setdefault((step.group, name), []).append(place)
                self._named.setdefault((None, name), []).append(place)
        self._shapes = {re.sub(r"\d+", "0", _key(step.id)) for step in steps}
        for place in range(len(steps)):
            self._read(place)

    def _read(self, place: int) -> None:
        step = self.steps[place]
        text = re.sub(r"[*`]", "", step.text)
        for field in step.needs:
            whole = (None, _key(field)) in self._named
            for name in [field] if whole else _ids(field) if _ONLY_IDS.fullmatch(field) else re.split("[,;]", field):
                self._link(place, name, certain=" " not in name.strip())
        for pattern in (_NEEDS, _PRECEDES):
            for match in pattern.finditer(text):
                if not _DENIED.search(text[max(match.start() - 8, 0) : match.start()]):
                    phase = "phase" in match[0].lower() and "phase" not in text[:12].lower()
                    for name in () if phase else _ids(match[1]):
                        certain = re.sub(r"\d+", "0", _key(name)) in self._shapes
                        self._link(place, name, certain, reverse=pattern is _PRECEDES)
        for match in _NAMED.finditer(text):
            for name in match[1].split(","):
                if not _ONLY_IDS.match(name.strip()):
                    self._link(place, name, certain=False)

    def _link(self, place: int, name: str, certain: bool, reverse: bool = False) -> None:
        # `certain` says that the name can only mean a step, and not something outside the plan.
        step, key = self.steps[place], _key(name)
        in_group = self._named.get((step.group, key), [])
        matches = in_group or self._named.get((None, key), [])
        if len(matches) == 1 and not (reverse and matches[0] == place):
            waiting, awaited = (matches[0], place) if reverse else (place, matches[0])
            self.needs[waiting][awaited] = None
        elif not matches and certain and key not in _NOTHING:
            detail = f"step {step.id} refers to {quote(name)}, which the plan does not have"
            fix = f"add step {quote(name)} or correct the reference"
            self.missing.append(Fault(step.line, "Missing step", detail, fix, f"{step.gist} {key}"))

    def cycles(self) -> list[list[int]]:
        # A depth-first walk without recursion, since a chain of steps may be long.
        loops: list[list[int]] = []
        finished: set[int] = set()
        for start in range(len(self.steps)):
            path = {} if start in finished else {start: iter(self.needs[start])}
            while path:
                following = next(path[next(reversed(path))], None)
                if following is None:
                    finished.add(path.popitem()[0])
                elif following in path:
                    if len(loops) < _MOST_CYCLES:
                        walked = list(path)
                        loops.append(walked[walked.index(following) :])
                elif following not in finished:
                    path[following] = iter(self.needs[following])
        return loops

    def circular(self, cycles: list[list[int]]) -> Iterator[Fault]:
        for cycle in cycles:
            steps = [self.steps[place] for place in cycle]
            names = [f"step {step.id}" for step in (*steps, steps[0])]
            chain = " → ".join(names if len(names) <= _LONGEST_CYCLE else [*names[:8], "…", *names[-2:]])
            waiting, awaited = next((a, b) for a, b in pairwise([*cycle, cycle[0]]) if b >= a)
            fix = f"break the cycle, as by freeing step {self.steps[waiting].id} from step {self.steps[awaited].id}"
            about = " ".join(sorted(step.gist for step in steps))
            yield Fault(
                self.steps[waiting].line, "Circular dependency", f"{chain}, each waiting for the next", fix, about
            )

    def out_of_order(self, cycles: list[list[int]]) -> Iterator[Fault]:
        told = {pair for cycle in cycles for pair in pairwise([*cycle, cycle[0]])}
        for place, other in self._pairs():
            if other > place and (place, other) not in told:
                step, later = self.steps[place], self.steps[other]
                detail = f"step {step.id} waits for step {later.id}, which comes later"
                fix = f"move step {step.id} after step {later.id}"
                yield Fault(step.line, "Step out of order", detail, fix, step.gist + later.gist)

    def impossible_dates(self) -> Iterator[Fault]:
        for place, other in self._pairs():
            step, first = self.steps[place], self.steps[other]
            if (due := _due(step)) and due < _due(first):
                detail = f"step {step.id} is due on {due}, but waits for step {first.id}, due on {_due(first)}"
                fix = f"put the date of step {step.id} after {_due(first)}"
                yield Fault(step.line, "Impossible date", detail, fix, step.gist + first.gist)

    def _pairs(self) -> Iterator[tuple[int, int]]:
        return ((place, other) for place, needs in enumerate(self.needs) for other in needs)


def _due(step: Step) -> str:
    stated = re.search(rf"(?i)\b(?:due|by|deadline)\W{{1,4}}(?:on )?({_DATE.pattern})", step.text)
    return step.due if _DATE.fullmatch(step.due) else stated[1] if stated else ""
