"""How a practice is recognised in a skill's instructions, and what it earns."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from evaluations.core.evidence import Check, Place
from evaluations.evaluators.shared.sentences import Sentence
from evaluations.evaluators.skill.phrasing import check, cite
from evaluations.evaluators.skill.reading.grammar import Clause, Mood
from evaluations.evaluators.skill.reading.parsed import Reading
from evaluations.text.phrasing import counted

_ONCE = 0.8  # What one instruction earns. A second, different one earns the rest.
_ENOUGH = 3  # Different rules, and different practices, for full depth.
_DEPTH_WEIGHT = 0.6  # Of the practices together: what lets any three of the usual weight pass.
_MOST_RULES = 20


@dataclass(frozen=True)
class Form:
    """One way to word a practice. The pattern starts at an order's verb; " ~ " in it allows a few words between."""

    mood: Mood
    pattern: re.Pattern[str]
    when: re.Pattern[str] | None  # Must also be in the sentence, or in what introduces it.

    def fits(self, clause: Clause) -> bool:
        return bool(self.pattern.match(clause.text) and (self.when is None or self.when.search(clause.setting)))


def _compile(pattern: str) -> re.Pattern[str]:
    return re.compile(r"\b(?:" + pattern.replace(" ~ ", r",? (?:\S+ ){0,7}?") + r")\b")


def _former(mood: Mood) -> Callable[..., Form]:
    def form(pattern: str, when: str = "") -> Form:
        return Form(mood, _compile(pattern), _compile(when) if when else None)

    return form


do, never, states = _former(Mood.DO), _former(Mood.NEVER), _former(Mood.STATES)


@dataclass(frozen=True)
class Practice:
    key: str
    label: str
    weight: float
    advice: str
    forms: tuple[Form, ...] = ()
    against: tuple[Form, ...] = ()  # Orders to do the opposite.
    layout: Callable[[Reading], list[Sentence]] | None = None  # Finds it in the structure, not the wording.
    defining: bool = True  # Under a zero rule, it counts as one of the criterion's rules.


def find(forms: Iterable[Form], reading: Reading) -> list[Sentence]:
    return [clause.sentence for form in forms for clause in reading.clauses[form.mood] if form.fits(clause)]


def distinct(sentences: Iterable[Sentence], reading: Reading) -> list[Sentence]:
    """Return the sentences in reading order, without those that say the same again."""
    kept: list[Sentence] = []
    for sentence in sorted(sentences, key=lambda s: (s.block.file != reading.main.path, s.block.file, s.line, s.text)):
        if not any(len(sentence.gist & other.gist) >= 0.6 * len(sentence.gist | other.gist) for other in kept):
            kept.append(sentence)
        if len(kept) == _MOST_RULES:
            break
    return kept


def rules_for(practice: Practice, reading: Reading) -> list[Sentence]:
    return distinct([*find(practice.forms, reading), *(practice.layout(reading) if practice.layout else ())], reading)


def weigh(practice: Practice, rules: Sequence[Sentence], reading: Reading) -> Check:
    label = practice.label
    earned = [sentence.place(f"{label}.", helps=True) for sentence in rules]
    lost = [s.place(f"Works against: {label.lower()}.") for s in distinct(find(practice.against, reading), reading)]
    met = (0, _ONCE, 1)[min(len(earned), 2)] / (2 if lost else 1)
    findings = [f"{label} ({cite(earned)})."] if earned else []
    findings += [f"Against {label.lower()} ({cite(lost)})."] if lost else []
    advice = f"Stated once; say it at each step it applies to. {practice.advice}" if met == _ONCE else practice.advice
    return check(practice.key, " ".join(findings), met, practice.weight, advice, [*lost, *earned])


@dataclass(frozen=True)
class Checklist:
    """A criterion that is earned by instructions."""

    noun: str
    advice: str
    practices: tuple[Practice, ...]
    zero_rule: bool = False

    def run(self, reading: Reading) -> tuple[Check, ...]:
        practice_rules = [(practice, rules_for(practice, reading)) for practice in self.practices]
        rules = distinct((rule for practice, rules in practice_rules if practice.defining for rule in rules), reading)
        checks = [weigh(practice, rules, reading) for practice, rules in practice_rules]
        if self.zero_rule and not rules:
            checks = [_uncredited(item, practice) for item, practice in zip(checks, self.practices, strict=True)]
        kinds = sum(bool(sentences) for _, sentences in practice_rules) if rules else 0
        return (self._depth(len(rules), kinds, reading), *checks)

    def _depth(self, number: int, kinds: int, reading: Reading) -> Check:
        """Credit for the number and variety of rules, so that a skill need not have every kind."""
        orders = counted(sum(len(page.orders) for page in reading.followed), "instruction")
        finding = f"{counted(number, self.noun)} in {orders}." if number else f"No {self.noun} in {orders}."
        weight = sum(practice.weight for practice in self.practices) * _DEPTH_WEIGHT
        met = round((min(number, _ENOUGH) + min(kinds, number + 1, _ENOUGH)) / (2 * _ENOUGH), 3)
        return check("rules", finding, met, round(weight, 2), self.advice)


def _uncredited(item: Check, practice: Practice) -> Check:
    costs: list[Place] = [place for place in item.places if not place.helps]
    return replace(item, finding=item.finding if costs else "", met=0, advice=practice.advice, places=tuple(costs))
