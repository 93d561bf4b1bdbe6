"""Determinism: whether two runs on the same input would agree."""

import re
from collections.abc import Iterator
from dataclasses import replace

from evaluations.core.evidence import Check, Place
from evaluations.evaluators.shared.sentences import Sentence
from evaluations.evaluators.skill.behaviour.repeatability import DECIDES, FORMAT, NO_STATE, PINS, SAME_OUTPUT, SEEDS
from evaluations.evaluators.skill.phrasing import check, falling, fault
from evaluations.evaluators.skill.practices import Practice, rules_for, weigh
from evaluations.evaluators.skill.reading.links import SHELLS
from evaluations.evaluators.skill.reading.parsed import Reading
from evaluations.evaluators.skill.reading.texts import is_prose
from evaluations.text.negation import NEGATION
from evaluations.text.phrasing import counted

_FORBIDDING = re.compile(rf"{NEGATION}|\bavoid\b", re.I)
_INSTALL = re.compile(
    r"\b(?:(?:pip3?|pipx|npm|pnpm|yarn|bun|cargo|gem|go|uv) (?:install|add|i)|(?P<runs>npx|uvx))"
    r"(?P<rest>(?: +[^\s;&|#`]+){1,30})"
)
_PINNED = re.compile(r"==\d|.@v?\d|--version")
_FROM_FILE = re.compile(r" (?:-r|-e|--requirement)\b")
_RANDOM = re.compile(r"\brandom\.(?!seed)\w+\(|\bMath\.random\(|\$RANDOM\b|\bshuf\b")
_SEEDED = re.compile(r"\bseed\w*\s*[(=]|random_state\s*=|(?:default_rng|Random)\(\w|--(?:seed|random-source)", re.I)
_AT_RANDOM = re.compile(r"\b(?:randomly|at random|random (?:sample|subset|order|selection|pick|choice)|shuffle)\b")
_OPEN_CHOICE = re.compile(
    r"\b(?:as (?:you see fit|appropriate|needed|necessary)|(?:if|when|where) appropriate|your (?:best |own )?judge?ment"
    r"|whatever (?:\w+ )?(?:you|seems|feels|works)|whichever you|be creative|up to you|any (?:way|order|format) you"
    r"|feel free|if you (?:like|want|wish))\b"
)
_TRANSIENT = re.compile(r"\b(?:(?:latest|newest) (?:version|release)|current (?:date|time)|today's|trending)\b")


def run(reading: Reading) -> tuple[Check, ...]:
    installs, draws = list(_installs(reading)), list(_draws(reading))
    counts = f"{counted(len(installs), 'install command')}, {counted(len(draws), 'random operation')}."
    pins = _uses(PINS, "unpinned install", installs, reading)
    return (
        replace(pins, finding=f"{counts} {pins.finding}".strip()),
        _uses(SEEDS, "unseeded random operation", draws, reading),
        _choices(reading),
        _earned(DECIDES, reading),
        _earned(FORMAT, reading),
        _earned(SAME_OUTPUT, reading),
        _state(reading),
    )


def _earned(practice: Practice, reading: Reading) -> Check:
    return weigh(practice, rules_for(practice, reading), reading)


def _uses(practice: Practice, noun: str, uses: list[Place], reading: Reading) -> Check:
    # A practice that only applies to a skill that installs something, or draws at random.
    stated = _earned(practice, reading)
    if not uses:
        # With nothing left loose, saying it once is all there is to do.
        return check(practice.key, stated.finding, 1, practice.weight if stated.met else 0, "", stated.places)
    loose = [place for place in uses if not place.helps]
    met = max(round(1 - len(loose) / len(uses), 3), stated.met / 2)
    finding = fault(practice.key, noun, loose, met, 0, "").finding
    return check(practice.key, finding, met, practice.weight, practice.advice, [*uses, *stated.places])


def _code_lines(reading: Reading) -> Iterator[tuple[str, int, str]]:
    """Commands that the agent is given, and the scripts that come with the skill."""
    for page in reading.followed:
        for block in page.blocks:
            if block.example or (block.kind == "code" and block.language not in SHELLS):
                continue
            for number, line in enumerate(block.text.split("\n"), block.line):
                if block.kind == "code":
                    yield page.path, number, line
                elif "`" in line and not _FORBIDDING.search(line):
                    yield from ((page.path, number, code) for code in line.split("`")[1::2])
    for path, text in reading.texts.by_path.items():
        if not is_prose(path) and path.endswith((".py", ".sh", ".bash", ".js", ".mjs", ".ts", ".rb")):
            yield from ((path, number, line) for number, line in enumerate(text.split("\n"), 1))


def _installs(reading: Reading) -> Iterator[Place]:
    for path, number, line in _code_lines(reading):
        if (match := _INSTALL.search(line[:500])) and not _FROM_FILE.search(match["rest"]):
            names = [word for word in match["rest"].split() if word[0] not in "-.<$>"][: 1 if match["runs"] else None]
            if names:
                pinned = "--version" in line or all(_PINNED.search(name) for name in names)
                yield Place(path, number, "Pins versions." if pinned else "No exact version is given.", pinned)


def _draws(reading: Reading) -> Iterator[Place]:
    worded = [(s.block.file, s.line) for s in reading.main.prose if _AT_RANDOM.search(s.text) and not _banned(s)]
    coded = [(path, number) for path, number, line in _code_lines(reading) if _RANDOM.search(line)]
    seeded = {rule.block.file for rule in rules_for(SEEDS, reading)}
    seeded |= {path for path in {path for path, _ in worded + coded} if _SEEDED.search(reading.texts.by_path[path])}
    for path, number in worded + coded:
        yield Place(path, number, "Fixes seeds." if path in seeded else "Random, with no fixed seed.", path in seeded)


def _banned(sentence: Sentence) -> bool:
    return bool(_FORBIDDING.search(sentence.text))


def _costs(pattern: re.Pattern[str], sentences: list[Sentence], note: str) -> list[Place]:
    return [s.place(f"“{match[0]}” {note}") for s in sentences if (match := pattern.search(s.text)) and not _banned(s)]


def _choices(reading: Reading) -> Check:
    places = _costs(_OPEN_CHOICE, reading.main.prose, "leaves the choice open.")
    met = falling(len(places), 0, 4) if reading.main.orders else 0
    return fault("open_choices", "open choice", places, met, 2, "Say which option to take, and when.")


def _state(reading: Reading) -> Check:
    places = _costs(_TRANSIENT, reading.main.orders, "changes from run to run.")
    if places:
        return fault(NO_STATE.key, "moving input", places, 0, NO_STATE.weight, NO_STATE.advice)
    stated = _earned(NO_STATE, reading)
    return stated if stated.met else replace(stated, met=0.5)  # Saying nothing is no guarantee.
