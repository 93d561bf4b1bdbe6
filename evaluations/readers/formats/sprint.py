"""Reads the EVALUATOR_ verdicts in a log."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from evaluations.core import bounds
from evaluations.core.errors import BlankTemplate, Refusal
from evaluations.core.report import Bug, Recommendation, Report, Score
from evaluations.readers import loose_json
from evaluations.readers.document import Document, Outcome, each
from evaluations.readers.fields.basics import common, filled, first, listed, other_fields, prose, texts
from evaluations.readers.fields.scores import checked_extra_key, criterion_named, extra_key
from evaluations.readers.loose_json import keyed
from evaluations.rubrics.sprint import SPRINT, UNGRADED
from evaluations.text.decoding import without_colour
from evaluations.text.slugs import slug

_VERDICT = re.compile(r"EVALUATOR\\?[_ -](APPROVED|REJECTED|ESCALATED?|BLOCKED)(?![^\W_])([*_` \t]{0,20}+:)?", re.I)
_JSON_NEXT = re.compile(r"[*_`\s]*+(?:json\w?\s++)?(?=\{(?!\\))")
# Without JSON a verdict must open its line, or it is only a sentence about verdicts.
_LOG_PREFIX = re.compile(r"(?:\[[^\]]{1,40}\]|\d\d:\d\d:\d\d[.,\d]*|INFO|WARN(?:ING)?|ERROR|[^\w\"'])*+", re.I)
_PLACEHOLDER = re.compile(r"US-?x+|<.*>|\[[a-z ]+\]|\{[a-z ]+\}|\.\.\.|…", re.I)
_BLANK_BODY = re.compile(r'\{\s*+(?:\.\.\.|…)\s*+\}|\{\s*+"story": "US-?xxx"', re.I)
_SHORT_NAME = re.compile(r"(?:[^\W\d]{2,30}|a11y|i18n)(?:[ -][^\W\d]{2,30})?")
_KEYS = (
    *("story", "story_id", "criteria_passed", "criteria_failed", "failures", "unresolved_failures"),
    *("screenshots", "screenshot", "notes", "fix_required", "recommendation", "iteration", "iterations", "reason"),
)
_UNTESTED_KEYS = ("criteria_untested", "criteria_not_tested", "criteria_skipped", "criteria_unscored")
_UNTESTED_REMARK = re.compile(
    r"\((?:skipped|n/a|not applicable|(?:un|not )(?:tested|checked|verified|run|proven))\b[^()]*\)", re.I
)
_WORKINGS = ("title", "criteria_evidence", "steps")  # In the verdicts that Evalsite writes.


@dataclass(frozen=True)
class _Verdict:
    band: str
    start: int
    body: int  # Where its JSON, or the rest of its line, begins.
    has_json: bool
    line: int


def read(document: Document) -> Iterator[Outcome]:
    if not document.mentions(*(f"evaluator {band.name}" for band in SPRINT.bands)):
        return
    text = without_colour(document.text)
    verdicts = list(_verdicts(text))
    ends = [*(verdict.start for verdict in verdicts[1:]), len(text)]
    times = document.log_times({verdict.line for verdict in verdicts})
    scanner = loose_json.Scanner(text)

    def read_one(span: tuple[_Verdict, int]) -> Report:
        verdict, end = span
        return _read(verdict, _body(verdict, text, end, scanner), times.get(verdict.line))

    yield from each(zip(verdicts, ends, strict=False), read_one, lambda span: span[0].line)


def _verdicts(text: str) -> Iterator[_Verdict]:
    line, position, quotes, line_start, most = 1, 0, 0, 0, bounds.REPORTS.value
    for count, match in enumerate(_VERDICT.finditer(text), 1):
        if count > most:
            bounds.check(bounds.REPORTS, count)
        if breaks := text.count("\n", position, match.start()):
            line, quotes = line + breaks, 0
            position = line_start = text.rfind("\n", position, match.start()) + 1
        quotes += text.count('"', position, match.start()) - text.count('\\"', position, match.start())
        position = match.start()
        if quotes % 2:
            continue  # It is inside a string, such as another verdict's notes.
        band = match[1].upper().replace("ESCALATED", "ESCALATE")
        if body := _JSON_NEXT.match(text, match.end()):
            yield _Verdict(band, position, body.end(), True, line)
        elif match[2] and _opens_line(text, line_start, match):
            yield _Verdict(band, position, match.end(), False, line)


def _opens_line(text: str, line_start: int, match: re.Match[str]) -> bool:
    # "`EVALUATOR_BLOCKED:` means..." explains the marker.
    named = text.startswith("`", match.end()) or "`" in match[2]
    return (
        not named and match.start() - line_start < 200 and bool(_LOG_PREFIX.fullmatch(text, line_start, match.start()))
    )


def _read(verdict: _Verdict, data: dict[str, Any], logged_at: str | None) -> Report:
    story = prose(first(data, "story", "story_id"))
    if _PLACEHOLDER.fullmatch(story):
        raise BlankTemplate
    failures = _failures(first(data, "failures", "unresolved_failures"))
    shots = texts(first(data, "screenshots", "screenshot")) + [f["screenshot"] for f in failures if "screenshot" in f]
    scores, stated = _scores(verdict.band, data, failures), common({"generated_at": logged_at, **data})
    if verdict.band not in UNGRADED:
        scores |= _extra_scores(data, failures)
    workings = {key: data.get(key) for key in _WORKINGS} if stated.get("version") else {}
    for key, evidence in keyed(workings.get("criteria_evidence")).items():
        if key in scores:
            scores[key] = replace(scores[key], evidence=prose(evidence))
    return Report(
        rubric=SPRINT.key,
        scores=scores,
        name=story,
        band=verdict.band,
        bugs=tuple(Bug(failure["description"], failure.get("evidence", "")) for failure in failures),
        recommendations=tuple(map(Recommendation, texts(first(data, "fix_required", "recommendation")))),
        details=filled(
            iteration=_iteration(first(data, "iteration", "iterations")),
            reason=prose(data.get("reason")),
            failures=failures,
            notes=prose(data.get("notes")),
            screenshots=list(dict.fromkeys(shots)),
            title=prose(workings.get("title")),
            steps=[{key: prose(text) for key, text in keyed(step).items()} for step in listed(workings.get("steps"))],
            other=other_fields(data, *_KEYS, "criteria_untested", *workings),
        ),
        line=verdict.line,
        **stated,
    )


def _body(verdict: _Verdict, text: str, end: int, scanner: loose_json.Scanner) -> dict[str, Any]:
    if _BLANK_BODY.match(text, verdict.body):
        raise BlankTemplate
    if verdict.has_json:
        fragment = scanner.read(verdict.body, end, verdict.line + text.count("\n", verdict.start, verdict.body))
        if fragment.refusal:
            raise fragment.refusal
        return keyed(fragment.value)
    if verdict.band != "BLOCKED":
        raise Refusal(
            f"EVALUATOR_{verdict.band} has no JSON after it; the file may be cut off. Send the whole verdict."
        )
    lines = (line.strip(" \t*`") for line in text[verdict.body : min(end, verdict.body + 5000)].split("\n")[:2])
    reason = next(filter(None, lines), "")
    if _PLACEHOLDER.fullmatch(reason):
        raise BlankTemplate
    return {"reason": reason}


def _iteration(stated: Any) -> int | None:
    """Return the 2 of "2", "2/3" or "2 of 3"."""
    match = re.fullmatch(r"(\d{1,6})(?:\.0|\s*(?:/|of)\s*\d+)?", prose(stated))
    return int(match[1]) if match else None


def _failures(stated: Any) -> list[dict[str, str]]:
    if isinstance(stated, dict) and all(criterion_named(name, SPRINT.criteria) for name in stated):
        stated = [
            {"criterion": name, **(keyed(entry) or {"description": entry})}
            for name, entries in stated.items()
            for entry in listed(entries)
        ]
    return [_failure(entry) for entry in listed(stated)]


def _failure(entry: Any) -> dict[str, str]:
    data = keyed(entry)
    named = prose(data.get("criterion"))
    criterion = criterion_named(named, SPRINT.criteria)
    return filled(
        criterion=criterion.key if criterion else named,
        description=prose(first(data, "description", "failure", "issue")) or prose(entry) or "No description",
        evidence=prose(data.get("evidence")),
        screenshot=next(iter(texts(first(data, "screenshot", "screenshots"))), ""),
    )


def _named(value: Any) -> set[str]:
    if isinstance(value, str) and slug(value) in ("all", "all_4", "all_four"):
        return {c.key for c in SPRINT.criteria}
    keys = set()
    for name in (part for text in texts(value) for part in text[:500].split(",") if part.strip()):
        criterion = criterion_named(name, SPRINT.criteria)
        keys.add(criterion.key if criterion else checked_extra_key(name, SPRINT.criteria, SPRINT))
    return keys


def _untested(data: dict[str, Any]) -> set[str]:
    """Gives the criteria that the verdict says were not tested: in a list of them, or as in "visual (skipped)"."""
    names = ",".join(text[:500] for key in _UNTESTED_KEYS for text in texts(data.get(key))).split(",")
    for entry in texts(data.get("criteria_passed")):
        names += filter(_UNTESTED_REMARK.search, entry[:500].split(","))
    untested = set()
    for name in names:
        criterion = criterion_named(name, SPRINT.criteria)
        untested.add(criterion.key if criterion else extra_key(name))
    return untested


def _scores(band: str, data: dict[str, Any], failures: list[dict[str, str]]) -> dict[str, Score]:
    keys = [c.key for c in SPRINT.criteria]
    if band in UNGRADED:
        return dict.fromkeys(keys, Score(None))
    failed = (_named(data.get("criteria_failed")) | {f.get("criterion", "") for f in failures}) & set(keys)
    if data.get("criteria_passed") is not None:
        passed = _named(data["criteria_passed"])
    else:  # An approval means that all four passed, and a rejection lists those that did not.
        passed = set(keys) if failed or band == "APPROVED" else set()
    # A failure may only say that a criterion is unproven.
    untested = _untested(data) - _named(data.get("criteria_failed"))
    failed, passed = failed - untested, passed - untested
    return {
        key: Score(
            0.0 if key in failed else 10.0 if key in passed else None,
            " ".join(f["description"] for f in failures if f.get("criterion") == key),
        )
        for key in keys
    }


def _extra_scores(data: dict[str, Any], failures: list[dict[str, str]]) -> dict[str, Score]:
    """Return the criteria that the verdict passes or fails beside the rubric's four."""
    failed = _named(data.get("criteria_failed"))
    # A failure may instead quote a line of the contract, such as "AC3" or a whole sentence.
    failed |= {extra_key(name) for f in failures if _SHORT_NAME.fullmatch(name := f.get("criterion", ""))}
    scores, untested = {}, _untested(data)
    for key in sorted((failed | _named(data.get("criteria_passed"))) - {"", *(c.key for c in SPRINT.criteria)}):
        evidence = " ".join(f["description"] for f in failures if extra_key(f.get("criterion", "")) == key)
        scores[key] = Score(0.0 if key in failed else None if key in untested else 10.0, evidence)
    return scores
