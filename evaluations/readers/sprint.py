"""Reads the EVALUATOR_ verdicts in a log."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from evaluations.errors import BlankTemplate, Refusal, quote
from evaluations.readers import loose_json, values
from evaluations.readers.document import Document, Outcome, each
from evaluations.readers.fields import common, filled, first, listed, other_fields, prose, texts
from evaluations.readers.loose_json import keyed
from evaluations.readers.scores import criterion_named
from evaluations.readers.text import without_colour
from evaluations.report import Bug, Recommendation, Report, Score
from evaluations.rubrics.sprint import SPRINT, UNGRADED

_VERDICT = r"EVALUATOR\\?[_ -](APPROVED|REJECTED|ESCALATED?|BLOCKED)\b[*_` \t]*+:"
_WITH_JSON = rf"""{_VERDICT}[*_`\s]*+(?:json\w?\s++)?(?=\{{(?!\\))"""
# Without JSON it must open its line, or it is only a sentence about verdicts.
_ON_ITS_OWN = rf"^(?:\[[^\]\n]{{1,40}}\]|INFO|WARN(?:ING)?|ERROR|[^\w\n\"'])*+{_VERDICT}[*_]*"
_MARKER = re.compile(f"{_WITH_JSON}|{_ON_ITS_OWN}(?:[`\\s]*+(?:json\\w?\\s++)?(?=\\{{))?", re.I | re.M)
_KEYS = (
    *("story", "criteria_passed", "criteria_failed", "failures", "unresolved_failures", "screenshots"),
    *("notes", "fix_required", "recommendation", "iteration", "iterations", "reason"),
)


@dataclass(frozen=True)
class _Verdict:
    band: str
    body: str
    line: int
    body_line: int
    logged_at: str | None


def read(document: Document) -> Iterator[Outcome]:
    if document.mentions("evaluator"):
        yield from each(_verdicts(document), _read, lambda verdict: verdict.line)


def _verdicts(document: Document) -> Iterator[_Verdict]:
    text = without_colour(document.text)
    match, line, counted = _MARKER.search(text), 1, 0
    while match:
        line += text.count("\n", counted, match.start())
        counted = match.start()
        following = _MARKER.search(text, match.end())
        # A marker inside one of this verdict's strings is part of it.
        while following and _inside_string(text, following.start()):
            following = _MARKER.search(text, following.end())
        body = text[match.end() : following.start() if following else None]
        band = (match[1] or match[2]).upper().replace("ESCALATED", "ESCALATE")
        yield _Verdict(band, body, line, line + match[0].count("\n"), document.log_times.get(line))
        match = following


def _inside_string(text: str, position: int) -> bool:
    before = text[text.rfind("\n", 0, position) + 1 : position]
    return len(re.findall(r'(?<!\\)"', before)) % 2 == 1


def _read(verdict: _Verdict) -> Report:
    data = _body(verdict)
    story = prose(first(data, "story", "story_id"))
    if re.fullmatch(r"US-?x+|<.*>", story, re.I):
        raise BlankTemplate
    failures = [_failure(entry) for entry in listed(first(data, "failures", "unresolved_failures"))]
    iteration = values.count(first(data, "iteration", "iterations"))
    shots = texts(data.get("screenshots")) + [f["screenshot"] for f in failures if "screenshot" in f]
    return Report(
        rubric=SPRINT.key,
        scores=_scores(verdict.band, data, failures),
        name=story,
        band=verdict.band,
        bugs=tuple(Bug(failure["description"], failure.get("evidence", "")) for failure in failures),
        recommendations=tuple(map(Recommendation, texts(first(data, "fix_required", "recommendation")))),
        details=filled(
            iteration=iteration if isinstance(iteration, int) else None,
            reason=prose(data.get("reason")),
            failures=failures,
            notes=prose(data.get("notes")),
            screenshots=list(dict.fromkeys(shots)),
            other=other_fields(data, *_KEYS),
        ),
        line=verdict.line,
        **common({"generated_at": verdict.logged_at, **data}),
    )


def _body(verdict: _Verdict) -> dict[str, Any]:
    if verdict.body.startswith("{"):
        fragment = loose_json.read_at(verdict.body, 0, verdict.body_line)
        if fragment.refusal:
            raise BlankTemplate if re.search(r'"US-?xxx"', fragment.source, re.I) else fragment.refusal
        return keyed(fragment.value)
    if verdict.band == "BLOCKED":
        return {"reason": verdict.body.split("\n")[0].strip(" \t*`")}
    raise Refusal(f"EVALUATOR_{verdict.band} has no JSON after it; the file may be cut off.")


def _failure(entry: Any) -> dict[str, str]:
    data = keyed(entry)
    named = prose(data.get("criterion"))
    criterion = criterion_named(named, SPRINT.criteria)
    return filled(
        criterion=criterion.key if criterion else named,
        description=prose(first(data, "description", "failure", "issue")) or prose(entry) or "No description",
        evidence=prose(data.get("evidence")),
        screenshot=prose(data.get("screenshot")),
    )


def _named(value: Any) -> set[str]:
    keys = set()
    for name in (part for text in texts(value) for part in text.split(",")):
        criterion = criterion_named(name, SPRINT.criteria)
        if criterion is None:
            expected = ", ".join(c.key for c in SPRINT.criteria)
            raise Refusal(f"{quote(name)} is not a criterion of the sprint rubric, which has {expected}.")
        keys.add(criterion.key)
    return keys


def _scores(band: str, data: dict[str, Any], failures: list[dict[str, str]]) -> dict[str, Score]:
    keys = [c.key for c in SPRINT.criteria]
    if band in UNGRADED:
        return dict.fromkeys(keys, Score(None))
    failed = _named(data.get("criteria_failed")) | {key for f in failures if (key := f.get("criterion")) in keys}
    if data.get("criteria_passed") is not None:
        passed = _named(data["criteria_passed"])
    else:  # An approval means that all four passed, and a rejection lists those that did not.
        passed = set(keys) if failed or band == "APPROVED" else set()
    return {
        key: Score(
            0.0 if key in failed else 10.0 if key in passed else None,
            " ".join(f["description"] for f in failures if f.get("criterion") == key),
        )
        for key in keys
    }
