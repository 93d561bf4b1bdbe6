"""Reviews code. Only Python gets more than the scan for secrets."""

from collections.abc import Iterator

from evaluations.evaluators.output.code import functions
from evaluations.evaluators.output.code.lint import SYNTAX, LintFailed, Message, lint
from evaluations.evaluators.output.code.lint_rules import FAMILIES, RULES, rule
from evaluations.evaluators.output.detection import is_python
from evaluations.evaluators.output.findings import Fault, Probe, Review, each, share
from evaluations.evaluators.output.source import Source
from evaluations.evaluators.shared import programs
from evaluations.evaluators.shared.secrets.scanner import MASK
from evaluations.rubrics.critic import TYPES

_UNPROVEN = {
    "correctness": "It parses, and ruff finds no error. Whether it does its job needs a model or a person.",
    "performance": "No slow idiom or query in a loop was found. How it scales needs a model or a person.",
}
_WORST_DENSITY = 0.15  # Findings to a line of code.


def review(source: Source) -> Review:
    if not is_python(source):
        return _unread("Rules read only Python, and scan other languages just for secrets. Use a model or a person.")
    try:
        messages = lint(source.text, RULES)
    except LintFailed as failure:
        return _unread(f"{failure} It was scanned just for secrets.")
    if broken := next((message for message in messages if message.code == SYNTAX), None):
        return _broken(source, broken)
    size = sum(bool(line.strip()) and not line.lstrip().startswith("#") for line in source.lines)
    if not size:
        return _unread("The file has only comments.")
    code_review = Review(list(_linted(source, messages, size)), dict(_UNPROVEN), {"code_lines": size})
    code_review.metrics["code_lint_findings"] = sum(len(probe.faults) for probe in code_review.probes)
    if tree := programs.parse_python(source.text):
        code_review.probes += functions.probes(tree)
    else:
        reason = "The file is too large, or its syntax too new, for this Python to read its functions."
        code_review.unscored |= {"testability": reason, "performance": f"ruff finds no slow idiom. {reason}"}
    return code_review


def _unread(reason: str) -> Review:
    return Review(unscored={criterion.key: reason for criterion in TYPES["code"]})


def _broken(source: Source, message: Message) -> Review:
    # Only the first error is told, since the later ones mostly follow from it.
    line = min(message.line, source.text.rstrip().count("\n") + 1)
    fault = Fault(line, "Syntax error", message.text[:200], "correct the syntax", source.line(line))
    unread_review = _unread("The file does not parse, so this was not checked.")
    unread_review.probes.append(Probe("correctness", "syntax", "Syntax errors", [fault], 0, ceiling=0))
    return unread_review


def _linted(source: Source, messages: list[Message], size: int) -> Iterator[Probe]:
    faults: dict[str, list[Fault]] = {family.key: [] for family in FAMILIES}
    for message in messages:
        if (known := rule(message.code)) and not _is_noise(source, message):
            family, fix = known
            # Some messages cite a line or a count, which would change the key.
            subject = message.text.split("`")[1] if "`" in message.text else source.line(message.line)
            problem = f"{family.criterion.capitalize()} fault ({message.code})"
            faults[family.key].append(
                Fault(message.line, problem, message.text[:200], fix, f"{message.code} {subject}")
            )
    for family in FAMILIES:
        family_faults = faults[family.key]
        met = (
            each(family_faults, family.cost)
            if family.cost
            else share(len(family_faults), max(size, 30), _WORST_DENSITY)
        )
        # A family with no strength to its name only ever takes away.
        if family_faults or family.strength:
            yield Probe(
                family.criterion, family.key, family.label, family_faults, met, family.strength, 1, family.ceiling
            )


def _is_noise(source: Source, message: Message) -> bool:
    if message.code in ("F401", "F403"):  # A package's front page imports names for others.
        return source.name.endswith("__init__.py")
    if message.code in ("S602", "S605") and "seems safe" in message.text:  # A fixed command takes no input.
        return True
    return message.code in ("F821", "F601", "F811") and MASK in message.text
