"""An evaluator's evidence as text, most important first, since the budget cuts from the end."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from evaluations.core.evidence import Check, Evidence

# Where the artifact lies is nothing to the model and would defeat the cache. The rest repeat the checks.
_WITHHELD = ("directory", "path", "findings", "issues", "steps", "screenshots", "failures", "definition")


def digest(evidence: Evidence) -> str:
    context = {"name": evidence.name, **{k: v for k, v in evidence.details.items() if k not in _WITHHELD}}
    tables = {key: value for key, value in evidence.metrics.items() if isinstance(value, dict | list | tuple)}
    sections = {
        "Context": _pairs(context),
        "Checks, each with how far it is met (100% is always good)": _checks(evidence),
        "Metrics": _pairs({key: value for key, value in evidence.metrics.items() if key not in tables}),
        "Faults found": (bug.description for bug in evidence.bugs),
        "Lines that the checks rest on": _places(evidence),
        "Breakdowns": _pairs(tables),
    }
    texts = {title: "\n".join(lines) for title, lines in sections.items()}
    return "\n\n".join(f"{title}:\n{text}" for title, text in texts.items() if text)


def _pairs(values: Mapping[str, Any]) -> Iterator[str]:
    for key, value in values.items():
        yield f"{key}: {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)}"


def _checks(evidence: Evidence) -> Iterator[str]:
    for criterion, checks in evidence.checks.items():
        # Where rules cannot read the artifact, their checks would only mislead.
        if criterion not in evidence.unscored:
            yield from (f"{criterion}, {_outcome(check)}: {check.finding}" for check in checks if check.finding)
    if "definition" not in evidence.details:  # Nothing is ever checked for a project's own rubric.
        yield from (f"{criterion}, not checked: {why}" for criterion, why in evidence.unscored.items())
    # The rules' ceilings are left out: they are scores, and would anchor the model's.


def _outcome(check: Check) -> str:
    # A check that is met and weighs nothing is only a remark, and earns no credit.
    return "a remark" if check.met == 1 and not check.weight else f"{check.met:.0%}"


def _places(evidence: Evidence) -> Iterator[str]:
    for criterion, checks in evidence.checks.items():
        for place in (place for check in checks for place in check.places):
            yield f"{criterion}, {'for' if place.helps else 'against'}: {place.file}:{place.line} {place.note}"
